#include "http/server.hpp"

#include <fcntl.h>
#include <microhttpd.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <thread>
#include <vector>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace fabric_inspect::http {
namespace {

constexpr unsigned kMostConnections = 256;
/// Beyond this, clients that have yet to ask for anything make room, so that they cannot lock the scrapers out.
constexpr std::size_t kMostIdleConnections = 128;
constexpr std::size_t kRequestBytes = 16 << 10;
constexpr std::size_t kBlockBytes = 64 << 10;
constexpr MHD_UNSIGNED_LONG_LONG kPollMilliseconds = 100;

/// From such as "deflate, gzip;q=0.5".
Encoding preferred_encoding(MHD_Connection* connection) {
  const char* header = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_ACCEPT_ENCODING);
  const std::string accepted = lower_case(header != nullptr ? header : "");
  for (const std::string_view offer : split(accepted, ",")) {
    const std::vector<std::string_view> parts = split(offer, "; \t=");
    if (parts.empty() || parts.front() != "gzip") continue;
    const bool is_refused = parts.size() > 1 && parts.back().find_first_not_of("0.") == std::string_view::npos;
    return is_refused ? Encoding::plain : Encoding::gzip;
  }
  return Encoding::plain;
}

ssize_t read_body(void* reader, std::uint64_t, char* into, std::size_t room) {
  const std::size_t size = static_cast<GzipReader*>(reader)->read({into, room});
  return size > 0 ? static_cast<ssize_t>(size) : MHD_CONTENT_READER_END_WITH_ERROR;
}

MHD_Result send_reply(MHD_Connection* connection, const Reply& reply) {
  const Encoding encoding = reply.opening ? preferred_encoding(connection) : Encoding::plain;
  auto body =
      std::make_unique<GzipReader>(reply.opening ? reply.opening : std::make_shared<GzipText>(), reply.text, encoding);
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_callback(body->size(), kBlockBytes, read_body, body.get(),
                                        [](void* reader) { delete static_cast<GzipReader*>(reader); }),
      MHD_destroy_response);
  if (!response) return MHD_NO;
  std::ignore = body.release();

  const auto add_header = [&](const char* name, const char* value) {
    MHD_add_response_header(response.get(), name, value);
  };
  add_header(MHD_HTTP_HEADER_CONTENT_TYPE, reply.content_type);
  add_header(MHD_HTTP_HEADER_CONNECTION, "close");
  if (reply.opening) add_header(MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ACCEPT_ENCODING);
  if (encoding == Encoding::gzip) add_header(MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
  if (reply.status == MHD_HTTP_METHOD_NOT_ALLOWED) add_header(MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
  return MHD_queue_response(connection, reply.status, response.get());
}

}  // namespace

/// libmicrohttpd's own time-out starts anew with each byte, so the deadlines are kept here.
class Server::Daemon {
 public:
  Daemon(const Descriptor& listener, Duration timeout, Handler handler)
      : timeout_(timeout), handler_(std::move(handler)) {
    // clang-format off
    daemon_.reset(MHD_start_daemon(MHD_USE_EPOLL, 0, nullptr, nullptr, on_request, this,
                                   MHD_OPTION_LISTEN_SOCKET, ::fcntl(listener.get(), F_DUPFD_CLOEXEC, 0),
                                   MHD_OPTION_CONNECTION_LIMIT, kMostConnections,
                                   MHD_OPTION_CONNECTION_MEMORY_LIMIT, kRequestBytes,
                                   MHD_OPTION_NOTIFY_CONNECTION, on_connection, this,
                                   MHD_OPTION_END));
    // clang-format on
    if (!daemon_) throw AccessError("cannot start the HTTP server: " + system_message(errno), "");
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        wait_for_work();
        MHD_run(daemon_.get());
        cut_off_laggards();
      }
    });
  }

 private:
  struct Client {
    MHD_Connection* connection;
    Instant deadline;
    bool is_idle = true;
  };

  static void on_connection(void* self, MHD_Connection* connection, void**, MHD_ConnectionNotificationCode event) {
    Daemon& daemon = *static_cast<Daemon*>(self);
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
      daemon.clients_.push_back({connection, system_clock().now() + daemon.timeout_});
    } else {
      std::erase_if(daemon.clients_, [&](const Client& client) { return client.connection == connection; });
    }
  }

  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path, const char* method,
                               const char*, const char*, std::size_t*, void**) {
    Daemon& daemon = *static_cast<Daemon*>(self);
    const auto client = std::ranges::find(daemon.clients_, connection, &Client::connection);
    if (client == daemon.clients_.end()) return MHD_NO;
    client->is_idle = false;
    try {
      const bool reads = std::string_view(method) == "GET" || std::string_view(method) == "HEAD";
      return send_reply(connection, reads ? daemon.handler_(path)
                                          : Reply{MHD_HTTP_METHOD_NOT_ALLOWED, "only GET and HEAD are served\n"});
    } catch (const std::bad_alloc&) {
      return MHD_NO;
    }
  }

  /// MHD_run_wait would do this, but RHEL 9's release lacks it. The time-out is 0 while a connection has work left.
  void wait_for_work() const {
    MHD_UNSIGNED_LONG_LONG milliseconds = 0;
    if (MHD_get_timeout(daemon_.get(), &milliseconds) == MHD_NO) milliseconds = kPollMilliseconds;
    pollfd events{MHD_get_daemon_info(daemon_.get(), MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN};
    ::poll(&events, 1, static_cast<int>(std::min(milliseconds, kPollMilliseconds)));
  }

  /// The library then finds the socket ended, and cleans up.
  void cut_off_laggards() {
    const Instant now = system_clock().now();
    auto idle = static_cast<std::size_t>(std::ranges::count(clients_, true, &Client::is_idle));
    for (auto client = clients_.begin(); client != clients_.end();) {
      if (now < client->deadline && (!client->is_idle || idle <= kMostIdleConnections)) {
        ++client;
        continue;
      }
      if (client->is_idle) --idle;
      ::shutdown(MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd, SHUT_RDWR);
      client = clients_.erase(client);
    }
  }

  const Duration timeout_;
  const Handler handler_;
  std::vector<Client> clients_;  // oldest first
  std::unique_ptr<MHD_Daemon, decltype(&MHD_stop_daemon)> daemon_{nullptr, MHD_stop_daemon};
  std::jthread thread_;
};

Server::Server(const Descriptor& listener, Duration timeout, Handler handler)
    : daemon_(std::make_unique<Daemon>(listener, timeout, std::move(handler))) {}

Server::~Server() = default;

}  // namespace fabric_inspect::http
