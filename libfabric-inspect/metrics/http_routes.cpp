#include "metrics/http_routes.hpp"

#include "base/text.hpp"

namespace fabric_inspect::metrics {
namespace {

constexpr unsigned kNotFound = 404;
constexpr unsigned kUnavailable = 503;
constexpr const char* kIndex = "ibmetrics serves /metrics and /healthz\n";

http::Reply metrics_reply(const Site::Edition& edition) {
  http::Reply reply{.content_type = "text/plain; version=0.0.4; charset=utf-8"};
  if (!edition.status.is_overdue()) reply.opening = edition.text;
  Exposition out([&](std::string_view piece) { reply.text += piece; });
  write_status(out, edition.status);
  out.flush();
  return reply;
}

}  // namespace

void Site::publish(Edition edition) {
  const std::lock_guard lock(mutex_);
  newest_ = std::move(edition);
}

std::optional<Site::Edition> Site::newest() const {
  const std::lock_guard lock(mutex_);
  return newest_;
}

http::Reply Site::get(std::string_view path) const {
  if (path == "/") return {.text = kIndex};
  if (path != "/metrics" && path != "/healthz") return {kNotFound, kIndex};
  std::optional<Edition> edition = newest();
  if (!edition) return {kUnavailable, "the first sweep has not ended yet\n"};
  edition->status.age = clock_.now() - edition->sweep_end;
  if (path == "/metrics") return metrics_reply(*edition);
  if (const auto trouble = edition->status.trouble()) return {kUnavailable, printable(*trouble) + '\n'};
  return {.text = "ok\n"};
}

}  // namespace fabric_inspect::metrics
