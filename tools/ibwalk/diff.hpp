#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "common/run.hpp"
#include "diff/changes_json.hpp"
#include "diff/diff.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

struct DiffArguments {
  std::string before;
  std::optional<std::string> after;  // else the source's fabric
  diff::DiffOptions options;
};

diff::Comparison compare(const DiffArguments& arguments, source::SourceOptions source_options, bool reads_modules);

/// Nothing at all where nothing differs, so that cron sends no mail.
void print_comparison(std::ostream& out, const diff::Comparison& comparison);

/// Also says on standard error what the comparison could not cover.
Exit conclude(const diff::Comparison& comparison);

}  // namespace fabric_inspect::cli
