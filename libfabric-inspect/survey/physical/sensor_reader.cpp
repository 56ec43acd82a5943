#include "mad/device_registers.hpp"
#include "survey/physical/register_access.hpp"

namespace fabric_inspect::survey {

namespace {

class SensorReader final : public RegisterReader {
 public:
  using RegisterReader::RegisterReader;

  void read(const SlowTarget& target, Handler handler) override {
    const Node* node = access().node(target.node);
    const bool is_switch = node != nullptr && node->is_switch();
    access().open(target, [this, is_switch, handler = std::move(handler)](RegisterAccess::Device& device) {
      if (const auto& why = device.registers.failure()) return handler(access().failure(*why, true));
      std::vector<mad::RegisterQuery> queries{{temperature}, {fans}, {fan_alarms}, {supplies}, {identity}};
      if (!is_switch || device.identity) queries.erase(queries.begin() + (is_switch ? 4 : 1), queries.end());
      device.registers.ask(std::move(queries), [this, &device, handler](const RegisterAnswers& answers) {
        read_fans(device, answers, handler);
      });
    });
  }

 private:
  using enum mad::Register;

  static std::vector<std::uint16_t> tachometers_in(const RegisterAnswers& answers) {
    const mad::RegisterBlock* block = answers.find(fans);
    return block != nullptr ? mad::decode_tachometers(*block) : std::vector<std::uint16_t>{};
  }

  void read_fans(RegisterAccess::Device& device, const RegisterAnswers& so_far, const Handler& handler) {
    if (const auto* block = so_far.find(identity)) device.identity = *block;
    std::vector<mad::RegisterQuery> queries;
    for (const std::uint16_t tachometer : tachometers_in(so_far)) {
      queries.push_back({fan_speed, tachometer});
      if (so_far.find(fan_alarms) == nullptr) queries.push_back({fan_limits, tachometer});
    }
    const auto finish = [this, &device, handler](const RegisterAnswers& answers) {
      handler(access().result_of(decode(device, answers), answers));
    };
    device.registers.ask(std::move(queries), finish, so_far);
  }

  static Gauges decode(const RegisterAccess::Device& device, const RegisterAnswers& answers) {
    Gauges gauges;
    if (const auto* block = answers.find(temperature)) mad::add_chip_temperature(*block, gauges);
    if (device.identity) mad::add_device_identity(*device.identity, gauges);
    if (const auto* block = answers.find(supplies)) mad::add_supplies(*block, gauges);
    std::vector<mad::FanRegisters> each_fan;
    for (const std::uint16_t tachometer : tachometers_in(answers)) {
      each_fan.push_back({tachometer, answers.find(fan_speed, tachometer), answers.find(fan_limits, tachometer)});
    }
    mad::add_fans(each_fan, answers.find(fan_alarms), gauges);
    return gauges;
  }
};

}  // namespace

std::unique_ptr<SlowReader> make_sensor_reader(RegisterAccess& access) {
  return std::make_unique<SensorReader>(access);
}

}  // namespace fabric_inspect::survey
