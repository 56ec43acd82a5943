// One reader for each format. They fill in what they learn as they go, and throw ImageDamage at the first fault.
#pragma once

#include <vector>

#include "firmware/image/image_bytes.hpp"

namespace fabric_inspect::firmware {

void read_fs2(const ImageBytes& file, FirmwareImage& image);
void read_fs3(const ImageBytes& file, FirmwareImage& image);
void read_fs4(const ImageBytes& file, FirmwareImage& image);
void read_fs5(const ImageBytes& file, FirmwareImage& image);

/// One for each board that the archive serves.
std::vector<FirmwareImage> read_mfa2(const ImageBytes& file);

}  // namespace fabric_inspect::firmware
