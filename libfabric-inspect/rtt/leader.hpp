#pragma once

#include <optional>
#include <vector>

#include "rtt/channel.hpp"
#include "rtt/matrix.hpp"
#include "rtt/pairing.hpp"

namespace fabric_inspect::rtt {

/// The coordinating part of rank 0. It touches no adapter.
class Leader {
 public:
  Leader(const MatrixOptions& options, Log log);

  /// Hears a rank's join, and turns it away if it is of another job. Throws nothing.
  void welcome(Channel channel);
  bool is_complete() const { return arrived_ == job_.members.size(); }

  /// Runs every step, repeats the pairs that seem slow, then dismisses the ranks.
  Job run();

 private:
  struct Seat {
    std::optional<Channel> channel;
    unsigned place_on_host = 0;
    unsigned ranks_on_host = 1;
    // During a step:
    bool is_busy = false;
    unsigned partner = 0;
    Figures figures;
    std::optional<Problem> problem;
  };

  void number_neighbours();
  std::vector<Outcome> run_steps(std::vector<Step> steps);
  void run_step(Step step, std::vector<Outcome>& outcomes);
  void assign(End end, End partner, bool is_origin);
  void relay(Instant deadline);
  void hear(unsigned rank);
  void tell(unsigned rank, const std::string& line);
  void lose(unsigned rank, Presence how);
  std::optional<Outcome> outcome_of(const Pair& pair) const;

  const MatrixOptions& options_;
  Log log_;
  Job job_;
  std::vector<Seat> seats_;  // by rank
  std::size_t arrived_ = 0;
};

}  // namespace fabric_inspect::rtt
