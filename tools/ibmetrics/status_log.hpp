#pragma once

#include <optional>
#include <set>
#include <string>

#include "monitor/sweep.hpp"

namespace fabric_inspect::cli {

/// Tells on standard error what cannot be seen, when the causes change, and is silent while they stay the same.
class StatusLog {
 public:
  void note(const monitor::Sweep& sweep);

 private:
  void note_switches(const Fabric& fabric);

  std::optional<std::size_t> switches_;
  std::optional<std::string> outage_;
  std::set<Cause> causes_;  // that have been told since the fabric was last whole
  bool has_told_of_firmware_ = false;
};

}  // namespace fabric_inspect::cli
