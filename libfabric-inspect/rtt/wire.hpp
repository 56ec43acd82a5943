// Control messages are lines of JSON. A struct travels once describe() lists its members: one list serves both ways.
#pragma once

#include <concepts>
#include <optional>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "json/reader.hpp"
#include "json/writer.hpp"

namespace fabric_inspect::rtt {

/// Calls `field(name, member)` for each member of `self`, which is a T or a const T.
template <class T>
struct Fields {
  static void describe(auto& self, auto field) { T::describe(self, field); }
};

template <class T>
concept Plain = std::is_arithmetic_v<T> || Worded<T> || std::same_as<T, std::string>;

template <class T>
void encode(json::Writer& json, const T& value);
template <class T>
void decode(json::Value json, T& value);

template <class T>
void encode_member(json::Writer& json, std::string_view name, const T& value) {
  json.key(name);
  encode(json, value);
}
template <class T>
void encode_member(json::Writer& json, std::string_view name, const std::optional<T>& maybe) {
  if (maybe) encode_member(json, name, *maybe);
}
template <class T>
void encode_member(json::Writer& json, std::string_view name, const std::vector<T>& items) {
  json.array(name, [&] {
    for (const T& item : items) encode(json, item);
  });
}

template <class T>
void decode_member(json::Value json, std::string_view name, T& value) {
  decode(json[name], value);
}
template <class T>
void decode_member(json::Value json, std::string_view name, std::optional<T>& maybe) {
  if (const auto member = json.find(name)) decode(*member, maybe.emplace());
}
template <class T>
void decode_member(json::Value json, std::string_view name, std::vector<T>& items) {
  for (const json::Value item : json[name].items()) decode(item, items.emplace_back());
}

template <class T>
void encode(json::Writer& json, const T& value) {
  if constexpr (Plain<T>) {
    json.value(value);
  } else {
    json.object([&] {
      Fields<T>::describe(value, [&](std::string_view name, const auto& member) { encode_member(json, name, member); });
    });
  }
}

template <class T>
void decode(json::Value json, T& value) {
  if constexpr (Plain<T>) {
    value = json.as<T>();
  } else {
    Fields<T>::describe(value, [&](std::string_view name, auto& member) { decode_member(json, name, member); });
  }
}

/// {"type": TYPE, "body": {...}} and a newline.
template <class Body>
std::string to_line(const Body& body) {
  std::ostringstream line;
  json::Writer json(line, json::Writer::Layout::one_line);
  json.object([&] {
    json.member("type", Body::kType);
    encode_member(json, "body", body);
  });
  return line.str();
}

}  // namespace fabric_inspect::rtt
