// Looks on while a Transport works, and changes nothing.
#pragma once

#include <cstdint>
#include <memory>

#include "base/clock.hpp"
#include "mad/transport.hpp"

namespace fabric_inspect::capture {

struct SentRequest {
  mad::Request request;  // without its key
  std::uint32_t transaction = 0;
  Instant at;
  bool is_of_limited_member = false;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_sent(const SentRequest& sent) = 0;
  /// An answer or a time-out, with whatever keys it has. `sent` is null where no request waits for it.
  virtual void on_received(const mad::Received& received, Instant at, const SentRequest* sent) = 0;
};

std::unique_ptr<mad::Transport> observed(std::unique_ptr<mad::Transport> transport, std::shared_ptr<Observer> observer,
                                         const Clock& clock);

}  // namespace fabric_inspect::capture
