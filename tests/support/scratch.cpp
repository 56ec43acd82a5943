#include "support/scratch.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace fabric_inspect::test {

Scratch::Scratch() : path_(std::filesystem::temp_directory_path() / "fabric-inspect-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view content) const {
  const std::filesystem::path file = std::filesystem::path(path_) / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace fabric_inspect::test
