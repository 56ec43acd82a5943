#include "saved/ibdiagnet/net_dump.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"
#include "mad/smp.hpp"
#include "saved/damage.hpp"
#include "saved/fabric_builder.hpp"
#include "saved/ibdiagnet/run_header.hpp"
#include "saved/ibdiagnet/table_row.hpp"
#include "saved/lane_rate.hpp"
#include "saved/limits.hpp"

namespace fabric_inspect::saved {

namespace {

/// A row names the far port by its label, which only the far switch's own rows turn into a number.
struct Neighbour {
  PortRef seen_from;
  std::size_t line = 0;
  Guid guid{};
  std::string label;
  std::optional<Lid> lid;
  std::optional<std::string> description;

  /// For one without rows of its own. An adapter's label is a small number, or starts with its PCI address.
  bool looks_like_a_switch() const {
    const std::string text = description.value_or("");
    const bool is_cage = label.find('/') != std::string::npos && leading_number(label);
    return is_cage || label.starts_with("sw") || parse_number<unsigned>(label) > 4U || text.starts_with("MF0;") ||
           text.starts_with("Quantum") || text.starts_with("Switch");
  }
};

class NetDumpReader {
 public:
  explicit NetDumpReader(InputFile& file) : file_(file), builder_(file.name(), Provenance::ibdiagnet) {}

  Fabric read() {
    time_ = read_run_header(file_.head()).time;
    file_.for_each_line([&](std::string_view line, std::size_t number) {
      if (!add(trim(line), number)) damage_.add("the .net_dump", number);
    });
    if (builder_.empty())
      throw InputError(file_.name() + " looks like ibdiagnet's .net_dump, but no switch in it can be read");
    for (const Neighbour& neighbour : neighbours_) connect(neighbour);
    builder_.add_gaps(damage_.gaps());
    Fabric fabric = builder_.finish(false);
    fabric.taken_at = time_;
    return fabric;
  }

 private:
  bool add(std::string_view line, std::size_t number) {
    if (line.starts_with('"')) return add_switch(line);
    if (line.starts_with('#') && contains_ignoring_case(line, "IB#")) {
      if (line != heading_) row_ = TableRow(heading_ = line, ':', "neighbordescription");
      return true;
    }
    if (line.starts_with('#') || heading_.empty() || line.empty()) return true;
    if (std::ranges::count(line, ':') < 2) return !file_.is_at_unended_line() || !leading_number(line);
    return current_ && row_.split(line, true) && add_port(number) && !row_.is_damaged();
  }

  /// "DESCRIPTION", Mellanox, 0xGUID, LID 24
  bool add_switch(std::string_view line) {
    current_.reset();
    const std::size_t close = line.rfind('"');
    std::optional<std::uint16_t> lid;
    for (const std::string_view piece : split(line.substr(close + 1), ",")) {
      Scanner in(piece);
      if (std::uint64_t guid = 0; in.take("0x") && in.take_number(guid, 16)) current_ = builder_.mention(Guid{guid});
      if (in.take("lid")) lid = parse_decimal_or_hex<std::uint16_t>(trim(in.rest()));
    }
    if (!current_) return false;
    Node& node = builder_.node(*current_);
    node.kind = NodeKind::switch_;
    node.description = printable(line.substr(1, std::max<std::size_t>(close, 1) - 1));
    builder_.address({*current_, 0}).lid = assigned_lid(lid.value_or(0));
    return lid.has_value();
  }

  LinkEnd read_link() {
    LinkEnd link{.state = parse_logical_state(row_.cell("sta")),
                 .physical_state = parse_physical_state(row_.cell("physsta"))};
    if (!link.state && !is_no_value(row_.cell("sta"))) row_.mark_damaged();
    if (link.state == PortState::down) return link;
    link.width = parse_width(row_.cell("lwa"));
    link.speed = parse_lane_speed(row_.cell("lsa"));
    link.mtu = mad::mtu_of_code(row_.number<std::uint16_t>("mtu").value_or(0));
    return link;
  }

