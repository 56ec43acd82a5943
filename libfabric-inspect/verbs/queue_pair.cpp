#include "verbs/queue_pair.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>

#include "base/file.hpp"
#include "base/text.hpp"
#include "verbs/devices.hpp"
#include "verbs/failure.hpp"

namespace fabric_inspect::verbs {
namespace {

constexpr unsigned kReceiveDepth = 16;

std::uint64_t address_of(std::span<std::uint8_t> bytes) { return reinterpret_cast<std::uintptr_t>(bytes.data()); }

std::string describe_far_end(const AddressVector& route) {
  return fmt::format("the peer's {} ({})", to_string(route.far.port),
                     route.link_layer == host::LinkLayer::infiniband ? fmt::format("LID {}", route.far.lid)
                                                                     : to_string(route.far.gid.bits));
}

const char* how_to_trace(const AddressVector& route) {
  return route.link_layer == host::LinkLayer::infiniband
             ? "check that both ports are on one fabric, and the links between them with 'ibdoctor --hosts'"
             : "check that the two addresses can ping each other at this MTU, and that UDP port 4791 is open; or "
               "choose others with -C and --peer-ca";
}

}  // namespace

void QueuePair::Unmap::operator()(std::uint8_t* memory) const { ::munmap(memory, bytes); }

QueuePair::QueuePair(const AddressVector& route, Role role, std::size_t capacity,
                     std::optional<std::uint32_t> inline_bytes)
    : route_(route), context_(open_device(route.near.port.device)) {
  domain_.reset(ibv_alloc_pd(context_.get()));
  if (!domain_) explain_refusal("allocate a protection domain", errno);
  completions_.reset(ibv_create_cq(context_.get(), kSendDepth + kReceiveDepth, nullptr, nullptr, 0));
  if (!completions_) explain_refusal("create a completion queue", errno);
  create_pair(inline_bytes);
  register_buffer(role, capacity);
  near_.queue_pair = pair_->qp_num;
  near_.first_sequence_number = std::random_device()();
}

/// No call tells a device's inline limit. 220 bytes and their headers fill the 256 that ConnectX takes with a doorbell.
void QueuePair::create_pair(std::optional<std::uint32_t> inline_bytes) {
  int error = 0;
  for (const std::uint32_t bytes : {inline_bytes.value_or(220), 128U, 64U, 32U, 0U}) {
    ibv_qp_init_attr wanted{.send_cq = completions_.get(),
                            .recv_cq = completions_.get(),
                            .cap = {kSendDepth, kReceiveDepth, 1, 1, bytes},
                            .qp_type = IBV_QPT_RC};
    pair_.reset(ibv_create_qp(domain_.get(), &wanted));
    near_.inline_bytes = bytes;
    if (pair_) return;
    error = errno;
    if (inline_bytes) break;
  }
  if (inline_bytes > 0U && error == EINVAL) {
    throw Failure(Trouble::mismatch, fmt::format("{} cannot inline {} bytes", route_.near.port.device, *inline_bytes),
                  "lower --inline, or leave it out");
  }
  explain_refusal("create a queue pair", error);
}

/// Whole pages, fresh from the kernel: the peer's key reaches nothing else of this process.
void QueuePair::register_buffer(Role role, std::size_t capacity) {
  const std::size_t page = ::sysconf(_SC_PAGESIZE);
  const std::size_t part = (capacity + page - 1) / page * page;
  const std::size_t bytes = role == Role::echo ? part : 2 * part;
  const std::string action = fmt::format("register {} KiB of memory", with_commas(bytes / 1024));
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw Failure(Trouble::device_error, "cannot " + action + ": out of memory");
  memory_ = {static_cast<std::uint8_t*>(memory), Unmap{bytes}};
  region_.reset(ibv_reg_mr(domain_.get(), memory, bytes,
                           IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ));
  if (!region_) explain_refusal(action, errno);
  incoming_ = {memory_.get(), capacity};
  outgoing_ = {memory_.get() + bytes - part, capacity};
  near_.address = address_of(incoming_);
  near_.key = region_->rkey;
}

void QueuePair::connect(const Contact& far) {
  for (Transition step : transitions(route_, near_, far)) {
    const int error = ibv_modify_qp(pair_.get(), &step.attributes, step.mask);
    // Under RoCE, the kernel looks up the route and the next hop's MAC address here.
    if (error == ETIMEDOUT || error == ENETUNREACH || error == EHOSTUNREACH) {
      throw Failure(Trouble::unreachable,
                    fmt::format("{} has no way to {}: {}", to_string(route_.near.port), describe_far_end(route_),
                                system_message(error)),
                    how_to_trace(route_));
    }
    if (error != 0) explain_refusal("connect the queue pair to " + describe_far_end(route_), error);
  }
  inline_bytes_ = std::min(near_.inline_bytes, far.inline_bytes);
  request_ = {.sg_list = &request_piece_, .num_sge = 1};
  request_.wr.rdma = {.remote_addr = far.address, .rkey = far.key};
  receive_piece_ = {address_of(incoming_), static_cast<std::uint32_t>(incoming_.size()), region_->lkey};
  receive_ = {.sg_list = &receive_piece_, .num_sge = 1};
  // One short of full: a ping posts the receive for its answer while it is on its way.
  for (unsigned i = 1; i < kReceiveDepth; ++i) post_receive();
}

void QueuePair::aim(Operation operation, std::size_t bytes) {
  constexpr std::array opcodes{IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ};
  const bool is_read = operation == Operation::read;
  request_.opcode = opcodes[static_cast<std::size_t>(operation)];
  request_piece_ = {address_of(is_read ? incoming_ : outgoing_), static_cast<std::uint32_t>(bytes), region_->lkey};
  flags_ = !is_read && bytes <= inline_bytes_ ? IBV_SEND_INLINE : 0;
}

void QueuePair::explain_post(int error_number) {
  // A queue pair that has failed refuses work, and the reason waits among its completions.
  for (unsigned i = 0; i < kSendDepth + kReceiveDepth; ++i) poll();
  throw Failure(Trouble::device_error, fmt::format("{} refuses a work request: {}", to_string(route_.near.port),
                                                   system_message(error_number)));
}

void QueuePair::explain_completion(ibv_wc_status status) const {
  const std::string near = to_string(route_.near.port);
  if (status == IBV_WC_RETRY_EXC_ERR) {
    throw Failure(Trouble::retries_exceeded,
                  fmt::format("retries exceeded: {} gets no acknowledgement from {}", near, describe_far_end(route_)),
                  how_to_trace(route_));
  }
  throw Failure(
      Trouble::unreachable,
      fmt::format("the connection from {} to {} broke: {}", near, describe_far_end(route_), ibv_wc_status_str(status)),
      "the kernel's log (dmesg) on either host may say why");
}

}  // namespace fabric_inspect::verbs
