// Cabling plans, as spreadsheets save them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diff/plan/cabling_plan.hpp"

namespace fabric_inspect::diff {

inline constexpr std::size_t kMostPlannedCables = 1'000'000;

/// Nothing where no row near the top has a plan's headings. Cells are separated by commas, semicolons, tabs or bars.
/// `name` is what messages call the text. Throws InputError for a row that cannot be read.
std::optional<CablingPlan> read_cabling_plan(std::string_view text, std::string_view name);

/// A sentence each on what the plan holds and no check uses: rows with one end, and further columns of rates.
std::vector<std::string> describe_passed_over(const CablingPlan& plan);

/// For a text that is no plan: throws InputError if a row near the top has some of a plan's headings.
void refuse_near_plan(std::string_view text, std::string_view name);

}  // namespace fabric_inspect::diff
