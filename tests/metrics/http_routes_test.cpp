#include "metrics/http_routes.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "metrics/scrape.hpp"
#include "support/virtual_clock.hpp"

namespace fabric_inspect::metrics {
namespace {

class HttpRoutesTest : public testing::Test {
 protected:
  void publish(const std::optional<std::string>& outage = {}) {
    routes.publish({text, {.outage = outage, .sweeps = 1, .interval = std::chrono::seconds(15)}, clock.now()});
  }
  void wait(int seconds) { clock.sleep_until(clock.now() + std::chrono::seconds(seconds)); }
  double scraped(std::string_view name) const { return test::Scrape(routes.get("/metrics").text).values(name).at(0); }

  test::VirtualClock clock;
  HttpRoutes routes{clock};
  std::shared_ptr<const http::GzipText> text = std::make_shared<http::GzipText>();
};

TEST_F(HttpRoutesTest, IsUnavailableUntilTheFirstSweep) {
  EXPECT_EQ(routes.get("/metrics").status, 503U);
  EXPECT_EQ(routes.get("/healthz").status, 503U);
  publish();
  EXPECT_EQ(routes.get("/metrics").status, 200U);
  EXPECT_EQ(routes.get("/healthz").status, 200U);
  EXPECT_EQ(routes.get("/other").status, 404U);
}

TEST_F(HttpRoutesTest, StopsServingASweepThatIsOverdue) {
  publish();
  wait(60);
  EXPECT_EQ(routes.get("/metrics").opening, text);
  EXPECT_EQ(scraped("exporter_sweep_age_seconds"), 60);
  EXPECT_EQ(scraped("exporter_fabric_up"), 1);
  wait(1);
  EXPECT_EQ(routes.get("/metrics").opening, nullptr);
  EXPECT_EQ(scraped("exporter_fabric_up"), 0);
  EXPECT_EQ(routes.get("/healthz").status, 503U);
}

TEST_F(HttpRoutesTest, TellsAnOutageOnBothRoutes) {
  publish("the link is down");
  EXPECT_EQ(routes.get("/metrics").status, 200U);
  EXPECT_EQ(scraped("exporter_fabric_up"), 0);
  EXPECT_EQ(routes.get("/healthz").status, 503U);
  EXPECT_EQ(routes.get("/healthz").text, "the link is down\n");
}

TEST_F(HttpRoutesTest, GivesEachScrapeOneWholeSweepWhileOthersArePublished) {
  const auto publish_sweep = [&](std::uint64_t number) {
    const auto sweep = std::make_shared<http::GzipText>();
    sweep->append("infiniband_sweep " + std::to_string(number) + '\n');
    routes.publish({sweep, {.sweeps = number, .interval = std::chrono::seconds(15)}});
  };
  publish_sweep(0);
  const std::jthread sweeps([&](const std::stop_token& stop) {
    for (std::uint64_t number = 1; !stop.stop_requested(); ++number) publish_sweep(number);
  });
  for (int i = 0; i < 200; ++i) {
    const http::Reply reply = routes.get("/metrics");
    http::GzipReader reader(reply.opening, reply.text, http::Encoding::plain);
    std::string body(reader.size(), 0);
    reader.read(body);
    const test::Scrape scrape(body);
    ASSERT_EQ(scrape.values("sweep"), scrape.values("exporter_sweeps_total"));
  }
}

}  // namespace
}  // namespace fabric_inspect::metrics
