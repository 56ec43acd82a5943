// What --keys names: OpenSM's folder of keys, or a file with the subnet's one M_Key.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fabric_inspect::mad {

struct Keys;

class KeyFiles {
 public:
  /// Throws an InputError, which never quotes what a file holds.
  explicit KeyFiles(std::string path);

  /// Read anew where the files have changed, as they do when hosts arrive, and have then lain still for two seconds.
  /// While they cannot be, the last keys stay.
  const std::shared_ptr<const Keys>& current();

  /// Why the files' last change was not taken up. It is given once.
  std::optional<std::string> take_problem() { return std::exchange(problem_, std::nullopt); }

 private:
  std::string path_;
  std::vector<std::filesystem::file_time_type> written_at_;
  std::shared_ptr<const Keys> keys_;
  std::optional<std::string> problem_;
};

}  // namespace fabric_inspect::mad
