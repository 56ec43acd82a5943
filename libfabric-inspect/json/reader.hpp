#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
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

namespace fabric_inspect {
class InputFile;
}

namespace fabric_inspect::json {

class Document;
struct Entry;
struct Tree;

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

  /// The same as items() and members(), without a list of them: `visit(item)`, `visit(name, value)`.
  void for_each_item(auto visit) const {
    for (auto [item, end] = item_range(); item != end; item = after(item)) visit(Value(*tree_, item));
  }
  void for_each_member(auto visit) const {
    for (auto [name, end] = member_range(); name != end; name = after(after(name))) {
      if (const Value value(*tree_, after(name)); !value.is_null()) visit(Value(*tree_, name).bytes(), value);
    }
  }

  /// A string as it is, for comparing and parsing. It is not fit to be shown.
  std::string_view bytes() const;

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
  [[noreturn]] void reject(std::string_view problem) const { reject_within("", problem); }
  /// The same for a place within a streamed array, such as "[3].guid".
  [[noreturn]] void reject_within(std::string_view path, std::string_view problem) const;

 private:
  friend class Document;
  Value(const Tree& tree, const Entry* entry) : tree_(&tree), entry_(entry) {}

  std::pair<const Entry*, const Entry*> item_range() const;
  std::pair<const Entry*, const Entry*> member_range() const;
  static const Entry* after(const Entry* entry);

  bool flag() const;
  std::uint64_t whole_number(std::uint64_t most) const;
  void read(double& number) const;
  void read(std::string& text) const;
  void read(Guid& guid) const;
  void read(WallTime& time) const;

  const Tree* tree_;
  const Entry* entry_;
  mutable const Entry* next_member_ = nullptr;  // after the last that was found: most are asked for in their order
};

/// An array that is too long to hold. Its items are handed over while the text is parsed, and it is left empty.
struct StreamedArray {
  std::vector<std::string_view> path;  // the members that lead to it from the root
  /// Gets the items in parts, each as an array that is a document's root. It is called in order, but on another thread,
  /// and before the rest of the text is known to be JSON.
  std::function<void(const Document& part)> take;
};

class Document {
 public:
  static constexpr unsigned kMostNesting = 32;

  /// `name` is what messages call the text. Throws InputError with the line of a syntax error.
  Document(std::string text, const std::string& name, std::vector<StreamedArray> streamed = {});
  /// Of the text within the streamed arrays, it holds only a little at a time.
  Document(InputFile& file, std::size_t limit, std::vector<StreamedArray> streamed);

  Value root() const;

  /// The root, once its "schema" has proved to be "fabric-inspect/KIND/N" with N no later than `newest_version`.
  Value root_of(std::string_view kind, unsigned newest_version) const;

 private:
  friend class TreeBuilder;
  explicit Document(std::shared_ptr<const Tree> tree) : tree_(std::move(tree)) {}

  std::shared_ptr<const Tree> tree_;
};

}  // namespace fabric_inspect::json
