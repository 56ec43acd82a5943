#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "checks/check.hpp"
#include "checks/finding.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::checks {

/// A word for a place that the check blames: "degraded", "errors", "down".
std::string_view state_word(Check check);

/// A diagnosis by place, for the tools that mark what ibdoctor finds. It holds only errors and warnings. A fault at
/// either end of a cable is at both.
class FaultMap {
 public:
  struct Mark {
    Check check;
    Severity severity;
    std::size_t finding, fault;  // its place in the diagnosis

    friend bool operator==(const Mark&, const Mark&) = default;
  };
  using Marks = std::vector<Mark>;  // worst first

  FaultMap() = default;
  FaultMap(const Fabric& fabric, const Diagnosis& diagnosis);

  /// Port 0 is the node as a whole.
  const Marks& at(PortKey place) const;
  /// Of faults that name a host and none of its ports, such as an adapter that it lacks.
  const Marks& of_host(std::string_view host) const;

  const std::map<PortKey, Marks>& places() const { return places_; }
  const std::map<std::string, Marks, std::less<>>& hosts() const { return hosts_; }

 private:
  std::map<PortKey, Marks> places_;
  std::map<std::string, Marks, std::less<>> hosts_;
};

}  // namespace fabric_inspect::checks
