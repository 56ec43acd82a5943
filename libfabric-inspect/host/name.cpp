#include "host/name.hpp"

#include <sys/utsname.h>

#include "base/text.hpp"

namespace fabric_inspect::host {

std::string this_host_name() {
  utsname system{};
  ::uname(&system);
  return printable(system.nodename);
}

}  // namespace fabric_inspect::host
