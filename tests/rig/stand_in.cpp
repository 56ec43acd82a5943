// Preloaded, this stands in for libibumad and the kernel behind it, so that stock infiniband-diags can judge our
// simulator, and our tools can meet hardware that ibsim lacks. It stands for one thread's use.
//
//   STAND_IN_FABRIC     the host's fabrics, with colons between: "planar", "split", or a saved one, whose counters
//                       stand still. Without it, the demo runs.
//   STAND_IN_KEYS       a number. Each node's M_Key is then that plus its GUID, its PM key one more, its VS key two.
//   STAND_IN_SYSFS      a folder, which is filled at the start and takes the place of /sys for RDMA devices. While it
//   is
//                       moved away, the driver is unloaded.
#include <dirent.h>
#include <dlfcn.h>
#include <endian.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <infiniband/umad.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "model/partition.hpp"
#include "sim/demo.hpp"
#include "source/saved_fabric.hpp"
#include "support/current_clusters.hpp"
#include "support/simulated_host.hpp"

namespace {

using namespace fabric_inspect;

const char* const kSysfs = std::getenv("STAND_IN_SYSFS");

sim::Subnet& load_subnet(const std::string& name) {
  if (name == "demo") return (new sim::Demo(std::nullopt, system_clock()))->subnet();
  if (name == "planar") return *new sim::Subnet(sim::planar_cluster(), system_clock());
  if (name == "split") return *new sim::Subnet(sim::split_cluster(), system_clock());
  auto& subnet = *new sim::Subnet(source::read_saved_fabric(name), system_clock());
  for (NodeIndex index = 0; index < subnet.truth().nodes.size(); ++index) {
    for (const Port& port : subnet.truth().nodes[index].ports) {
      for (const Counter counter : kCounters) {
        const auto total = port.counters ? port.counters->values[counter] : std::nullopt;
        if (total) subnet.counters({index, port.number}).set(counter, static_cast<double>(*total), {});
      }
    }
  }
  return subnet;
}

void protect(sim::Subnet& subnet, std::uint64_t secret) {
  for (NodeIndex index = 0; index < subnet.truth().nodes.size(); ++index) {
    const std::uint64_t key = secret + raw(subnet.truth().nodes[index].id.guid);
    subnet.behaviour(index) = {.m_key = key, .performance_key = key + 1, .vendor_key = key + 2};
  }
}

void write_attribute(const std::string& name, const std::string& text) {
  const std::filesystem::path path = fmt::format("{}/class/{}", kSysfs, name);
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text << '\n';
}

void write_sysfs(sim::Host& host) {
  write_attribute("infiniband_mad/abi_version", "5");
  for (const host::LocalAdapter& adapter : host.adapters()) {
    for (const host::LocalPort& port : adapter.ports) {
      const std::string folder = fmt::format("infiniband/{}/ports/{}/", adapter.name, port.number);
      const std::uint64_t guid = raw(*port.address.port_guid);
      write_attribute(folder + "state", std::to_string(static_cast<int>(*port.link.state) + 1));
      write_attribute(folder + "phys_state", std::to_string(static_cast<int>(*port.link.physical_state) + 1));
      write_attribute(folder + "cap_mask", fmt::format("{:#x}", port.address.capabilities->mask));
      write_attribute(folder + "gids/0", fmt::format("fe80:0000:0000:0000:{:04x}:{:04x}:{:04x}:{:04x}", guid >> 48,
                                                     guid >> 32 & 0xFFFF, guid >> 16 & 0xFFFF, guid & 0xFFFF));
      const sim::Subnet& subnet = *host.open(adapter.name, port.number)->subnet;
      const std::vector<PartitionKey> keys = subnet.partitions(*subnet.truth().origin);
      for (std::size_t i = 0; i < keys.size(); ++i)
        write_attribute(fmt::format("{}pkeys/{}", folder, i), fmt::format("{:#06x}", raw(keys[i])));
      write_attribute("infiniband_mad/" + *port.mad_device + "/ibdev", adapter.name);
      write_attribute("infiniband_mad/" + *port.mad_device + "/port", std::to_string(port.number));
    }
  }
}

sim::Host& load_host() {
  auto& host = *new sim::Host;
  const char* const fabrics = std::getenv("STAND_IN_FABRIC");
  const char* const secret = std::getenv("STAND_IN_KEYS");
  for (const std::string_view name : split(fabrics != nullptr ? fabrics : "demo", ":")) {
    sim::Subnet& subnet = load_subnet(std::string(name));
    if (secret != nullptr) protect(subnet, parse_decimal_or_hex<std::uint64_t>(secret).value());
    host.attach(subnet);
  }
  if (kSysfs != nullptr) write_sysfs(host);
  return host;
}

sim::Host& host() {
  static sim::Host& only = load_host();
  return only;
}

/// infiniband-diags names no port, or that of umad_get_port().
std::optional<sim::Host::Opening> open_port(const char* adapter, int number) {
  if (kSysfs != nullptr) return host().open(adapter, static_cast<PortNumber>(number));
  return host().open("mlx5_0", host().adapters().front().ports.front().number);
}

bool has_driver() { return kSysfs == nullptr || ::access(kSysfs, F_OK) == 0; }

std::string redirected(std::string_view path) {
  if (kSysfs == nullptr || !path.starts_with("/sys/class/infiniband")) return std::string(path);
  host();
  return kSysfs + std::string(path.substr(4));
}

struct Ending {
  int agent;
  int status;
  mad::Mad mad;
};
struct OpenPort {
  sim::Host::Opening opening;
  std::deque<Ending> endings;
  int agents = 0;
};
std::map<int, OpenPort> open_ports;  // by descriptor

}  // namespace

