#include "json/reader.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "json/tree.hpp"

namespace fabric_inspect::json {
namespace {

using Type = Entry::Type;

/// The way from the root down to `target`, such as ".nodes[3].guid". Only failures pay for the search.
std::string path_to(const Tree& tree, const Entry* target) {
  std::string path = tree.path;
  for (const Entry* within = tree.entries.data(); within != target;) {
    const std::ptrdiff_t names = within->type == Type::object ? 1 : 0;
    std::size_t index = within == tree.entries.data() ? tree.first_item : 0;
    for (within += 1 + names; within->next() <= target; within = within->next() + names) ++index;
    path += names == 1 ? "." + printable(within[-1].string()) : fmt::format("[{}]", index);
  }
  return path;
}

}  // namespace

Value Document::root() const { return {*tree_, tree_->entries.data()}; }

Value Document::root_of(std::string_view kind, unsigned newest_version) const {
  const std::string prefix = fmt::format("fabric-inspect/{}/", kind);
  const std::string schema =
      tree_->entries.front().type == Type::object ? root().maybe<std::string>("schema").value_or("") : "";
  const auto version = schema.starts_with(prefix) ? parse_number<unsigned>(schema.substr(prefix.size())) : std::nullopt;
  if (!version || version == 0U) {
    throw InputError(fmt::format("{} is JSON, but not a fabric-inspect {}: {}", tree_->name, kind,
                                 schema.empty() ? "it has no schema" : "its schema is " + schema));
  }
  if (*version > newest_version) {
    throw InputError(fmt::format("{} is a {} of version {}, and this program reads up to version {}", tree_->name, kind,
                                 *version, newest_version),
                     "upgrade fabric-inspect");
  }
  return root();
}

Value Value::operator[](std::string_view name) const {
  const auto member = find(name);
  if (!member) reject(fmt::format("lacks \"{}\"", name));
  return *member;
}

std::optional<Value> Value::find(std::string_view name) const {
  if (entry_->type != Type::object) reject("must be an object");
  if ((entry_->name_bits & name_bit(name)) == 0) return std::nullopt;
  const Entry *const first = entry_ + 1, *const end = entry_->next();
  const Entry* const start = next_member_ != nullptr ? next_member_ : first;
  for (const auto& [from, to] : {std::pair(start, end), std::pair(first, start)}) {
    for (const Entry* member = from; member != to; member = member[1].next()) {
      if (member->string() != name) continue;
      // Around a streamed array, the first of two members with one name must count, as it does for the parser.
      if (!tree_->path.empty()) next_member_ = member[1].next();
      return member[1].type == Type::null ? std::nullopt : std::optional(Value(*tree_, member + 1));
    }
  }
  return std::nullopt;
}

bool Value::is_null() const { return entry_->type == Type::null; }

std::pair<const Entry*, const Entry*> Value::item_range() const {
  if (entry_->type != Type::array) reject("must be an array");
  return {entry_ + 1, entry_->next()};
}

std::pair<const Entry*, const Entry*> Value::member_range() const {
  if (entry_->type != Type::object) reject("must be an object");
  return {entry_ + 1, entry_->next()};
}

const Entry* Value::after(const Entry* entry) { return entry->next(); }

std::vector<Value> Value::items() const {
  std::vector<Value> items;
  for_each_item([&](Value item) { items.push_back(item); });
  return items;
}

std::vector<std::pair<std::string_view, Value>> Value::members() const {
  std::vector<std::pair<std::string_view, Value>> members;
  for_each_member([&](std::string_view name, Value value) { members.emplace_back(name, value); });
  return members;
}

std::vector<Value> Value::items_of(std::string_view name) const {
  const auto member = find(name);
  return member ? member->items() : std::vector<Value>{};
}

NodeId Value::identity() const { return {(*this)["guid"].as<Guid>(), maybe<std::uint32_t>("instance").value_or(0)}; }

void Value::reject_within(std::string_view path, std::string_view problem) const {
  std::string place = path_to(*tree_, entry_).append(path);
  if (place.starts_with('.')) place.erase(0, 1);
  throw InputError(fmt::format("{}: {} {}", tree_->name, place.empty() ? "the document" : place, problem));
}

bool Value::flag() const {
  if (entry_->type != Type::flag) reject("must be true or false");
  return entry_->whole != 0;
}

std::uint64_t Value::whole_number(std::uint64_t most) const {
  if (entry_->type != Type::whole_number || entry_->whole > most)
    reject(fmt::format("must be a whole number from 0 to {}", most));
  return entry_->whole;
}

std::string_view Value::bytes() const {
  if (entry_->type != Type::string) reject("must be a string");
  return entry_->string();
}

void Value::read(double& number) const {
  if (entry_->type != Type::number && entry_->type != Type::whole_number) reject("must be a number");
  number = entry_->type == Type::number ? entry_->number : static_cast<double>(entry_->whole);
}

void Value::read(std::string& text) const { text = printable(bytes()); }

void Value::read(Guid& guid) const {
  const auto parsed = parse_guid(bytes());
  if (!parsed) reject("must be a GUID, such as 0x0002c90300001000");
  guid = *parsed;
}

void Value::read(WallTime& time) const {
  const auto parsed = parse_rfc3339(bytes());
  if (!parsed) reject("must be a time, such as 2026-03-01T03:10:00Z");
  time = *parsed;
}

}  // namespace fabric_inspect::json
