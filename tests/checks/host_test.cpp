#include <fmt/format.h>

#include "base/file.hpp"
#include "checks/check_rig.hpp"
#include "checks/host/host_checks.hpp"
#include "checks/host/host_comparison.hpp"
#include "support/scratch.hpp"

namespace fabric_inspect::test {
namespace {

host::AdapterFacts healthy_adapter(const std::string& name) {
  const host::LocalPort port{.number = 1,
                             .address = {.lid = Lid{7}, .sm_lid = Lid{1}},
                             .link = {PortState::active, PhysicalState::link_up, Width::x4, Speed::hdr}};
  host::AdapterFacts adapter{
      {.name = name, .firmware_version = "20.39.1002", .board_id = "MT_0000000223", .ports = {port}}};
  adapter.tells_lids = adapter.has_provider = true;
  CounterReading counters;
  counters.values.set(Counter::link_downed, 0);
  counters.values.set(Counter::symbol_errors, 0);
  adapter.ports[0].counters = counters;
  Gauges driver_counters;
  driver_counters.add(Gauge::ack_timeouts, 0.0);
  adapter.ports[0].driver_counters = driver_counters;
  adapter.pcie = adapter.best_pcie = host::PcieLink{16, 16};
  adapter.verbs_file = "/dev/infiniband/uverbs0";
  adapter.near_cpus = {0, 1};
  return adapter;
}

class Host : public testing::Test {
 protected:
  std::vector<std::string> findings(std::optional<LinkRate> expected = {}) const {
    return lines_of(checks::diagnose_host(facts, {.expected_rate = expected}));
  }
  host::LocalPort& port(std::size_t adapter) { return facts.adapters[adapter].ports[0]; }

  host::HostFacts facts{.name = "node01",
                        .adapters = {healthy_adapter("mlx5_0"), healthy_adapter("mlx5_1"), healthy_adapter("mlx5_2")},
                        .pci = host::PciBus{},
                        .has_rdma_cm = true,
                        .locked_memory = {host::LockedMemoryLimit::kUnlimited, host::LockedMemoryLimit::kUnlimited},
                        .memory_bytes = 512'000 * kMebibyte,
                        .cpus = {0, 1, 2, 3}};
};

TEST_F(Host, AHealthyOneHasNoFindingAndSkipsNothing) {
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(checks::diagnose_host(facts).skipped, IsEmpty());
}

TEST_F(Host, ASparePortAndAnEthernetPortAreNotes) {
  port(1) = {.number = 1, .link = {PortState::down, PhysicalState::polling}};
  port(2).link_layer = host::LinkLayer::ethernet;
  port(2).role = host::PortRole::ethernet;
  EXPECT_THAT(findings(), ElementsAre("note host-port: mlx5_1 port 1 is not in use",
                                      "note host-link-layer: mlx5_2 port 1 is Ethernet"));
}

TEST_F(Host, APortThatWentDownIsAWarningAndTheLastOneAnError) {
  port(1).link = {PortState::down, PhysicalState::polling};
  EXPECT_THAT(findings(), ElementsAre("warning host-port: mlx5_1 port 1 is down, after having been in use"));
  port(0).link = port(2).link = port(1).link;
  EXPECT_THAT(findings(),
              ElementsAre("error host-port: 3 ports are down, and so the host has no InfiniBand link: mlx5_[0-2]"));
}

TEST_F(Host, OnlyDeadEthernetPortsAreNotClean) {
  facts.adapters.resize(1);
  port(0) = {.number = 1,
             .link_layer = host::LinkLayer::ethernet,
             .link = {PortState::down},
             .role = host::PortRole::ethernet};
  EXPECT_THAT(findings(),
              ElementsAre(HasSubstr("error host-port: the host has no InfiniBand port"), HasSubstr("note")));
}

TEST_F(Host, PortsThatNoManagerConfigured) {
  port(0).link.state = PortState::init;
  port(1).address.sm_lid.reset();
  EXPECT_THAT(findings(), ElementsAre("error host-port: mlx5_0 port 1 is up but not active",
                                      "error host-lid: mlx5_1 port 1 has no subnet manager"));
}

TEST_F(Host, ARateBelowComparablePortsOrBelowWhatIsExpected) {
  port(1).link.speed = Speed::edr;
  EXPECT_THAT(findings(), ElementsAre("warning host-rate: mlx5_1 port 1 runs at 4xEDR"));
  EXPECT_THAT(findings({{Width::x4, Speed::hdr}}), ElementsAre("error host-rate: mlx5_1 port 1 runs at 4xEDR"));
}

TEST_F(Host, SeveralPortsFarBelowAnotherAreNoDesignAndAnUnknownRateIsNotClean) {
  port(0).link.speed = port(1).link.speed = Speed::sdr;
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("warning host-rate: mlx5_0"), HasSubstr("warning host-rate: mlx5_1")));
  port(0).link.speed = port(1).link.speed = std::nullopt;
  EXPECT_EQ(checks::diagnose_host(facts).verdict, checks::Verdict::unknown);
}

