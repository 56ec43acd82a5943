#include "mad/umad_transport.hpp"

#include <fmt/format.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "mad/partition_choice.hpp"
#include "model/partition.hpp"

namespace fabric_inspect::mad {
namespace {

constexpr int kGsiQueueKey = static_cast<int>(0x80010000);

/// libibumad's header, then the MAD.
struct alignas(8) UmadBuffer {
  std::array<std::uint8_t, sizeof(ib_user_mad) + sizeof(Mad)> bytes{};
};

AccessError open_error(const ChosenPort& chosen, int result, int error_number) {
  const std::string file = "/dev/infiniband/" + chosen.port.mad_device.value_or("umad*");
  if (result == -EOPNOTSUPP) return {"the kernel module ib_umad is not loaded", "run 'modprobe ib_umad'"};
  if (result != -EIO) {
    return {fmt::format("libibumad cannot find {}", chosen.label()),
            "older versions know only names of up to 19 characters and umad0 to umad63: choose another port with -C"};
  }
  if (error_number == EACCES || error_number == EPERM) {
    return {fmt::format("no permission to open {} for {}", file, chosen.label()),
            "run this as root, or get read and write access to that file"};
  }
  return {fmt::format("cannot open {} for {}: {}", file, chosen.label(), system_message(error_number)),
          "in a container, pass that device in; otherwise reload the module ib_umad"};
}

class UmadPort {
 public:
  explicit UmadPort(const ChosenPort& chosen)
      : label_(chosen.label()), fd_(umad_open_port(chosen.adapter.c_str(), chosen.port.number)) {
    if (fd_ < 0) throw open_error(chosen, fd_, errno);
  }
  UmadPort(const UmadPort&) = delete;
  UmadPort& operator=(const UmadPort&) = delete;
  ~UmadPort() { umad_close_port(fd_); }

  /// False where the kernel refuses this one SMP, as it does for a wrong M_Key at the local port.
  bool send(UmadBuffer& buffer, Class mgmt_class, RetryPolicy retry) {
    const int agent = agent_for(mgmt_class);
    const auto timeout = static_cast<int>(retry.timeout.count());
    if (umad_send(fd_, agent, &buffer, sizeof(Mad), timeout, static_cast<int>(retry.retries)) >= 0) return true;
    if (errno != EINVAL || mgmt_class != Class::directed_smp) fail("send on");
    return false;
  }

  /// In a sweep an answer is nearly always waiting, so it reads first and saves the poll.
  bool receive(Received& into, int wait_ms) {
    if (read_waiting(into)) return true;
    if (wait_ms == 0) return false;
    const int ready = umad_poll(fd_, wait_ms);
    if (ready == -ETIMEDOUT || (ready < 0 && errno == EINTR)) return false;
    if (ready < 0) fail("wait on");
    return read_waiting(into);
  }

 private:
  bool read_waiting(Received& into) {
    UmadBuffer buffer;
    int size = sizeof(Mad);
    if (umad_recv(fd_, &buffer, &size, 0) < 0) {
      if (errno == EAGAIN || errno == EINTR) return false;
      fail("receive on");
    }
    std::memcpy(into.mad.data(), umad_get_mad(&buffer), sizeof(Mad));
    into.size = static_cast<std::size_t>(std::max(size, 0));
    into.timed_out = umad_status(&buffer) != 0;
    return true;
  }

  /// Without a method mask it gets only answers to its own requests, so it never disturbs a subnet manager.
  int agent_for(Class mgmt_class) {
    std::optional<int>& known = agents_[static_cast<std::size_t>(mgmt_class)];
    if (known) return *known;
    const std::uint8_t rmpp_version = mgmt_class == Class::subnet_admin ? 1 : 0;
    const int agent = umad_register(fd_, static_cast<int>(mgmt_class), version_of(mgmt_class), rmpp_version, nullptr);
    if (agent < 0 && errno == EPROTONOSUPPORT) {
      throw AccessError(label_ + " may not send management packets, as is usual for a virtual function",
                        "run this on the hypervisor, or on a host with a physical adapter");
    }
    if (agent < 0) fail("register with");
    return known.emplace(agent);
  }

