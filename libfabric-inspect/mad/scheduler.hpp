#pragma once

#include <cstdint>
#include <memory>

#include "base/callback.hpp"
#include "base/clock.hpp"
#include "mad/limits.hpp"
#include "mad/transport.hpp"
#include "model/cause.hpp"

namespace fabric_inspect::mad {

struct Keys;
class KeyRing;
struct DeviceQueue;

enum class Outcome : std::uint8_t {
  answered,
  refused,        // the device is alive, and does not support the question
  garbled,        // every try came back busy, short or as the answer to something else
  lost,           // no answer to this one, which says nothing of the device
  silent,         // no answer to this or anything since; the device's waiting requests end the same way, unsent
  class_ignored,  // silence that a key or the partition explains; or not sent, as the first few dozen ignored it
};

struct Answer {
  Outcome outcome;
  Bytes data;  // the attribute, with its keys cleared; valid during the call
  Instant at;
  std::uint16_t status = 0;  // of a refusal

  explicit operator bool() const { return outcome == Outcome::answered; }
  /// Why there is no data.
  Cause cause() const;
};

/// What silence means for a request.
enum class Expect : std::uint8_t {
  answer,  // that the device is silent
  maybe,   // nothing: the request only passes through the device, or devices may ignore it
};

/// One in so many of a list of devices. It is empty where their class is not on trial.
struct TrialSample {
  std::size_t step = 0;

  bool empty() const { return step == 0; }
  bool has(std::size_t place) const { return !empty() && place % step == 0; }
};

/// Keeps many Gets in flight across many devices, and few at any one. One thread uses it.
class Scheduler {
 public:
  using Handler = Callback<const Answer&>;

  struct Statistics {
    std::uint64_t sent = 0;
    std::uint64_t timeouts = 0;
  };

  Scheduler(Transport& transport, Clock& clock, const Limits& limits = {});
  ~Scheduler();

  /// Queues a request. The handler is called exactly once, from step(), and may ask for more.
  void ask(NodeId device, const Request& request, auto handler, Expect expect = Expect::answer) {
    ask(queue_of(device, request.attribute.mgmt_class), request, std::move(handler), expect);
  }

  /// The same for those who ask one device again and again. The queue lasts as long as the scheduler.
  DeviceQueue& queue_of(NodeId device, Class mgmt_class);
  void ask(DeviceQueue& queue, const Request& request, auto handler, Expect expect = Expect::answer) {
    enqueue(queue, request, expect).set(std::move(handler));
  }

  /// For one SMP at a time that must not wait behind those to silent devices. From the first call on, the window keeps
  /// a place free for it, and another for ask_urgently().
  void ask_first(NodeId device, const Request& request, auto handler) {
    enqueue_first(device, request).set(std::move(handler));
  }
  /// For SMPs that somebody waits for. They go before the others, within the same limits.
  void ask_urgently(NodeId device, const Request& request, auto handler, Expect expect = Expect::answer) {
    enqueue_urgent(device, request, expect).set(std::move(handler));
  }

  /// False while enough devices wait to fill the window. More would only take memory, and push the rest out of the
  /// processor's cache.
  bool wants_more(Class mgmt_class) const;
  /// Such a caller first asks these of its devices, so that a class is tried on an even sample of them.
  TrialSample trial_sample(Class mgmt_class, std::size_t devices) const;

  /// The device's requests of the vendor class go before those of others, since it has far more of them in a row.
  void prefer(NodeId device);

  /// Sends what the limits allow, then handles the next few events, or waits until `until` at the latest.
  void step(Instant until = Instant::max());

  bool is_idle() const;
  void run_until_idle();

  /// Lets a class that was given up be tried again, on a few dozen devices.
  void reconsider_ignored_classes();

  /// A pause of this process that is longer makes counters in flight be asked again, since their time is unknown.
  void set_timing_slack(Duration slack);

  /// For every request that is sent from now on.
  void use_keys(std::shared_ptr<const Keys> keys);
  const KeyRing& key_ring() const;

  Clock& clock() const;
  const Limits& limits() const;
  const Statistics& statistics() const;

 private:
  class Engine;

  Handler& enqueue(DeviceQueue& queue, const Request& request, Expect expect);
  Handler& enqueue_first(NodeId device, const Request& request);
  Handler& enqueue_urgent(NodeId device, const Request& request, Expect expect);

  std::unique_ptr<Engine> engine_;
};

}  // namespace fabric_inspect::mad
