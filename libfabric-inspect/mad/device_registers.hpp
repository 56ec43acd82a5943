// The registers of a device's health. Each function adds what one holds, and leaves out what the device does not
// report.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mad/queries.hpp"
#include "model/gauges.hpp"

namespace fabric_inspect::mad {

void add_chip_temperature(const RegisterBlock& block, Gauges& into);
void add_device_identity(const RegisterBlock& block, Gauges& into);
/// The vendor does not describe this register. The layout is the one that ibswinfo found by trial.
void add_supplies(const RegisterBlock& block, Gauges& into);

std::vector<std::uint16_t> decode_tachometers(const RegisterBlock& block);

/// A register that was not given is null.
struct FanRegisters {
  std::uint16_t tachometer;
  const RegisterBlock* speed;
  const RegisterBlock* limits;  // needed only without `alarms`
};
void add_fans(std::span<const FanRegisters> fans, const RegisterBlock* alarms, Gauges& into);

}  // namespace fabric_inspect::mad
