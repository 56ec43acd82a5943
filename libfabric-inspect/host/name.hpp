#pragma once

#include <string>

namespace fabric_inspect {

/// Printable.
std::string this_host_name();

}  // namespace fabric_inspect
