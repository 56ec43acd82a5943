#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "host/machine.hpp"
#include "rtt/blame.hpp"
#include "rtt/test_plan.hpp"

namespace fabric_inspect::rtt {

void print_measurements(std::ostream& out, const Measurements& measurements, bool with_histograms);
void write_measurements(std::ostream& out, const Measurements& measurements);

struct MatrixReport {
  Job job;
  Verdict verdict;
  Test test;  // of the round trips
  Tolerance tolerance;
  std::vector<std::string> names;  // by rank: the host's, with the rank where that is needed to tell it apart
};

void print_matrix(std::ostream& out, const MatrixReport& report);
void print_heat_maps(std::ostream& out, const MatrixReport& report, Metric metric);
void write_matrix(std::ostream& out, const MatrixReport& report);

void print_topology(std::ostream& out, const host::Machine& machine);
void write_topology(std::ostream& out, const host::Machine& machine);

}  // namespace fabric_inspect::rtt
