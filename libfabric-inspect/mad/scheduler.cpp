#include "mad/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <utility>

#include "base/list_pool.hpp"
#include "mad/class_queue.hpp"
#include "mad/keys.hpp"
#include "mad/performance.hpp"
#include "mad/window.hpp"

namespace fabric_inspect::mad {

class Scheduler::Engine {
 public:
  Engine(Transport& transport, Clock& clock, const Limits& limits)
      : clock(clock),
        limits(limits),
        key_ring(transport.local_port_guid()),
        transport_(transport),
        smp_window_(limits.smp_window),
        gmp_window_(limits.gmp_window),
        smp_queue_(limits.smp_window, limits.smps_per_device, false),
        performance_queue_(limits.gmp_window, limits.gmps_per_device, true),
        vendor_queue_(limits.gmp_window, limits.gmps_per_device, true),
        admin_queue_(limits.gmp_window, limits.gmps_per_device, false),
        by_transaction_(std::bit_ceil(2 * (smp_window_.most_outstanding() + gmp_window_.most_outstanding())),
                        flying_.end()) {}

  ClassQueue& queue_of(Class mgmt_class) {
    if (mgmt_class == Class::directed_smp) return smp_queue_;
    if (mgmt_class == Class::subnet_admin) return admin_queue_;
    return mgmt_class == Class::vendor ? vendor_queue_ : performance_queue_;
  }

  Handler& enqueue(DeviceQueue& peer, const Request& request, Expect expect) {
    PendingMad& pending = *pool_.append_to(peer.waiting);
    pending.request = request;
    pending.peer = &peer;
    pending.expect = expect;
    pending.repeats = pending.repeats_after_pauses = 0;
    pending.addressed_to = request.destination.lid;
    queue_of(request).line_up(peer);
    ++unfinished;
    return pending.handler;
  }

  Handler& enqueue_first(NodeId device, const Request& request) {
    first_in_line_ = &smp_queue_.peer(device);
    smp_window_.keep_places_free();
    return enqueue_in_front(*first_in_line_, request, Expect::answer);
  }

  Handler& enqueue_urgent(NodeId device, const Request& request, Expect expect) {
    return enqueue_in_front(*urgent_.emplace_back(&smp_queue_.peer(device)), request, expect);
  }

  void step(Instant until) {
    const std::size_t ended_before = ended_;
    const Instant start = wake(awake_at_);
    if (first_in_line_ != nullptr && smp_queue_.has_room(*first_in_line_)) {
      DeviceQueue& peer = *std::exchange(first_in_line_, nullptr);
      if (!peer.waiting.empty()) send_next(peer);
    }
    send_urgent();
    send_from(smp_queue_, smp_window_);
    send_from(admin_queue_, gmp_window_);
    send_from(vendor_queue_, gmp_window_);
    send_from(performance_queue_, gmp_window_);
    if (ended_ != ended_before) return;

    if (unfinished == 0) {
      if (until != Instant::max()) clock.sleep_until(until);
      return;
    }
    // Waits are short, so that a pause of this process within one shows.
    const Instant wait_end = std::max(start, std::min({until, next_timer_, start + timing_slack / 3}));
    // Answers that are ready share one reading of the clock. They are few, so that the window stays nearly full.
    const std::size_t most = std::clamp<std::size_t>(flying_.size() / 8, 1, received_.size());
    std::size_t count = 0;
    while (count < most && transport_.receive(received_[count], count == 0 ? wait_end : start)) ++count;
    const Instant now = wake(wait_end);
    for (Received& received : std::span(received_).first(count)) handle(received, now);
    // Answers that are queued go before timers, but a steady stream must not starve those.
    handled_since_timers_ += count;
    if (count == 0 || handled_since_timers_ >= 1024) run_timers();
  }

  void prefer(NodeId device) { vendor_queue_.peer(device).is_preferred = true; }

  void reconsider() {
    performance_queue_.reconsider();
    vendor_queue_.reconsider();
  }

  Clock& clock;
  const Limits limits;
  KeyRing key_ring;
  Statistics statistics;
  std::size_t unfinished = 0;
  Duration timing_slack = std::chrono::milliseconds(60);

 private:
  static constexpr std::uint8_t kMostRepeats = 5;
  static constexpr std::chrono::milliseconds kFirstBusyPause{5};
  static constexpr std::uint8_t kMostRepeatsAfterPauses = 20;

