#include <algorithm>

#include "fuzz/fuzzers.hpp"
#include "fuzz/harness.hpp"
#include "recording/replay.hpp"
#include "recording/sample_codec.hpp"

namespace fabric_inspect::fuzz {

void recording(std::string_view input) {
  recording::Replay replay(as_file(input));
  std::vector<monitor::Frame> frames;
  frames.reserve(replay.size());
  for (std::size_t index = 0; index < replay.size(); ++index) frames.push_back(replay.frame(index));
  use_frames(std::move(frames));

  allowing_refusal([&] {
    replay.look_through({.hosts = replay.find_job("4101").value_or(jobs::Job{}).hosts}, {});
    replay.frame(replay.find(replay.time_of(replay.size() / 2)));
  });
}

/// What lies behind the checksums of a recording. The parts are a topology, jobs, then the samples of each sweep.
void sweeps(std::string_view input) {
  const std::vector<std::string_view> parts = parts_of(input);
  if (parts.size() < 3) throw InputError("there is no sweep");
  monitor::Sweep sweep{
      .topology =
          std::make_shared<monitor::Topology>(recording::decode_topology(std::string(parts[0]), "the topology")),
      .jobs = std::make_shared<monitor::JobList>(recording::decode_jobs(std::string(parts[1]), "the jobs"))};
  std::vector<monitor::Frame> frames;
  for (const std::string_view bytes : std::span(parts).subspan(2)) {
    const monitor::Sweep before = sweep;
    auto samples = recording::decode_samples(bytes, sweep.topology->size(), before.samples);
    if (!samples) samples = recording::decode_samples(bytes, sweep.topology->size(), before.samples, 1);
    if (!samples) throw InputError("the samples make no sense");
    require(recording::decode_samples(recording::encode_samples(*samples, before.samples), samples->size(),
                                      before.samples) == samples,
            "samples read back as they were");
    sweep.samples = *samples;
    sweep.time += std::chrono::seconds(1);
    if (before.samples.size() == samples->size())
      frames.push_back(
          monitor::make_frame(std::make_shared<monitor::Sweep>(before), std::make_shared<monitor::Sweep>(sweep)));
  }
  use_frames(std::move(frames));
}

}  // namespace fabric_inspect::fuzz
