#include "json/reader.hpp"

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect::json {
namespace {

const rapidjson::Value& json_at(const void* value) { return *static_cast<const rapidjson::Value*>(value); }

std::string_view string_at(const rapidjson::Value& value) { return {value.GetString(), value.GetStringLength()}; }

/// Builds the tree as the library does, but stops at a depth that no document of ours reaches.
struct DepthGuard {
  rapidjson::Document& tree;
  unsigned depth = 0;

  bool Null() { return tree.Null(); }
  bool Bool(bool flag) { return tree.Bool(flag); }
  bool Int(int number) { return tree.Int(number); }
  bool Uint(unsigned number) { return tree.Uint(number); }
  bool Int64(std::int64_t number) { return tree.Int64(number); }
  bool Uint64(std::uint64_t number) { return tree.Uint64(number); }
  bool Double(double number) { return tree.Double(number); }
  /// The library's own conversion overflows on an exponent near -2^31. What no double can hold stays text.
  bool RawNumber(const char* text, unsigned size, bool copy) {
    if (const auto whole = parse_number<std::uint64_t>({text, size})) return tree.Uint64(*whole);
    double number = 0;
    const bool fits = std::from_chars(text, text + size, number).ec == std::errc{};
    return fits ? tree.Double(number) : tree.RawNumber(text, size, copy);
  }
  bool String(const char* text, unsigned size, bool copy) { return tree.String(text, size, copy); }
  bool Key(const char* text, unsigned size, bool copy) { return tree.Key(text, size, copy); }
  bool StartObject() { return ++depth <= Document::kMostNesting && tree.StartObject(); }
  bool StartArray() { return ++depth <= Document::kMostNesting && tree.StartArray(); }
  bool EndObject(unsigned count) { return --depth, tree.EndObject(count); }
  bool EndArray(unsigned count) { return --depth, tree.EndArray(count); }
};

/// The way from `from` down to `target`, such as ".nodes[3].guid". Only failures pay for the search.
std::optional<std::string> path_to(const rapidjson::Value& from, const rapidjson::Value& target) {
  if (&from == &target) return "";
  if (from.IsArray()) {
    for (rapidjson::SizeType i = 0; i < from.Size(); ++i) {
      if (const auto rest = path_to(from[i], target)) return fmt::format("[{}]{}", i, *rest);
    }
  } else if (from.IsObject()) {
    for (const auto& member : from.GetObject()) {
      if (const auto rest = path_to(member.value, target)) {
        return fmt::format(".{}{}", printable(string_at(member.name)), *rest);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

struct Document::Tree {
  std::string text;  // the strings of `root` point into it
  rapidjson::Document root;
};

Document::Document(std::string text, std::string name) : name_(std::move(name)), tree_(std::make_unique<Tree>()) {
  tree_->text = std::move(text);
  // Parsing in place turns escapes into newlines, so the lines are counted first.
  std::vector<bool> is_newline(tree_->text.size());
  for (auto at = tree_->text.find('\n'); at != std::string::npos; at = tree_->text.find('\n', at + 1)) {
    is_newline[at] = true;
  }

  rapidjson::ParseResult result;
  rapidjson::InsituStringStream stream(tree_->text.data());
  auto parse = [&](rapidjson::Document& tree) {
    DepthGuard guard{tree};
    result =
        rapidjson::Reader().Parse<rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag>(stream, guard);
    return !result.IsError();
  };
  tree_->root.Populate(parse);
  if (!result.IsError()) return;

  if (result.Code() == rapidjson::kParseErrorTermination) {
    throw InputError(fmt::format("{} is nested deeper than the limit of {} levels", name_, kMostNesting));
  }
  if (result.Offset() >= is_newline.size()) {
    throw InputError(fmt::format("{} ends in the middle of its JSON", name_),
                     "it was cut short: save or copy it again");
  }
  const auto line = 1 + std::count(is_newline.begin(), is_newline.begin() + std::ptrdiff_t(result.Offset()), true);
  throw InputError(fmt::format("{}, line {}: not valid JSON: {}", name_, line, GetParseError_En(result.Code())));
}

Document::~Document() = default;

Value Document::root() const { return {*this, static_cast<const rapidjson::Value*>(&tree_->root)}; }

Value Document::root_of(std::string_view kind, unsigned newest_version) const {
  const std::string prefix = fmt::format("fabric-inspect/{}/", kind);
  const std::string schema = tree_->root.IsObject() ? root().maybe<std::string>("schema").value_or("") : "";
  const auto version = schema.starts_with(prefix) ? parse_number<unsigned>(schema.substr(prefix.size())) : std::nullopt;
  if (!version || version == 0U) {
    throw InputError(fmt::format("{} is JSON, but not a fabric-inspect {}: {}", name_, kind,
                                 schema.empty() ? "it has no schema" : "its schema is " + schema));
  }
  if (*version > newest_version) {
    throw InputError(fmt::format("{} is a {} of version {}, and this program reads up to version {}", name_, kind,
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
  if (!json_at(value_).IsObject()) reject("must be an object");
  for (const auto& member : json_at(value_).GetObject()) {
    if (string_at(member.name) != name) continue;
    return member.value.IsNull() ? std::nullopt : std::optional(Value(*document_, &member.value));
  }
  return std::nullopt;
}

bool Value::is_null() const { return json_at(value_).IsNull(); }

std::vector<Value> Value::items() const {
  if (!json_at(value_).IsArray()) reject("must be an array");
  std::vector<Value> items;
  items.reserve(json_at(value_).Size());
  for (const auto& item : json_at(value_).GetArray()) items.push_back({*document_, &item});
  return items;
}

std::vector<std::pair<std::string_view, Value>> Value::members() const {
  if (!json_at(value_).IsObject()) reject("must be an object");
  std::vector<std::pair<std::string_view, Value>> members;
  for (const auto& member : json_at(value_).GetObject()) {
    if (!member.value.IsNull()) members.emplace_back(string_at(member.name), Value(*document_, &member.value));
  }
  return members;
}

std::vector<Value> Value::items_of(std::string_view name) const {
  const auto member = find(name);
  return member ? member->items() : std::vector<Value>{};
}

NodeId Value::identity() const { return {(*this)["guid"].as<Guid>(), maybe<std::uint32_t>("instance").value_or(0)}; }

void Value::reject(std::string_view problem) const {
  std::string path = path_to(document_->tree_->root, json_at(value_)).value_or("");
  if (path.starts_with('.')) path.erase(0, 1);
  throw InputError(fmt::format("{}: {} {}", document_->name_, path.empty() ? "the document" : path, problem));
}

bool Value::flag() const {
  if (!json_at(value_).IsBool()) reject("must be true or false");
  return json_at(value_).GetBool();
}

std::uint64_t Value::whole_number(std::uint64_t most) const {
  if (!json_at(value_).IsUint64() || json_at(value_).GetUint64() > most) {
    reject(fmt::format("must be a whole number from 0 to {}", most));
  }
  return json_at(value_).GetUint64();
}

std::string_view Value::bytes() const {
  if (!json_at(value_).IsString()) reject("must be a string");
  return string_at(json_at(value_));
}

void Value::read(double& number) const {
  if (!json_at(value_).IsNumber()) reject("must be a number");
  number = json_at(value_).GetDouble();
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