  Handler& enqueue_in_front(DeviceQueue& peer, const Request& request, Expect expect) {
    Handler& handler = enqueue(peer, request, expect);
    peer.waiting.splice(peer.waiting.begin(), peer.waiting, std::prev(peer.waiting.end()));
    return handler;
  }

  /// Gives the time. If that is well past `expected`, the process was stopped or starved, which is no device's delay.
  Instant wake(Instant expected) {
    awake_at_ = clock.now();
    if (flying_.empty() || awake_at_ - expected < timing_slack) return awake_at_;
    for (PendingMad& pending : flying_) {
      const Duration pause = awake_at_ - std::max(expected, pending.sent_at);
      pending.sent_at += pause;
      pending.paused += pause;
    }
    return awake_at_;
  }

  /// Counters that may have waited out a pause have no known time, and a time-out in a long one proves nothing.
  bool is_spoilt_by_pause(const PendingMad& pending, bool timed_out) const {
    const Attribute attribute = pending.request.attribute;
    if (timed_out) return pending.paused >= limits.retry.timeout;
    return pending.paused >= timing_slack && (attribute == kPortCounters || attribute == kPortCountersExtended);
  }

  ClassQueue& queue_of(const Request& request) { return queue_of(request.attribute.mgmt_class); }
  Window& window_of(const Request& request) { return request.is_smp() ? smp_window_ : gmp_window_; }

  /// By now a request that only passes through a device has passed, or the device has dropped it.
  Instant passed_at(const PendingMad& pending) const { return pending.sent_at + Duration(limits.retry.timeout) / 25; }
  Instant overdue_at(const PendingMad& pending) const { return pending.sent_at + limits.retry.overdue_after(); }
  /// Firmware may be slow with a register, and a retry must not reach it while it is still at work.
  RetryPolicy retry_of(const Request& request) const {
    // Some switches ignore this one, and that should not hold up a short run.
    if (request.attribute == kMellanoxGeneralInfo)
      return {(limits.retry.timeout + std::chrono::milliseconds(1)) / 2, (limits.retry.retries + 1) / 2};
    if (request.attribute != kRegisterGet) return limits.retry;
    return {2 * limits.retry.timeout, (limits.retry.retries + 1) / 2};
  }
  /// The kernel reports time-outs itself, but not every failure.
  Instant deadline_of(const PendingMad& pending) const {
    return pending.sent_at + retry_of(pending.request).in_all() + limits.retry.timeout;
  }

  Instant timer_of(const PendingMad& pending) const {
    if (pending.expect == Expect::maybe && pending.counts_at_device) return passed_at(pending);
    return pending.is_overdue ? deadline_of(pending) : overdue_at(pending);
  }

  void send_urgent() {
    for (std::size_t left = urgent_.size(); left > 0 && smp_window_.has_room_for_urgent(); --left) {
      DeviceQueue& peer = *urgent_.front();
      urgent_.pop_front();
      if (peer.waiting.empty()) continue;
      smp_queue_.has_room(peer) ? send_next(peer) : urgent_.push_back(&peer);
    }
  }

  void send_from(ClassQueue& queue, Window& window) {
    while (DeviceQueue* const peer = window.has_room() ? queue.next() : nullptr) {
      if (queue.is_given_up(*peer)) {
        PendingMads unsent = std::exchange(peer->waiting, {});
        end_all(unsent, Outcome::class_ignored);
      } else {
        send_next(*peer);
      }
    }
  }

  /// Transaction ids skip the places that are taken, so the low bits of one find its MAD.
  PendingMads::iterator& place_of(std::uint32_t transaction) {
    return by_transaction_[transaction & (by_transaction_.size() - 1)];
  }

  void send_next(DeviceQueue& peer) {
    flying_.splice(flying_.end(), peer.waiting, peer.waiting.begin());
    PendingMad& pending = flying_.back();
    do {
      pending.transaction = ++last_transaction_;
    } while (place_of(pending.transaction) != flying_.end());
    pending.sent_at = awake_at_;
    pending.paused = {};
    pending.counts_at_device = true;
    pending.is_overdue = false;
    pending.request.key = key_ring.key_for(pending.request);
    if (const auto moved = redirections_.find(redirection_key(pending)); moved != redirections_.end()) {
      pending.request.destination = moved->second;
    }
    place_of(pending.transaction) = std::prev(flying_.end());
    next_timer_ = std::min(next_timer_, timer_of(pending));
    ++peer.in_flight;
    ++statistics.sent;
    window_of(pending.request).sent();
    queue_of(pending.request).line_up(peer);
    transport_.send(pending.request, pending.transaction, retry_of(pending.request));
  }

