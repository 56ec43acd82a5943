#include "model/fec.hpp"

#include <fmt/format.h>

#include "base/words.hpp"

namespace fabric_inspect {

std::string fec_mode_name(std::uint16_t mode) {
  constexpr auto names = words(kNoFec, "Fire code", "RS(528,514)", "RS(271,257)", "RS(544,514)");
  return mode < names.size() ? std::string(names[mode]) : fmt::format("mode {}", mode);
}

bool is_low_latency_fec(std::string_view name) { return name.starts_with("RS(27"); }

}  // namespace fabric_inspect
