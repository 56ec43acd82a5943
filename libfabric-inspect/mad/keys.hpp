// Management keys. They are secrets: nothing here can be printed, and nothing but a request ever carries one.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "mad/request.hpp"

namespace fabric_inspect::mad {

/// The keys of one class of MAD.
struct KeyTable {
  std::unordered_map<Guid, Key> by_port;
  std::optional<Key> usual;  // for a port that is not listed

  std::optional<Key> find(std::optional<Guid> port_guid) const;
};

/// One end of a cable, as a subnet manager names it.
struct CableEnd {
  Guid port_guid{};
  PortNumber port = 0;
  friend auto operator<=>(const CableEnd&, const CableEnd&) = default;
};

struct Keys {
  KeyTable management;
  KeyTable performance;
  KeyTable vendor;
  std::map<CableEnd, Guid> neighbours;  // the port GUID at the far end
};

/// What there is to offer a device.
enum class KeyStanding : std::uint8_t { none_given, not_listed, listed };

/// Chooses the one key that a request carries. A wrong key raises a trap, so no second one is ever tried.
///
/// An SMP needs its key before the device has said who it is. So its route is followed on paper: along the subnet
/// manager's list of cables, and those that answers have shown.
class KeyRing {
 public:
  explicit KeyRing(std::optional<Guid> local_port) : local_port_(local_port) {}

  /// Null for none.
  void use(std::shared_ptr<const Keys> keys);
  bool is_empty() const { return !keys_; }

  Key key_for(const Request& request) const;
  KeyStanding standing(const DirectedRoute& route) const;

  /// Takes note of who answered.
  void learn(const Request& request, Bytes answer);

 private:
  std::optional<Guid> port_at(std::span<const PortNumber> exits) const;

  std::optional<Guid> local_port_;
  std::shared_ptr<const Keys> keys_;
  std::map<CableEnd, Guid> neighbours_;
};

}  // namespace fabric_inspect::mad
