#include "model/ids.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace fabric_inspect {

std::string to_string(Guid guid) { return fmt::format("{:#018x}", raw(guid)); }

std::string to_string(Lid lid) { return std::to_string(raw(lid)); }

std::string to_string(NodeId id) {
  return id.instance == 0 ? to_string(id.guid) : fmt::format("{}#{}", to_string(id.guid), id.instance);
}

std::optional<Guid> parse_guid(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::string ungrouped;
  if (text.size() == 19 && text[4] == ':' && text[9] == ':' && text[14] == ':') {
    for (std::size_t group = 0; group < 4; ++group) ungrouped += text.substr(group * 5, 4);
    text = ungrouped;
  }
  const auto number = text.size() <= 16 ? parse_number<std::uint64_t>(text, 16) : std::nullopt;
  return number ? std::optional(Guid{*number}) : std::nullopt;
}

}  // namespace fabric_inspect
