#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fabric_inspect::launch {

struct Interface {
  std::string name;
  std::string address;
};

/// Each address of each interface of this host that is up. Link-local ones, which mean nothing elsewhere, are left out.
std::vector<Interface> local_interfaces();

bool is_loopback_address(std::string_view address);

/// What other hosts are to try: the first address of each interface, and by IPv4 where it has one.
std::vector<std::string> addresses_to_offer(const std::vector<Interface>& interfaces);

}  // namespace fabric_inspect::launch
