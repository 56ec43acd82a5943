// Any bytes as every register and as a module's memory, and then as the readings of a fabric.
#include <cmath>

#include "fuzz/fuzzers.hpp"
#include "fuzz/harness.hpp"
#include "mad/device_registers.hpp"
#include "mad/modules.hpp"
#include "mad/port_registers.hpp"

namespace fabric_inspect::fuzz {

namespace {

/// The input's blocks in turn, and round again where it is short.
class RegisterSource {
 public:
  explicit RegisterSource(std::string_view input) : input_(input) {}

  mad::RegisterBlock next() {
    mad::RegisterBlock block{};
    for (std::uint8_t& byte : block) byte = static_cast<std::uint8_t>(input_[at_++ % input_.size()]);
    return block;
  }

 private:
  std::string_view input_;
  std::size_t at_ = 0;
};

Gauges rates_from(RegisterSource& source) {
  Gauges rates;
  const mad::PortOperation port = mad::decode_operation(source.next());
  const mad::RegisterBlock bins = source.next(), rest = source.next();
  mad::add_fec(port, rates);
  mad::add_error_counts(source.next(), port, rates);
  mad::add_histogram(source.next(), bins[0] % 2 == 0 ? &bins : nullptr, port, rates);
  mad::add_retransmissions(source.next(), rates);
  mad::add_last_link_down(source.next(), rates);
  mad::add_down_status(source.next(), &rest, rates);
  return rates;
}

Gauges module_from(RegisterSource& source) {
  const mad::RegisterBlock page = source.next();
  mad::outline_of_module(page);
  const mad::PowerUnit unit = mad::power_unit(page, source.next());
  const mad::LaneMap lanes = mad::decode_lane_map(source.next());
  return mad::decode_module(page, unit, lanes.empty() ? mad::first_lanes(4) : lanes);
}

Gauges memory_from(RegisterSource& source) {
  mad::Sff8636Memory memory;
  memory.store(mad::MemoryRange::identifier, source.next());
  for (const mad::MemoryRange range : memory.ranges()) memory.store(range, source.next());
  return memory.decode(mad::first_lanes(4));
}

Gauges sensors_from(RegisterSource& source) {
  Gauges sensors;
  mad::add_chip_temperature(source.next(), sensors);
  mad::add_device_identity(source.next(), sensors);
  mad::add_supplies(source.next(), sensors);
  const mad::RegisterBlock speed = source.next(), limits = source.next(), alarms = source.next();
  std::vector<mad::FanRegisters> fans;
  for (const std::uint16_t tachometer : mad::decode_tachometers(source.next()))
    fans.push_back({tachometer, &speed, &limits});
  mad::add_fans(fans, alarms[8] % 2 == 0 ? &alarms : nullptr, sensors);
  return sensors;
}

void store_checked(GaugeReadings& readings, ReadingKind kind, Gauges gauges) {
  for (const GaugeInfo& row : gauges_of(kind)) {
    for (const std::string_view text : gauges.texts(row.gauge)) require_printable(text);
    for (const std::optional<double> number : gauges.numbers(row.gauge))
      require(!number || std::isfinite(*number), "a gauge is finite");
  }
  readings.set(kind, std::move(gauges));
}

}  // namespace

void registers(std::string_view input) {
  if (input.empty()) return;
  RegisterSource source(input);
  Fabric fabric = small_fabric();
  const Link cable = fabric.links().front();
  for (const PortRef end : {cable.a, cable.b}) {
    store_checked(fabric.port(end).gauges, ReadingKind::physical, rates_from(source));
    store_checked(fabric.port(end).gauges, ReadingKind::module,
                  end == cable.a ? module_from(source) : memory_from(source));
  }
  store_checked(fabric.nodes[cable.a.node].gauges, ReadingKind::sensors, sensors_from(source));
  use_fabric(fabric);
}

}  // namespace fabric_inspect::fuzz
