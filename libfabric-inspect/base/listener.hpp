#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace fabric_inspect {

struct Endpoint {
  std::string host;        // empty for every address of this machine
  std::uint16_t port = 0;  // 0 for any that is free
};

/// "127.0.0.1:9315", "[::1]:9315", "admin1:9315" or ":9315". Throws InputError.
Endpoint parse_endpoint(std::string_view text);
std::string to_string(const Endpoint& endpoint);

struct Listener {
  Descriptor socket;
  Endpoint endpoint;  // in numbers, as it was bound
};

/// Over TCP, without blocking. Throws InputError, whose remedy names the option that sets the port.
Listener listen_at(const Endpoint& endpoint, std::string_view port_option = "--listen");

}  // namespace fabric_inspect
