#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "saved/ibdiagnet/gauge_records.hpp"
#include "saved/ibdiagnet/sections.hpp"
#include "saved/port_finder.hpp"

namespace fabric_inspect::saved {

/// The sections of db_csv on subnet managers, firmware and partitions.
class DeviceSections {
 public:
  explicit DeviceSections(std::string file) : file_(std::move(file)) {}

  /// They refer to this object.
  std::vector<SectionReader> readers();

  void attach(Fabric& fabric, const PortFinder& finder, const SectionsRead& read);

 private:
  struct KeySlot {
    PortKey port;
    std::optional<Guid> port_guid;
    std::uint32_t place;  // in the port's table
    PartitionKey key;
  };

  void add_manager(TableRow& row, PortKey key);
  bool add_firmware(TableRow& row, bool is_fallback);
  void add_key(TableRow& row, PortKey port);
  void attach_managers(Fabric& fabric, const PortFinder& finder) const;
  void attach_firmware(Fabric& fabric) const;
  void attach_partitions(Fabric& fabric);

  std::string file_;
  std::map<PortKey, SubnetManager> managers_;
  std::map<Guid, Firmware> firmware_;
  std::vector<KeySlot> keys_;
  bool has_doubtful_managers_ = false;
  bool has_doubtful_keys_ = false;
};

}  // namespace fabric_inspect::saved
