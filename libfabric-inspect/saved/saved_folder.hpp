#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "saved/file_kind.hpp"
#include "saved/run_files.hpp"

namespace fabric_inspect::saved {

/// Chooses one run among the files of a folder or an archive, as they stream by in any order. ibdiagnet's comes before
/// any other, then the one nearest the top, then the latest. Files of different subfolders are never joined.
class SavedFolder {
 public:
  /// A file of a kind up to FileKind::tables. One that makes no sense is remembered, since it may not be needed.
  void add(FileKind kind, InputFile& file);

  /// Nothing where there is no topology. Throws InputError where the file that had it could not be read, or there is
  /// no telling which is meant.
  std::optional<Fabric> join();

 private:
  struct Failure {
    FileKind kind;
    std::string folder;
    InputError error;
  };

  void choose_again(const std::string& folder);

  std::map<std::string, RunFiles> folders_;
  std::optional<std::string> chosen_;
  std::optional<std::string> rival_;  // as good as the chosen one
  std::set<std::string> passed_over_;
  std::vector<Failure> failures_;
};

}  // namespace fabric_inspect::saved