TEST_F(Host, DeviceFilesAndProviders) {
  facts.adapters[0].verbs_file_error = EACCES;
  facts.adapters[0].has_provider = facts.adapters[1].has_provider = false;
  EXPECT_THAT(findings(), ElementsAre("error device-files: mlx5_0 has no device file that this process can use",
                                      "error verbs-provider: libibverbs has no provider for mlx5_1"));
}

TEST_F(Host, ALowLimitOnLockedMemory) {
  facts.locked_memory.soft = 64 * std::uint64_t{1024};
  EXPECT_THAT(findings(), ElementsAre("error locked-memory: locked memory is limited to 64 KiB"));
  facts.locked_memory.soft = 4096 * kMebibyte;
  EXPECT_THAT(findings(), ElementsAre("warning locked-memory: locked memory is limited to 4096 MiB"));
}

TEST_F(Host, APcieLinkBelowWhatThePortNeedsOrTheCardCanDo) {
  facts.adapters[0].pcie = {16, 8};
  facts.adapters[1].best_pcie = {32, 16};
  EXPECT_THAT(findings(),
              ElementsAre("warning pcie-link: the PCIe link of mlx5_0 is too slow for its port: 16 GT/s x8",
                          "note pcie-link: the PCIe link of mlx5_1 is slower than the card can do: 16 GT/s x16"));
}

TEST_F(Host, TwoPortsOnOnePcieLinkAreJudgedTogether) {
  facts.adapters[0].pci_address = "0000:41:00.0";
  facts.adapters[1].pci_address = "0000:41:00.1";
  EXPECT_THAT(
      findings(),
      ElementsAre("note pcie-link: the PCIe link of mlx5_[0-1] is too slow for its ports together: 16 GT/s x16"));
  facts.adapters[0].best_pcie = facts.adapters[1].best_pcie = host::PcieLink{32, 16};
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("warning pcie-link: the PCIe link of mlx5_[0-1]")));
}

TEST_F(Host, ThePlanesOfAnSmiDeviceAreNoSlowPorts) {
  port(2).role = host::PortRole::smi;
  port(2).link.width = Width::x1;
  facts.adapters[2].verbs_file.reset();
  facts.adapters[2].has_provider = false;
  EXPECT_THAT(findings({{Width::x4, Speed::hdr}}), IsEmpty());
}

TEST_F(Host, GpusWithoutGpuDirect) {
  facts.pci->nvidia_gpus = 8;
  facts.gpu_driver.is_loaded = true;
  EXPECT_THAT(findings(), ElementsAre("warning gpudirect: the host has 8 GPUs, but no GPUDirect RDMA"));
  facts.gpu_driver.has_peer_memory = true;
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Host, CpusFarFromEveryAdapter) {
  facts.cpus = {2, 3};
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("note cpu-locality")));
  facts.adapters[2].near_cpus = {2, 3};
  EXPECT_THAT(findings(), IsEmpty());
}

