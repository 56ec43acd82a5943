#include "verbs/devices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "base/file.hpp"
#include "base/text.hpp"
#include "host/locked_memory.hpp"
#include "model/partition.hpp"
#include "verbs/failure.hpp"

namespace fabric_inspect::verbs {
namespace {

/// Ethernet ports borrow InfiniBand's names for their rates, but not its line codes: "40 Gb/sec (4X QDR)" carries 40.
std::optional<double> data_rate_of(const host::LocalPort& port) {
  if (port.link_layer == host::LinkLayer::infiniband) {
    if (!port.link.width || !port.link.speed) return std::nullopt;
    return data_bytes_per_second({*port.link.width, *port.link.speed});
  }
  const std::string text = host::read_attribute(port.path + "/rate").value_or("");
  double gigabits = 0;
  std::from_chars(text.data(), text.data() + text.size(), gigabits);
  return gigabits > 0 ? std::optional(gigabits * 1e9 / 8) : std::nullopt;
}

std::vector<Gid> gids_of(ibv_context* context, PortNumber port, int table_length) {
  constexpr std::array types{GidType::infiniband, GidType::roce_v1, GidType::roce_v2};  // as enum ibv_gid_type
  std::vector<Gid> gids;
  // An address vector has eight bits for the index. The table has holes where addresses were removed.
  for (int index = 0; index < std::min(table_length, 256); ++index) {
    ibv_gid_entry entry{};
    if (ibv_query_gid_ex(context, port, index, &entry, 0) != 0 || entry.gid_type >= types.size()) continue;
    gids.push_back({static_cast<std::uint8_t>(index), types[entry.gid_type], GidBits::from_bytes(entry.gid.raw)});
  }
  return gids;
}

void add_ports_of(const host::LocalAdapter& adapter, std::vector<DevicePort>& ports) {
  const Handle<ibv_context> context = open_device(adapter.name);
  ibv_device_attr device{};
  if (const int error = ibv_query_device(context.get(), &device)) explain_refusal("query " + adapter.name, error);
  for (const host::LocalPort& local : adapter.ports) {
    ibv_port_attr facts{};
    if (const int error = ibv_query_port(context.get(), local.number, &facts)) {
      explain_refusal("query " + adapter.name, error);
    }
    DevicePort port{.name = {adapter.name, local.number},
                    .link_layer = local.link_layer,
                    .state = local.link.state,
                    .lid = facts.lid,
                    .mtu = 128U << facts.active_mtu,
                    .bytes_per_second = data_rate_of(local),
                    .needs_global_route = (facts.flags & IBV_QPF_GRH_REQUIRED) != 0,
                    .largest_message = facts.max_msg_sz,
                    .reads_issued = static_cast<std::uint8_t>(std::clamp(device.max_qp_init_rd_atom, 0, 255)),
                    .reads_served = static_cast<std::uint8_t>(std::clamp(device.max_qp_rd_atom, 0, 255))};
    if (port.is_active()) {
      port.gids = gids_of(context.get(), local.number, facts.gid_tbl_len);
      port.pkeys = host::read_pkeys(local);
      while (!port.pkeys.empty() && partition_of(PartitionKey{port.pkeys.back()}) == 0) port.pkeys.pop_back();
    }
    ports.push_back(std::move(port));
  }
}

}  // namespace

std::vector<DevicePort> list_device_ports() {
  std::vector<DevicePort> ports;
  std::optional<Problem> first_problem;
  // A container sees all the host's devices in sysfs, and may open only some.
  for (const host::LocalAdapter& adapter : host::read_local_adapters()) {
    if (std::ranges::none_of(adapter.ports, &host::LocalPort::carries_data)) continue;
    try {
      add_ports_of(adapter, ports);
    } catch (const Failure& failure) {
      if (!first_problem) first_problem = failure.problem();
    }
  }
  if (!ports.empty()) return ports;
  if (first_problem) throw Failure(first_problem->cause, first_problem->detail);
  throw Failure(Trouble::no_device, "no verbs device on this host",
                "load the adapter's driver, or see 'man ibrtt' for how to try it on Soft-RoCE");
}

void check_opens(const std::string& name) {
  if (std::ranges::count(host::read_local_adapters(), name, &host::LocalAdapter::name) > 0) open_device(name);
}

Handle<ibv_context> open_device(const std::string& name) {
  int count = 0;
  const Handle<ibv_device*> list(ibv_get_device_list(&count));
  for (int i = 0; list && i < count; ++i) {
    ibv_device* device = list.get()[i];
    if (printable(ibv_get_device_name(device)) != name) continue;
    if (device->transport_type != IBV_TRANSPORT_IB) {
      throw Failure(Trouble::no_device, name + " is neither an InfiniBand nor a RoCE device");
    }
    Handle<ibv_context> context(ibv_open_device(device));
    if (context) return context;
    const int error = errno;
    throw Failure(Trouble::no_device, fmt::format("cannot open {}: {}", name, system_message(error)),
                  fmt::format("check your access to /dev/infiniband/{}", device->dev_name));
  }
  throw Failure(Trouble::no_device, fmt::format("no verbs device for {}, which the kernel has", name),
                "run 'modprobe ib_uverbs', install its provider (ibverbs-providers), and check /dev/infiniband");
}

void explain_refusal(const std::string& action, int error_number) {
  const host::LockedMemoryLimit limit = host::read_locked_memory_limit();
  // The kernel answers EPERM to a limit of 0, and ENOMEM to any other.
  if ((error_number == ENOMEM || error_number == EPERM) && limit.soft != host::LockedMemoryLimit::kUnlimited &&
      !host::may_exceed_locked_memory_limit()) {
    throw Failure(
        Trouble::locked_memory,
        fmt::format("cannot {}: the locked-memory limit is {}", action, host::describe_locked_memory(limit.soft)),
        host::how_to_raise(limit));
  }
  throw Failure(Trouble::device_error, fmt::format("cannot {}: {}", action, system_message(error_number)),
                "the kernel's log (dmesg) may say why");
}

}  // namespace fabric_inspect::verbs
