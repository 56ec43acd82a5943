// The first lines of a page, which its reader needs before trusting the rest.
#pragma once

#include <string>
#include <vector>

#include "checks/finding.hpp"
#include "exports/exports.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::exports {

struct PageHeading {
  std::string verdict;             // "Faults in the fabric on rail mlx5_0: 1 error"
  std::vector<std::string> basis;  // where the facts come from, and of when they are
  bool is_part = false;
};

PageHeading page_heading(const Fabric& fabric, const checks::Diagnosis& diagnosis, const PageSource& source);

}  // namespace fabric_inspect::exports
