#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace fabric_inspect {

/// A function that is kept in place, for what is called once for each MAD: unlike std::function, it holds a lambda of
/// six words without allocating, and is never copied or moved.
template <class Argument>
class Callback {
 public:
  Callback() = default;
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback() { reset(); }

  template <class Function>
  void set(Function function) {
    if constexpr (sizeof(Function) > sizeof room_) {
      set([large = std::make_unique<Function>(std::move(function))](Argument argument) { (*large)(argument); });
    } else {
      static_assert(alignof(Function) <= alignof(void*));
      reset();
      new (room_.data()) Function(std::move(function));
      call_ = [](void* room, Argument argument) { (*static_cast<Function*>(room))(argument); };
      if (!std::is_trivially_destructible_v<Function>)
        destroy_ = [](void* room) { static_cast<Function*>(room)->~Function(); };
    }
  }

  void reset() {
    if (destroy_ != nullptr) std::exchange(destroy_, nullptr)(room_.data());
  }

  void operator()(Argument argument) { call_(room_.data(), argument); }

 private:
  alignas(void*) std::array<std::byte, 6 * sizeof(void*)> room_;
  void (*call_)(void*, Argument) = nullptr;
  void (*destroy_)(void*) = nullptr;
};

}  // namespace fabric_inspect
