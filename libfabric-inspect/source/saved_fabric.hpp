#pragma once

#include <string>
#include <variant>

#include "base/file.hpp"
#include "diff/plan/cabling_plan.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::checks {
struct DoctorCase;
}

namespace fabric_inspect::source {

/// A snapshot of 48,000 nodes with counters has about 350 MiB.
inline constexpr std::size_t kLargestSavedFabric = 1024 * kMebibyte;

/// A snapshot or an ibnetdiscover dump, told apart by content. From a file, or standard input for "-". Throws
/// InputError.
Fabric read_saved_fabric(const std::string& path);

/// The same, with what `ibdoctor --save` adds to a snapshot.
checks::DoctorCase read_saved_case(const std::string& path);

/// The same, or a cabling plan.
std::variant<Fabric, diff::CablingPlan> read_fabric_or_plan(const std::string& path);

}  // namespace fabric_inspect::source
