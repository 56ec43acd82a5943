// What --keys names: OpenSM's folder of keys, or a file with the subnet's one M_Key.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace fabric_inspect {
namespace mad {
struct Keys;
}

class KeyFiles {
 public:
  /// Throws an InputError, which never quotes what a file holds.
  explicit KeyFiles(std::string path);

  /// Read anew where the files have changed, as they do when hosts arrive. While they cannot be, the last keys stay.
  const std::shared_ptr<const mad::Keys>& current();

 private:
  std::string path_;
  std::vector<std::filesystem::file_time_type> written_at_;
  std::shared_ptr<const mad::Keys> keys_;
};

}  // namespace fabric_inspect
