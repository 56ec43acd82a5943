#include "launch/interfaces.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "base/text.hpp"

namespace fabric_inspect::launch {

std::vector<Interface> local_interfaces() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, ::freeifaddrs);
  std::vector<Interface> interfaces;
  for (const int family : {AF_INET, AF_INET6}) {
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
      if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != family || (each->ifa_flags & IFF_RUNNING) == 0)
        continue;
      std::array<char, NI_MAXHOST> text{};
      const socklen_t size = family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
      if (::getnameinfo(each->ifa_addr, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) != 0) continue;
      const std::string address = text.data();
      if (!address.starts_with("fe80:") && !address.starts_with("169.254."))
        interfaces.push_back({printable(each->ifa_name), address});
    }
  }
  return interfaces;
}

bool is_loopback_address(std::string_view address) { return address.starts_with("127.") || address == "::1"; }

std::vector<std::string> addresses_to_offer(const std::vector<Interface>& interfaces) {
  // A host of containers has hundreds.
  constexpr std::size_t most = 32;
  std::vector<std::string> addresses;
  std::set<std::string> named;
  for (const Interface& each : interfaces) {
    if (addresses.size() < most && !is_loopback_address(each.address) && named.insert(each.name).second)
      addresses.push_back(each.address);
  }
  return addresses;
}

}  // namespace fabric_inspect::launch
