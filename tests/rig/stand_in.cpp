// Preloaded, this stands in for libibumad, so that stock infiniband-diags can judge our simulator.
// STAND_IN_FABRIC names a saved fabric to simulate, with its counters standing still; without it, the demo runs.
#include <endian.h>
#include <infiniband/umad.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <deque>

#include "sim/demo.hpp"
#include "source/saved_fabric.hpp"

namespace {

using namespace fabric_inspect;

constexpr const char* kAdapterName = "sim0";

sim::Subnet& load_subnet() {
  const char* path = std::getenv("STAND_IN_FABRIC");
  if (path == nullptr) return (new sim::Demo(std::nullopt, system_clock()))->subnet();
  auto& subnet = *new sim::Subnet(read_saved_fabric(path), system_clock());
  for (NodeIndex index = 0; index < subnet.truth().nodes.size(); ++index) {
    for (const Port& port : subnet.truth().nodes[index].ports) {
      for (const Counter counter : kCounters) {
        const auto total = port.counters ? port.counters->values[counter] : std::nullopt;
        if (total) subnet.meter({index, port.number}).set(counter, static_cast<double>(*total), {});
      }
    }
  }
  return subnet;
}

sim::Subnet& subnet() {
  static sim::Subnet& only = load_subnet();
  return only;
}

struct Ending {
  int agent;
  int status;
  mad::Mad mad;
};
std::deque<Ending> endings;
int agents = 0;

}  // namespace

extern "C" {

int umad_init() { return 0; }
int umad_done() { return 0; }
int umad_open_port(const char*, int) { return 0; }
int umad_close_port(int) { return 0; }
int umad_register(int, int, int, uint8_t, long*) { return agents++; }
int umad_unregister(int, int) { return 0; }
int umad_release_port(umad_port_t*) { return 0; }

int umad_get_port(const char*, int, umad_port_t* port) {
  const Fabric& truth = subnet().truth();
  const Address& address = truth.port(*truth.origin).address;
  *port = {};
  std::strcpy(port->ca_name, kAdapterName);
  std::strcpy(port->link_layer, "InfiniBand");
  port->portnum = truth.origin->port;
  port->base_lid = raw(address.lid.value_or(Lid{0}));
  port->sm_lid = raw(address.sm_lid.value_or(Lid{0}));
  port->port_guid = htobe64(raw(address.port_guid.value_or(Guid{0})));
  return 0;
}

int umad_send(int, int agentid, void* umad, int, int, int) {
  const ib_mad_addr_t& address = *umad_get_mad_addr(umad);
  mad::Mad request;
  std::memcpy(request.data(), umad_get_mad(umad), request.size());
  const auto reply = subnet().deliver(request, {Lid{be16toh(address.lid)}, address.sl, be32toh(address.qpn)});
  endings.push_back({agentid, reply ? 0 : ETIMEDOUT, reply ? reply->mad : request});
  return 0;
}

int umad_recv(int, void* umad, int* length, int) {
  if (endings.empty()) return -(errno = ETIMEDOUT);
  const Ending ending = endings.front();
  endings.pop_front();
  static_cast<ib_user_mad*>(umad)->status = ending.status;
  std::memcpy(umad_get_mad(umad), ending.mad.data(), ending.mad.size());
  *length = sizeof(mad::Mad);
  return ending.agent;
}

}  // extern "C"
