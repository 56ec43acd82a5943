#include "source/saved_fabric.hpp"

#include "formats/snapshot.hpp"

namespace fabric_inspect {

Fabric read_saved_fabric(const std::string& path) {
  return read_snapshot(JsonDocument(read_text_file(path, kLargestSavedFabric), input_name(path)));
}

}  // namespace fabric_inspect
