#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "base/words.hpp"
#include "model/ids.hpp"

namespace fabric_inspect::json {

/// Streams JSON documents, each ended by a newline. Text must be valid UTF-8, which printable() ensures.
///
///     json.object([&] {
///       json.member("schema", "fabric-inspect/example/1");
///       json.objects("nodes", fabric.nodes, [&](const Node& node) { json.member("guid", node.id.guid); });
///     });
class Writer {
 public:
  enum class Layout : std::uint8_t {
    lines,     // each object in an array starts a line, so that grep and diff work
    one_line,  // for streams of documents
  };

  explicit Writer(std::ostream& out, Layout layout = Layout::lines);
  ~Writer();

  /// Written as it is, so never text from outside the program.
  void key(std::string_view name);

  void value(std::nullopt_t);
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(const std::string& text) { value(std::string_view(text)); }
  void value(bool flag);
  void value(double number);  // null unless finite
  void value(Guid guid);
  void value(Lid lid) { value(raw(lid)); }
  void value(WallTime time) { value(to_rfc3339(time)); }
  void value(std::signed_integral auto number) { write_signed(number); }
  void value(std::unsigned_integral auto number) { write_unsigned(number); }
  void value(Worded auto choice) { write_word(word(choice)); }
  template <class T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : value(std::nullopt);
  }

  void member(std::string_view name, const auto& content) {
    key(name);
    value(content);
  }

  /// "guid", and "instance" where it is not 0.
  void identity(NodeId id);

  void object(std::invocable auto write_members) {
    begin_object();
    write_members();
    end_object();
  }
  void object(std::string_view name, std::invocable auto write_members) {
    key(name);
    object(write_members);
  }

  void array(std::invocable auto write_items) {
    begin_array();
    write_items();
    end_array();
  }
  void array(std::string_view name, std::invocable auto write_items) {
    key(name);
    array(write_items);
  }

  /// An array of plain values.
  void values(std::string_view name, const auto& items) {
    array(name, [&] {
      for (const auto& item : items) value(item);
    });
  }

  /// An array with one object for each item.
  void objects(std::string_view name, const auto& items, auto write_members) {
    array(name, [&] {
      for (const auto& item : items) object([&] { write_members(item); });
    });
  }

 private:
  void write_word(std::string_view word);
  void write_signed(std::int64_t number);
  void write_unsigned(std::uint64_t number);
  void begin_object();
  void end_object();
  void begin_array();
  void end_array();

  class Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace fabric_inspect::json
