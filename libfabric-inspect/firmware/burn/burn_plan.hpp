// Which image each device should get. A plan stands without its Fabric, so that it can be saved and checked later.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "firmware/burn/waves.hpp"
#include "model/fabric.hpp"
#include "model/firmware_image.hpp"

namespace fabric_inspect::firmware {

enum class BurnAction : std::uint8_t { burn, current, no_image, downgrade, managed, unknown, blocked };
constexpr auto words_of(BurnAction) {
  return words("burn", "current", "no_image", "downgrade", "managed", "unknown", "blocked");
}

struct PlannedDevice {
  NodeId id;
  NodeKind kind = NodeKind::adapter;
  std::string name;
  std::optional<std::string> host;
  std::optional<std::string> model;
  std::optional<Lid> lid;
  std::optional<std::string> psid;
  std::optional<FirmwareVersion> version;  // the running one

  BurnAction action = BurnAction::unknown;
  std::optional<std::size_t> image;  // of a burn, also one that is left out: its place in the plan's `images`
  std::optional<FirmwareVersion> image_version;
  std::vector<std::string> other_psids;    // of images that fit its chip, where none fits its PSID
  std::optional<std::size_t> passed_over;  // a newer image, which is encrypted or damaged
  std::optional<Cause> cause;              // of `unknown`
  std::string detail;

  bool is_burnt() const { return action == BurnAction::burn; }
  bool is_downgrade() const { return version && image_version && is_newer(*version, *image_version); }
};

/// A link that was up when the plan was made.
struct PlannedLink {
  struct End {
    NodeId node;
    PortNumber port = 0;
  };
  End a, b;
  std::optional<LinkRate> rate;
  bool was_active = false;
  bool joins_switches = false;
};

struct BurnPlan {
  Provenance source = Provenance::live;
  std::optional<WallTime> taken_at;
  bool is_complete = true;
  std::vector<PlannedDevice> devices;  // by id
  std::vector<FirmwareImage> images;   // all that were offered
  std::vector<Wave> waves;
  bool has_waves_withheld = false;
  std::vector<PlannedLink> links;
  std::vector<std::string> notes;

  /// Null where the plan has no such device.
  const PlannedDevice* find(NodeId id) const;
};

/// Sentences on the devices and images of the plan that not every release of mstflint can handle.
std::vector<std::string> mstflint_notes(const BurnPlan& plan);

struct BurnOptions {
  bool allow_downgrade = false;
  bool allow_gaps = false;
  bool all_at_once = false;
  WaveLimits limits;
};

/// Plans for the chosen nodes, which are switches and adapters, in order. The waves heed the whole fabric.
BurnPlan plan_burns(const Fabric& fabric, std::span<const NodeIndex> chosen, std::vector<FirmwareImage> images,
                    const BurnOptions& options);

}  // namespace fabric_inspect::firmware
