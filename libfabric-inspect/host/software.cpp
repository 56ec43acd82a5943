#include "host/software.hpp"

#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <sys/utsname.h>

#include <climits>
#include <cstdlib>
#include <set>

#include "base/process.hpp"
#include "base/text.hpp"
#include "host/sysfs.hpp"

namespace fabric_inspect::host {
namespace {

/// A program that tells a version, and the words that stand before the version in its answer.
struct VersionProbe {
  std::optional<std::string> Software::*part;
  std::string_view program;
  std::string_view option;
  std::string_view marker;
  std::string_view product;
};

// The first that fits wins. Releases differ in whether they write "Version" or "version".
constexpr auto kVersionProbes = std::to_array<VersionProbe>({
    {&Software::ucx, "ucx_info", "-v", "ersion", ""},
    {&Software::mpi, "mpirun", "--version", "(Open MPI)", "Open MPI "},
    {&Software::mpi, "mpirun", "--version", "Intel(R) MPI", "Intel MPI "},
    {&Software::mpi, "mpirun", "--version", "HYDRA", "MPICH "},
    {&Software::mpi, "mpirun", "--version", "", ""},
    {&Software::scheduler, "srun", "--version", "slurm", "Slurm "},
    {&Software::scheduler, "pbsnodes", "--version", "ersion", "PBS "},
    {&Software::scheduler, "bsub", "-V", "LSF", "LSF "},
    {&Software::scheduler, "qconf", "-help", "GE ", "Grid Engine "},
});

/// The first word after the marker that starts with a digit.
std::optional<std::string> version_after(std::string_view text, std::string_view marker) {
  const std::size_t start = text.find(marker);
  if (start == std::string_view::npos) return std::nullopt;
  for (const std::string_view piece : split(text.substr(start, 200), " \t\r\n=:,")) {
    if (piece.front() >= '0' && piece.front() <= '9') return printable(piece);
  }
  return std::nullopt;
}

void ask_programs(Software& software) {
  std::vector<std::vector<std::string>> commands;
  std::array<std::size_t, kVersionProbes.size()> command_of{};
  for (std::size_t i = 0; i < kVersionProbes.size(); ++i) {
    const VersionProbe& probe = kVersionProbes[i];
    if (commands.empty() || commands.back()[0] != probe.program) {
      commands.push_back({std::string(probe.program), std::string(probe.option)});
    }
    command_of[i] = commands.size() - 1;
  }
  const std::vector<ProgramResult> results = run_programs(commands, std::chrono::seconds(5));
  for (std::size_t i = 0; i < kVersionProbes.size(); ++i) {
    const VersionProbe& probe = kVersionProbes[i];
    const ProgramResult& result = results[command_of[i]];
    if (software.*probe.part) continue;
    // A program that hangs or crashes is there, so the host must not seem to lack it.
    if (result.start_error == 0 && !result.exit_code)
      software.*probe.part = "(" + std::string(probe.program) + " does not answer)";
    if (probe.marker.empty() && result.exit_code != 0) continue;
    if (const auto version = version_after(result.out + result.err, probe.marker)) {
      software.*probe.part = std::string(probe.product) + *version;
    }
  }
}

std::string resolved_name(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  const std::string_view real = ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
  return printable(real.substr(real.rfind('/') + 1));
}

/// rdma-core puts its release at the end of each library's name: libibverbs.so.1.14.44.0.
std::optional<std::string> read_rdma_core_version() {
  Dl_info library{};
  if (::dladdr(reinterpret_cast<void*>(&ibv_get_device_list), &library) == 0) return std::nullopt;
  const std::string name = resolved_name(library.dli_fname);
  const std::vector<std::string_view> pieces = split(name, ".");
  constexpr long kBeforeRelease = 4;
  if (pieces.size() <= kBeforeRelease) return std::nullopt;
  return join({pieces.begin() + kBeforeRelease, pieces.end()}, ".");
}

std::optional<std::string> read_drivers(const std::string& sysfs) {
  std::set<std::string> drivers;
  const std::string folder = sysfs + "/class/infiniband/";
  for (const std::string& adapter : list_folder(folder)) {
    const std::string module = folder + adapter + "/device/driver/module";
    if (!folder_exists(module)) continue;
    const std::optional<std::string> version = read_attribute(module + "/version");
    drivers.insert(resolved_name(module) + (version ? " " + *version : ""));
  }
  return drivers.empty() ? std::nullopt : std::optional(join({drivers.begin(), drivers.end()}));
}

}  // namespace

Software read_software(const std::string& sysfs) {
  Software software{.driver = read_drivers(sysfs), .rdma_core = read_rdma_core_version()};
  if (utsname system{}; ::uname(&system) == 0) software.kernel = printable(system.release);
  ask_programs(software);
  return software;
}

}  // namespace fabric_inspect::host
