#pragma once

#include <cstddef>
#include <list>

namespace fabric_inspect {

/// Keeps the items of lists for use again, so that steady work allocates nothing. A burst's surplus is freed.
template <class T>
class ListPool {
 public:
  using Item = typename std::list<T>::iterator;

  /// Appends an item that holds whatever it was left with.
  Item append_to(std::list<T>& list) {
    if (spare_.empty()) return list.emplace(list.end());
    const auto item = spare_.begin();
    list.splice(list.end(), spare_, item);
    return item;
  }

  void take_from(std::list<T>& list, Item item) {
    constexpr std::size_t most_kept = 4096;
    if (spare_.size() < most_kept) {
      spare_.splice(spare_.begin(), list, item);
    } else {
      list.erase(item);
    }
  }

 private:
  std::list<T> spare_;
};

}  // namespace fabric_inspect
