#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/node.hpp"

namespace fabric_inspect::topology {

/// Tells which adapters --rail means. Without a pattern, all.
class RailFilter {
 public:
  /// Throws InputError.
  explicit RailFilter(const std::optional<std::string>& rail);

  bool passes(const Node& adapter);
  /// By a bare name, such as "mlx5_0".
  bool matches(const std::string& name) const;

  /// The parts of the pattern that no adapter so far has matched.
  std::vector<std::string> unmatched() const;

  /// The names of the adapters that were tried, without their hosts: "mlx5_[0-7]".
  std::string devices_seen() const;

 private:
  std::optional<std::vector<std::string>> patterns_;
  std::map<std::string, bool> by_device_;
  std::set<std::string> passed_;  // the names by which adapters have
};

}  // namespace fabric_inspect::topology
