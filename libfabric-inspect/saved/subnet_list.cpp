#include "saved/subnet_list.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"
#include "saved/damage.hpp"
#include "saved/fabric_builder.hpp"
#include "saved/lane_rate.hpp"

namespace fabric_inspect::saved {

namespace {

/// What follows a key such as "lid:", up to the next blank.
std::string_view value_after(std::string_view text, std::string_view key) {
  for (Scanner in(text); !in.rest().empty();) {
    if (const std::string_view piece = in.take_word(); Scanner(piece).take(key)) return piece.substr(key.size());
  }
  return {};
}

/// { FACTS {DESCRIPTION} ADDRESS }
struct ListedEnd {
  std::string_view facts;
  std::string_view description;
  std::string_view address;
};

/// A description may hold braces. It ends at the one that "LID:" follows.
std::optional<ListedEnd> take_listed_end(std::string_view& line) {
  const std::size_t start = line.find('{');
  const std::size_t open = start == line.npos ? start : line.find('{', start + 1);
  std::size_t close = line.find('}', open);
  while (close != line.npos && !Scanner(line.substr(close + 1)).take("lid:")) close = line.find('}', close + 1);
  const std::size_t end = close == line.npos ? close : line.find('}', close + 1);
  if (end == line.npos) return std::nullopt;
  const auto between = [&](std::size_t a, std::size_t b) { return line.substr(a + 1, b - a - 1); };
  const ListedEnd found{between(start, open), between(open, close), between(close, end)};
  line.remove_prefix(end + 1);
  return found;
}

class SubnetListReader {
 public:
  explicit SubnetListReader(InputFile& file) : file_(file), builder_(file.name(), Provenance::subnet_list) {}

  Fabric read() {
    file_.for_each_line([&](std::string_view line, std::size_t number) {
      if (!trim(line).starts_with('{') && line.find("GUID:") == line.npos) return;
      is_damaged_ = false;
      const bool has_link = add_link(line, number);
      has_lost_links_ = has_lost_links_ || !has_link;
      if (!has_link || is_damaged_) damage_.add("the subnet list", number);
    });
    if (listed_from_.empty())
      throw InputError(file_.name() + " looks like a subnet list, but no link in it can be read");
    builder_.add_gaps(damage_.gaps());
    if (!has_lost_links_) check_both_directions();
    std::optional<PortKey> master;
    if (master_) master = {builder_.node(master_->node).id, master_->port};
    Fabric fabric = builder_.finish(!has_lost_links_);
    if (master) fabric.managers = {{{*fabric.find(master->node), master->port}, ManagerState::master}};
    return fabric;
  }

 private:
  bool add_link(std::string_view line, std::size_t number) {
    const std::optional<ListedEnd> first = take_listed_end(line);
    const std::optional<ListedEnd> second = take_listed_end(line);
    const std::optional<PortRef> a = second ? add_end(*first) : std::nullopt;
    const std::optional<PortRef> b = a ? add_end(*second) : std::nullopt;
    if (!b) return false;
    const std::string_view speed = value_after(line, "spd=");
    // Where the file ends, "SPD=10" may be the start of "SPD=100".
    const bool is_cut = file_.is_at_unended_line() && last_speed_.starts_with(speed) && last_speed_ != speed;
    last_speed_ = speed;
    const LinkEnd link{.state = parse_logical_state(value_after(line, "log=")),
                       .width = parse_width(value_after(line, "phy=")),
                       .speed = is_cut ? std::nullopt : parse_lane_speed(speed)};
    is_damaged_ = is_damaged_ || is_cut || value_after(line, "log=").empty() || value_after(line, "phy=").empty();
    builder_.port(*a).link = link;
    // The state is that of the first end.
    if (!listed_from_.contains(*b)) builder_.port(*b).link = link;
    builder_.connect(*a, *b, number);
    listed_from_.insert(*a);
    return true;
  }

  template <class Number>
  std::optional<Number> hexadecimal_after(std::string_view text, std::string_view key) {
    std::string_view digits = value_after(text, key);
    if (digits.starts_with("0x")) digits.remove_prefix(2);
    const auto number = parse_number<Number>(digits, 16);
    is_damaged_ = is_damaged_ || !number;
    return number;
  }

  std::optional<PortRef> add_end(const ListedEnd& end) {
    Scanner type(end.facts);
    const NodeKind kind = type.take("sw") ? NodeKind::switch_ : type.take("rt") ? NodeKind::router : NodeKind::adapter;
    const auto guid = hexadecimal_after<std::uint64_t>(end.facts, "nodeguid:");
    const auto port = hexadecimal_after<PortNumber>(end.address, "pn:");
    if ((kind == NodeKind::adapter && !type.take("ca")) || !guid || !is_cable_port(port.value_or(0)))
      return std::nullopt;
    const bool is_new = !builder_.find(Guid{*guid});
    const PortRef ref{builder_.mention(Guid{*guid}), *port};
    Node& node = builder_.node(ref.node);
    if (!is_new && node.kind != kind) return std::nullopt;
    node.kind = kind;
    if (is_new) node.description = printable(end.description);
    read_node_facts(end.facts, node);

    const PortRef holder{ref.node, node.is_switch() ? PortNumber{0} : ref.port};
    Address& address = builder_.address(holder);
    if (const auto lid = hexadecimal_after<std::uint16_t>(end.address, "lid:")) address.lid = assigned_lid(*lid);
    if (const auto own = hexadecimal_after<std::uint64_t>(end.facts, "portguid:")) address.port_guid = Guid{*own};
    if (type.take("-sm")) master_ = holder;
    return ref;
  }

  /// OpenSM writes 0 for some of these at a link's far end, and may shift the device id.
  void read_node_facts(std::string_view facts, Node& node) {
    if (const auto count = hexadecimal_after<PortNumber>(facts, "ports:"); is_cable_port(count.value_or(0)))
      node.port_count = count;
    if (const auto guid = hexadecimal_after<std::uint64_t>(facts, "systemguid:")) node.system_guid = Guid{*guid};
    if (const auto vendor = hexadecimal_after<std::uint32_t>(facts, "venid:"); vendor > 0U) node.vendor_id = vendor;
    const auto revision = hexadecimal_after<std::uint32_t>(facts, "rev:");
    if (const auto device = hexadecimal_after<std::uint32_t>(facts, "devid:"); device > 0U) {
      node.device_id = static_cast<std::uint16_t>(*device > UINT16_MAX ? *device >> 16 : *device);
      node.revision = revision;
    }
  }

  /// OpenSM lists each link from both ends, and ibdiagnet from one. A mixture is OpenSM's list, cut short.
  void check_both_directions() {
    std::size_t once = 0, twice = 0;
    for (const PortRef ref : listed_from_) {
      const std::optional<PortRef> peer = builder_.port(ref).peer;
      if (peer && peer != ref) ++(listed_from_.contains(*peer) ? twice : once);
    }
    has_lost_links_ = once > 0 && twice > 0;
    if (!has_lost_links_) return;
    builder_.add_gap({{},
                      Cause::not_in_file,
                      fmt::format("the subnet list is not whole: it has {} from one end only", counted(once, "link"))});
  }

  InputFile& file_;
  FabricBuilder builder_;
  Damage damage_;
  std::set<PortRef> listed_from_;
  std::optional<PortRef> master_;
  std::string last_speed_;
  bool is_damaged_ = false;  // the present line
  bool has_lost_links_ = false;
};

}  // namespace

Fabric read_subnet_list(InputFile& file) { return SubnetListReader(file).read(); }

}  // namespace fabric_inspect::saved
