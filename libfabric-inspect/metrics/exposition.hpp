// Prometheus' text format, version 0.0.4.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace fabric_inspect::metrics {

/// A label set, spelt once however many series carry it.
class Labels {
 public:
  Labels() = default;
  /// A value is valid UTF-8.
  Labels(std::string_view name, std::string_view value) { add(name, value); }

  [[nodiscard]] Labels with(std::string_view name, std::string_view value) const;
  Labels& add(std::string_view name, std::string_view value);
  Labels& add(const Labels& more);

  const std::string& text() const { return text_; }
  friend auto operator<=>(const Labels&, const Labels&) = default;

 private:
  std::string text_;
};

/// Hands on its text in pieces: that of a large fabric has hundreds of megabytes.
class Exposition {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit Exposition(Sink sink) : sink_(std::move(sink)) {}

  /// Each starts a family, to which the series that follow belong. One that gets none leaves no trace.
  Exposition& gauge(std::string_view name, std::string_view help) { return family("gauge", name, help); }
  Exposition& counter(std::string_view name, std::string_view help) { return family("counter", name, help); }

  void count(const Labels& labels, std::uint64_t value);
  void measure(const Labels& labels, double value);
  void flag(const Labels& labels, bool is_set = true) { count(labels, is_set ? 1 : 0); }

  /// Hands on what is left.
  void flush();

 private:
  Exposition& family(std::string_view type, std::string_view name, std::string_view help);
  void series(const Labels& labels, auto value);

  Sink sink_;
  std::string name_;
  std::string heading_;  // until the family's first series
  std::string text_;
};

}  // namespace fabric_inspect::metrics
