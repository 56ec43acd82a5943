// What the fuzzers share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "model/fabric.hpp"
#include "monitor/frame.hpp"

namespace fabric_inspect::fuzz {

/// Throws what no fuzzer takes for a refusal.
void require(bool holds, std::string_view rule);
void require_printable(std::string_view text);

/// For a step that may refuse, without ending the run.
void allowing_refusal(const auto& step) {
  try {
    step();
  } catch (const Error&) {
    // The other steps still count.
  }
}

/// The pieces between lines of "--".
std::vector<std::string_view> parts_of(std::string_view input);

/// The path of a file that holds these bytes until the next call.
std::string as_file(std::string_view bytes, const std::string& name = "input");

/// Two leaves, a spine, and a host for each generation of adapter. The seeds speak of it.
const Fabric& small_fabric();

/// Saves, exports, compares, narrows, diagnoses and plans for it.
void use_fabric(const Fabric& fabric);

/// As JSON, and in every view of ibtop. Only live ones become metrics.
void use_frames(std::vector<monitor::Frame> frames, bool is_live = false);

}  // namespace fabric_inspect::fuzz
