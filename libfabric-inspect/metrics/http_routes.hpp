#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/clock.hpp"
#include "http/server.hpp"
#include "metrics/status.hpp"

namespace fabric_inspect::metrics {

/// What each route answers. It holds only the newest sweep's text, so no request can reach the fabric.
class HttpRoutes {
 public:
  struct Scrape {
    std::shared_ptr<const http::GzipText> text;
    Status status;
    Instant sweep_end;
  };

  explicit HttpRoutes(const Clock& clock) : clock_(clock) {}

  void publish(Scrape scrape);

  /// Any thread may ask.
  http::Reply get(std::string_view path) const;

 private:
  std::optional<Scrape> newest() const;

  const Clock& clock_;
  mutable std::mutex mutex_;
  std::optional<Scrape> newest_;
};

}  // namespace fabric_inspect::metrics
