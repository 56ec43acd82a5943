#include "metrics/site.hpp"

#include <gmock/gmock.h>

#include "metrics/scrape.hpp"

namespace fabric_inspect::metrics {
namespace {

class SiteTest : public testing::Test {
 protected:
  void publish(const std::optional<std::string>& outage = {}) {
    site.publish({text, {.outage = outage, .sweeps = 1, .interval = std::chrono::seconds(15)}, clock.now()});
  }
  void wait(int seconds) { clock.sleep_until(clock.now() + std::chrono::seconds(seconds)); }
  double scraped(std::string_view name) const { return test::Scrape(site.get("/metrics").text).values(name).at(0); }

  VirtualClock clock;
  Site site{clock};
  std::shared_ptr<const http::GzipText> text = std::make_shared<http::GzipText>();
};

TEST_F(SiteTest, IsUnavailableUntilTheFirstSweep) {
  EXPECT_EQ(site.get("/metrics").status, 503U);
  EXPECT_EQ(site.get("/healthz").status, 503U);
  publish();
  EXPECT_EQ(site.get("/metrics").status, 200U);
  EXPECT_EQ(site.get("/healthz").status, 200U);
  EXPECT_EQ(site.get("/other").status, 404U);
}

TEST_F(SiteTest, StopsServingASweepThatIsOverdue) {
  publish();
  wait(60);
  EXPECT_EQ(site.get("/metrics").opening, text);
  EXPECT_EQ(scraped("exporter_sweep_age_seconds"), 60);
  EXPECT_EQ(scraped("exporter_fabric_up"), 1);
  wait(1);
  EXPECT_EQ(site.get("/metrics").opening, nullptr);
  EXPECT_EQ(scraped("exporter_fabric_up"), 0);
  EXPECT_EQ(site.get("/healthz").status, 503U);
}

TEST_F(SiteTest, TellsAnOutageOnBothRoutes) {
  publish("the link is down");
  EXPECT_EQ(site.get("/metrics").status, 200U);
  EXPECT_EQ(scraped("exporter_fabric_up"), 0);
  EXPECT_EQ(site.get("/healthz").status, 503U);
  EXPECT_EQ(site.get("/healthz").text, "the link is down\n");
}

}  // namespace
}  // namespace fabric_inspect::metrics
