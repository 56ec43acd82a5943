#include "common/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "base/clock.hpp"
#include "base/text.hpp"

namespace fabric_inspect::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

ProgressLine::ProgressLine() : next_update_(system_clock().now() + 400ms) {}

ProgressLine::~ProgressLine() { clear(); }

void ProgressLine::clear() {
  if (is_shown_) std::cerr << kClearLine;
  is_shown_ = false;
}

survey::Progress ProgressLine::callback() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [this](std::size_t count, std::string_view what) { show(count, what); };
}

void ProgressLine::show(std::size_t count, std::string_view what) {
  const Instant now = system_clock().now();
  if (now < next_update_) return;
  next_update_ = now + 100ms;
  is_shown_ = true;
  std::cerr << fmt::format("{}{} {}", kClearLine, with_commas(count), what);
}

}  // namespace fabric_inspect::cli
