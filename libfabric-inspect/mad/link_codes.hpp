// The firmware's codes for a link. Their lists grow, so a code that is not known is shown by its number.
#pragma once

#include <string>
#include <string_view>

namespace fabric_inspect::mad {

struct FecCode {
  std::string_view name;  // empty for a code that is not known
  unsigned repairs = 0;   // symbols in a block; 0 unless it is a Reed-Solomon code
  bool retransmits = false;
};

/// PDDR's numbers, which are not those of PortInfoExtended.
FecCode fec_code(unsigned code);

std::string link_down_reason(unsigned code);
std::string port_status(unsigned code);

}  // namespace fabric_inspect::mad
