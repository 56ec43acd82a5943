#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace fabric_inspect {

/// A value that copies share until one of them is edited, or none. It is one pointer wide, unlike std::shared_ptr,
/// since every port has several.
template <class T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T value) : block_(new Block{std::move(value)}) {}
  Shared(const Shared& other) : block_(other.block_) {
    if (block_ != nullptr) ++block_->owners;
  }
  Shared(Shared&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Shared() {
    if (block_ != nullptr) release(block_);
  }

  explicit operator bool() const { return block_ != nullptr; }
  const T& operator*() const { return block_->value; }
  const T* operator->() const { return &block_->value; }

  /// The value, after this has been given one of its own.
  T& edit() {
    if (block_ == nullptr || block_->owners > 1) *this = Shared(block_ == nullptr ? T{} : block_->value);
    return block_->value;
  }

  friend bool operator==(const Shared& a, const Shared& b) { return a.block_ == b.block_ || (a && b && *a == *b); }

 private:
  struct Block {
    T value;
    std::atomic<std::uint32_t> owners = 1;
  };

  [[gnu::noinline]] static void release(Block* block) {
    if (--block->owners == 0) delete block;
  }

  Block* block_ = nullptr;
};

}  // namespace fabric_inspect
