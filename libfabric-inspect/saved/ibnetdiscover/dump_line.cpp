#include "saved/ibnetdiscover/dump_line.hpp"

#include <array>
#include <utility>

#include "base/scanner.hpp"
#include "base/text.hpp"

namespace fabric_inspect::saved {
namespace {

using LineType = DumpLine::Type;

template <class Meaning, std::size_t Size>
using Keywords = std::array<std::pair<std::string_view, Meaning>, Size>;

constexpr Keywords<NodeKind, 5> kNodeKeywords{{{"switch", NodeKind::switch_},
                                               {"ca", NodeKind::adapter},
                                               {"hca", NodeKind::adapter},
                                               {"rt", NodeKind::router},
                                               {"router", NodeKind::router}}};
constexpr Keywords<NodeKind, 3> kIdPrefixes{
    {{"s-", NodeKind::switch_}, {"h-", NodeKind::adapter}, {"r-", NodeKind::router}}};
constexpr Keywords<NodeKind, 3> kListKeywords{
    {{"sw", NodeKind::switch_}, {"ca", NodeKind::adapter}, {"rt", NodeKind::router}}};
constexpr Keywords<LineType, 8> kAttributeKeywords{{{"vendid", LineType::vendor_id},
                                                    {"devid", LineType::device_id},
                                                    {"sysimgguid", LineType::system_guid},
                                                    {"switchguid", LineType::node_guid},
                                                    {"caguid", LineType::node_guid},
                                                    {"hcaguid", LineType::node_guid},
                                                    {"rtguid", LineType::node_guid},
                                                    {"routerguid", LineType::node_guid}}};
constexpr Keywords<Width, 5> kWidthKeywords{
    {{"4x", Width::x4}, {"1x", Width::x1}, {"2x", Width::x2}, {"8x", Width::x8}, {"12x", Width::x12}}};

template <class Meaning, std::size_t Size>
bool take_keyword(Scanner& in, const Keywords<Meaning, Size>& keywords, Meaning& into) {
  for (const auto& [keyword, meaning] : keywords) {
    if (in.take(keyword)) {
      into = meaning;
      return true;
    }
  }
  return false;
}

bool is_port_number(PortNumber number) { return number >= 1 && number <= 254; }

bool take_guid(Scanner& in, Guid& into) {
  std::uint64_t number = 0;
  const bool found = in.take_hex(number);
  into = Guid{number};
  return found;
}

bool take_lid(Scanner& in, DumpEnd& end) {
  Scanner ahead = in;
  std::uint16_t number = 0;
  if (!ahead.take_number(number, ahead.take("0x") ? 16 : 10)) return false;
  // Where the LID is empty, this was the start of "4xHDR".
  if (ahead.rest().find_first_of("xX") == 0) return false;
  end.address.lid = assigned_lid(number);
  in = ahead;
  return true;
}

/// "S-0002c90300001000", in its quotes. Our own dumps add "-1" for a second node with that GUID.
bool take_node_id(Scanner& in, DumpEnd& end) {
  return in.take("\"") && take_keyword(in, kIdPrefixes, end.kind) && take_guid(in, end.id.guid) &&
         (!in.take("-") || in.take_number(end.id.instance)) && in.take("\"");
}

bool take_port_guid(Scanner& in, DumpEnd& end) {
  return !in.take("(") || (take_guid(in, end.address.port_guid.emplace()) && in.take(")"));
}

std::optional<std::string_view> take_parenthesised(Scanner& in) {
  const std::string_view text = in.rest();
  const std::size_t close = text.starts_with('(') ? text.find_first_of(")\"") : text.npos;
  if (close == text.npos || text[close] != ')') return std::nullopt;
  in = Scanner(text.substr(close + 1));
  return trim(text.substr(1, close - 1));
}

/// "(GUID)". ibdiagnet has "(LABEL)(GUID)" on an adapter, and "(LABEL)" on a switch.
void take_label_and_guid(Scanner& in, DumpEnd& end, DumpLine& line) {
  const std::optional<std::string_view> first = take_parenthesised(in);
  if (!first) return;
  const std::optional<std::string_view> second = take_parenthesised(in);
  end.address.port_guid = parse_guid(second.value_or(*first));
  end.is_label_or_guid = !second && first->size() <= 3 && parse_number<unsigned>(*first);
  if (second || !end.address.port_guid || end.is_label_or_guid) end.label = *first;
  // A label has slashes, or is short.
  const bool is_label = !second && (first->size() <= 10 || first->find('/') != std::string_view::npos) &&
                        first->find(' ') == std::string_view::npos;
  if (end.address.port_guid || is_label) return;
  line.has_damaged_field = true;
  if (!second) end.label = {};
}

/// "[3]", which the number on a chassis's panel and the port's GUID may follow: "[3][ext 7](2c90300001001)".
bool take_port(Scanner& in, DumpEnd& end, DumpLine& line) {
  unsigned on_panel = 0;
  if (!in.take("[") || !in.take_number(end.port) || !is_port_number(end.port) || !in.take("]")) return false;
  if (in.take("[ext") && !(in.take_number(on_panel) && in.take("]"))) return false;
  take_label_and_guid(in, end, line);
  return !in.rest().starts_with('(');
}

/// "4xHDR" or "4x HDR". ibnetdiscover prints question marks for a width or speed that is newer than itself.
bool take_rate(Scanner& in, DumpLine& line) {
  Width width{};
  std::string written;
  if (take_keyword(in, kWidthKeywords, width)) {
    line.width = width;
    written = word(width);
  } else if (!in.take("??")) {
    const std::string_view rest = in.rest();
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    written = rest.substr(0, digits + 1);
    if (digits == 0 || !written.ends_with('x') || !in.take(written)) return false;
  }
  const std::string_view name = in.rest().starts_with('-') ? "" : in.take_word();
  for (const Speed speed : values_of<Speed>()) {
    if (name.size() == word(speed).size() && contains_ignoring_case(name, word(speed))) line.speed = speed;
  }
  line.stops_early = !line.speed && name.size() < 3 && !name.ends_with('?');
  const bool is_new = line.speed ? !line.width : !line.stops_early && !name.ends_with('?');
  if (is_new && !written.empty()) line.written_rate = WrittenRate(written.append(name));
  return true;
}

/// The words beside a description. Other tools add their own, which are passed over; a stray number is damage.
void read_remarks(std::string_view text, DumpEnd& end, DumpLine& line) {
  unsigned ignored = 0;
  bool is_damaged = false;
  for (Scanner in(text); !in.rest().empty();) {
    if (in.take("lid")) {
      is_damaged = !take_lid(in, end) || is_damaged;
    } else if (in.take("lmc")) {
      is_damaged = !in.take_number(end.address.lmc.emplace()) || end.address.lmc > 7 || is_damaged;
    } else if (in.take("port ") || in.take("slot ")) {
      in.take_number(ignored);
    } else if (in.take("enhanced")) {
      line.enhanced = true;
    } else if (in.take("base")) {
      line.enhanced = false;
    } else if (!take_rate(in, line) && parse_number<unsigned>(in.take_word())) {
      is_damaged = true;
    }
  }
  if (!is_damaged) return;
  line.has_damaged_field = true;
  end.address = {.port_guid = end.address.port_guid};
}

/// # BEFORE "DESCRIPTION" AFTER. A description may hold quotes, and nothing after it does.
bool read_comment(Scanner& in, DumpEnd& described, DumpLine& line) {
  if (!in.take("#")) return in.rest().empty() || in.rest().find('"') == std::string_view::npos;
  const std::string_view text = in.rest();
  const std::size_t open = text.find('"');
  const std::size_t close = text.rfind('"');
  if (open == std::string_view::npos && line.type == LineType::node) {
    // Before 2007, descriptions had no quotes.
    const std::size_t end = described.kind != NodeKind::switch_
                                ? text.size()
                                : std::min({text.rfind(" base port 0"), text.rfind(" enhanced port 0"),
                                            text.rfind(" port 0 lid"), text.size()});
    if (end > 0) described.description = trim(text.substr(0, end));
    read_remarks(text.substr(end), described, line);
    return true;
  }
  read_remarks(text.substr(0, open), line.here, line);
  if (open == close) return open == std::string_view::npos;
  described.description = text.substr(open + 1, close - open - 1);
  read_remarks(text.substr(close + 1), described, line);
  return true;
}

// Each of these leaves the type alone unless the line starts as its kind of record, and then says whether it is sound.

bool read_port_line(Scanner in, DumpLine& line) {
  Scanner start = in;
  unsigned number = 0;
  if (!start.take("[") || !start.take_number(number)) return false;
  const bool closed = start.take("]");
  const bool goes_on_as_port = closed && start.rest().find_first_of("\"([") == 0;
  if (!start.rest().empty() && !goes_on_as_port) return false;
  line = {.type = LineType::port, .stops_early = true, .peer = DumpEnd{}};
  return take_port(in, line.here, line) && take_node_id(in, *line.peer) && take_port(in, *line.peer, line) &&
         read_comment(in, *line.peer, line);
}

bool read_node_line(Scanner in, DumpLine& line) {
  NodeKind kind{};
  if (!take_keyword(in, kNodeKeywords, kind) || !in.take_number(line.value)) return false;
  if (!in.rest().starts_with('"')) return false;
  line.type = LineType::node;
  if (!take_node_id(in, line.here) || line.here.kind != kind || line.value > 254) return false;
  const bool is_quoted = in.rest().find('"') != std::string_view::npos;
  const bool is_sound = read_comment(in, line.here, line);
  line.stops_early = !is_quoted || (kind == NodeKind::switch_ && (!line.here.address.lmc || !line.enhanced));
  return is_sound;
}

bool read_attribute_line(Scanner in, DumpLine& line) {
  LineType type{};
  if (!take_keyword(in, kAttributeKeywords, type) || !in.take("=")) return false;
  line.type = type;
  const unsigned bits = type == LineType::vendor_id ? 24 : type == LineType::device_id ? 16 : 0;
  return in.take_hex(line.value) && (bits == 0 || line.value >> bits == 0) && take_port_guid(in, line.here) &&
         (in.rest().empty() || in.take("#"));
}

bool take_listed_end(Scanner& in, DumpEnd& end, DumpLine& line) {
  if (!take_keyword(in, kListKeywords, end.kind)) return false;
  Scanner without_lid = in;
  const bool lacks_lid = without_lid.take_number(end.port) && without_lid.take("0x");
  line.has_damaged_field = line.has_damaged_field || lacks_lid;
  if ((!lacks_lid && !take_lid(in, end)) || !in.take_number(end.port)) return false;
  if (!is_port_number(end.port) || !in.rest().starts_with('0') || !take_guid(in, end.id.guid)) return false;
  end.address.port_guid = end.id.guid;
  return true;
}

/// 'HERE', or ( 'HERE' - 'PEER' ). Where a description holds that separator, it is taken to be the host's.
bool read_listed_descriptions(std::string_view text, DumpLine& line) {
  constexpr std::string_view separator = "' - '";
  const std::size_t open = text.find('\'');
  const std::size_t close = text.rfind('\'');
  if (open == close || trim(text.substr(0, open)) != (line.peer ? "(" : "")) return false;
  if (line.peer && !trim(text).ends_with(')')) return false;
  const std::string_view inside = text.substr(open + 1, close - open - 1);
  const std::size_t middle = !line.peer                            ? inside.size()
                             : line.here.kind == NodeKind::switch_ ? inside.find(separator)
                                                                   : inside.rfind(separator);
  if (middle == std::string_view::npos) return false;
  line.here.description = inside.substr(0, middle);
  if (line.peer) line.peer->description = inside.substr(middle + separator.size());
  return true;
}

bool read_listed_port_line(Scanner in, DumpLine& line) {
  Scanner start = in;
  NodeKind kind{};
  unsigned number = 0;
  if (!take_keyword(start, kListKeywords, kind) || !start.take_number(number) || !start.take_number(number))
    return false;
  line.type = LineType::listed_port;
  if (!take_listed_end(in, line.here, line) || !take_rate(in, line)) return false;
  if (in.take("-") && !take_listed_end(in, line.peer.emplace(), line)) return false;
  line.stops_early = in.rest().empty();
  return line.stops_early || read_listed_descriptions(in.rest(), line);
}

DumpLine parse_gap_comment(Scanner in) {
  DumpLine line{.type = LineType::gap};
  const bool is_placed = !in.take("beyond") || (take_node_id(in, line.here) && in.take("[") &&
                                                in.take_number(line.here.port) && in.take("]"));
  const auto cause = is_placed && in.take(":") ? from_word<Cause>(in.take_word()) : std::nullopt;
  if (!cause) return {};
  line.cause = *cause;
  line.here.description = trim(in.rest());
  return line;
}

DumpLine parse_dump_comment(Scanner in) {
  if (in.take("not seen")) return parse_gap_comment(in);
  DumpLine line;
  if (in.take("topology file")) line.type = LineType::title;
  if (in.take("initiated from node") && take_guid(in, line.here.id.guid) && in.take("port") &&
      take_guid(in, line.here.address.port_guid.emplace())) {
    line.type = LineType::origin;
  }
  return line;
}

/// Whether it holds the likes of "S-0002c90300001000", quotes included.
bool mentions_node_id(std::string_view text) {
  for (std::size_t at = text.find('"'); at != std::string_view::npos; at = text.find('"', at + 1)) {
    Scanner in(text.substr(at, 40));
    if (DumpEnd end; take_node_id(in, end) && raw(end.id.guid) > 0xFFFF) return true;
  }
  return false;
}

}  // namespace

DumpLine parse_dump_line(std::string_view text) {
  constexpr unsigned most_prefix_words = 6;
  Scanner in(text);
  while (in.take(">")) continue;
  for (unsigned skipped = 0; skipped <= most_prefix_words && !in.rest().empty(); ++skipped) {
    if (in.take("#")) return parse_dump_comment(in);
    if (in.take("dr path")) return {};
    for (const auto read : {read_port_line, read_attribute_line, read_node_line, read_listed_port_line}) {
      DumpLine line;
      if (read(in, line)) return line;
      // "We rebooted switch 3" is prose.
      if (line.type != LineType::other && skipped == 0) return {.type = LineType::unreadable};
    }
    if (in.take_word().find('"') != std::string_view::npos) break;
  }
  const bool is_record = mentions_node_id(text) || text.find("' - '") != std::string_view::npos;
  return {.type = is_record ? LineType::unreadable : LineType::other};
}

}  // namespace fabric_inspect::saved
