#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/fabric.hpp"
#include "saved/ibnetdiscover/dump_line.hpp"

namespace fabric_inspect::saved {

/// Builds a Fabric from a dump's lines. Each link is told from both ends, which shows what the dump has lost.
class DumpAssembler {
 public:
  explicit DumpAssembler(std::string_view name) : name_(name) {}

  /// `text` and `number` are for messages.
  void add(const DumpLine& line, std::string_view text, std::size_t number);
  Fabric finish();

 private:
  struct Attributes {
    std::optional<std::uint32_t> vendor_id;
    std::optional<std::uint16_t> device_id;
    std::optional<Guid> system_guid;
    std::optional<Guid> port_guid;
  };
  struct Record {
    bool present = false;
    bool incomplete = false;
    Address address;  // of a switch
  };
  struct NotedGap {
    NodeId node;
    PortNumber port;
    Gap gap;
  };
  struct IdHash {
    std::size_t operator()(NodeId id) const { return raw(id.guid) ^ (id.instance * 0x9E3779B97F4A7C15); }
  };

  Attributes& next_attributes();
  bool add_node(const DumpLine& line);
  bool add_port(const DumpLine& line, std::size_t number);
  bool add_listed_port(const DumpLine& line, std::size_t number);
  void add_address(PortRef ref, const DumpEnd& end, bool is_own);
  void count_damage();
  void add_unreadable(std::string_view text, std::size_t number);
  std::optional<NodeIndex> mention(const DumpEnd& end);
  void ensure_ports(NodeIndex index, PortNumber number);
  Address& address_of(PortRef ref);
  [[noreturn]] void refuse_second_dump(std::size_t number) const;

  void find_origin();
  void add_noted_gaps();
  void report_missing_records();
  void complete_node(NodeIndex index);

  std::string name_;
  Fabric fabric_{.source = Provenance::ibnetdiscover};
  std::vector<Record> records_;  // beside the nodes
  std::unordered_map<NodeId, NodeIndex, IdHash> index_;
  std::optional<Attributes> attributes_;  // of the node whose line comes next
  std::optional<NodeIndex> current_;      // whose port lines come next
  std::optional<DumpEnd> origin_;
  std::vector<NotedGap> noted_gaps_;
  std::optional<DumpLine::Type> form_;  // `node` or `listed_port`
  std::size_t port_count_ = 0;
  std::size_t unreadable_count_ = 0;
};

}  // namespace fabric_inspect::saved
