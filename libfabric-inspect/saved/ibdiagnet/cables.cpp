#include "saved/ibdiagnet/cables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "model/physical.hpp"
#include "saved/damage.hpp"
#include "saved/ibdiagnet/table_row.hpp"

namespace fabric_inspect::saved {

namespace {

constexpr unsigned kListedLanes = 4;

std::string module_text(std::string_view value) { return is_no_value(value) ? "" : printable(value.substr(0, 100)); }

std::optional<double> above_zero(std::optional<double> number) { return number > 0 ? number : std::nullopt; }

/// For OSFP modules, version 2.10 prints whole dBm as an unsigned number of 16 bits.
std::optional<double> signed_dbm(std::optional<double> number) {
  if (number > 32767) *number -= 65536;
  return number >= -100 && number <= 20 ? std::optional(std::max(*number, kNoLightDbm)) : std::nullopt;
}

/// "1.585 mW, 2.000 dBm", or milliwatts alone. -999.999 in either unit is no reading.
std::optional<double> lane_power(std::string_view text) {
  if (text.find("-999") != text.npos) return std::nullopt;
  if (contains_ignoring_case(text, "dbm")) return signed_dbm(leading_number(text.substr(text.find(',') + 1)));
  const std::optional<double> milliwatts = above_zero(leading_number(text));
  return milliwatts && *milliwatts <= 100 ? std::optional(dbm_of_microwatts(*milliwatts * 1000)) : std::nullopt;
}

std::optional<double> lane_bias(std::string_view text) { return above_zero(leading_number(text)); }

/// Microvolts. Anything far from a module's 3.3 V is in another unit, or no reading.
std::optional<double> module_volts(std::string_view text) {
  const double volts = leading_number(text).value_or(0) / 1e6;
  return volts >= 1 && volts <= 7 ? std::optional(volts) : std::nullopt;
}

/// Modules without a sensor report 0.
std::optional<double> module_celsius(std::string_view text) {
  const std::optional<double> celsius = is_no_value(text) ? std::nullopt : leading_number(text);
  return celsius != 0 && celsius >= -128 && celsius <= 128 ? celsius : std::nullopt;
}

void add_lanes(Gauges& gauges, Gauge gauge, const ModuleFields& field, std::string_view side, std::string_view what,
               auto read) {
  std::array<std::optional<double>, kListedLanes> values;
  for (unsigned lane = 0; lane < kListedLanes; ++lane)
    values[lane] = read(field(fmt::format("{}{}{}", side, lane + 1, what)));
  if (std::ranges::count(values, std::optional<double>()) == kListedLanes) return;
  for (const auto& value : values) gauges.add(gauge, value.value_or(std::numeric_limits<double>::quiet_NaN()));
}

/// They have no unit. Whole dBm and microwatts are told apart by the upper one, which is some milliwatts.
void add_power_limits(Gauges& gauges, const ModuleMonitor& monitor, const ModuleFields& field, std::string_view side) {
  std::optional<double> high = leading_number(field(fmt::format("{}powerhighthresh", side)));
  std::optional<double> low = leading_number(field(fmt::format("{}powerlowthresh", side)));
  if (!high || !low) return;
  if (high >= 500 && high <= 32767) {
    high = dbm_of_microwatts(*high);
    low = dbm_of_microwatts(*low);
  } else if (std::floor(*high) == *high && std::floor(*low) == *low) {
    high = signed_dbm(high);
    low = signed_dbm(low);
  } else {
    return;
  }
  if (!low || high <= low) return;
  gauges.add(monitor.high_alarm, *high);
  gauges.add(monitor.low_alarm, *low);
}

void add_limits(Gauges& gauges, const ModuleMonitor& monitor, const ModuleFields& field, std::string_view what,
                auto read) {
  gauges.add_known(monitor.low_alarm, read(field(fmt::format("alarm{}lowthresh", what))));
  gauges.add_known(monitor.low_warning, read(field(fmt::format("warn{}lowthresh", what))));
  gauges.add_known(monitor.high_warning, read(field(fmt::format("warn{}highthresh", what))));
  gauges.add_known(monitor.high_alarm, read(field(fmt::format("alarm{}highthresh", what))));
}

void add_monitors(Gauges& gauges, const ModuleFields& field) {
  gauges.add_known(Gauge::module_temperature, module_celsius(field("temperature")));
  gauges.add_known(Gauge::module_voltage, module_volts(field("supplyvoltagereporting")));
  add_limits(gauges, kTemperatureMonitor, field, "temperature", module_celsius);
  add_limits(gauges, kVoltageMonitor, field, "voltage", module_volts);
  for (const std::string_view alarm : {"high temperature", "high supply voltage", "low supply voltage"}) {
    if (field(column_key(alarm) + "alarm") == "1") return gauges.add_known(Gauge::module_alarm, alarm);
  }
}

void add_optics(Gauges& gauges, const ModuleFields& field) {
  add_lanes(gauges, Gauge::rx_power, field, "rx", "power", lane_power);
  add_lanes(gauges, Gauge::tx_power, field, "tx", "power", lane_power);
  add_lanes(gauges, Gauge::tx_bias, field, "tx", "bias", lane_bias);
  add_power_limits(gauges, kRxPowerMonitor, field, "rx");
  add_power_limits(gauges, kTxPowerMonitor, field, "tx");
}

/// `type` is the transmitter's: "850 nm VCSEL", "Copper cable- unequalized". Only a whole cable knows its length.
std::optional<ModuleKind> module_kind_of(std::string_view type, bool has_length) {
  const auto has = [&](std::string_view part) { return contains_ignoring_case(type, part); };
  if (has("copper")) return has("active") || has("limiting") ? ModuleKind::active_copper : ModuleKind::passive_copper;
  if (!has("nm")) return std::nullopt;
  return has_length ? ModuleKind::active_cable : ModuleKind::transceiver;
}

class CablesReader {
 public:
  explicit CablesReader(InputFile& file) : file_(file) {}

