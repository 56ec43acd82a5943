// A fuzzer gives any bytes to one reader, and then uses what was read as the tools would.
#pragma once

#include <array>
#include <string_view>

namespace fabric_inspect::fuzz {

// Each may refuse its input with an Error. Any other exception is a fault.
void mad_answers(std::string_view input);
void registers(std::string_view input);
void dump(std::string_view input);
void ibdiagnet_database(std::string_view input);
void net_dump(std::string_view input);
void subnet_list(std::string_view input);
void forwarding_tables(std::string_view input);
void saved_folder(std::string_view input);
void saved_archive(std::string_view input);
void snapshot(std::string_view input);
void cabling_plan(std::string_view input);
void recording(std::string_view input);
void sweeps(std::string_view input);
void firmware_image(std::string_view input);
void burn_plan(std::string_view input);
void control_messages(std::string_view input);
void host_list(std::string_view input);
void host_reports(std::string_view input);
void site_lists(std::string_view input);
void arguments(std::string_view input);

struct Fuzzer {
  std::string_view name;  // also of its folder in inputs/
  void (*run)(std::string_view input);
};

inline constexpr std::array kFuzzers{
    Fuzzer{"mad_answers", mad_answers},
    Fuzzer{"registers", registers},
    Fuzzer{"dump", dump},
    Fuzzer{"ibdiagnet_database", ibdiagnet_database},
    Fuzzer{"net_dump", net_dump},
    Fuzzer{"subnet_list", subnet_list},
    Fuzzer{"forwarding_tables", forwarding_tables},
    Fuzzer{"saved_folder", saved_folder},
    Fuzzer{"saved_archive", saved_archive},
    Fuzzer{"snapshot", snapshot},
    Fuzzer{"cabling_plan", cabling_plan},
    Fuzzer{"recording", recording},
    Fuzzer{"sweeps", sweeps},
    Fuzzer{"firmware_image", firmware_image},
    Fuzzer{"burn_plan", burn_plan},
    Fuzzer{"control_messages", control_messages},
    Fuzzer{"host_list", host_list},
    Fuzzer{"host_reports", host_reports},
    Fuzzer{"site_lists", site_lists},
    Fuzzer{"arguments", arguments},
};

}  // namespace fabric_inspect::fuzz
