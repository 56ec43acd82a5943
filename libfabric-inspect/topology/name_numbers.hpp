#pragma once

#include <cstddef>
#include <memory_resource>
#include <string_view>
#include <unordered_map>

namespace fabric_inspect::topology {

/// Numbers names from 0 as they come, with few allocations. The names must outlast it.
class NameNumbers {
 public:
  explicit NameNumbers(std::size_t expected) { numbers_.reserve(expected); }

  std::size_t add(std::string_view name) { return numbers_.try_emplace(name, numbers_.size()).first->second; }
  std::size_t size() const { return numbers_.size(); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, std::size_t> numbers_{&memory_};
};

}  // namespace fabric_inspect::topology
