#include "survey/physical/cable_info.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mad/general_info.hpp"

namespace fabric_inspect::survey {

namespace {

bool is_connectx3(const Node& node) { return node.device_id == 0x1003 || node.device_id == 0x1007; }

/// One module, range by range. The handlers of its requests keep it alive.
class MemoryReading : public std::enable_shared_from_this<MemoryReading> {
 public:
  MemoryReading(RegisterAccess& access, RegisterAccess::Device& device, const SlowTarget& target, mad::LaneMap lanes,
                SlowReader::Handler handler)
      : access_(access), device_(device), target_(target), lanes_(std::move(lanes)), handler_(std::move(handler)) {}

  void read_next() {
    if (next_ == ranges_.size()) return handler_(access_.result_of(memory_.decode(lanes_), {}));
    access_.scheduler().ask(
        target_.node, mad::cable_info_request(ranges_[next_], *target_.route, target_.port),
        [self = shared_from_this()](const mad::Answer& answer) { self->on_answer(answer); }, mad::Expect::maybe);
  }

 private:
  void on_answer(const mad::Answer& answer) {
    const mad::MemoryRange range = ranges_[next_++];
    const bool lacks_limits = answer.outcome == mad::Outcome::refused && mad::span_of(range).page != 0;
    if (!answer && !lacks_limits) return handler_(failure_of(answer));
    if (answer) memory_.store(range, answer.data);
    if (range != mad::MemoryRange::identifier) return read_next();

    // Any other map has its latched flags elsewhere.
    if (!memory_.is_sff8636())
      return handler_(
          access_.failure({Cause::unsupported, "not supported: CableInfo reads only SFF-8636 modules"}, false));
    std::ranges::copy(memory_.ranges(), std::back_inserter(ranges_));
    read_next();
  }

  /// The high byte of the status tells of the module, and the low one of the device.
  SlowResult failure_of(const mad::Answer& answer) {
    constexpr unsigned bad_port = 1, no_socket = 2, no_cable = 3, no_memory = 4;
    const unsigned of_module = answer.status >> 8;
    if (of_module == no_socket || of_module == no_cable) return access_.failure({Cause::no_module}, false);
    if (of_module == no_memory) return access_.failure({Cause::unsupported, "the cable has no memory"}, false);
    if (of_module == bad_port || answer.status == mad::status::kBadField)
      return access_.failure({Cause::unsupported}, false);
    if (of_module != 0)
      return access_.failure(
          {Cause::bad_answer, fmt::format("the module cannot be read (CableInfo status {})", of_module)}, false);
    if (answer.outcome == mad::Outcome::refused) device_.serves_cable_info = false;
    return access_.failure({answer.cause()}, true);
  }

  RegisterAccess& access_;
  RegisterAccess::Device& device_;
  SlowTarget target_;
  mad::LaneMap lanes_;
  SlowReader::Handler handler_;
  mad::Sff8636Memory memory_;
  std::vector<mad::MemoryRange> ranges_{mad::MemoryRange::identifier};
  std::size_t next_ = 0;
};

/// Nothing tells which half of its module a split port of a switch has.
mad::LaneMap lanes_of_qsfp(const Node& node, PortNumber number) {
  const Port* port = node.find_port(number);
  const bool may_be_split = node.is_switch() && port != nullptr &&
                            (port->link->width == Width::x2 || port->link->widths_supported.best() == Width::x2);
  return mad::first_lanes(may_be_split ? 0 : 4);
}

}  // namespace

bool may_be_asked_for_cable_info(const Node& node) {
  constexpr std::uint16_t connectx3 = 0x1003, connectx6_lx = 0x101F, bluefield = 0xA2D0, bluefield2 = 0xA2D6,
                          switchx = 0xC738, quantum = 0xD2F0;
  const std::uint16_t id = node.device_id.value_or(0);
  const bool is_old = (id >= connectx3 && id <= connectx6_lx) || (id >= bluefield && id <= bluefield2) ||
                      (id >= switchx && id <= quantum);
  return is_old && std::ranges::none_of(node.ports, [](const Port& port) { return port.link->speed >= Speed::ndr; });
}

void read_cable_info(RegisterAccess& access, RegisterAccess::Device& device, const SlowTarget& target,
                     SlowResult otherwise, SlowReader::Handler handler) {
  const Node* node = access.node(target.node);
  if (node == nullptr || !may_be_asked_for_cable_info(*node) || device.serves_cable_info == false)
    return handler(std::move(otherwise));
  if (device.serves_cable_info) {
    return std::make_shared<MemoryReading>(access, device, target, lanes_of_qsfp(*node, target.port),
                                           std::move(handler))
        ->read_next();
  }
  const auto on_mask = [=, &access, &device, has_no_mask = is_connectx3(*node)](const mad::Answer& answer) {
    // Linux reads the modules of a ConnectX-3 in this way, whose firmware may be older than the mask.
    device.serves_cable_info =
        answer ? mad::announces_cable_info(answer.data) : has_no_mask && answer.outcome == mad::Outcome::refused;
    read_cable_info(access, device, target, otherwise, handler);
  };
  access.scheduler().ask(target.node, {mad::kMellanoxGeneralInfo, mad::kSmpCapabilityBlock, *target.route}, on_mask,
                         mad::Expect::maybe);
}

}  // namespace fabric_inspect::survey
