// The public interface of libfabric-inspect: walk an InfiniBand subnet, or open a saved one, and read its counters.
//
// Source that compiles against this header compiles against every later release. Later releases may add members at
// the end of each struct, and words to each list of words. Nothing here changes the fabric, prints or exits.
//
// What is unknown is an empty std::optional, never zero. Text from devices is valid UTF-8 without control characters.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace fabric_inspect::v1 {

/// Its message names the cause, and a remedy. A device that does not answer is no error: it is a Gap.
struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};
/// A wrong option, or a file that cannot be read.
struct InputError : Error {
  using Error::Error;
};
/// The fabric is out of reach: no adapter, no permission, link down.
struct AccessError : Error {
  using Error::Error;
};

/// A port of one Fabric.
struct PortRef {
  std::size_t node = 0;  ///< an index into Fabric::nodes()
  unsigned port = 0;     ///< the port's number
};

struct Counter {
  std::uint64_t value = 0;    ///< as read: "tx_data" and "rx_data" count units of four bytes
  bool is_saturated = false;  ///< it is full, and counts no further
  bool is_error = false;      ///< it counts damaged or dropped packets, or faults of the link
};

struct Port {
  unsigned number = 0;
  std::optional<std::uint64_t> guid;
  std::optional<std::uint16_t> lid;           ///< on a switch, the switch's
  std::optional<std::string> state;           ///< "down", "init", "armed" or "active"
  std::optional<std::string> physical_state;  ///< "link_up", "polling", "disabled", ...
  std::optional<std::string> width;           ///< "4x"
  std::optional<std::string> speed;           ///< "NDR"
  std::optional<double> bytes_per_second;     ///< the link's data rate
  std::optional<PortRef> peer;
  /// Those that the port has, by the names of the snapshot's schema: "symbol_errors", "xmit_wait", ...
  std::map<std::string, Counter, std::less<>> counters;
  std::optional<std::chrono::system_clock::time_point> counters_read_at;
  std::optional<std::string> counters_missing;  ///< a cause, where they were asked for in vain
};

struct Node {
  std::uint64_t guid = 0;
  unsigned instance = 0;  ///< tells apart nodes that wrongly share a GUID
  std::string kind;       ///< "switch", "adapter", "router" or "aggregation"
  std::string name;       ///< from the name map, else the description, else the GUID
  std::optional<std::string> description;
  std::optional<std::string> host;
  std::optional<std::string> model;
  std::optional<std::string> firmware_version;
  std::optional<std::string> psid;
  std::vector<Port> ports;  ///< in order of number; there may be holes
};

/// Something that was not seen.
struct Gap {
  std::optional<PortRef> at;  ///< the last port that answered on the way
  std::string cause;          ///< a fixed word, such as "no_answer"
  std::string detail;         ///< a sentence
};

/// Each is the option of the same name in fabric-inspect(7) or ibwalk(1).
struct Options {
  bool counters = false;
  bool firmware = false;
  bool demo = false;
  std::optional<std::string> ca;
  std::optional<unsigned> port;
  std::optional<std::string> hosts;  ///< "node[01-16]"
  std::optional<std::string> rail;
  std::optional<std::string> node_name_map;
  std::optional<std::string> keys;
  std::optional<std::uint16_t> pkey;
  std::chrono::milliseconds timeout{500};
  unsigned retries = 2;
};

/// One subnet at one time. It never changes, so copies are cheap and any thread may read it.
class Fabric {
 public:
  /// The live fabric, by directed route. It needs read and write access to /dev/infiniband/umad*.
  static Fabric walk(const Options& options = {});
  /// Whatever `--from` opens: a snapshot, what ibnetdiscover printed, a subnet list, or ibdiagnet's files, folder or
  /// archive. Of the options, `hosts`, `rail` and `node_name_map` apply.
  static Fabric open(const std::string& path, const Options& options = {});

  /// In order of GUID.
  const std::vector<Node>& nodes() const;
  const std::vector<Gap>& gaps() const;
  /// Whether everything that was asked for was seen.
  bool is_complete() const;

  /// Both throw std::out_of_range.
  const Node& node(PortRef ref) const;
  const Port& port(PortRef ref) const;
  /// Null where there is none.
  const Node* find(std::uint64_t guid, unsigned instance = 0) const;

  /// The snapshot that `ibwalk --json` prints.
  void write_json(std::ostream& out) const;

 private:
  struct Content;
  explicit Fabric(std::shared_ptr<const Content> content);
  std::shared_ptr<const Content> content_;
};

/// How fast a counter rose between two readings of one port; in bytes for "tx_data" and "rx_data". Unknown where a
/// reading lacks it, it is saturated, or it was reset.
std::optional<double> per_second(const Port& before, const Port& after, std::string_view counter);

}  // namespace fabric_inspect::v1

#pragma GCC visibility pop
