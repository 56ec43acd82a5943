#pragma once

#include <iosfwd>
#include <string>

#include "checks/finding.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::cli {

/// What a verdict line speaks of.
struct Subject {
  std::string where;  // "in the fabric between node[01-02]"
  std::string basis;  // "watched for 1.0 s"; may be empty
};

/// A Subject's `where`, for a fabric or the part of it that is chosen.
std::string describe_scope(Provenance source, const topology::Selector& selector);

/// The verdict in one line, then the findings. Without `verbose`, long lists are cut short.
void print_diagnosis(std::ostream& out, const checks::Diagnosis& diagnosis, const Subject& subject, bool verbose);

/// Of a diagnosis that news_of() has left.
void print_news(std::ostream& out, const checks::Diagnosis& news, const Subject& subject, bool verbose);

void print_checks(std::ostream& out);
void write_checks(std::ostream& out);

}  // namespace fabric_inspect::cli