  void leave_device(PendingMad& pending) {
    if (!std::exchange(pending.counts_at_device, false)) return;
    --pending.peer->in_flight;
    queue_of(pending.request).line_up(*pending.peer);
  }

  /// Takes a MAD out of flight, into a list of its own.
  PendingMads land(PendingMads::iterator pending) {
    place_of(pending->transaction) = flying_.end();
    window_of(pending->request).ended(pending->is_overdue);
    leave_device(*pending);
    PendingMads landed;
    landed.splice(landed.end(), flying_, pending);
    return landed;
  }

  void handle(Received& received, Instant now) {
    const auto transaction = get<std::uint32_t>(received.mad, header::kTransaction);
    const PendingMads::iterator found = place_of(transaction);
    if (found == flying_.end() || found->transaction != transaction) return;  // late, repeated, or somebody else's
    PendingMads landed = land(found);
    PendingMad& pending = landed.front();
    if (is_spoilt_by_pause(pending, received.timed_out)) {
      if (++pending.repeats_after_pauses > kMostRepeatsAfterPauses) return end_all(landed, Outcome::garbled);
      return send_again(std::move(landed), now);
    }
    if (received.timed_out) return time_out(std::move(landed));
    if (received.size < shortest_answer(pending.request, received.mad) || !is_answer_to(pending.request, received.mad))
      return repeat(std::move(landed), now);
    // An answer from beyond a switch shows that the switch forwards, not that it answers.
    if (pending.expect == Expect::answer || !pending.request.is_smp())
      queue_of(pending.request).note_answer(*pending.peer, now);
    window_of(pending.request).grow();

    clear_keys(received.mad);
    const Bytes data = Bytes(received.mad).subspan(attribute_offset(pending.request.attribute.mgmt_class));
    const std::uint16_t status = status_of(received.mad);
    if ((status & status::kBusy) != 0) return repeat(std::move(landed), now + kFirstBusyPause * (1 << pending.repeats));
    if ((status & status::kRedirect) != 0 && !pending.request.is_smp()) {
      if (const auto destination = decode_redirection(data)) {
        redirections_[redirection_key(pending)] = *destination;
        return repeat(std::move(landed), now);
      }
    }
    if (status == 0) key_ring.learn(pending.request, data);
    end_first(landed, {status == 0 ? Outcome::answered : Outcome::refused, data, now, status});
  }

  void repeat(PendingMads&& landed, Instant when) {
    if (++landed.front().repeats > kMostRepeats) return end_all(landed, Outcome::garbled);
    send_again(std::move(landed), when);
  }

  void send_again(PendingMads landed, Instant when) {
    next_timer_ = std::min(next_timer_, when);
    repeats_.emplace(when, std::move(landed));
  }

  void time_out(PendingMads landed) {
    const PendingMad& pending = landed.front();
    DeviceQueue& peer = *pending.peer;
    ++statistics.timeouts;
    if (pending.expect == Expect::answer && peer.is_responsive) {
      window_of(pending.request).shrink(clock.now(), limits.retry.timeout);
    }
    const bool tells_nothing =
        pending.expect == Expect::maybe && (pending.request.is_smp() || peer.has_ever_answered());
    if (tells_nothing || peer.last_answer > pending.sent_at) return end_all(landed, Outcome::lost);

    queue_of(pending.request).note_silence(peer);
    redirections_.erase(redirection_key(pending));
    const bool is_shut_out = !pending.request.is_smp() && !peer.has_ever_answered() &&
                             (transport_.is_limited_member() || !key_ring.is_empty());
    // An adapter's other port may answer.
    for (auto next = peer.waiting.begin(); next != peer.waiting.end();) {
      const auto waiting = next++;
      if (waiting->addressed_to == pending.addressed_to) landed.splice(landed.end(), peer.waiting, waiting);
    }
    end_all(landed, is_shut_out ? Outcome::class_ignored : Outcome::silent);
  }

  void run_timers() {
    const Instant now = clock.now();
    handled_since_timers_ = 0;
    if (now < next_timer_) return;
    for (; !repeats_.empty() && repeats_.begin()->first <= now; repeats_.erase(repeats_.begin())) {
      PendingMads& mads = repeats_.begin()->second;
      DeviceQueue& peer = *mads.front().peer;
      peer.waiting.splice(peer.waiting.begin(), mads);
      queue_of(peer.waiting.front().request).line_up(peer);
    }
    next_timer_ = repeats_.empty() ? Instant::max() : repeats_.begin()->first;

    for (auto next = flying_.begin(); next != flying_.end();) {
      const auto pending = next++;
      if (deadline_of(*pending) <= now) {
        time_out(land(pending));
        continue;
      }
      if (pending->expect == Expect::maybe && passed_at(*pending) <= now) leave_device(*pending);
      if (overdue_at(*pending) <= now && !std::exchange(pending->is_overdue, true))
        window_of(pending->request).became_overdue();
      next_timer_ = std::min(next_timer_, timer_of(*pending));
    }
  }

