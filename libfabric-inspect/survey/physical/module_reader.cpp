#include <variant>

#include "survey/physical/cable_info.hpp"
#include "survey/physical/register_access.hpp"

namespace fabric_inspect::survey {

namespace {

class ModuleReader final : public RegisterReader {
 public:
  using RegisterReader::RegisterReader;

  bool needs_route(const Node& node) const override { return may_be_asked_for_cable_info(node); }

  void read(const SlowTarget& target, Handler handler) override {
    const Handler noting = [this, port = PortKey{target.node, target.port},
                            handler = std::move(handler)](SlowResult result) {
      access().note_serial(port, result.gauges ? result.gauges->text(Gauge::module_serial).value_or("") : "");
      handler(std::move(result));
    };
    access().open_port(
        target, [this, target, noting](RegisterAccess::Device& device, const PortNumbering::Confirmed& confirmed) {
          if (const auto* why = std::get_if<Unknown>(&confirmed)) return fall_back(device, target, *why, noting);
          const auto on_page = [this, &device, target, noting](const RegisterAnswers& answers) {
            read_rest(device, target, answers, noting);
          };
          device.registers.ask({device.numbering.query(mad::Register::module, target.port)}, on_page);
        });
  }

 private:
  using Device = RegisterAccess::Device;

  /// Not for a device that has fallen silent, or has contradicted itself.
  void fall_back(Device& device, const SlowTarget& target, const Unknown& why, const Handler& handler) {
    SlowResult failure = access().failure(why, device.port_failure().has_value());
    if (!target.route || (is_lack(why.cause) && device.registers.announces_registers()))
      return handler(std::move(failure));
    read_cable_info(access(), device, target, std::move(failure), handler);
  }

  void read_rest(Device& device, const SlowTarget& target, const RegisterAnswers& so_far, const Handler& handler) {
    const mad::RegisterBlock* page = so_far.find(mad::Register::module);
    if (page == nullptr) return fall_back(device, target, {so_far.cause()}, handler);
    const mad::ModuleOutline outline = mad::outline_of_module(*page);
    if (!outline.is_plugged) return handler(access().failure({Cause::no_module}, false));

    std::vector<mad::RegisterQuery> queries;
    if (outline.has_lane_monitors && !device.power_unit)
      queries.push_back(device.numbering.query(mad::Register::module_in_dbm, target.port));
    if (outline.has_lane_monitors && device.numbering.has_local_number(target.port))
      queries.push_back(device.numbering.query(mad::Register::lane_map, target.port));
    const auto finish = [this, &device, target, outline, handler](const RegisterAnswers& answers) {
      const mad::RegisterBlock& whole = *answers.find(mad::Register::module);
      std::optional<mad::PowerUnit> unit = device.power_unit;
      if (const auto* in_dbm = answers.find(mad::Register::module_in_dbm)) unit = mad::power_unit(whole, *in_dbm);
      if (outline.states_power_limits) device.power_unit = unit;
      const mad::LaneMap lanes = outline.has_lane_monitors ? lanes_of(target, outline, answers) : mad::LaneMap{};
      handler(access().result_of(mad::decode_module(whole, unit, lanes), answers));
    };
    device.registers.ask(std::move(queries), finish, so_far);
  }

  /// Without the map, they are known only where the port cannot be sharing the module.
  mad::LaneMap lanes_of(const SlowTarget& target, const mad::ModuleOutline& outline,
                        const RegisterAnswers& answers) const {
    if (const auto* block = answers.find(mad::Register::lane_map)) return mad::decode_lane_map(*block);
    const Node* node = access().node(target.node);
    const Port* port = node != nullptr ? node->find_port(target.port) : nullptr;
    const bool has_all = port != nullptr && port->link->width == Width::x4 && !outline.has_eight_lanes;
    const bool has_first = port != nullptr && port->link->width && !node->is_switch() && node->ports.size() == 1;
    return mad::first_lanes(has_all || has_first ? lanes(*port->link->width) : 0);
  }
};

}  // namespace

std::unique_ptr<SlowReader> make_module_reader(RegisterAccess& access) {
  return std::make_unique<ModuleReader>(access);
}

}  // namespace fabric_inspect::survey
