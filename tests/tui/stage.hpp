#pragma once

#include <string>
#include <vector>

#include "support/fabric_builder.hpp"
#include "support/sweep_maker.hpp"
#include "tui/dashboard.hpp"

namespace fabric_inspect::test {

/// node1 and node2 on leaf1, node3 and node4 on leaf2, and a spine. Port 3 of each leaf goes up.
inline Fabric two_leaves(const std::string& last_host = "node4 mlx5_0") {
  FabricBuilder builder;
  const NodeIndex first = builder.add_switch("leaf1", 4), second = builder.add_switch("leaf2", 4);
  const NodeIndex spine = builder.add_switch("spine", 4);
  builder.cable(builder.add_adapter("node1 mlx5_0"), first);
  builder.cable(builder.add_adapter("node2 mlx5_0"), first);
  builder.cable(builder.add_adapter("node3 mlx5_0"), second);
  builder.cable(builder.add_adapter(last_host), second);
  builder.cable(first, spine);
  builder.cable(second, spine);
  return builder.build();
}

/// A dashboard that shows the frames that a test makes.
class Stage : public tui::Playback {
 public:
  explicit Stage(Fabric fabric = two_leaves()) : maker(std::move(fabric)) {}

  void show(const std::function<void()>& meanwhile = [] {}) {
    now.scene = builder_.add(maker.frame(meanwhile),
                             [this](const monitor::SweepWindow& window) { return judge.judge(window); });
    now.span = {kFirstSweep, now.scene->time()};
  }

  void press(const std::vector<std::string>& keys) {
    for (const std::string& key : keys) {
      dashboard.update(size);
      dashboard.press(key);
    }
  }

  void click(tui::Point point) {
    dashboard.update(size);
    dashboard.click(point);
  }

  std::vector<std::string> lines() {
    dashboard.update(size);
    std::vector<std::string> texts;
    for (const tui::Line& line : dashboard.draw(now.span.last)) texts.push_back(line.text());
    return texts;
  }

  /// The first that holds the text.
  std::string line_with(std::string_view text) {
    for (const std::string& line : lines()) {
      if (line.find(text) != std::string::npos) return line;
    }
    return "";
  }

  std::string selection() { return line_with("›"); }

  Status status() override { return now; }
  void set_paused(bool is_paused) override { now.is_paused = is_paused; }
  void set_interval(Duration interval) override { now.interval = interval; }
  void step(std::ptrdiff_t frames) override { stepped += frames; }
  void go_to(WallTime time) override { sought = time; }

  SweepMaker maker;
  tui::Judge judge{{}};
  Status now{.interval = std::chrono::seconds(1)};
  tui::Size size{120, 30};
  tui::Dashboard dashboard{*this, tui::View::hosts, tui::Unit::bits};
  std::ptrdiff_t stepped = 0;
  WallTime sought;

 private:
  tui::SceneBuilder builder_;
};

}  // namespace fabric_inspect::test
