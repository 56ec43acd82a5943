#include "saved/ibnetdiscover/dump_assembler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"

namespace fabric_inspect::saved {
namespace {

/// Keeps what is known, and takes the rest from `other`.
void fill_address(Address& address, const Address& other) {
  if (!address.port_guid) address.port_guid = other.port_guid;
  if (!address.lid) address.lid = other.lid;
  if (!address.lmc) address.lmc = other.lmc;
}

/// A node's own line outranks what its neighbours said of it.
void overrule_address(Address& address, Address own) {
  fill_address(own, address);
  address = own;
}

std::string without_blanks(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// Least for the original of texts that wrapped lines have given a blank within a word, or cost some between two.
auto wrapping_damage(std::string_view text) {
  return std::tuple(split(text).size(), -std::ssize(trim(text)), text.size());
}

/// A node's own line outranks its neighbours', unless they differ only in blanks.
void describe_node(Node& node, std::optional<std::string_view> description, bool is_own) {
  if (!description || node.description == description) return;
  std::string text = printable(*description);
  const bool differ_in_blanks = node.description && without_blanks(*node.description) == without_blanks(text);
  if (differ_in_blanks ? wrapping_damage(text) < wrapping_damage(*node.description) : is_own || !node.description) {
    node.description = std::move(text);
  }
}

std::string quoted_line(std::string_view text) {
  const std::vector<std::string_view> words = split(text.substr(0, 400));
  const std::string line = printable(join({words.begin(), words.end()}, " "));
  const std::string_view start = fit_width(line, 100);
  return std::string(start) + (start.size() < line.size() ? "..." : "");
}

}  // namespace

void DumpAssembler::add(const DumpLine& line, std::string_view text, std::size_t number) {
  using enum DumpLine::Type;
  if (line.type == node || line.type == listed_port) {
    if (form_.value_or(line.type) != line.type) refuse_second_dump(number);
    form_ = line.type;
  }
  bool is_sound = true;
  switch (line.type) {
    case other: break;
    case unreadable: is_sound = false; break;
    case title:
      if (form_) refuse_second_dump(number);
      break;
    case origin: origin_ = line.here; break;
    case gap:
      noted_gaps_.push_back({line.here.id, line.here.port, {{}, line.cause, printable(*line.here.description)}});
      break;
    case vendor_id: next_attributes().vendor_id = static_cast<std::uint32_t>(line.value); break;
    case device_id: next_attributes().device_id = static_cast<std::uint16_t>(line.value); break;
    case system_guid: next_attributes().system_guid = Guid{line.value}; break;
    case node_guid: next_attributes().port_guid = line.here.address.port_guid; break;
    case node: is_sound = add_node(line); break;
    case port: is_sound = form_ == node && add_port(line, number); break;
    case listed_port: is_sound = add_listed_port(line, number); break;
  }
  if (!is_sound) return add_unreadable(text, number);
  if (!line.has_damaged_field) return;
  fabric_.gaps.push_back(
      {{}, Cause::unreadable_line, fmt::format("line {} has a damaged field: {}", number, quoted_line(text))});
  count_damage();
}

DumpAssembler::Attributes& DumpAssembler::next_attributes() {
  current_.reset();
  return attributes_ ? *attributes_ : attributes_.emplace();
}

bool DumpAssembler::add_node(const DumpLine& line) {
  const Attributes attributes = next_attributes();
  attributes_.reset();
  current_ = mention(line.here);
  if (!current_) return false;
  Node& node = fabric_.nodes[*current_];
  if (attributes.vendor_id != 0U) node.vendor_id = attributes.vendor_id;
  if (attributes.device_id != 0U) node.device_id = attributes.device_id;
  node.system_guid = attributes.system_guid;
  node.port_count = static_cast<PortNumber>(line.value);
  describe_node(node, line.here.description, true);
  records_[*current_].present = true;
  if (node.is_switch()) {
    node.managed = line.enhanced;
    overrule_address(records_[*current_].address, {attributes.port_guid, line.here.address.lid, line.here.address.lmc});
    ensure_ports(*current_, *node.port_count);
  }
  return true;
}

bool DumpAssembler::add_listed_port(const DumpLine& line, std::size_t number) {
  current_ = mention(line.here);
  if (!current_) return false;
  Node& node = fabric_.nodes[*current_];
  describe_node(node, line.here.description, true);
  if (node.is_switch()) node.port_count = std::max(node.port_count.value_or(0), line.here.port);
  records_[*current_].present = true;
  return add_port(line, number);
}

bool DumpAssembler::add_port(const DumpLine& line, std::size_t number) {
  if (!current_) return false;
  const PortRef here{*current_, line.here.port};
  ensure_ports(here.node, here.port);
  add_address(here, line.here, true);
  if (!line.peer) {
    if (!fabric_.port(here).peer) fabric_.port(here).link = LinkEnd{.state = PortState::down};
    return true;
  }
  const std::optional<NodeIndex> peer = mention(*line.peer);
  if (!peer) return false;
  const PortRef there{*peer, line.peer->port};
  ensure_ports(there.node, there.port);
  fabric_.port(here).link = LinkEnd{.physical_state = PhysicalState::link_up,
                                    .width = line.width,
                                    .speed = line.speed,
                                    .written_rate = line.written_rate};
  if (fabric_.port(here).peer.value_or(there) != there || fabric_.port(there).peer.value_or(here) != here) {
    fabric_.gaps.push_back({here, Cause::duplicate_guid,
                            fmt::format("line {} cables it to {}, against another line; two nodes may share a GUID",
                                        number, fabric_.label(there))});
    return ++unreadable_count_ <= kMostUnreadableLines;
  }
  fabric_.connect(here, there);
  add_address(there, *line.peer, false);
  return true;
}

void DumpAssembler::add_address(PortRef ref, const DumpEnd& end, bool is_own) {
  // A lone number in parentheses is a label on a switch, and a GUID anywhere else.
  Address address = end.address;
  const bool is_switch = fabric_.node(ref).is_switch();
  if (is_switch && !end.label.empty()) address.port_guid.reset();
  const bool is_label = is_switch || !end.is_label_or_guid;
  if (is_label && !end.label.empty() && end.label != "N/A")
    fabric_.port(ref).extras.edit().label = printable(end.label);
  is_own ? overrule_address(address_of(ref), address) : fill_address(address_of(ref), address);
}

void DumpAssembler::count_damage() {
  if (++unreadable_count_ <= kMostUnreadableLines) return;
  throw InputError(fmt::format("{} has more than {} lines that make no sense; {}", name_,
                               with_commas(kMostUnreadableLines), fabric_.gaps.front().detail));
}

void DumpAssembler::add_unreadable(std::string_view text, std::size_t number) {
  count_damage();
  if (current_) records_[*current_].incomplete = true;
  // If this was a node's line, the port lines after it are not the previous node's.
  if (text.find('[') > text.find('"')) current_.reset();
  fabric_.gaps.push_back(
      {{}, Cause::unreadable_line, fmt::format("line {} cannot be read: {}", number, quoted_line(text))});
}

std::optional<NodeIndex> DumpAssembler::mention(const DumpEnd& end) {
  const auto [found, is_new] = index_.try_emplace(end.id, static_cast<NodeIndex>(fabric_.nodes.size()));
  check_saved_limit(name_, index_.size(), kMostSavedNodes, "nodes");
  if (is_new) {
    fabric_.nodes.push_back({.id = end.id, .kind = end.kind});
    records_.emplace_back();
  }
  Node& node = fabric_.nodes[found->second];
  if (node.kind != end.kind) return std::nullopt;
  describe_node(node, end.description, false);
  return found->second;
}

/// That port, and on a switch all those below it.
void DumpAssembler::ensure_ports(NodeIndex index, PortNumber number) {
  Node& node = fabric_.nodes[index];
  const std::size_t before = node.ports.size();
  if (!node.is_switch()) {
    node.ensure_port(number);
  } else if (number > before) {
    node.ports.resize(number);
    for (std::size_t i = before; i < number; ++i) node.ports[i].number = static_cast<PortNumber>(i + 1);
  }
  port_count_ += node.ports.size() - before;
  check_saved_limit(name_, port_count_, kMostSavedPorts, "ports");
}

Address& DumpAssembler::address_of(PortRef ref) {
  return fabric_.node(ref).is_switch() ? records_[ref.node].address : fabric_.port(ref).address.edit();
}

void DumpAssembler::refuse_second_dump(std::size_t number) const {
  throw InputError(fmt::format("{} holds a second dump, from line {} on", name_, number),
                   "save each in a file of its own");
}

Fabric DumpAssembler::finish() {
  if (fabric_.nodes.empty()) {
    throw InputError(fmt::format("{} holds no node in ibnetdiscover's format{}", name_,
                                 fabric_.gaps.empty() ? "" : "; " + fabric_.gaps.front().detail));
  }
  report_missing_records();
  find_origin();
  if (attributes_) fabric_.gaps.push_back({{}, Cause::not_in_file, "the file ends within a record"});
  if (current_ && !fabric_.gaps.empty()) records_[*current_].incomplete = true;  // the dump may be cut there
  for (NodeIndex index = 0; index < fabric_.nodes.size(); ++index) complete_node(index);
  add_noted_gaps();
  sort_fabric(fabric_);
  return std::move(fabric_);
}

void DumpAssembler::find_origin() {
  if (!origin_) return;
  const auto found = index_.find(origin_->id);
  if (found == index_.end()) {
    const std::string guid = to_string(origin_->id);
    return fabric_.gaps.push_back(
        {{}, Cause::not_in_file, fmt::format("the file lacks {}, from which it was made", guid)});
  }
  const Node& node = fabric_.nodes[found->second];
  if (node.is_switch()) fabric_.origin = PortRef{found->second, 0};
  for (const Port& port : node.ports) {
    const bool is_it = port.address->port_guid == origin_->address.port_guid || node.ports.size() == 1;
    if (is_it && !fabric_.origin) fabric_.origin = PortRef{found->second, port.number};
  }
}

void DumpAssembler::add_noted_gaps() {
  for (auto& [id, number, gap] : noted_gaps_) {
    if (const auto found = index_.find(id); found != index_.end()) {
      Node& node = fabric_.nodes[found->second];
      Port* port =
          node.is_switch() || number == 0 || number == 255 ? node.find_port(number) : &node.ensure_port(number);
      if (port != nullptr && !port->peer) port->link = {};
      if (port != nullptr || (number == 0 && node.is_switch())) gap.at = PortRef{found->second, number};
    }
    fabric_.gaps.push_back(std::move(gap));
  }
}

/// One gap for each node that has no line for a link that its neighbour lists.
void DumpAssembler::report_missing_records() {
  for (NodeIndex index = 0; index < fabric_.nodes.size(); ++index) {
    Node& node = fabric_.nodes[index];
    bool reported = false;
    for (Port& port : node.ports) {
      if (!port.peer || port.link->is_up()) continue;
      port.link = fabric_.port(*port.peer).link;
      records_[index].incomplete = true;
      if (std::exchange(reported, true)) continue;
      fabric_.gaps.push_back({port.peer, Cause::not_in_file,
                              records_[index].present
                                  ? fmt::format("the file has no line for {}", fabric_.label({index, port.number}))
                                  : fmt::format("the file has no record of {}", node.label())});
    }
  }
}

void DumpAssembler::complete_node(NodeIndex index) {
  Node& node = fabric_.nodes[index];
  const Record& record = records_[index];
  if (node.kind == NodeKind::adapter) node.kind = adapter_kind(node.device_id, node.description.value_or(""));
  if (!node.is_switch()) return;
  if (node.port_count) node.port_count = static_cast<PortNumber>(node.ports.size());
  for (Port& port : node.ports) {
    port.address = record.address;
    if (!port.link->is_up() && record.present && !record.incomplete)
      port.link.change([](LinkEnd& link) { link.state = PortState::down; });
  }
}

}  // namespace fabric_inspect::saved