TEST(HostFacts, ComeFromSysfs) {
  const Scratch sysfs;
  const std::string adapter = "class/infiniband/mlx5_0/";
  for (const auto& [name, text] :
       std::map<std::string, std::string>{{adapter + "ports/1/state", "4: ACTIVE\n"},
                                          {adapter + "ports/1/rate", "400 Gb/sec (4X NDR)\n"},
                                          {adapter + "ports/1/lid", "0xffff\n"},
                                          {adapter + "ports/1/sm_lid", "0x1\n"},
                                          {adapter + "ports/1/counters/link_downed", "31\n"},
                                          {adapter + "device/current_link_speed", "16.0 GT/s PCIe\n"},
                                          {adapter + "device/current_link_width", "16\n"},
                                          {adapter + "device/max_link_speed", "32.0 GT/s PCIe\n"},
                                          {adapter + "device/max_link_width", "16\n"},
                                          {"bus/pci/devices/0000:18:00.0/class", "0x030200\n"},
                                          {"bus/pci/devices/0000:18:00.0/vendor", "0x10de\n"},
                                          {"module/nvidia/taint", "POE\n"}}) {
    sysfs.write(name, text);
  }
  const auto facts = host::read_host_facts(sysfs.path());
  EXPECT_THAT(lines_of(checks::diagnose_host(facts, {.rules = {.skip = {checks::Check::locked_memory}}})),
              ElementsAre("error host-lid: mlx5_0 port 1 has no LID",
                          "warning host-flaps: mlx5_0 port 1 has gone down or retrained often",
                          "warning pcie-link: the PCIe link of mlx5_0 is too slow for its port: 16 GT/s x16",
                          "warning gpudirect: the host has 1 GPU, but no GPUDirect RDMA"));
}

std::vector<checks::HostReport> like_reports(unsigned count) {
  std::vector<checks::HostReport> reports;
  for (unsigned number = 1; number <= count; ++number) {
    reports.push_back({.host = fmt::format("node{:02}", number),
                       .software = {.kernel = "6.1.0", .ucx = "1.14"},
                       .locked_memory = "unlimited",
                       .adapters = {healthy_adapter("mlx5_0")}});
  }
  return reports;
}

TEST(Comparison, NamesTheOddHosts) {
  std::vector<checks::HostReport> reports = like_reports(16);
  EXPECT_EQ(checks::compare_hosts(reports).verdict, checks::Verdict::clean);
  reports[1].software.ucx = "1.12";
  reports[4].adapters[0].firmware_version = reports[5].adapters[0].firmware_version = "20.31.1014";
  reports[7].adapters[0].ports[0].link.width = Width::x2;
  reports[9].locked_memory = "8 MiB";
  EXPECT_THAT(
      lines_of(checks::compare_hosts(reports)),
      ElementsAre("warning software-differs: node02 has UCX 1.12, the other 15 have 1.14",
                  "warning firmware-differs: 2 hosts have MT_0000000223 firmware 20.31.1014, the other 14 have "
                  "20.39.1002: node[05-06]",
                  "warning ports-differ: node08 has active ports mlx5_0 at 2xHDR, the other 15 have mlx5_0 at 4xHDR",
                  "warning limits-differ: node10 has a locked-memory limit of 8 MiB, the other 15 have unlimited"));
}

TEST(Comparison, OfTwoHostsTheOlderIsOddHoweverManyTasksReport) {
  std::vector<checks::HostReport> reports = like_reports(2);
  reports[1].software.ucx = "1.9";
  reports.insert(reports.end(), 5, checks::HostReport(reports[1]));
  EXPECT_THAT(lines_of(checks::compare_hosts(reports)),
              ElementsAre("warning software-differs: node02 has UCX 1.9, node01 has 1.14"));
}

TEST(Comparison, CountsHostsAndNamesTheAdapter) {
  std::vector<checks::HostReport> reports = like_reports(4);
  for (checks::HostReport& report : reports) report.adapters.push_back(healthy_adapter("mlx5_1"));
  reports[2].adapters[1].firmware_version = "20.31.1014";
  EXPECT_THAT(lines_of(checks::compare_hosts(reports)),
              ElementsAre(testing::AllOf(HasSubstr("node03"), HasSubstr("mlx5_1"), HasSubstr("the other 3 have"))));
}

TEST(Comparison, PassesOnWhatAHostDidNotSee) {
  std::vector<checks::HostReport> reports = like_reports(3);
  reports[2].unseen = {"the error counters of mlx5_0"};
  EXPECT_THAT(checks::compare_hosts(reports).unseen, ElementsAre("on node03, the error counters of mlx5_0"));
}

TEST(Comparison, OneHostAloneIsNotClean) {
  std::vector<checks::HostReport> reports = like_reports(1);
  EXPECT_EQ(checks::compare_hosts(reports).verdict, checks::Verdict::unknown);
  reports.push_back(reports[0]);
  EXPECT_EQ(checks::compare_hosts(reports).verdict, checks::Verdict::unknown);
}

}  // namespace
}  // namespace fabric_inspect::test
