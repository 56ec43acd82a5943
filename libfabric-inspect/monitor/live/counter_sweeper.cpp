#include "monitor/live/counter_sweeper.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fabric_inspect::monitor {

CounterSweeper::CounterSweeper(survey::CounterReader& reader, TopologyKeeper& keeper,
                               std::shared_ptr<const Sweep> earlier)
    : scheduler_(reader.scheduler()),
      keeper_(keeper),
      reader_(reader),
      retries_(reader, devices_, [this](SweptDevice& device) { advance(device); }),
      lid_check_(scheduler_, keeper, routes_),
      lost_links_(scheduler_, devices_, routes_,
                  [this](SweptDevice& device) { note_silence(device, Cause::no_answer); }),
      local_port_(scheduler_, keeper,
                  [this] {
                    last_progress_ = scheduler_.clock().now();
                    check_every_lid();
                  }),
      booked_(earlier ? std::move(earlier) : std::make_shared<Sweep>(Sweep{.topology = std::make_shared<Topology>()})),
      last_begin_(scheduler_.clock().now()),
      reconsider_at_(last_begin_ + kPauseAfterRefusal) {}

void CounterSweeper::begin() {
  follow_topology();
  if (carried_) {
    std::erase_if(devices_, [](const auto& entry) { return entry.second.end == 0 && entry.second.asking == 0; });
    in_order_.clear();
    for (auto& [key, device] : devices_) in_order_.push_back(&device);
  }
  const Instant now = last_progress_ = scheduler_.clock().now();
  news_ = {};
  routes_.begin_sweep(now);
  has_asked_for_lost_links_ = false;
  if (now >= reconsider_at_) reconsider();
  choose_slow_turn();
  last_begin_ = now;

  open_ = std::make_shared<Sweep>(Sweep{.topology = topology_, .samples = earlier_samples()});
  for (SweptDevice* const each : in_order_) {
    SweptDevice& device = *each;
    const Cause so_far = device.obstacle.value_or(device.silence.value_or(Cause::no_answer));
    for (Slot slot = device.first; slot < device.end; ++slot) {
      ports_[slot].is_read = false;
      if (ports_[slot].has_link || is_lack(open_->samples.missing(slot))) open_->samples.set_missing(slot, so_far);
    }
    device.has_answered = false;
    device.is_due = device.target && !device.silence;
    await(device, device.is_due);
  }
  if (const mad::TrialSample first = scheduler_.trial_sample(mad::Class::performance, awaited_); !first.empty()) {
    std::size_t place = 0;
    for (SweptDevice* const device : in_order_) {
      if (device->is_due && first.has(place++)) advance(*device);
    }
  }
  started_ = 0;
  start_more_devices();
}

void CounterSweeper::tend() {
  start_more_devices();
  retries_.tend();
  if (lost_links_due() == Instant::max() || scheduler_.clock().now() < lost_links_due()) return;
  has_asked_for_lost_links_ = true;
  lost_links_.ask();
}

Instant CounterSweeper::next_work() const { return std::min(retries_.next_work(), lost_links_due()); }

/// At a lull that a sound adapter seldom causes, once every device has been asked.
Instant CounterSweeper::lost_links_due() const {
  const bool is_wanted = started_ == in_order_.size() && awaited_ > 0 && !has_asked_for_lost_links_;
  return is_wanted ? last_progress_ + std::chrono::milliseconds(10) : Instant::max();
}

void CounterSweeper::start_more_devices() {
  while (started_ < in_order_.size() && scheduler_.wants_more(mad::Class::performance)) advance(*in_order_[started_++]);
}

void CounterSweeper::check_local_port() {
  if (!local_port_.is_busy()) {
    last_progress_ = scheduler_.clock().now();
    for (SweptDevice* const device : in_order_) await(*device, false);  // they have had their time
  }
  local_port_.ask(topology_);
}