extern "C" {

int open(const char* file, int oflag, ...) {
  std::va_list rest;
  va_start(rest, oflag);
  const mode_t mode = (oflag & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return ::openat(AT_FDCWD, redirected(file).c_str(), oflag, mode);
}

DIR* opendir(const char* name) {
  return reinterpret_cast<decltype(&opendir)>(::dlsym(RTLD_NEXT, "opendir"))(redirected(name).c_str());
}

int umad_init() { return 0; }
int umad_done() { return 0; }
int umad_unregister(int, int) { return 0; }
int umad_release_port(umad_port_t*) { return 0; }

int umad_open_port(const char* ca_name, int portnum) {
  const auto opening = open_port(ca_name, portnum);
  if (!opening || !has_driver()) return -EINVAL;
  // A real descriptor, so that a leak of one shows.
  return open_ports.emplace(::open("/dev/null", O_RDWR), OpenPort{*opening}).first->first;
}

int umad_close_port(int portid) {
  open_ports.erase(portid);
  return ::close(portid);
}

int umad_register(int portid, int mgmt_class, int, uint8_t, long*) {
  OpenPort& port = open_ports.at(portid);
  const bool is_smp = (mgmt_class & 0x7F) == 1;
  if (is_smp ? port.opening.serves_smps : port.opening.serves_gmps) return port.agents++;
  errno = EPROTONOSUPPORT;
  return -EPERM;
}

int umad_get_port(const char* ca_name, int portnum, umad_port_t* port) {
  const Fabric& truth = open_port(ca_name, portnum)->subnet->truth();
  const Address& address = truth.port(*truth.origin).address;
  *port = {};
  std::strcpy(port->ca_name, "mlx5_0");
  std::strcpy(port->link_layer, "InfiniBand");
  port->portnum = truth.origin->port;
  port->base_lid = raw(address.lid.value_or(Lid{0}));
  port->sm_lid = raw(address.sm_lid.value_or(Lid{0}));
  port->port_guid = htobe64(raw(address.port_guid.value_or(Guid{0})));
  return 0;
}

// Until it has opened a real port, libibumad uses a header with no place for the index.
int umad_set_pkey(void* umad, int pkey_index) {
  umad_get_mad_addr(umad)->gid_index = static_cast<std::uint8_t>(pkey_index);
  return 0;
}

int umad_send(int portid, int agentid, void* umad, int, int, int) {
  if (!has_driver()) return -(errno = EIO);
  OpenPort& port = open_ports.at(portid);
  sim::Subnet& subnet = *port.opening.subnet;
  const ib_mad_addr_t& address = *umad_get_mad_addr(umad);
  mad::Mad request;
  std::memcpy(request.data(), umad_get_mad(umad), request.size());
  const auto reply = subnet.deliver(request, {Lid{be16toh(address.lid)}, address.sl, be32toh(address.qpn)},
                                    subnet.partitions(*subnet.truth().origin).at(address.gid_index));
  port.endings.push_back({agentid, reply ? 0 : ETIMEDOUT, reply ? reply->mad : request});
  return 0;
}

int umad_poll(int portid, int timeout_ms) {
  if (!open_ports.at(portid).endings.empty()) return 0;
  ::usleep(1000 * timeout_ms);
  return -ETIMEDOUT;
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  std::deque<Ending>& endings = open_ports.at(portid).endings;
  if (endings.empty()) return -(errno = timeout_ms == 0 ? EAGAIN : ETIMEDOUT);
  const Ending ending = endings.front();
  endings.pop_front();
  static_cast<ib_user_mad*>(umad)->status = ending.status;
  std::memcpy(umad_get_mad(umad), ending.mad.data(), ending.mad.size());
  *length = sizeof(mad::Mad);
  return ending.agent;
}

}  // extern "C"
