#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "base/shared.hpp"

namespace fabric_inspect {

/// A vector whose copies share their items once it is frozen. Any access that is not const gives it its own again, so
/// read a frozen one only through a const reference.
template <class T>
class FreezableVector {
 public:
  using value_type = T;

  FreezableVector() = default;
  FreezableVector(std::vector<T> items) : own_(std::move(items)) {}

  void freeze() {
    if (!frozen_) frozen_ = Shared(std::exchange(own_, {}));
  }
  bool shares_with(const FreezableVector& other) const { return &items() == &other.items(); }

  const std::vector<T>& items() const { return frozen_ ? *frozen_ : own_; }
  std::vector<T>& edit() {
    if (frozen_) thaw();
    return own_;
  }

  std::size_t size() const { return items().size(); }
  bool empty() const { return items().empty(); }
  auto begin() const { return items().begin(); }
  auto end() const { return items().end(); }
  const T& operator[](std::size_t index) const { return items()[index]; }
  const T& front() const { return items().front(); }
  const T& back() const { return items().back(); }

  auto begin() { return edit().begin(); }
  auto end() { return edit().end(); }
  T& operator[](std::size_t index) { return edit()[index]; }
  T& front() { return edit().front(); }
  T& back() { return edit().back(); }
  void push_back(T item) { edit().push_back(std::move(item)); }
  void pop_back() { edit().pop_back(); }
  void reserve(std::size_t count) { edit().reserve(count); }
  void resize(std::size_t count) { edit().resize(count); }

 private:
  [[gnu::noinline]] void thaw() { own_ = std::move(std::exchange(frozen_, {}).edit()); }

  std::vector<T> own_;
  Shared<std::vector<T>> frozen_;
};

}  // namespace fabric_inspect
