#include "saved/name_map.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"

namespace fabric_inspect::saved {
namespace {

constexpr std::size_t kLargestNameMap = 64 * kMebibyte;

/// Bare digits are decimal to infiniband-diags, but sixteen of them are a GUID that lost its "0x".
std::optional<Guid> parse_mapped_guid(std::string_view text) {
  const auto decimal = text.size() == 16 ? std::nullopt : parse_number<std::uint64_t>(text);
  if (decimal) return Guid{*decimal};
  return text.size() >= 12 || lower_case(text).starts_with("0x") ? parse_guid(text) : std::nullopt;
}

/// In quotes, or up to a comment.
std::string_view mapped_name(std::string_view text) {
  if (!text.starts_with('"')) return trim(text.substr(0, text.find('#')));
  return trim(text.substr(1, text.find('"', 1) - 1));
}

}  // namespace

NameMap parse_name_map(std::string_view text, std::string_view name) {
  NameMap names;
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    line = trim(line);
    if (line.empty() || line.starts_with('#')) return;
    const std::size_t end = std::min(line.find_first_of(" \t\"#"), line.size());
    const std::optional<Guid> guid = parse_mapped_guid(line.substr(0, end));
    if (!guid) {
      throw InputError(fmt::format("{}, line {}: '{}' is not a GUID", name, number,
                                   fit_width(printable(line.substr(0, std::min<std::size_t>(end, 200))), 40)),
                       "a name map is plain text in UTF-8, with lines such as 0x0002c90300001000 \"leaf01\"");
    }
    const std::string_view mapped = mapped_name(trim(line.substr(end)));
    if (!mapped.empty()) names.try_emplace(*guid, printable(mapped));
  });
  return names;
}

NameMap read_name_map(const std::string& path) {
  return parse_name_map(read_text_file(path, kLargestNameMap), input_name(path));
}

std::optional<std::string> usual_name_map_path() {
  const char* const path = "/etc/rdma/ib-node-name-map";
  return ::access(path, F_OK) == 0 ? std::optional<std::string>(path) : std::nullopt;
}

void apply_name_map(Fabric& fabric, const NameMap& names) {
  for (Node& node : fabric.nodes) {
    if (const auto found = names.find(node.id.guid); found != names.end()) node.mapped_name.edit() = found->second;
  }
}

}  // namespace fabric_inspect::saved
