#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"
#include "base/time.hpp"
#include "http/gzip_text.hpp"

namespace fabric_inspect::http {

struct Reply {
  unsigned status = 200;
  std::string text;
  const char* content_type = "text/plain; charset=utf-8";
  std::shared_ptr<const GzipText> opening;  // what comes before `text`, if anything
};

/// Answers GET and HEAD on a thread of its own, one request to a connection.
class Server {
 public:
  using Handler = std::function<Reply(std::string_view path)>;

  /// A client is cut off once it has been connected for `timeout`, however steadily it trickles.
  Server(const Descriptor& listener, Duration timeout, Handler handler);
  ~Server();

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace fabric_inspect::http
