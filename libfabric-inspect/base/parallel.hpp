#pragma once

#include <future>
#include <utility>

namespace fabric_inspect {

/// Runs two tasks at once, or in turn where no thread is to be had. If both throw, the first's error counts.
void run_side_by_side(auto first, auto second) {
  std::future<void> other = std::async(std::move(second));
  first();
  other.get();
}

}  // namespace fabric_inspect
