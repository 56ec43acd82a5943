// The versions that must match between the hosts of a job.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace fabric_inspect::host {

/// Each is empty where it was not found.
struct Software {
  std::optional<std::string> kernel;
  std::optional<std::string> driver;  // "mlx5_core 23.10-1.1.9", or only its name where it came with the kernel
  std::optional<std::string> rdma_core;
  std::optional<std::string> ucx;
  std::optional<std::string> mpi;        // "Open MPI 4.1.4"
  std::optional<std::string> scheduler;  // "Slurm 22.05.8"
};

struct SoftwarePart {
  std::string_view key;  // in JSON
  std::string_view name;
  std::optional<std::string> Software::*version;
};

inline constexpr std::array<SoftwarePart, 6> kSoftwareParts{{{"kernel", "kernel", &Software::kernel},
                                                             {"driver", "driver", &Software::driver},
                                                             {"rdma_core", "rdma-core", &Software::rdma_core},
                                                             {"ucx", "UCX", &Software::ucx},
                                                             {"mpi", "MPI", &Software::mpi},
                                                             {"scheduler", "scheduler", &Software::scheduler}}};

/// UCX, MPI and the scheduler are those on the PATH, as in a job: their programs are asked, side by side.
Software read_software(const std::string& sysfs);

}  // namespace fabric_inspect::host
