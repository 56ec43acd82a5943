#include "rtt/memory_device.hpp"

#include <infiniband/verbs.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>

namespace fabric_inspect::test {
namespace {

struct CompletionRing : ibv_cq {
  std::array<ibv_wc, 256> entries{};
  std::uint64_t added = 0;
  std::uint64_t taken = 0;
  std::uint64_t sends_polled = 0;

  void add(const ibv_wc& entry) { entries[added++ % entries.size()] = entry; }
};

struct MemoryPair : ibv_qp {
  ibv_qp_cap limits{};
  std::uint32_t peer = 0;
  std::uint32_t sends = 0;
  std::uint32_t receives = 0;
  ibv_sge receive_buffer{};

  CompletionRing& ring() const { return *static_cast<CompletionRing*>(send_cq); }
};

MemoryDevice device;
std::mutex device_mutex;
std::map<std::uint32_t, MemoryPair> memory_pairs;

// NOLINTNEXTLINE(performance-no-int-to-ptr): verbs carry addresses as numbers
std::uint8_t* bytes_at(std::uint64_t address) { return reinterpret_cast<std::uint8_t*>(address); }

/// The last byte lands last, as on hardware.
void move_bytes(std::uint64_t from, std::uint64_t to, std::size_t size) {
  std::memmove(bytes_at(to), bytes_at(from), size - 1);
  if (device.corrupts_byte && *device.corrupts_byte < size - 1) bytes_at(to)[*device.corrupts_byte] = 0;
  __atomic_store_n(bytes_at(to) + size - 1, bytes_at(from)[size - 1], __ATOMIC_RELEASE);
}

ibv_wc_status carry_out(const MemoryPair& pair, const ibv_send_wr& request) {
  const auto found = memory_pairs.find(pair.peer);
  if (found == memory_pairs.end() || device.drops_everything) return IBV_WC_RETRY_EXC_ERR;
  MemoryPair& peer = found->second;
  const ibv_sge& local = *request.sg_list;
  if (request.opcode == IBV_WR_RDMA_READ) move_bytes(request.wr.rdma.remote_addr, local.addr, local.length);
  if (request.opcode == IBV_WR_RDMA_WRITE) move_bytes(local.addr, request.wr.rdma.remote_addr, local.length);
  if (request.opcode != IBV_WR_SEND) return IBV_WC_SUCCESS;
  if (peer.receives == 0) return IBV_WC_RNR_RETRY_EXC_ERR;
  --peer.receives;
  move_bytes(local.addr, peer.receive_buffer.addr, local.length);
  peer.ring().add({.opcode = IBV_WC_RECV});
  return IBV_WC_SUCCESS;
}

int post_send_to_memory(ibv_qp* queue_pair, ibv_send_wr* request, ibv_send_wr** /*refused*/) {
  const std::lock_guard lock(device_mutex);
  auto& pair = *static_cast<MemoryPair*>(queue_pair);
  const bool is_inline = (request->send_flags & IBV_SEND_INLINE) != 0;
  if (pair.sends - pair.ring().sends_polled == pair.limits.max_send_wr) return ENOMEM;
  if (is_inline && request->sg_list->length > pair.limits.max_inline_data) return EINVAL;
  ++pair.sends;
  ++device.posts;
  device.inline_posts += is_inline ? 1 : 0;
  const ibv_wc_status status = carry_out(pair, *request);
  if (status != IBV_WC_SUCCESS || (request->send_flags & IBV_SEND_SIGNALED) != 0) {
    // byte_len means nothing for a send, so it can say how far the queue is free.
    pair.ring().add({.wr_id = request->wr_id, .status = status, .opcode = IBV_WC_SEND, .byte_len = pair.sends});
  }
  return 0;
}

int post_receive_to_memory(ibv_qp* queue_pair, ibv_recv_wr* request, ibv_recv_wr** /*refused*/) {
  const std::lock_guard lock(device_mutex);
  auto& pair = *static_cast<MemoryPair*>(queue_pair);
  if (pair.receives == pair.limits.max_recv_wr) return ENOMEM;
  ++pair.receives;
  ++device.receive_posts;
  pair.receive_buffer = *request->sg_list;
  return 0;
}

int poll_memory(ibv_cq* queue, int /*most*/, ibv_wc* entry) {
  const std::lock_guard lock(device_mutex);
  auto& ring = *static_cast<CompletionRing*>(queue);
  ++device.polls;
  if (ring.taken == ring.added) return 0;
  *entry = ring.entries[ring.taken++ % ring.entries.size()];
  if (entry->opcode == IBV_WC_SEND) ring.sends_polled = entry->byte_len;
  return 1;
}

int release(auto* object) {
  delete object;
  return 0;
}

}  // namespace

MemoryDevice& memory_device() { return device; }

// In parentheses where verbs.h has a macro of the name.
extern "C" {

ibv_device** ibv_get_device_list(int* num_devices) {
  static ibv_device only{.transport_type = IBV_TRANSPORT_IB, .name = "memory0"};
  static std::array<ibv_device*, 2> list{&only, nullptr};
  *num_devices = 1;
  return list.data();
}
void ibv_free_device_list(ibv_device** /*list*/) {}
const char* ibv_get_device_name(ibv_device* device) { return device->name; }

ibv_context* ibv_open_device(ibv_device* /*device*/) {
  return new ibv_context{
      .ops = {.poll_cq = poll_memory, .post_send = post_send_to_memory, .post_recv = post_receive_to_memory}};
}
int ibv_close_device(ibv_context* context) { return release(context); }

ibv_pd* ibv_alloc_pd(ibv_context* context) { return new ibv_pd{.context = context}; }
int ibv_dealloc_pd(ibv_pd* pd) { return release(pd); }

ibv_mr*(ibv_reg_mr)(ibv_pd* /*pd*/, void* /*addr*/, size_t /*length*/, int /*access*/) { return new ibv_mr{}; }
ibv_mr* ibv_reg_mr_iova2(ibv_pd* /*pd*/, void* /*addr*/, size_t /*length*/, uint64_t /*iova*/, unsigned /*access*/) {
  return new ibv_mr{};
}
int ibv_dereg_mr(ibv_mr* mr) { return release(mr); }

ibv_cq* ibv_create_cq(ibv_context* context, int /*cqe*/, void* /*cq_context*/, ibv_comp_channel* /*channel*/,
                      int /*comp_vector*/) {
  return new CompletionRing{{.context = context}};
}
int ibv_destroy_cq(ibv_cq* cq) { return release(static_cast<CompletionRing*>(cq)); }

ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* qp_init_attr) {
  const std::lock_guard lock(device_mutex);
  if (qp_init_attr->cap.max_inline_data > device.most_inline) {
    errno = EINVAL;
    return nullptr;
  }
  static std::uint32_t number = 0;
  ++number;
  return &(memory_pairs[number] = {{.context = pd->context, .send_cq = qp_init_attr->send_cq, .qp_num = number},
                                   qp_init_attr->cap});
}
int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attr, int attr_mask) {
  if ((attr_mask & IBV_QP_DEST_QPN) != 0) static_cast<MemoryPair*>(qp)->peer = attr->dest_qp_num;
  return 0;
}
int ibv_destroy_qp(ibv_qp* qp) {
  const std::lock_guard lock(device_mutex);
  memory_pairs.erase(std::uint32_t{qp->qp_num});
  return 0;
}

}  // extern "C"

}  // namespace fabric_inspect::test
