#include "host/machine.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "host/locked_memory.hpp"
#include "support/scratch.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::host {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string xml_part(std::string_view type, unsigned index, unsigned cpus, unsigned nodes, const std::string& inside) {
  return fmt::format(R"(<object type="{0}" os_index="{1}" cpuset="{2:#x}" complete_cpuset="{2:#x}" nodeset="{3:#x}" )"
                     "complete_nodeset=\"{3:#x}\">\n{4}</object>\n",
                     type, index, cpus, nodes, inside);
}

/// Two cores of two threads, and a host bridge.
std::string xml_package(unsigned index, const std::string& devices) {
  const unsigned node = 1U << index;
  const unsigned cpus = 0xfU << (4 * index);
  std::string inside = xml_part("NUMANode", index, cpus, node, "");
  for (const unsigned cpu : {4 * index, 4 * index + 2}) {
    const std::string threads = xml_part("PU", cpu, 1U << cpu, node, "") + xml_part("PU", cpu + 1, 2U << cpu, node, "");
    inside += xml_part("Core", cpu, 3U << cpu, node, threads);
  }
  inside += fmt::format(R"(<object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[{0}0-{0}f]">)", index);
  return xml_part("Package", index, cpus, node, inside + devices + "</object>\n");
}

std::string xml_device(std::string_view bus, std::string_view type, std::string_view adapter = {}) {
  return fmt::format(
      R"(<object type="PCIDev" pci_busid="0000:{}:00.0" pci_type="{} [0000:0000] 00" pci_link_speed="16">{}</object>)",
      bus, type, adapter.empty() ? "" : fmt::format(R"(<object type="OSDev" name="{}" osdev_type="3"/>)", adapter));
}

std::string two_socket_xml() {
  const std::string pcie_switch =
      R"(<object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[01-02]" pci_busid="0000:00:01.0">)" +
      xml_device("01", "0207 [15b3:1021]", "mlx5_10") + xml_device("02", "0302 [10de:2335]") + "</object>";
  const std::string first =
      pcie_switch + xml_device("03", "0207 [15b3:1021]", "mlx5_2") + xml_device("04", "0380 [1002:740f]");
  const std::string second = xml_device("11", "0207 [15b3:1021]", "mlx5_3") + xml_device("12", "0300 [1a03:2000]");
  return "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n" +
         xml_part("Machine", 0, 0xff, 3, xml_package(0, first) + xml_package(1, second)) + "</topology>\n";
}

Machine machine_from(const std::string& xml) { return read_machine_xml(test::Scratch().write("machine.xml", xml)); }

TEST(Machine, PlacesEachAdapter) {
  const Machine machine = machine_from(two_socket_xml());
  ASSERT_EQ(machine.adapters.size(), 3U);
  const AdapterPlace& place = machine.adapters[1];
  EXPECT_EQ(place.name, "mlx5_3");
  EXPECT_EQ(place.pci_address, "0000:11:00.0");
  EXPECT_EQ(place.pcie_bytes_per_second, 16e9);
  EXPECT_THAT(place.numa_nodes, ElementsAre(1));
  EXPECT_EQ(describe_cpus(place.near_cpus), "4-7");
}

TEST(Machine, FindsTheNearestGpusAndIgnoresTheManagementControllers) {
  const Machine machine = machine_from(two_socket_xml());
  ASSERT_EQ(machine.find_adapter("mlx5_10")->nearest_gpus.size(), 1U);
  EXPECT_EQ(machine.find_adapter("mlx5_10")->nearest_gpus[0].pci_address, "0000:02:00.0");
  EXPECT_EQ(machine.find_adapter("mlx5_10")->gpu_nearness, Nearness::pcie_switch);
  EXPECT_EQ(machine.find_adapter("mlx5_2")->nearest_gpus.size(), 2U);
  EXPECT_EQ(machine.find_adapter("mlx5_2")->gpu_nearness, Nearness::host_bridge);
  EXPECT_EQ(machine.find_adapter("mlx5_3")->gpu_nearness, Nearness::machine);
}

TEST(Machine, ReadsAFileThatWindowsSaved) {
  std::string xml = "\xEF\xBB\xBF\r\n";
  for (const char letter : two_socket_xml()) xml += letter == '\n' ? "\r\n" : std::string(1, letter);
  EXPECT_EQ(machine_from(xml).adapters.size(), 3U);
}

TEST(Machine, RefusesWhatIsNoWholeTopology) {
  for (const std::string& xml : {std::string(), std::string("hello"), two_socket_xml().substr(0, 900)}) {
    EXPECT_THAT(test::message_of<InputError>([&] { machine_from(xml); }), HasSubstr("is not a whole topology"));
  }
}

TEST(PollingCpus, AreNearTheAdapterOnDifferentCoresAndInsideThoseGiven) {
  const Machine machine = machine_from(two_socket_xml());
  const CpuList all{0, 1, 2, 3, 4, 5, 6, 7};
  EXPECT_THAT(choose_polling_cpus(machine, "mlx5_3", all, 2), ElementsAre(4, 6));
  EXPECT_THAT(choose_polling_cpus(machine, "mlx5_2", all, 2), ElementsAre(1, 2));
  EXPECT_THAT(choose_polling_cpus(machine, "mlx5_3", all, 1, {5}), ElementsAre(6));
  EXPECT_THAT(choose_polling_cpus(machine, "mlx5_3", {1, 4, 5}, 2), ElementsAre(4, 1));
  EXPECT_THAT(choose_polling_cpus(machine, "mlx5_3", {2, 3}, 2), ElementsAre(2, 3));
  EXPECT_THAT(choose_polling_cpus(machine, "rxe0", {3}, 2), ElementsAre(3));
}

TEST(Cpus, AreWrittenAsRanges) {
  EXPECT_EQ(describe_cpus({0, 1, 2, 5, 7, 8}), "0-2,5,7-8");
  EXPECT_EQ(describe_cpus({}), "");
}

TEST(LockedMemory, AdviceDependsOnTheHardLimit) {
  EXPECT_EQ(describe_locked_memory(65536), "64 KiB");
  EXPECT_EQ(describe_locked_memory(8 << 20), "8 MiB");
  EXPECT_EQ(describe_locked_memory(LockedMemoryLimit::kUnlimited), "unlimited");
  EXPECT_THAT(how_to_raise({.soft = 65536}), HasSubstr("ulimit -l unlimited"));
  EXPECT_THAT(how_to_raise({.soft = 65536, .hard = 65536}), HasSubstr("limits.conf"));
}

}  // namespace
}  // namespace fabric_inspect::host