  GaugeFile read() {
    file_.for_each_line([&](std::string_view line, std::size_t number) {
      const std::size_t colon = line.find(':');
      // An editor may have taken the last line's end, but then the record is as long as the others.
      if (file_.is_at_unended_line() && !trim(line).empty() &&
          (colon == line.npos || fields_.size() + 1 < fewest_fields_))
        is_cut_ = true;
      if (Scanner in(line); in.take("port=")) {
        close_record();
        if (!open_record(in)) damage_.add("the cable records", number);
      } else if (colon != line.npos && place_ && !file_.is_at_unended_line() && fields_.size() < 1000) {
        fields_.try_emplace(column_key(line.substr(0, colon)), trim(line.substr(colon + 1)));
      }
    });
    close_record();
    std::vector<Gap> gaps = damage_.gaps();
    if (is_cut_) gaps.emplace_back(Gap{.cause = Cause::not_in_file}).detail = "the cable records are cut short";
    return {std::move(records_), std::move(gaps)};
  }

 private:
  /// What follows "Port=": "1 Lid=0x0018 GUID=0x... Port Name=...".
  bool open_record(Scanner in) {
    PortNumber port = 0;
    std::uint64_t guid = 0;
    if (!in.take_number(port)) return false;
    while (!in.rest().empty() && !in.take("guid=")) in.take_word();
    if (!in.take_hex(guid)) return false;
    place_ = {Guid{guid}, port};
    return true;
  }

  void close_record() {
    const auto field = [&](std::string_view key) {
      const auto found = fields_.find(key);
      return found == fields_.end() ? std::string_view{} : std::string_view(found->second);
    };
    if (std::optional<Gauges> module = place_ ? read_module(field) : std::nullopt) {
      add_record(records_, {place_->first, place_->second, std::move(*module)}, file_.name());
    }
    if (place_) fewest_fields_ = fewest_fields_ == 0 ? fields_.size() : std::min(fewest_fields_, fields_.size());
    place_.reset();
    fields_.clear();
  }

  InputFile& file_;
  GaugeRecords records_;
  Damage damage_;
  std::size_t fewest_fields_ = 0;
  bool is_cut_ = false;
  std::optional<std::pair<Guid, PortNumber>> place_;
  std::map<std::string, std::string, std::less<>> fields_;
};

}  // namespace

std::optional<Gauges> read_module(const ModuleFields& field) {
  const auto either = [&](std::string_view key, std::string_view other) {
    return field(field(key).empty() ? other : key);
  };
  Gauges gauges;
  gauges.add_known(Gauge::module_vendor, module_text(field("vendor")));
  gauges.add_known(Gauge::module_part, module_text(field("pn")));
  gauges.add_known(Gauge::module_serial, module_text(field("sn")));
  if (gauges.empty() && !module_celsius(field("temperature"))) return std::nullopt;
  gauges.add_known(Gauge::module_revision, module_text(field("rev")));
  gauges.add_known(Gauge::module_firmware, module_text(field("fwversion")));
  // "OSFP (0x08)"; db_csv has only the number.
  const std::string_view form = field("identifier");
  if (!leading_number(form)) gauges.add_known(Gauge::module_form, module_text(trim(form.substr(0, form.find('(')))));

  const std::string_view type = either("typedesc", "type");
  const auto length = above_zero(
      leading_number(field("length").empty() ? either("lengthcopperoractive", "lengthdesc") : field("length")));
  const std::optional<ModuleKind> kind = module_kind_of(type, length.has_value());
  gauges.add_known(Gauge::module_length, length);
  if (kind) gauges.add_known(Gauge::module_kind, word(*kind));
  if (kind != ModuleKind::passive_copper) add_monitors(gauges, field);
  if (kind && is_copper(*kind)) return gauges;
  if (kind) gauges.add_known(Gauge::module_wavelength, above_zero(leading_number(type)));
  add_optics(gauges, field);
  return gauges;
}

GaugeFile read_cables(InputFile& file) { return CablesReader(file).read(); }

}  // namespace fabric_inspect::saved
