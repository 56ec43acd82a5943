#include "metrics/http_routes.hpp"

#include "base/text.hpp"

namespace fabric_inspect::metrics {
namespace {

constexpr unsigned kNotFound = 404;
constexpr unsigned kUnavailable = 503;
constexpr const char* kIndex = "ibmetrics serves /metrics and /healthz\n";

http::Reply metrics_reply(const HttpRoutes::Scrape& scrape) {
  http::Reply reply{.content_type = "text/plain; version=0.0.4; charset=utf-8"};
  if (!scrape.status.is_overdue()) reply.opening = scrape.text;
  Exposition out([&](std::string_view piece) { reply.text += piece; });
  write_status(out, scrape.status);
  out.flush();
  return reply;
}

}  // namespace

void HttpRoutes::publish(Scrape scrape) {
  const std::lock_guard lock(mutex_);
  newest_ = std::move(scrape);
}

std::optional<HttpRoutes::Scrape> HttpRoutes::newest() const {
  const std::lock_guard lock(mutex_);
  return newest_;
}

http::Reply HttpRoutes::get(std::string_view path) const {
  if (path == "/") return {.text = kIndex};
  if (path != "/metrics" && path != "/healthz") return {kNotFound, kIndex};
  std::optional<Scrape> scrape = newest();
  if (!scrape) return {kUnavailable, "the first sweep has not ended yet\n"};
  scrape->status.age = clock_.now() - scrape->sweep_end;
  if (path == "/metrics") return metrics_reply(*scrape);
  if (const auto trouble = scrape->status.trouble()) return {kUnavailable, printable(*trouble) + '\n'};
  return {.text = "ok\n"};
}

}  // namespace fabric_inspect::metrics
