// Random bytes would never pass as the answer to a request, so the input tells a simulated subnet how to lie.
#include <array>
#include <cstring>
#include <map>

#include "checks/fabric/fabric_checks.hpp"
#include "fuzz/fuzzers.hpp"
#include "fuzz/harness.hpp"
#include "monitor/live/fabric_sampler.hpp"
#include "recording/recording_file.hpp"
#include "sim/sim_transport.hpp"
#include "support/virtual_clock.hpp"
#include "survey/checkup.hpp"

namespace fabric_inspect::fuzz {
namespace {

using namespace std::chrono_literals;

/// Six bytes of the input.
struct Lie {
  enum Kind : std::uint8_t { set, flip, vary, fill, cut_short, time_out, kinds };

  std::uint8_t attribute;  // the low byte of its id
  std::uint8_t first;      // of the answers with that attribute
  std::uint8_t count;
  std::uint8_t kind;
  std::uint8_t offset;
  std::uint8_t value;

  void tell(mad::Received& answer, unsigned number) const {
    if (number < first || number - first > count) return;
    switch (kind % kinds) {
      case set: answer.mad[offset] = value; break;
      case flip: answer.mad[offset] ^= value; break;
      case vary: answer.mad[offset] += static_cast<std::uint8_t>(value * number); break;
      case fill: std::fill_n(&answer.mad[offset], std::min(8, 256 - offset), value); break;
      case cut_short: answer.size = offset; break;
      default: answer.timed_out = true;
    }
  }
};

class LyingTransport final : public mad::Transport {
 public:
  LyingTransport(sim::Subnet& subnet, std::string_view script)
      : honest_(subnet, {.wire = 20us, .service = 100us}), lies_(script.size() / sizeof(Lie)) {
    for (std::size_t i = 0; i < lies_.size(); ++i) std::memcpy(&lies_[i], &script[i * sizeof(Lie)], sizeof(Lie));
  }

  void send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) override {
    honest_.send(request, transaction, retry);
  }

  bool receive(mad::Received& into, Instant until) override {
    if (!honest_.receive(into, until)) return false;
    const auto attribute = mad::get<std::uint8_t>(into.mad, mad::header::kAttribute);
    const unsigned number = answers_[attribute]++;
    for (const Lie& lie : lies_) {
      if (lie.attribute == attribute) lie.tell(into, number);
    }
    return true;
  }

  std::optional<Guid> local_port_guid() const override { return honest_.local_port_guid(); }
  bool is_limited_member() const override { return honest_.is_limited_member(); }

 private:
  sim::SimTransport honest_;
  std::vector<Lie> lies_;
  std::map<std::uint8_t, unsigned> answers_;
};

/// As ibdoctor does: the walk, then counters, tables and firmware.
void survey_once(sim::Subnet& subnet, std::string_view script, const checks::FabricQuestion& question) {
  LyingTransport transport(subnet, script);
  mad::Scheduler scheduler(transport, subnet.clock());
  Fabric fabric = survey::walk(scheduler);
  const std::optional<Fabric> earlier = survey::survey_for_checks(scheduler, fabric, question, {1s});
  checks::diagnose(fabric, earlier ? &*earlier : nullptr, question);
  use_fabric(fabric);
}

/// As ibtop and ibmetrics do, while a link falls and returns.
void watch_a_while(sim::Subnet& subnet, std::string_view script) {
  Clock& clock = subnet.clock();
  subnet.at(clock.now() + 10s, [&] { subnet.take_down({0, 2}); });
  subnet.at(clock.now() + 30s, [&] { subnet.bring_up({0, 2}); });
  const auto sampler =
      monitor::fabric_sampler({.connect = [&] { return std::make_unique<LyingTransport>(subnet, script); },
                               .readings = {ReadingKind::fec, ReadingKind::firmware, ReadingKind::error_details,
                                            ReadingKind::module, ReadingKind::physical, ReadingKind::sensors},
                               .starts_thoroughly = true},
                              clock);
  sampler->start({}, {});
  std::shared_ptr<const monitor::Sweep> last = sampler->sweep(1s, {});
  std::vector<monitor::Frame> frames;
  while (frames.size() < 3) {
    for (const Instant next = clock.now() + 20s; clock.now() < next;) sampler->rest(next);
    frames.push_back(monitor::make_frame(last, sampler->sweep(1s, {})));
    last = frames.back().sweep;
  }
  try {
    recording::decode_topology(recording::encode_topology(*last->topology), "it");
  } catch (const InputError& error) {
    require(false, std::string("our own recording opens, but ") + error.what());
  }
  use_frames(std::move(frames), true);
}

}  // namespace

/// The first byte chooses who asks.
void mad_answers(std::string_view input) {
  if (input.empty()) return;
  test::VirtualClock clock;
  sim::Subnet subnet(small_fabric(), clock);
  switch (static_cast<std::uint8_t>(input[0]) % 3) {
    case 0: return survey_once(subnet, input.substr(1), {.asks_physical = true});
    case 1: return survey_once(subnet, input.substr(1), {.selector = {.hosts = {"node1", "node3"}}});
    default: return watch_a_while(subnet, input.substr(1));
  }
}

}  // namespace fabric_inspect::fuzz
