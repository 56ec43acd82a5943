// ibfw's documents. Their schemas are docs/schemas/firmware-*.schema.json.
#pragma once

#include <iosfwd>
#include <span>

#include "firmware/burn/burn_check.hpp"
#include "firmware/burn/burn_plan.hpp"
#include "firmware/expectations.hpp"
#include "firmware/image/image_files.hpp"
#include "json/reader.hpp"

namespace fabric_inspect::firmware {

/// The firmware of the chosen nodes, and the fabric's gaps.
void write_firmware_json(std::ostream& out, const Fabric& fabric, std::span<const NodeIndex> chosen,
                         std::span<const ExpectationResult> expectations, bool is_complete);

void write_images_json(std::ostream& out, const ImageFiles& files);

void write_plan_json(std::ostream& out, const BurnPlan& plan);

/// What check_burns() needs of a plan: the devices, the switches of each wave, and the links. Throws InputError.
BurnPlan read_plan_json(const json::Document& document);

void write_check_json(std::ostream& out, const BurnCheck& check, std::optional<std::size_t> wave, Provenance source);

}  // namespace fabric_inspect::firmware
