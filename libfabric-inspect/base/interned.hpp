#pragma once

#include <array>
#include <cstddef>

#include "base/shared.hpp"

namespace fabric_inspect {

/// A value that very many have alike, in the room of one pointer. Equal values that a thread makes at about the same
/// time share one copy. A reference to the value lasts only until the next change.
template <class T>
class Interned {
 public:
  Interned() = default;
  Interned(const T& value) : value_(intern(value)) {}

  const T& operator*() const { return value_ ? *value_ : kDefault; }
  const T* operator->() const { return &**this; }
  operator const T&() const { return **this; }

  /// Changes a value that others will have too.
  void change(auto edit) {
    T value = **this;
    edit(value);
    *this = value;
  }
  /// For one that they will not: it gets a copy of its own.
  T& edit() { return value_.edit(); }

  friend bool operator==(const Interned& a, const Interned& b) { return &*a == &*b || *a == *b; }
  friend bool operator==(const Interned& a, const T& b) { return *a == b; }

 private:
  static inline const T kDefault{};

  static Shared<T> intern(const T& value) {
    thread_local std::array<Shared<T>, 16> recent;
    thread_local std::size_t newest = 0;
    for (std::size_t age = 0; age < recent.size(); ++age) {
      const Shared<T>& known = recent[(newest - age) % recent.size()];
      if (known && *known == value) return known;
    }
    return recent[++newest % recent.size()] = Shared(value);
  }

  Shared<T> value_;
};

}  // namespace fabric_inspect
