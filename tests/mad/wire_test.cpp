// The simulator shares our field tables, so a wrong offset would cancel out. libibmad's table was written elsewhere.
#include <gtest/gtest.h>
#include <infiniband/mad.h>

#include "mad/general_info.hpp"
#include "mad/performance.hpp"
#include "mad/smp.hpp"
#include "support/property.hpp"

namespace fabric_inspect::mad {
namespace {

void expect_same_fields(std::initializer_list<std::pair<Field, MAD_FIELDS>> pairs) {
  test::for_seeds(20, [&](test::Dice& dice) {
    Mad bytes;
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(dice.between(0, 255));
    for (const auto& [ours, theirs] : pairs) {
      const std::uint64_t value =
          ours.bits == 64 ? mad_get_field64(bytes.data(), 0, theirs) : mad_get_field(bytes.data(), 0, theirs);
      EXPECT_EQ(get(bytes, ours), value) << "libibmad's field " << theirs;
    }
  });
}

Field basic_field(Counter counter) { return {info(counter).basic_bit, info(counter).basic_bits}; }
Field extended_field(Counter counter) { return bytes_at(info(counter).extended_byte, 8); }

TEST(Fields, OfTheHeaderAreLibibmads) {
  using namespace header;
  expect_same_fields({{kBaseVersion, IB_MAD_BASEVER_F},
                      {kClass, IB_MAD_MGMTCLASS_F},
                      {kClassVersion, IB_MAD_CLASSVER_F},
                      {kStatus, IB_MAD_STATUS_F},
                      {kHopCount, IB_DRSMP_HOPCNT_F},
                      {kAttribute, IB_MAD_ATTRID_F},
                      {kModifier, IB_MAD_ATTRMOD_F},
                      {kKey, IB_MAD_MKEY_F},
                      {kDirectedSourceLid, IB_DRSMP_DRSLID_F},
                      {kDirectedDestinationLid, IB_DRSMP_DRDLID_F}});
}

TEST(Fields, OfNodesAndManagersAreLibibmads) {
  using namespace node_info;
  expect_same_fields({{kType, IB_NODE_TYPE_F},
                      {kPortCount, IB_NODE_NPORTS_F},
                      {kSystemGuid, IB_NODE_SYSTEM_GUID_F},
                      {kGuid, IB_NODE_GUID_F},
                      {kPortGuid, IB_NODE_PORT_GUID_F},
                      {kPartitionCap, IB_NODE_PARTITION_CAP_F},
                      {kDeviceId, IB_NODE_DEVID_F},
                      {kRevision, IB_NODE_REVISION_F},
                      {kEntryPort, IB_NODE_LOCAL_PORT_F},
                      {kVendorId, IB_NODE_VENDORID_F},
                      {switch_info::kLinearTableCap, IB_SW_LINEAR_FDB_CAP_F},
                      {switch_info::kLinearTableTop, IB_SW_LINEAR_FDB_TOP_F},
                      {switch_info::kEnhancedPort0, IB_SW_ENHANCED_PORT0_F},
                      {sm_info::kGuid, IB_SMINFO_GUID_F},
                      {sm_info::kSmKey, IB_SMINFO_KEY_F},
                      {sm_info::kActivityCount, IB_SMINFO_ACT_F},
                      {sm_info::kPriority, IB_SMINFO_PRIO_F},
                      {sm_info::kState, IB_SMINFO_STATE_F}});
}

TEST(Fields, OfPortInfoAreLibibmads) {
  using namespace port_info;
  expect_same_fields({{kMKey, IB_PORT_MKEY_F},
                      {kGidPrefix, IB_PORT_GID_PREFIX_F},
                      {kLid, IB_PORT_LID_F},
                      {kSmLid, IB_PORT_SMLID_F},
                      {kCapabilityMask, IB_PORT_CAPMASK_F},
                      {kCapabilityMask2, IB_PORT_CAPMASK2_F},
                      {kEntryPort, IB_PORT_LOCAL_PORT_F},
                      {kWidthEnabled, IB_PORT_LINK_WIDTH_ENABLED_F},
                      {kWidthSupported, IB_PORT_LINK_WIDTH_SUPPORTED_F},
                      {kWidthActive, IB_PORT_LINK_WIDTH_ACTIVE_F},
                      {kState, IB_PORT_STATE_F},
                      {kPhysicalState, IB_PORT_PHYS_STATE_F},
                      {kLmc, IB_PORT_LMC_F},
                      {kMtu, IB_PORT_NEIGHBOR_MTU_F},
                      {kMtuCap, IB_PORT_MTU_CAP_F},
                      {kSpeedActive[0], IB_PORT_LINK_SPEED_ACTIVE_F},
                      {kSpeedActive[1], IB_PORT_LINK_SPEED_EXT_ACTIVE_F},
                      {kSpeedEnabled[0], IB_PORT_LINK_SPEED_ENABLED_F},
                      {kSpeedEnabled[1], IB_PORT_LINK_SPEED_EXT_ENABLED_F},
                      {kSpeedSupported[0], IB_PORT_LINK_SPEED_SUPPORTED_F},
                      {kSpeedSupported[1], IB_PORT_LINK_SPEED_EXT_SUPPORTED_F}});
}

TEST(Fields, OfCountersAreLibibmads) {
  using enum Counter;
  const std::initializer_list<std::tuple<Counter, MAD_FIELDS, MAD_FIELDS>> both{
      {tx_data, IB_PC_XMT_BYTES_F, IB_PC_EXT_XMT_BYTES_F},
      {rx_data, IB_PC_RCV_BYTES_F, IB_PC_EXT_RCV_BYTES_F},
      {tx_packets, IB_PC_XMT_PKTS_F, IB_PC_EXT_XMT_PKTS_F},
      {rx_packets, IB_PC_RCV_PKTS_F, IB_PC_EXT_RCV_PKTS_F},
      {symbol_errors, IB_PC_ERR_SYM_F, IB_PC_EXT_ERR_SYM_F},
      {link_error_recoveries, IB_PC_LINK_RECOVERS_F, IB_PC_EXT_LINK_RECOVERS_F},
      {link_downed, IB_PC_LINK_DOWNED_F, IB_PC_EXT_LINK_DOWNED_F},
      {rcv_errors, IB_PC_ERR_RCV_F, IB_PC_EXT_ERR_RCV_F},
      {rcv_remote_physical_errors, IB_PC_ERR_PHYSRCV_F, IB_PC_EXT_ERR_PHYSRCV_F},
      {rcv_switch_relay_errors, IB_PC_ERR_SWITCH_REL_F, IB_PC_EXT_ERR_SWITCH_REL_F},
      {xmit_discards, IB_PC_XMT_DISCARDS_F, IB_PC_EXT_XMT_DISCARDS_F},
      {xmit_constraint_errors, IB_PC_ERR_XMTCONSTR_F, IB_PC_EXT_ERR_XMTCONSTR_F},
      {rcv_constraint_errors, IB_PC_ERR_RCVCONSTR_F, IB_PC_EXT_ERR_RCVCONSTR_F},
      {local_link_integrity_errors, IB_PC_ERR_LOCALINTEG_F, IB_PC_EXT_ERR_LOCALINTEG_F},
      {excessive_buffer_overruns, IB_PC_ERR_EXCESS_OVR_F, IB_PC_EXT_ERR_EXCESS_OVR_F},
      {vl15_dropped, IB_PC_VL15_DROPPED_F, IB_PC_EXT_VL15_DROPPED_F},
      {xmit_wait, IB_PC_XMT_WAIT_F, IB_PC_EXT_XMT_WAIT_F}};
  for (const auto& [counter, basic, extended] : both) {
    expect_same_fields({{basic_field(counter), basic}, {extended_field(counter), extended}});
  }
  // libibmad reads PortCounters' QP1Dropped from VL15Dropped's bytes.
  EXPECT_EQ(info(qp1_dropped).basic_bit, 20 * 8);
  expect_same_fields({{extended_field(qp1_dropped), IB_PC_EXT_QP1_DROP_F},
                      {extended_field(tx_unicast_packets), IB_PC_EXT_XMT_UPKTS_F},
                      {extended_field(rx_unicast_packets), IB_PC_EXT_RCV_UPKTS_F},
                      {extended_field(tx_multicast_packets), IB_PC_EXT_XMT_MPKTS_F},
                      {extended_field(rx_multicast_packets), IB_PC_EXT_RCV_MPKTS_F},
                      {kSamplesTick, IB_PSC_TICK_F},
                      {class_port_info::kCapabilityMask, IB_CPI_CAPMASK_F},
                      {class_port_info::kRedirectLid, IB_CPI_REDIRECT_LID_F},
                      {class_port_info::kRedirectServiceLevel, IB_CPI_REDIRECT_SL_F},
                      {class_port_info::kRedirectQueuePair, IB_CPI_REDIRECT_QP_F},
                      {port_info_extended::kFecMode, IB_PORT_EXT_FEC_MODE_ACTIVE_F},
                      {fec_counters::lane_corrected(3), IB_PESC_FEC_CORR_BLOCK_CTR_LANE3_F},
                      {fec_counters::lane_uncorrectable(11), IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE11_F},
                      {fec_counters::kPortCorrected, IB_PESC_PORT_FEC_CORR_BLOCK_CTR_F},
                      {fec_counters::kPortUncorrectable, IB_PESC_PORT_FEC_UNCORR_BLOCK_CTR_F}});
}

TEST(PortInfo, GivesXdrOnlyWhereTheCapabilitiesSaySo) {
  std::array<std::uint8_t, 64> data{};
  data[31] = 0x10;  // 2x
  data[33] = 0x50;  // LinkUp
  data[35] = 0x40;  // QDR
  data[56] = 0x20;  // XDR
  data[62] = 0x80;  // NDR
  EXPECT_EQ(decode_link_end(data, Capabilities{0xC000, 0x0800}).rate(), (LinkRate{Width::x2, Speed::xdr}));
  EXPECT_EQ(decode_link_end(data, Capabilities{0xC000, 0}).speed, Speed::ndr);
  EXPECT_EQ(decode_link_end(data, Capabilities{}).speed, Speed::qdr);
  EXPECT_EQ(decode_link_end(data, std::nullopt).speed, std::nullopt);
  data[56] = 0x40;  // a speed after XDR is not the NDR of the older field
  EXPECT_EQ(decode_link_end(data, Capabilities{0xC000, 0x0800}).speed, std::nullopt);
}

TEST(PortInfo, GivesNoRateWhileTheLinkIsDown) {
  std::array<std::uint8_t, 64> data{};
  data[31] = 0x02;
  data[33] = 0x20;  // Polling
  data[35] = 0x40;
  EXPECT_EQ(decode_link_end(data, Capabilities{}).rate(), std::nullopt);
}

TEST(NodeInfo, RefusesPortNumbersThatCannotBe) {
  const auto decodes = [](std::uint8_t type, std::uint8_t ports, std::uint8_t entry) {
    std::array<std::uint8_t, 64> data{1, 1, type, ports};
    data[36] = entry;
    return decode_node_info(data).has_value();
  };
  EXPECT_TRUE(decodes(2, 36, 0));
  EXPECT_TRUE(decodes(1, 2, 2));
  EXPECT_FALSE(decodes(1, 2, 0));
  EXPECT_FALSE(decodes(2, 36, 37));
  EXPECT_FALSE(decodes(2, 255, 1));
  EXPECT_FALSE(decodes(4, 1, 1));
}

TEST(Request, IsAlwaysAGet) {
  for (const Attribute attribute : {kPortInfo, kPortCounters, kGeneralInfo}) {
    EXPECT_EQ(encode({attribute, UINT32_MAX}, UINT32_MAX)[3], 0x01);
  }
}

}  // namespace
}  // namespace fabric_inspect::mad
