#pragma once

#include <string>
#include <vector>

#include "source/source.hpp"

namespace fabric_inspect::cli {

/// For the commands that reach hosts over IP. Each LID and link-local GID becomes the name of its host, for which the
/// fabric is read; a RoCE GID becomes its IPv4 address. Throws InputError.
std::vector<std::string> hosts_behind(std::vector<std::string> names, const source::SourceOptions& fabric);

}  // namespace fabric_inspect::cli
