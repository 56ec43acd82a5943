// The files of ibdiagnet and OpenSM, alone, in a folder and in an archive.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "checks/fabric/doctor_case.hpp"
#include "fuzz/fuzzers.hpp"
#include "fuzz/harness.hpp"
#include "saved/run_files.hpp"
#include "saved/tables/saved_tables.hpp"
#include "source/saved_fabric.hpp"
#include "support/scratch.hpp"

namespace fabric_inspect::fuzz {

namespace {

void use_saved(const Fabric& fabric) {
  for (const std::string& note : fabric.notes) require_printable(note);
  use_fabric(fabric);
}

void use_path(const std::string& path) {
  const checks::DoctorCase found = source::read_saved_case(path);
  use_saved(found.fabric);
  if (found.earlier) checks::diagnose(found.fabric, &*found.earlier);
}

/// Whatever the bytes look like.
void read_as(saved::FileKind kind, std::string_view input) {
  saved::RunFiles files;
  InputFile file({.name = "the file"}, [&](std::span<char> into) {
    const std::size_t size = input.copy(into.data(), into.size());
    input.remove_prefix(size);
    return size;
  });
  files.add(kind, file);
  use_saved(files.join());
}

}  // namespace

void ibdiagnet_database(std::string_view input) { read_as(saved::FileKind::database, input); }
void net_dump(std::string_view input) { read_as(saved::FileKind::net_dump, input); }
void subnet_list(std::string_view input) { read_as(saved::FileKind::subnet_list, input); }

void forwarding_tables(std::string_view input) {
  Fabric fabric = small_fabric();
  saved::add_tables_from(as_file(input), fabric);
  use_saved(fabric);
}

/// Each part is a file. The sixth and those after it lie in a subfolder.
void saved_folder(std::string_view input) {
  const test::Scratch scratch;
  const std::vector<std::string_view> parts = parts_of(input);
  for (std::size_t i = 0; i < std::min<std::size_t>(parts.size(), 10); ++i)
    scratch.write(fmt::format("{}{}", i < 5 ? "" : "sub/", i), parts[i]);
  use_path(scratch.path());
}

void saved_archive(std::string_view input) { use_path(as_file(input)); }

}  // namespace fabric_inspect::fuzz
