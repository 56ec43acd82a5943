#include "model/node.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "model/devices.hpp"

namespace fabric_inspect {
namespace {

std::string_view first_word(std::string_view text) {
  text = trim(text);
  return text.substr(0, text.find(' '));
}

}  // namespace

const Port* Node::search_port(PortNumber number) const {
  const auto found = std::ranges::find(ports, number, &Port::number);
  return found == ports.end() ? nullptr : &*found;
}

Port& Node::ensure_port(PortNumber number) {
  if (Port* port = find_port(number)) return *port;
  return *ports.edit().insert(std::ranges::upper_bound(ports, number, {}, &Port::number), Port{.number = number});
}

std::string Node::label() const {
  const std::string_view text = name() ? trim(*name()) : std::string_view{};
  return text.empty() ? to_string(id) : std::string(text);
}

std::optional<std::string_view> Node::host() const {
  if (kind != NodeKind::adapter || !name() || is_factory_description(*name())) return std::nullopt;
  const std::string_view host = first_word(*name());
  // "(none)" is the kernel's host name before one is set.
  if (host.empty() || host == "localhost" || host.starts_with("localhost.") || host == "(none)") return std::nullopt;
  return host;
}

std::optional<std::string> Node::model() const {
  if (!device_id) return std::nullopt;
  return model_name(vendor_id.value_or(0), *device_id);
}

std::optional<Lid> Node::lid() const {
  const auto found = std::ranges::find_if(ports, [](const Port& port) { return port.address->lid.has_value(); });
  return found == ports.end() ? std::nullopt : found->address->lid;
}

bool is_factory_description(std::string_view description) {
  const std::string_view text = trim(description);
  return text.find("Mellanox Technologies") != std::string_view::npos || text.starts_with("QLogic Infini") ||
         text.starts_with("Intel Infini") || text.starts_with("Infinipath_") || text.starts_with("HCA-");
}

NodeKind adapter_kind(std::optional<std::uint16_t> device_id, std::string_view description) {
  // Any host can set its description, so that decides only where the device id is unknown.
  const bool aggregates = device_id.value_or(0) != 0 ? device_id == kAggregationNodeDevice
                                                     : trim(description) == kAggregationNodeDescription;
  return aggregates ? NodeKind::aggregation : NodeKind::adapter;
}

}  // namespace fabric_inspect