  bool add_port(std::size_t line) {
    const std::optional<PortNumber> number = row_.number<PortNumber>("ib#");
    if (number == 0) return true;
    if (!is_cable_port(number.value_or(0))) return false;
    const PortRef here{*current_, *number};
    Node& node = builder_.node(here.node);
    node.port_count = std::max(node.port_count, number);
    Port& port = builder_.port(here);
    port.extras.edit().label = row_.text("#");
    port.link = read_link();
    if (port.link->state == PortState::down) return true;
    if (const std::optional<FecMode> fec = fec_of_words(row_.cell("fecmode"), row_.cell("retran"))) {
      Gauges gauges = fec_gauges(*fec);
      gauges.read_at = time_.value_or(WallTime{});
      port.gauges.set(ReadingKind::fec, std::move(gauges));
    }
    // The far end of a port that is up may not have answered.
    if (row_.cell("neighborguid").empty()) return true;
    const std::optional<Guid> guid = row_.guid("neighborguid");
    if (!guid || (file_.is_at_unended_line() && row_.cell("n#").empty())) return !row_.is_damaged() && !guid;
    check_saved_limit(file_.name(), neighbours_.size() + 1, kMostSavedPorts, "ports");
    Neighbour& neighbour = neighbours_.emplace_back(
        Neighbour{here, line, *guid, row_.text("n#"), assigned_lid(row_.number<std::uint16_t>("nlid").value_or(0))});
    const bool is_cut =
        row_.stops_early() || (file_.is_at_unended_line() && row_.cell("neighbordescription").starts_with('"'));
    if (!is_cut && row_.has("neighbordescription")) neighbour.description = row_.description("neighbordescription");
    return !is_cut && !neighbour.label.empty();
  }

  /// Where the far port cannot be told, the near one is left as an open end.
  void connect(const Neighbour& neighbour) {
    const std::optional<NodeIndex> known = builder_.find(neighbour.guid);
    if (known && builder_.node(*known).is_switch()) {
      const std::span<const Port> ports = builder_.node(*known).ports;
      const auto port =
          std::ranges::find_if(ports, [&](const Port& each) { return each.extras->label == neighbour.label; });
      if (port != ports.end() && !neighbour.label.empty())
        builder_.connect(neighbour.seen_from, {*known, port->number}, neighbour.line);
      return;
    }
    if (neighbour.looks_like_a_switch()) return;
    const auto number =
        parse_number<PortNumber>(std::string_view(neighbour.label).substr(neighbour.label.rfind('/') + 1));
    const PortRef there{builder_.mention(neighbour.guid), is_cable_port(number.value_or(0)) ? *number : PortNumber{1}};
    if (neighbour.description) builder_.node(there.node).description = neighbour.description;
    const LinkEnd link = builder_.port(neighbour.seen_from).link;
    Port& port = builder_.port(there);
    port.extras.edit().label = neighbour.label;
    port.address.edit().lid = neighbour.lid;
    port.link = LinkEnd{.width = link.width, .speed = link.speed};
    builder_.connect(neighbour.seen_from, there, neighbour.line);
  }

  InputFile& file_;
  FabricBuilder builder_;
  Damage damage_;
  std::optional<WallTime> time_;
  std::string heading_;
  TableRow row_;
  std::optional<NodeIndex> current_;  // whose rows come next
  std::vector<Neighbour> neighbours_;
};

/// Empty where the five fields are blank.
Gauges read_error_rates(TableRow& row) {
  Gauges gauges;
  add_ber(gauges, Gauge::raw_ber, leading_number(row.cell("rawber")));
  add_ber(gauges, Gauge::effective_ber, leading_number(row.cell("effectiveber")));
  add_ber(gauges, Gauge::symbol_ber, leading_number(row.cell("symbolber")));
  if (gauges.empty()) return gauges;
  for (const auto& [gauge, key] :
       {std::pair(Gauge::phy_symbol_errors, "symbolerr"), {Gauge::effective_errors, "effectiveerr"}}) {
    const auto count = parse_decimal_or_hex<std::uint64_t>(row.cell(key));
    if (count && is_count(*count)) gauges.add(gauge, static_cast<double>(*count));
  }
  if (const std::optional<FecMode> fec = fec_of_words(row.cell("fecmode"), row.cell("rtr"))) {
    gauges.add(Gauge::phy_fec, fec->name);
    gauges.add_known(Gauge::phy_retransmission, std::optional<double>(fec->retransmits));
  }
  return gauges;
}

}  // namespace

Fabric read_net_dump(InputFile& file) { return NetDumpReader(file).read(); }

GaugeFile read_net_dump_ext(InputFile& file) {
  GaugeRecords records;
  Damage damage;
  std::optional<TableRow> row;
  file.for_each_line([&](std::string_view line, std::size_t number) {
    if (!row && contains_ignoring_case(line, "#IB")) return void(row.emplace(line, ':', "nodedesc"));
    if (!row || trim(line).starts_with('#') || line.find(':') == line.npos || Scanner(line).take("ty")) return;
    const bool fits = row->split(line);
    const std::optional<Guid> guid = fits ? row->guid("guid") : std::nullopt;
    const std::optional<PortNumber> port = fits ? row->number<PortNumber>("#ib") : std::nullopt;
    if (!guid || !port) return damage.add("the .net_dump_ext", number);
    if (Gauges rates = read_error_rates(*row); !rates.empty())
      add_record(records, {*guid, *port, std::move(rates)}, file.name());
  });
  return {std::move(records), damage.gaps()};
}

}  // namespace fabric_inspect::saved
