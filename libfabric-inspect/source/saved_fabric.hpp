#pragma once

#include <string>

#include "base/file.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect {

/// A snapshot of 48,000 nodes with counters has about 350 MiB.
inline constexpr std::size_t kLargestSavedFabric = 1024 * kMebibyte;

/// From a file, or standard input for "-". Throws InputError.
Fabric read_saved_fabric(const std::string& path);

}  // namespace fabric_inspect
