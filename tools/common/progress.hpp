#pragma once

#include <cstddef>
#include <string_view>

#include "base/time.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::cli {

/// One line on standard error that counts up and goes away. It appears only on a terminal, and only for long work.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// For a survey that ends before this line does.
  survey::Progress callback();

  /// Makes room for a message. The line comes back with the next count.
  void clear();

 private:
  void show(std::size_t count, std::string_view what);

  Instant next_update_;
  bool is_shown_ = false;
};

}  // namespace fabric_inspect::cli
