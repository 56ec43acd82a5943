#include "survey/walk/walker.hpp"

namespace fabric_inspect::survey {

NodeIndex Walker::add_node(const mad::NodeInfo& info, const mad::DirectedRoute& route) {
  const auto index = static_cast<NodeIndex>(fabric_.nodes.size());
  Node& node = editable_.nodes.emplace_back(Node{.id = {info.guid},
                                                 .kind = info.kind,
                                                 .vendor_id = info.vendor_id,
                                                 .device_id = info.device_id,
                                                 .revision = info.revision,
                                                 .port_count = info.port_count,
                                                 .partition_slots = info.partition_slots});
  if (info.system_guid != Guid{0}) node.system_guid = info.system_guid;
  Visit& visit = visits_.emplace_back(Visit{.info = info, .route = route, .has_progressed = true});

  const Address address{.port_guid = info.port_guid};
  if (node.is_switch()) {
    node.id.instance = static_cast<std::uint32_t>(switches_.count(info.guid));
    switches_.emplace(info.guid, index);
    node.ports = std::vector<Port>(info.port_count, {.address = address});
    for (PortNumber i = 0; i < info.port_count; ++i) node.ports[i].number = i + 1;
    visit.exits.resize(info.port_count);
  } else {
    node.ports.push_back({.number = info.entry_port, .address = address});
    visit.switch_info = {Stage::settled, true};
  }
  port_total_ += node.ports.size();
  routes_.reset();
  ++revision_;
  return index;
}

template <class Use>
void Walker::ask_question(NodeIndex index, Question Visit::*question, mad::Request request, Use use) {
  if ((visits_[index].*question).stage != Stage::wanted) return;
  (visits_[index].*question).stage = Stage::asking;
  request.route = visits_[index].route;
  ask(index, request, mad::Expect::answer, [this, index, question, use](const mad::Answer& answer) {
    note_outcome(index, answer);
    Question& asked = visits_[index].*question;
    asked.stage = answer || answer.outcome == mad::Outcome::refused ? Stage::settled : Stage::wanted;
    if (answer) {
      update(asked.is_answered, true);
      use(answer.data);
    }
    if (question == &Visit::address) explore_next(index);
  });
}

void Walker::advance(NodeIndex index) {
  const bool is_switch = fabric_.nodes[index].is_switch();
  const PortNumber own_port = is_switch ? 0 : visits_[index].info.entry_port;
  ask_question(index, &Visit::address, {mad::kPortInfo, own_port},
               [this, index](mad::Bytes data) { on_address(index, data); });
  ask_question(index, &Visit::description, {mad::kNodeDescription}, [this, index](mad::Bytes data) {
    update(editable_.nodes[index].description, mad::decode_description(data));
  });
  ask_question(index, &Visit::switch_info, {mad::kSwitchInfo}, [this, index](mad::Bytes data) {
    update(editable_.nodes[index].managed, mad::get<bool>(data, mad::switch_info::kEnhancedPort0));
  });
  explore_next(index);
}

/// In the next round.
void Walker::ask_again(NodeIndex index) {
  Visit& visit = visits_[index];
  visit.description.stage = visit.address.stage = Stage::wanted;
  visit.is_dormant = false;
  visit.has_progressed = true;
}

void Walker::on_address(NodeIndex index, mad::Bytes port_info) {
  const Node& node = fabric_.nodes[index];
  Address address = mad::decode_address(port_info);
  address.port_guid = visits_[index].info.port_guid;
  if (!node.ports.empty() && node.ports.front().address != address) {
    for (Port& port : editable_.nodes[index].ports) update(port.address, address);
  }
  visits_[index].is_protected = mad::get<bool>(port_info, mad::port_info::kMKeyProtection);

  const PortNumber own_port = node.is_switch() ? 0 : node.ports.front().number;
  if ((address.capabilities->mask & capability::kIsSm) != 0) {
    ask_manager(index, own_port);
  } else {
    update(visits_[index].manager, std::nullopt);
  }
  if (visits_[index].exits.empty()) store_link({index, own_port}, port_info, {});
}

void Walker::ask_manager(NodeIndex index, PortNumber port) {
  // A process answers this one, not the hardware.
  ask(index, {.attribute = mad::kSmInfo, .route = visits_[index].route}, mad::Expect::maybe,
      [this, index, port](const mad::Answer& answer) {
        const PortRef at{0, port};  // the node is filled in at the end, since indexes change
        const SubnetManager now = answer ? mad::decode_sm_info(answer.data, at) : SubnetManager{at};
        std::optional<SubnetManager>& known = visits_[index].manager;
        if (known) known->activity_count = now.activity_count;  // which always grows, and is no news
        update(known, now);
      });
}

void Walker::store_link(PortRef ref, mad::Bytes port_info, std::function<void()> then) {
  const Visit& visit = visits_[ref.node];
  const LinkEnd link = mad::decode_link_end(port_info, fabric_.port(ref).address->capabilities);
  if (link.speed != Speed::qdr || visit.answers_fdr10 == false ||
      !mad::knows_fdr10(visit.info.vendor_id, visit.info.device_id)) {
    update_link(ref, link);
    if (then) then();
    return;
  }
  ask(ref.node, {mad::kMellanoxPortInfo, ref.port, visit.route}, mad::Expect::maybe,
      [this, ref, link, then = std::move(then)](const mad::Answer& answer) {
        LinkEnd refined = link;
        if (answer) mad::add_fdr10(refined, answer.data);
        std::optional<bool>& answers = visits_[ref.node].answers_fdr10;
        answers = answers == true || answer;
        update_link(ref, refined);
        if (then) then();
      });
}

}  // namespace fabric_inspect::survey
