// Opens whatever a fabric or a plan was saved as: a file, standard input for "-", a folder, or an archive. Content
// decides, never a name. All of these throw InputError.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "checks/fabric/doctor_case.hpp"
#include "diff/plan/cabling_plan.hpp"
#include "model/fabric.hpp"
#include "saved/limits.hpp"

namespace fabric_inspect::checks {
struct DoctorCase;
}

namespace fabric_inspect::source {

inline constexpr std::size_t kLargestSavedFabric = saved::kLargestSavedText;

Fabric read_saved_fabric(const std::string& path);

/// With the earlier reading and the question, where the file has them. `tables` is the path of forwarding tables, which
/// replace the fabric's own.
checks::DoctorCase read_saved_case(const std::string& path, const std::optional<std::string>& tables = std::nullopt);

std::variant<Fabric, diff::CablingPlan> read_fabric_or_plan(const std::string& path);

}  // namespace fabric_inspect::source
