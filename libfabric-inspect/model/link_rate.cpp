#include "model/link_rate.hpp"

#include <cctype>

#include "base/text.hpp"

namespace fabric_inspect {

std::string to_string(LinkRate rate) { return std::string(word(rate.width)).append(word(rate.speed)); }

WrittenRate::WrittenRate(std::string_view text) {
  std::size_t size = 0;
  for (const char letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 && size < letters_.size()) letters_[size++] = letter;
  }
}

std::string to_string(ReportedRate rate) {
  if (!rate.written.empty()) return std::string(rate.written.text());
  return std::string(rate.width ? word(*rate.width) : "??").append(rate.speed ? word(*rate.speed) : "???");
}

std::optional<LinkRate> parse_link_rate(std::string_view text) {
  const std::size_t speed_at = text.find_first_of("xX") + 1;
  const auto width = from_word<Width>(lower_case(text.substr(0, speed_at)));
  const std::string_view name = trim(text.substr(speed_at));
  for (const Speed speed : values_of<Speed>()) {
    if (width && name.size() == word(speed).size() && contains_ignoring_case(name, word(speed))) {
      return LinkRate{*width, speed};
    }
  }
  return std::nullopt;
}

}  // namespace fabric_inspect
