#include "recording/sweep_encoder.hpp"

#include <cmath>
#include <utility>

#include "recording/recording_file.hpp"

namespace fabric_inspect::recording {

namespace {

/// A seek decodes at most so many sweeps.
constexpr unsigned kSweepsBetweenKeys = 60;

bool watch_same_ports(const monitor::Topology& a, const monitor::Topology& b) {
  if (&a == &b) return true;
  for (monitor::Slot slot = 0; slot < a.size() && slot < b.size(); ++slot) {
    if (a.key(slot) != b.key(slot)) return false;
  }
  return a.size() == b.size();
}

/// `base` is null for a key.
StoredSweep store(const SweepEncoder::Mark& mark, const monitor::Sweep* base) {
  const monitor::Sweep& sweep = *mark.sweep;
  const monitor::Samples none;
  const monitor::SlowSamples::Changes changes =
      sweep.slow.changes_since(base != nullptr ? base->slow : monitor::SlowSamples{});
  StoredSweep stored{.number = mark.number,
                     .time = sweep.time,
                     .duration_us = std::llround(sweep.seconds * 1e6),
                     .is_key = base == nullptr,
                     .topology = mark.topology,
                     .jobs = mark.jobs,
                     .outage = sweep.outage,
                     .samples = compress_blob(encode_samples(sweep.samples, base != nullptr ? base->samples : none)),
                     .slow = changes.empty() ? "" : compress_blob(encode_slow_samples(changes))};
  stored.samples.shrink_to_fit();
  stored.slow.shrink_to_fit();
  stored.bytes = sizeof stored + stored.samples.size() + stored.slow.size();
  return stored;
}

}  // namespace

StoredSweep SweepEncoder::Mark::as_key() const { return store(*this, nullptr); }

bool SweepEncoder::needs_key(const monitor::Sweep& sweep) const {
  // Only what lies before a key can be dropped.
  const bool is_time_to_drop = (keep_.time && sweep.time - last_key_ >= *keep_.time / 4) ||
                               (keep_.bytes && bytes_since_key_ >= *keep_.bytes / 8);
  return !last_.sweep || since_key_ == kSweepsBetweenKeys || is_time_to_drop ||
         !watch_same_ports(*last_.sweep->topology, *sweep.topology);
}

StoredSweep SweepEncoder::encode(std::shared_ptr<const monitor::Sweep> sweep) {
  const bool is_key = needs_key(*sweep);
  const std::shared_ptr<const monitor::Sweep> before = std::exchange(last_.sweep, std::move(sweep));
  const monitor::Sweep& now = *last_.sweep;
  ++last_.number;

  std::size_t blob_bytes = 0;
  const auto new_blob = [&](const std::string& text) {
    std::string blob = compress_blob(text);
    blob.shrink_to_fit();
    blob_bytes += blob.size();
    return std::make_shared<const std::string>(std::move(blob));
  };
  if (!before || before->topology != now.topology) last_.topology = new_blob(encode_topology(*now.topology));
  if (!now.jobs) last_.jobs = nullptr;
  if (now.jobs && (!last_.jobs || *before->jobs != *now.jobs)) last_.jobs = new_blob(encode_jobs(*now.jobs));

  StoredSweep stored = store(last_, is_key ? nullptr : before.get());
  stored.bytes += blob_bytes;
  since_key_ = is_key ? 1 : since_key_ + 1;
  bytes_since_key_ = (is_key ? 0 : bytes_since_key_) + stored.bytes;
  if (is_key) last_key_ = now.time;
  return stored;
}

}  // namespace fabric_inspect::recording