std::shared_ptr<Sweep> CounterSweeper::end() {
  for (SweptDevice* const each : in_order_) {
    SweptDevice& device = *each;
    device.is_due = false;
    device.next = device.end;
    await(device, false);
    if (!device.target) continue;
    for (Slot slot = device.first; slot < device.end; ++slot) {
      if (device.needs_lid_check && ports_[slot].is_read) {
        open_->samples.set(slot, earlier_samples()[slot]);
        open_->samples.set_missing(slot, Cause::unconfirmed);
      }
      open_->samples.set_tick(slot, device.target->wants_tick ? device.counters->tick : std::nullopt);
    }
  }
  started_ = in_order_.size();
  checks_every_lid_ = false;
  carried_.reset();
  booked_ = open_;
  return std::exchange(open_, nullptr);
}

void CounterSweeper::reconsider() {
  reconsider_at_ = scheduler_.clock().now() + kPauseAfterRefusal;
  scheduler_.reconsider_ignored_classes();
  retries_.retry_all();
}

/// It compares with the last sweep, so a link that went and returned since then keeps its sample.
void CounterSweeper::follow_topology() {
  if (open_ || keeper_.topology() == topology_) return;
  topology_ = keeper_.topology();
  ++topologies_;
  const Topology& earlier = *booked_->topology;
  const EarlierSlots old_slots = earlier_slots(earlier, *topology_);
  carried_ = carry_samples_over(booked_->samples, earlier, *topology_, old_slots);
  ports_ = swept_ports(*topology_);
  routes_.use(topology_);

  const DeviceChanges changes = update_devices(devices_, reader_, earlier, *topology_, old_slots);
  for (SweptDevice* device : changes.changed) {
    retries_.end_silence(*device);
    device->pause = {};
    // While LIDs are being renumbered, this claim may only be out of date.
    if (device->obstacle == Cause::duplicate_lid) keeper_.suspect_node(device->key.node);
  }
  for (SweptDevice* device : changes.gone) {
    retries_.end_silence(*device);
    reader_.forget(*std::exchange(device->target, std::nullopt));
  }

  const bool has_new_manager = std::exchange(manager_changes_, keeper_.manager_changes()) != keeper_.manager_changes();
  if (has_new_manager || changes.have_lids_moved) {
    check_every_lid();
    reconsider();
  }
}

/// Down ports, and the short counters of the others, are read once a minute.
void CounterSweeper::choose_slow_turn() {
  constexpr double period_seconds = 60;
  slow_from_ = std::fmod(slow_from_ + slow_share_, 1);
  slow_share_ = std::min(1.0, to_seconds(last_progress_ - last_begin_) / period_seconds);
}

/// Steps of the golden ratio keep the turns of one switch's ports far apart.
bool CounterSweeper::has_slow_turn(Slot slot) const {
  const double since_turn = 1 + slot * std::numbers::phi - slow_from_;
  return since_turn - std::floor(since_turn) < slow_share_;
}

void CounterSweeper::await(SweptDevice& device, bool is_awaited) {
  if (std::exchange(device.is_awaited, is_awaited) != is_awaited) is_awaited ? ++awaited_ : --awaited_;
}

/// A few ports at a time, so that what waits in the scheduler does not grow with the fabric.
void CounterSweeper::advance(SweptDevice& device) {
  if (!open_) return;
  const unsigned room = std::min(scheduler_.limits().gmps_per_device, device.end - device.first);
  if (device.is_due && device.asking < room) {
    device.is_due = false;
    device.next = device.first;
  }
  for (; device.next < device.end && device.asking < room; ++device.next) {
    const Slot slot = device.next;
    const auto is_unread = [&, missing = earlier_samples().missing(slot)] {
      return missing ? is_lack(missing) : !earlier_samples().has_values(slot);
    };
    if (ports_[slot].has_link || is_unread() || has_slow_turn(slot)) read(device, slot);
  }
  if (device.asking > 0) return;
  if (device.needs_lid_check && device.has_answered) return check_lid(device);
  await(device, false);
}

