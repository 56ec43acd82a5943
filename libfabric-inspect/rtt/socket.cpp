#include "rtt/socket.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "base/clock.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "host/name.hpp"
#include "verbs/failure.hpp"

namespace fabric_inspect::rtt {
namespace {

using namespace std::chrono_literals;
using verbs::Failure;
using verbs::Trouble;

constexpr int kStream = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

struct FreeAddresses {
  void operator()(addrinfo* list) const { ::freeaddrinfo(list); }
};

/// Never empty.
std::unique_ptr<addrinfo, FreeAddresses> resolve(const std::string& host, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &list)) {
    throw InputError(fmt::format("cannot find the host '{}': {}", host, ::gai_strerror(error)),
                     "check the name, or give an address");
  }
  return std::unique_ptr<addrinfo, FreeAddresses>(list);
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

/// Short messages leave at once, and a host that has lost its power is noticed within half a minute.
void tune(const Descriptor& socket) {
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 15);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
}

/// The errno value, or 0.
int connect_within(const Descriptor& socket, const addrinfo& address, Duration timeout) {
  if (!socket) return errno;
  if (::connect(socket.get(), address.ai_addr, address.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  std::array watched{pollfd{socket.get(), POLLOUT, 0}};
  if (!wait_for(watched, now() + timeout)) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  return error;
}

std::optional<SocketAddress> address_from(decltype(::getsockname) query, const Descriptor& socket) {
  union {
    sockaddr_in6 six;
    sockaddr_in four;
    sockaddr any;
  } address{};
  socklen_t size = sizeof address;
  if (query(socket.get(), &address.any, &size) != 0) return std::nullopt;
  if (address.any.sa_family == AF_INET) {
    return SocketAddress{{0, std::uint64_t{0xffff} << 32 | ntohl(address.four.sin_addr.s_addr)},
                         ntohs(address.four.sin_port)};
  }
  if (address.any.sa_family != AF_INET6) return std::nullopt;
  return SocketAddress{verbs::GidBits::from_bytes(address.six.sin6_addr.s6_addr), ntohs(address.six.sin6_port)};
}

}  // namespace

Instant now() { return system_clock().now(); }

bool wait_for(std::span<pollfd> sockets, Instant deadline) {
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(std::clamp<Duration>(deadline - now(), 0s, 1h));
    const int ready = ::poll(sockets.data(), sockets.size(), static_cast<int>(left.count()));
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) throw AccessError("cannot wait for the network: " + system_message(errno), "");
    if (now() >= deadline) return false;
  }
}

std::vector<std::string> addresses_of(const std::string& host) {
  std::vector<std::string> addresses;
  const auto list = resolve(host, 0);
  for (const addrinfo* each = list.get(); each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    addresses.emplace_back(text.data());
  }
  return addresses;
}

ConnectResult try_connect(const std::string& address, std::uint16_t port, Duration timeout) {
  const auto list = resolve(address, port);
  Descriptor socket(::socket(list->ai_family, kStream, 0));
  if (const int error = connect_within(socket, *list, timeout); error != 0) return {Descriptor(), error};
  tune(socket);
  return {std::move(socket)};
}

void allow_many_connections() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

Descriptor connect_to(const std::string& host, std::uint16_t port, Duration timeout, Instant retry_until,
                      const std::string& remedy) {
  const std::vector<std::string> addresses = addresses_of(host);
  for (Duration pause = 20ms;; pause = std::min<Duration>(2 * pause, 500ms)) {
    int error = 0;
    for (const std::string& address : addresses) {
      ConnectResult result = try_connect(address, port, timeout);
      if (result.socket) return std::move(result.socket);
      if (error != ECONNREFUSED) error = result.error;
    }
    if (now() >= retry_until) {
      const std::string numbers = addresses == std::vector{host} ? "" : " (" + join(addresses) + ")";
      throw Failure(Trouble::refused,
                    fmt::format("cannot connect to {}{}, TCP port {}, from {}: {}", host, numbers, port,
                                host::this_host_name(), system_message(error)),
                    error == ECONNREFUSED ? remedy : "check that the host is up, and that no firewall closes the port");
    }
    system_clock().sleep_until(std::min(now() + pause, retry_until));
  }
}

Descriptor accept_from(const Descriptor& listener) {
  Descriptor socket(::accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (socket) {
    tune(socket);
  } else if (errno == EMFILE || errno == ENFILE) {
    throw AccessError("cannot accept a connection: " + system_message(errno), "raise 'ulimit -n'");
  }
  return socket;
}

std::pair<Descriptor, Descriptor> connected_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, kStream, 0, ends.data()) != 0) {
    throw AccessError("cannot make a pair of sockets: " + system_message(errno), "");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::optional<SocketAddress> near_address(const Descriptor& socket) { return address_from(::getsockname, socket); }
std::optional<SocketAddress> far_address(const Descriptor& socket) { return address_from(::getpeername, socket); }

}  // namespace fabric_inspect::rtt
