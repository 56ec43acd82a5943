#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "base/time.hpp"
#include "mad/request.hpp"

namespace fabric_inspect::mad {

struct RetryPolicy {
  std::chrono::milliseconds timeout{500};  // for each try
  unsigned retries = 2;

  Duration in_all() const { return timeout * (retries + 1); }
  /// A sound device has answered long before, so nothing else should wait for a request after this.
  Duration overdue_after() const { return Duration(timeout) / 4; }
};

struct Received {
  Mad mad;
  std::size_t size = 0;
  bool timed_out = false;  // then `mad` holds only the header of the request
};

/// Carries Gets to a fabric and back: libibumad, or the simulator. It retries as the kernel does, and like the kernel
/// it may end a request with neither an answer nor a time-out.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Never blocks. Both calls throw AccessError once the local port is gone.
  virtual void send(const Request& request, std::uint32_t transaction, RetryPolicy retry) = 0;

  /// Waits for a MAD or a time-out, until `until` at the latest. False where none came.
  virtual bool receive(Received& into, Instant until) = 0;

  virtual std::optional<Guid> local_port_guid() const = 0;
  /// Of the partition that the last GMP travelled in. Other limited members ignore such a sender.
  virtual bool is_limited_member() const = 0;
};

}  // namespace fabric_inspect::mad
