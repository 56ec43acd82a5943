#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/time.hpp"
#include "base/words.hpp"
#include "model/ids.hpp"

namespace fabric_inspect::json {

class Document;

/// A place in a Document. Whatever is not as asked throws an InputError that names the place.
class Value {
 public:
  /// A member that must be there and not null.
  Value operator[](std::string_view name) const;
  /// A member; nothing where it is absent or null.
  std::optional<Value> find(std::string_view name) const;

  bool is_null() const;
  std::vector<Value> items() const;
  std::vector<std::pair<std::string_view, Value>> members() const;
  /// The items of a member; none where it is absent or null.
  std::vector<Value> items_of(std::string_view name) const;

  /// As a bool, an unsigned number, a double, a std::string (made printable), a Guid, a time or a word.
  template <class T>
  T as() const {
    if constexpr (std::same_as<T, bool>) {
      return flag();
    } else if constexpr (std::unsigned_integral<T>) {
      return static_cast<T>(whole_number(std::numeric_limits<T>::max()));
    } else if constexpr (Worded<T>) {
      const auto choice = from_word<T>(bytes());
      if (!choice) reject("is not a word that this version knows");
      return *choice;
    } else {
      T result{};
      read(result);
      return result;
    }
  }

  template <class T>
  std::optional<T> maybe(std::string_view name) const {
    const auto member = find(name);
    return member ? std::optional<T>(member->as<T>()) : std::nullopt;
  }

  /// From the members "guid" and "instance".
  NodeId identity() const;

  /// Throws an InputError such as: FILE: nodes[3].guid PROBLEM.
  [[noreturn]] void reject(std::string_view problem) const;

 private:
  friend class Document;
  Value(const Document& document, const void* value) : document_(&document), value_(value) {}

  bool flag() const;
  std::uint64_t whole_number(std::uint64_t most) const;
  std::string_view bytes() const;
  void read(double& number) const;
  void read(std::string& text) const;
  void read(Guid& guid) const;
  void read(WallTime& time) const;

  const Document* document_;
  const void* value_;  // the JSON library's, whose headers are heavy
};

class Document {
 public:
  static constexpr unsigned kMostNesting = 32;

  /// `name` is what messages call the text. Throws InputError with the line of a syntax error.
  Document(std::string text, std::string name);
  ~Document();

  Value root() const;

  /// The root, once its "schema" has proved to be "fabric-inspect/KIND/N" with N no later than `newest_version`.
  Value root_of(std::string_view kind, unsigned newest_version) const;

 private:
  friend class Value;
  struct Tree;
  std::string name_;
  std::unique_ptr<Tree> tree_;
};

}  // namespace fabric_inspect::json
