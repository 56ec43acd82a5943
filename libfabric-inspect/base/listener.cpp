#include "base/listener.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace fabric_inspect {
namespace {

/// None on failure, with errno set.
Descriptor bound_socket(const addrinfo& address) {
  constexpr int yes = 1, no = 0;
  Descriptor socket(::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return socket;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (address.ai_family == AF_INET6) ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);
  const bool listens =
      ::bind(socket.get(), address.ai_addr, address.ai_addrlen) == 0 && ::listen(socket.get(), SOMAXCONN) == 0;
  return listens ? std::move(socket) : Descriptor();
}

Endpoint endpoint_of(const Descriptor& socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getsockname(socket.get(), address, &size);
  ::getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), parse_number<std::uint16_t>(port.data()).value_or(0)};
}

}  // namespace

Endpoint parse_endpoint(std::string_view text) {
  text = trim(text);
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const auto port = colon == text.npos ? std::nullopt : parse_number<std::uint16_t>(text.substr(colon + 1));
  const bool has_brackets = host.size() > 2 && host.starts_with('[') && host.ends_with(']');
  if (!port || (!has_brackets && host.find_first_of(":[]/") != host.npos)) {
    throw InputError(fmt::format("'{}' is not an address and a port up to 65535", text),
                     "write 127.0.0.1:9315, [::1]:9315, or :9315 for every address");
  }
  if (has_brackets) host = host.substr(1, host.size() - 2);
  return {std::string(host), *port};
}

std::string to_string(const Endpoint& endpoint) {
  const bool is_ipv6 = endpoint.host.find(':') != std::string::npos;
  return fmt::format("{}:{}", is_ipv6 ? '[' + endpoint.host + ']' : endpoint.host, endpoint.port);
}

Listener listen_at(const Endpoint& endpoint, std::string_view port_option) {
  const bool is_wildcard = endpoint.host.empty();
  const addrinfo hints{.ai_flags = AI_NUMERICSERV | AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(is_wildcard ? nullptr : endpoint.host.c_str(),
                                      std::to_string(endpoint.port).c_str(), &hints, &first)) {
    throw InputError(fmt::format("cannot listen on {}: {}", to_string(endpoint), ::gai_strerror(error)),
                     "--listen takes an address or a name of this host");
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> addresses(first, ::freeaddrinfo);

  // IPv6's wildcard takes both families. A name that has both is mostly reached by IPv4.
  int error = 0;
  for (const int family : is_wildcard ? std::array{AF_INET6, AF_INET} : std::array{AF_INET, AF_INET6}) {
    for (const addrinfo* each = first; each != nullptr && error != EADDRINUSE; each = each->ai_next) {
      if (each->ai_family != family) continue;
      if (Descriptor socket = bound_socket(*each)) {
        Endpoint bound = endpoint_of(socket);
        return {std::move(socket), std::move(bound)};
      }
      error = errno;
    }
  }
  throw InputError(fmt::format("cannot listen on {}: {}", to_string(endpoint), system_message(error)),
                   error == EADDRNOTAVAIL
                       ? "--listen takes an address of this host"
                       : fmt::format("{}choose another port with {}",
                                     error == EADDRINUSE ? "stop the program that has it, or " : "", port_option));
}

}  // namespace fabric_inspect