  void end_first(PendingMads& mads, const Answer& answer) {
    --unfinished;
    ++ended_;
    mads.front().handler(answer);
    mads.front().handler.reset();
    pool_.take_from(mads, mads.begin());
  }

  void end_all(PendingMads& mads, Outcome outcome) {
    while (!mads.empty()) end_first(mads, {outcome, {}, clock.now()});
  }

  static std::pair<Class, Lid> redirection_key(const PendingMad& pending) {
    return {pending.request.attribute.mgmt_class, pending.addressed_to};
  }

  Transport& transport_;
  Window smp_window_;
  Window gmp_window_;
  ClassQueue smp_queue_;
  ClassQueue performance_queue_;
  ClassQueue vendor_queue_;
  ClassQueue admin_queue_;
  DeviceQueue* first_in_line_ = nullptr;
  std::deque<DeviceQueue*> urgent_;  // they stand in the usual line too
  PendingMads flying_;
  std::vector<PendingMads::iterator> by_transaction_;
  ListPool<PendingMad> pool_;
  std::multimap<Instant, PendingMads> repeats_;
  std::map<std::pair<Class, Lid>, Destination> redirections_;
  Instant next_timer_ = Instant::max();
  Instant awake_at_;
  std::uint32_t last_transaction_ = 0;
  std::size_t handled_since_timers_ = 0;
  std::size_t ended_ = 0;
  std::array<Received, 16> received_;
};

Cause Answer::cause() const {
  switch (outcome) {
    case Outcome::refused: return Cause::unsupported;
    case Outcome::lost:
    case Outcome::silent: return Cause::no_answer;
    case Outcome::class_ignored: return Cause::class_ignored;
    default: return Cause::bad_answer;
  }
}

Scheduler::Scheduler(Transport& transport, Clock& clock, const Limits& limits)
    : engine_(std::make_unique<Engine>(transport, clock, limits)) {}
Scheduler::~Scheduler() = default;

DeviceQueue& Scheduler::queue_of(NodeId device, Class mgmt_class) { return engine_->queue_of(mgmt_class).peer(device); }

Scheduler::Handler& Scheduler::enqueue(DeviceQueue& queue, const Request& request, Expect expect) {
  return engine_->enqueue(queue, request, expect);
}

Scheduler::Handler& Scheduler::enqueue_first(NodeId device, const Request& request) {
  return engine_->enqueue_first(device, request);
}

Scheduler::Handler& Scheduler::enqueue_urgent(NodeId device, const Request& request, Expect expect) {
  return engine_->enqueue_urgent(device, request, expect);
}

bool Scheduler::wants_more(Class mgmt_class) const { return engine_->queue_of(mgmt_class).wants_more(); }

TrialSample Scheduler::trial_sample(Class mgmt_class, std::size_t devices) const {
  constexpr std::size_t to_draw_from = 10 * std::size_t{ClassQueue::kTrialDevices};
  // Odd, since hosts have an even number of adapters, which may be in different partitions.
  return {engine_->queue_of(mgmt_class).is_on_trial() ? devices / to_draw_from | 1 : 0};
}

void Scheduler::prefer(NodeId device) { engine_->prefer(device); }
void Scheduler::step(Instant until) { engine_->step(until); }

bool Scheduler::is_idle() const { return engine_->unfinished == 0; }

void Scheduler::run_until_idle() {
  while (!is_idle()) step();
}

void Scheduler::reconsider_ignored_classes() { engine_->reconsider(); }

void Scheduler::set_timing_slack(Duration slack) { engine_->timing_slack = slack; }
void Scheduler::use_keys(std::shared_ptr<const Keys> keys) { engine_->key_ring.use(std::move(keys)); }
const KeyRing& Scheduler::key_ring() const { return engine_->key_ring; }

Clock& Scheduler::clock() const { return engine_->clock; }
const Limits& Scheduler::limits() const { return engine_->limits; }
const Scheduler::Statistics& Scheduler::statistics() const { return engine_->statistics; }

}  // namespace fabric_inspect::mad
