#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::saved {

/// The lines of a file that could not be read, or not whole. It never quotes them, since they may hold keys.
class Damage {
 public:
  /// `part` is such as "section PORTS".
  void add(std::string_view part, std::size_t line);
  bool empty() const { return by_part_.empty(); }
  /// One for each part.
  std::vector<Gap> gaps() const;

 private:
  struct Lines {
    std::size_t first = 0;
    std::size_t count = 0;
  };
  std::map<std::string, Lines, std::less<>> by_part_;
};

}  // namespace fabric_inspect::saved
