#pragma once

#include <string>

namespace fabric_inspect::host {

/// Printable.
std::string this_host_name();

}  // namespace fabric_inspect::host
