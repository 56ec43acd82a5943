#include "verbs/attributes.hpp"

#include <bit>

namespace fabric_inspect::verbs {
namespace {

ibv_ah_attr address_vector(const AddressVector& route) {
  ibv_ah_attr address{};
  address.port_num = route.near.port.number;
  address.sl = route.service_level;
  if (route.link_layer == host::LinkLayer::infiniband) address.dlid = route.far.lid;
  if (route.is_global) {
    address.is_global = 1;
    address.grh.traffic_class = route.traffic_class.value_or(0);
    route.far.gid.bits.to_bytes(address.grh.dgid.raw);
    address.grh.sgid_index = route.near.gid.index;
    // RoCE v2 makes it IP's time to live. On InfiniBand, more than 1 would mean another subnet.
    address.grh.hop_limit = route.near.gid.type == GidType::roce_v2 ? 64 : 1;
  }
  return address;
}

}  // namespace

std::array<Transition, 3> transitions(const AddressVector& route, const Contact& near, const Contact& far) {
  constexpr std::uint32_t twenty_four_bits = 0xffffff;

  ibv_qp_attr init{.qp_state = IBV_QPS_INIT};
  init.port_num = route.near.port.number;
  init.pkey_index = route.near.pkey_index;
  init.qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;

  ibv_qp_attr receive{.qp_state = IBV_QPS_RTR};
  receive.ah_attr = address_vector(route);
  receive.path_mtu = static_cast<ibv_mtu>(std::countr_zero(route.mtu) - 7);  // IBV_MTU_256 is 1
  receive.dest_qp_num = far.queue_pair & twenty_four_bits;
  receive.rq_psn = far.first_sequence_number & twenty_four_bits;
  receive.max_dest_rd_atomic = route.reads_in_flight;
  receive.min_rnr_timer = 12;  // 0.64 ms

  ibv_qp_attr send{.qp_state = IBV_QPS_RTS};
  send.sq_psn = near.first_sequence_number & twenty_four_bits;
  send.timeout = route.ack_timeout;
  send.retry_cnt = 6;  // Soft-RoCE takes 7 to mean for ever
  send.rnr_retry = 6;  // and here so does every device
  send.max_rd_atomic = route.reads_in_flight;

  return {{{init, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS},
           {receive, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                         IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER},
           {send, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                      IBV_QP_MAX_QP_RD_ATOMIC}}};
}

}  // namespace fabric_inspect::verbs