void CounterSweeper::read(SweptDevice& device, Slot slot) {
  survey::CounterTarget target = *device.target;
  target.port = ports_[slot].number;
  const Sample last = open_->samples[slot];
  const bool needs_short_counters =
      last.values.empty() || last.long_counters_lag || !last.refused.empty() || has_slow_turn(slot);

  const auto on_result = [this, &device, slot, lid = target.lid,
                          topology = topologies_](const survey::CounterReader::Result& result) {
    if (!result.missing) last_progress_ = std::max(last_progress_, result.at);
    if (result.is_silent && device.target && device.target->lid == lid) note_silence(device, *result.missing);
    if (open_ && topologies_ == topology) on_reading(device, slot, result);
    --device.asking;
    advance(device);
  };
  ++device.asking;
  reader_.read(*device.counters, target, on_result,
               needs_short_counters ? std::nullopt : std::optional(survey::error_sum(last.values)));
}

void CounterSweeper::on_reading(SweptDevice& device, Slot slot, const survey::CounterReader::Result& result) {
  const Sample before = open_->samples[slot];
  const WallTime read_at = scheduler_.clock().time_of(result.at);
  // A request of the sweep before can end after this one's.
  if (ports_[slot].is_read || (!result.missing && read_at < before.read_at)) return;
  if (result.missing) {
    open_->samples.set_missing(slot, result.missing);
    // To the scheduler an adapter is not silent while its other port answers.
    if (result.missing == Cause::no_answer && device.key.port != 0) note_silence(device, Cause::no_answer);
    return;
  }

  Sample sample{
      {read_at, result.values, before.tick, result.refused, before.fec_read_at}, {}, result.long_counters_lag};
  for (const Counter counter : {Counter::fec_corrected_blocks, Counter::fec_uncorrectable_blocks}) {
    if (before.values.has(counter))
      sample.values.set(counter, before.values.total(counter), before.values.is_saturated(counter));
  }
  if (!have_same_errors(before.values, sample.values)) {
    for (const Counter counter : kCounters) {
      if (is_error(counter) && before.values.has(counter) && sample.values[counter] > before.values[counter])
        news_.risen.emplace_back(slot, counter);
    }
  }
  open_->samples.set(slot, sample);
  ports_[slot].is_read = device.has_answered = true;
  const bool is_reset = lid_check_.examine(device, slot, ports_[slot], before, sample);
  if (is_reset && (news_.reset.empty() || news_.reset.back() != device.key.node))
    news_.reset.push_back(device.key.node);
}

void CounterSweeper::note_silence(SweptDevice& device, Cause cause) {
  if (device.silence) return;  // another of the requests that went silent together
  if (device.pause == Duration{} && cause != Cause::class_ignored) keeper_.suspect_node(device.key.node);
  device.needs_lid_check = true;
  device.is_due = false;
  device.next = device.end;
  await(device, false);
  retries_.back_off(device, cause);
  for (Slot slot = device.first; open_ && slot < device.end; ++slot) {
    if (open_->samples.missing(slot) == Cause::no_answer) open_->samples.set_missing(slot, cause);
  }
}

void CounterSweeper::check_lid(SweptDevice& device) {
  device.has_answered = false;
  await(device, lid_check_.ask(device, [this, &device](std::optional<survey::Ownership> ownership) {
    if (ownership == survey::Ownership::unknown) {
      note_silence(device, Cause::unconfirmed);
    } else {
      last_progress_ = scheduler_.clock().now();
    }
    // Where one LID has moved, others may have without any sign in their counters.
    if (ownership == survey::Ownership::lid_moved && !checks_every_lid_) check_every_lid();
    advance(device);
  }));
}

void CounterSweeper::check_every_lid() {
  checks_every_lid_ = true;
  for (auto& [key, device] : devices_) {
    device.needs_lid_check = true;
    if (open_ && device.asking == 0 && device.has_answered) check_lid(device);
  }
}

}  // namespace fabric_inspect::monitor
