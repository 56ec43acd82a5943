// A cabling plan within a saved case.
#pragma once

#include "diff/plan/cabling_plan.hpp"
#include "json/reader.hpp"
#include "json/writer.hpp"

namespace fabric_inspect::diff {

/// Into an object that is open.
void write_plan(json::Writer& json, const CablingPlan& plan);

/// Throws InputError.
CablingPlan read_plan(const json::Value& object);

}  // namespace fabric_inspect::diff
