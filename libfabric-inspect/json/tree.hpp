// How a parsed document is held. Only the parser and Value look into it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fabric_inspect::json {

/// A value, or a member's name. What an array or an object holds follows it, with each name before its value.
struct Entry {
  enum class Type : std::uint8_t { null, flag, whole_number, number, string, array, object };

  union {
    std::uint64_t whole = 0;  // also of a flag
    double number;
    const char* text;
    std::uint64_t name_bits;  // of an object: the name_bit() of each member, which settles most searches in vain
  };
  std::uint32_t size = 0;  // the bytes of a string; the entries within an array or an object
  Type type = Type::null;

  std::string_view string() const { return {text, size}; }
  /// The entry after this one and all within it.
  const Entry* next() const { return this + 1 + (type >= Type::array ? size : 0); }
};

inline std::uint64_t name_bit(std::string_view name) {
  return name.empty() ? 1 : std::uint64_t{1} << (name.size() * 11 + name.front() + name.back() * std::size_t{3}) % 64;
}

struct Tree {
  std::string name;                                  // of the text, for messages
  std::vector<Entry> entries;                        // the root comes first
  std::vector<std::shared_ptr<std::string>> blocks;  // of the text, into which the strings point

  // Where the root is a part of a streamed array: the path to that, and the index there of the root's first item.
  std::string path;
  std::size_t first_item = 0;
};

}  // namespace fabric_inspect::json
