#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/firmware_image.hpp"
#include "model/node.hpp"

namespace fabric_inspect::firmware {

/// Who sells the board and publishes its images, by the first three characters of its PSID.
std::optional<std::string_view> seller_of(std::string_view psid);

struct ImageChoice {
  std::optional<std::size_t> image;
  std::string detail;                      // why there is none
  std::vector<std::string> other_psids;    // of images that fit the chip, where there is none
  std::optional<std::size_t> passed_over;  // a newer one, which may be damaged
};

/// The newest undamaged image with exactly the node's PSID and its chip. One that looks encrypted may be damaged, so
/// it is the last resort. The node's firmware must be known.
ImageChoice choose_image(const Node& node, std::span<const FirmwareImage> images);

}  // namespace fabric_inspect::firmware
