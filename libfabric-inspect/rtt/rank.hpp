#pragma once

#include "rtt/matrix.hpp"
#include "rtt/matrix_messages.hpp"
#include "rtt/station.hpp"

namespace fabric_inspect::rtt {

/// The measuring part of a rank.
class Rank {
 public:
  /// A host that cannot measure still takes part, so that the leader can say why.
  explicit Rank(const MatrixOptions& options);

  /// Joins, and does as told until the leader says finish. Throws a Failure where the leader is lost.
  void work(Channel leader);

  /// A line for each pair that it measured.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  Done take_part(Channel& leader, const Assign& assignment);

  const MatrixOptions& options_;
  Station station_;
  Join join_;
  std::vector<std::string> notes_;
};

}  // namespace fabric_inspect::rtt
