#include "metrics/exposition.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

namespace fabric_inspect::metrics {

Labels Labels::with(std::string_view name, std::string_view value) const {
  Labels more = *this;
  more.add(name, value);
  return more;
}

Labels& Labels::add(std::string_view name, std::string_view value) {
  if (!text_.empty()) text_ += ',';
  text_.append(name).append("=\"");
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') text_ += '\\';
    text_ += letter == '\n' ? 'n' : letter;
  }
  text_ += '"';
  return *this;
}

Labels& Labels::add(const Labels& more) {
  if (!text_.empty() && !more.text_.empty()) text_ += ',';
  text_ += more.text_;
  return *this;
}

Exposition& Exposition::family(std::string_view type, std::string_view name, std::string_view help) {
  name_ = name;
  heading_ = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  return *this;
}

void Exposition::series(const Labels& labels, auto value) {
  constexpr std::size_t kPieceSize = 64 << 10;
  text_.append(heading_).append(name_);
  heading_.clear();
  if (!labels.text().empty()) text_.append(1, '{').append(labels.text()).append(1, '}');
  std::array<char, 32> ending{' '};
  char* end = std::to_chars(ending.data() + 1, &ending.back(), value).ptr;
  *end++ = '\n';
  text_.append(ending.data(), end - ending.data());
  if (text_.size() >= kPieceSize) flush();
}

void Exposition::count(const Labels& labels, std::uint64_t value) { series(labels, value); }

void Exposition::measure(const Labels& labels, double value) { series(labels, value); }

void Exposition::flush() {
  if (!text_.empty()) sink_(text_);
  text_.clear();
}

}  // namespace fabric_inspect::metrics
