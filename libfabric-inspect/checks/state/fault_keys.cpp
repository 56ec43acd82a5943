#include "checks/state/fault_keys.hpp"

#include <fmt/format.h>
#include <nettle/sha2.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "checks/fabric/fabric_checks.hpp"

namespace fabric_inspect::checks {

bool is_of_cable(Check check, const Place& place) {
  return place.node && place.port && check != Check::uplinks_uneven &&
         static_cast<std::size_t>(check) < fabric_checks().size() &&
         fabric_checks()[static_cast<std::size_t>(check)].blames_cables;
}

std::vector<std::string> keys_of(const Fault& fault) {
  // A warning that has become a note is mended.
  const std::string_view rank = fault.severity == Severity::note ? "note " : "";
  const Place& place = fault.place;
  if (is_of_cable(fault.check, place)) {
    std::vector<std::string> keys;
    for (const Place& end : {place, fault.peer.value_or(Place{})}) {
      if (end.node && end.port) keys.push_back(fmt::format("{}cable {} {}", rank, to_string(*end.node), *end.port));
    }
    std::ranges::sort(keys);
    return keys;
  }
  std::string what;
  if (place.node) {
    what =
        fmt::format("{} {}", to_string(*place.node), fault.check == Check::uplinks_uneven ? 0 : place.port.value_or(0));
  } else if (!place.name.empty()) {
    what = fmt::format("{} {} {}", place.name, place.port.value_or(0),
                       fault.kind.many.substr(0, fault.kind.many.find(" (")));
  } else {
    what = fault.summary.substr(0, fault.summary.find(':'));
    std::erase_if(what, [](char letter) { return letter >= '0' && letter <= '9'; });
  }
  return {fmt::format("{}{} {}", rank, word(fault.check), what)};
}

std::string id_of(const std::vector<std::string>& keys) {
  sha256_ctx hash{};
  sha256_init(&hash);
  sha256_update(&hash, keys.front().size(), reinterpret_cast<const std::uint8_t*>(keys.front().data()));
  std::array<std::uint8_t, 6> digest{};
  sha256_digest(&hash, digest.size(), digest.data());
  return hexadecimal(digest);
}

}  // namespace fabric_inspect::checks
