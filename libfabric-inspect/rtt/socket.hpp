// TCP, without blocking. Throws verbs::Failure.
#pragma once

#include <poll.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/descriptor.hpp"
#include "base/time.hpp"
#include "verbs/port.hpp"

namespace fabric_inspect::rtt {

Instant now();

/// False where the deadline came first. It looks once even after the deadline.
bool wait_for(std::span<pollfd> sockets, Instant deadline);

/// Tries each address of the host, and all of them again until `retry_until`. `remedy` is for a refusal.
Descriptor connect_to(const std::string& host, std::uint16_t port, Duration timeout, Instant retry_until,
                      const std::string& remedy);

/// In numbers, in the order in which to try them. Throws InputError.
std::vector<std::string> addresses_of(const std::string& host);

struct ConnectResult {
  Descriptor socket;
  int error = 0;  // an errno value
};
/// One try at one address.
ConnectResult try_connect(const std::string& address, std::uint16_t port, Duration timeout);

/// Raises the soft limit on descriptors, whose usual 1,024 is below the size of many jobs.
void allow_many_connections();

/// None where nobody is waiting.
Descriptor accept_from(const Descriptor& listener);

/// For two threads.
std::pair<Descriptor, Descriptor> connected_pair();

struct SocketAddress {
  verbs::GidBits ip;  // IPv4 is mapped into IPv6, as in a GID
  std::uint16_t port = 0;
};
std::optional<SocketAddress> near_address(const Descriptor& socket);
std::optional<SocketAddress> far_address(const Descriptor& socket);

}  // namespace fabric_inspect::rtt
