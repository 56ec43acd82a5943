// What a site or a user decides about the checks.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "checks/finding.hpp"

namespace fabric_inspect::checks {

/// The faults that a site knows of and accepts. Each line is a check, then perhaps a name, host list or GUID, then
/// perhaps "port N" or a label, then perhaps "until 2027-01-31". Either end of a cable stands for it.
class IgnoreList {
 public:
  IgnoreList() = default;
  /// `name` is what messages call the text. Throws InputError.
  IgnoreList(std::string_view text, std::string_view name);

  /// `machine` is the host that the fault was found on, if its place does not say.
  bool accepts(const Fault& fault, const std::string& machine = {}) const;

  /// Takes out the faults that it accepts, and tells the diagnosis how many, and which lines for the checks that ran
  /// accept none.
  void apply(Faults& faults, Diagnosis& diagnosis, const std::string& machine = {}) const;
  /// Those that hold today, without comments and dates: what a saved case keeps.
  std::vector<std::string> lines() const;

 private:
  void add(std::string_view line);
  std::vector<std::size_t> lines_accepting(const Fault& fault, const std::string& machine) const;

  struct Line {
    std::string text;
    std::optional<WallTime> end;

    /// By the clock, since a monitor may run past the date.
    bool has_expired() const;
  };

  std::vector<Line> lines_;
  std::size_t places_named_ = 0;  // with repeats, which take time too
  /// From check, place in lower case, and port number or label, to the line. Empty stands for any.
  std::multimap<std::tuple<Check, std::string, std::string>, std::size_t> entries_;
};

struct CheckRules {
  std::vector<Check> only;  // empty for all
  std::vector<Check> skip;
  IgnoreList ignore;

  bool chooses(Check check) const;

  /// Whether a check is chosen and lacks nothing. If not, it is listed as skipped.
  bool admit(Check check, std::optional<Skipped> lack, Diagnosis& diagnosis) const;
};

/// The checks in "link-errors,Link_Down". Throws InputError for an unknown one.
std::vector<Check> parse_check_names(std::string_view list);

}  // namespace fabric_inspect::checks