  [[noreturn]] void fail(std::string_view action) const {
    throw AccessError(fmt::format("cannot {} {}: {}", action, label_, system_message(errno)),
                      "check with ibstat that the adapter and its driver are still there");
  }

  std::string label_;
  int fd_;
  std::array<std::optional<int>, 256> agents_;  // by class
};

class UmadTransport final : public Transport {
 public:
  UmadTransport(const PortChoice& choice, std::optional<PartitionKey> partition)
      : choice_(choice), wished_partition_(partition), smi_(choice.smi) {}

  void send(const Request& request, std::uint32_t transaction, RetryPolicy retry) override {
    UmadBuffer buffer;
    const Mad mad = encode(request, transaction);
    std::memcpy(umad_get_mad(&buffer), mad.data(), mad.size());
    if (request.is_smp()) {
      umad_set_addr(&buffer, kPermissiveLid, 0, 0, 0);
      last_used_ = &smi_;
    } else {
      const auto [lid, service_level, queue_pair] = request.destination;
      umad_set_addr(&buffer, raw(lid), static_cast<int>(queue_pair), service_level, kGsiQueueKey);
      umad_set_pkey(&buffer, partition().index);
      last_used_ = &gsi();
    }
    if (!last_used_->send(buffer, request.attribute.mgmt_class, retry)) refused_.push_back({mad, sizeof(Mad), true});
  }

  bool receive(Received& into, Instant until) override {
    if (!refused_.empty()) {
      into = refused_.back();
      refused_.pop_back();
      return true;
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - system_clock().now());
    const auto wait_ms = static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 1000));
    if (!separate_gsi_) return smi_.receive(into, wait_ms);
    // libibumad waits on one port at a time: look at the other, and wait briefly where an answer is likeliest.
    UmadPort& other = last_used_ == &smi_ ? *separate_gsi_ : smi_;
    return other.receive(into, 0) || last_used_->receive(into, std::min(wait_ms, 1));
  }

  std::optional<Guid> local_port_guid() const override { return choice_.smi.port.address.port_guid; }
  bool is_limited_member() const override { return partition_ && !is_full_member(partition_->key); }

 private:
  UmadPort& gsi() {
    if (choice_.gsi.adapter == choice_.smi.adapter) return smi_;
    if (!separate_gsi_) separate_gsi_.emplace(choice_.gsi);
    return *separate_gsi_;
  }

  /// The subnet manager can rewrite the table at any time, and an old index would then name another partition.
  const PartitionChoice& partition() {
    const Instant now = system_clock().now();
    if (partition_ && now - partition_read_at_ < std::chrono::seconds(2)) return *partition_;
    partition_read_at_ = now;
    // Reading the table takes a firmware command for each slot. A better key may have come only if ours is a limited
    // one.
    constexpr auto scan_period = std::chrono::minutes(1);
    const bool is_unchanged =
        partition_ && host::read_pkey(choice_.gsi.port, partition_->index) == raw(partition_->key);
    if (!is_unchanged || (is_limited_member() && now - table_scanned_at_ > scan_period)) {
      partition_ = choose_partition(host::read_pkeys(choice_.gsi.port), wished_partition_, choice_.gsi.label());
      table_scanned_at_ = now;
    }
    return *partition_;
  }

  PortChoice choice_;
  std::optional<PartitionKey> wished_partition_;
  UmadPort smi_;
  std::optional<UmadPort> separate_gsi_;
  UmadPort* last_used_ = &smi_;
  std::optional<PartitionChoice> partition_;
  Instant partition_read_at_;
  Instant table_scanned_at_;
  std::vector<Received> refused_;  // they end as time-outs, which is how a remote device refuses
};

}  // namespace

std::unique_ptr<Transport> open_umad(const PortChoice& choice, std::optional<PartitionKey> partition) {
  return std::make_unique<UmadTransport>(choice, partition);
}

}  // namespace fabric_inspect::mad
