#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/clock.hpp"
#include "http/server.hpp"
#include "metrics/status.hpp"

namespace fabric_inspect::metrics {

/// What each route answers. It holds only the newest sweep's text, so no request can reach the fabric.
class Site {
 public:
  struct Edition {
    std::shared_ptr<const http::GzipText> text;
    Status status;
    Instant sweep_end;
  };

  explicit Site(const Clock& clock) : clock_(clock) {}

  void publish(Edition edition);

  /// Any thread may ask.
  http::Reply get(std::string_view path) const;

 private:
  std::optional<Edition> newest() const;

  const Clock& clock_;
  mutable std::mutex mutex_;
  std::optional<Edition> newest_;
};

}  // namespace fabric_inspect::metrics
