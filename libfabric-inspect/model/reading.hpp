#pragma once

#include <optional>
#include <string>

#include "base/shared.hpp"
#include "model/cause.hpp"

namespace fabric_inspect {

/// A fact that is asked of a device after the walk. It was not asked, or has a value, or has the cause of its absence.
/// One that was read in part has both. Copies share the value.
template <class T>
class Reading {
 public:
  Reading() = default;
  Reading(T value) : Reading(std::move(value), std::nullopt) {}
  Reading(Cause cause) : Reading(std::nullopt, cause) {}
  Reading(Unknown why) : state_(State{std::nullopt, why.cause, std::move(why.detail)}) {}
  Reading(std::optional<T> part, std::optional<Cause> missing) {
    if (part || missing) state_ = Shared(State{std::move(part), missing});
  }

  bool was_asked() const { return static_cast<bool>(state_); }
  explicit operator bool() const { return state_ && state_->value; }
  /// Null without a value.
  const T* get() const { return *this ? &*state_->value : nullptr; }
  const T& operator*() const { return *state_->value; }
  const T* operator->() const { return &*state_->value; }
  T value_or(T other) const { return *this ? **this : std::move(other); }

  /// Why it is absent, or not whole.
  std::optional<Cause> missing() const { return state_ ? state_->missing : std::nullopt; }
  /// The same with words for people. There must be a cause.
  Unknown why_missing() const {
    return {*missing(), state_->detail.empty() ? std::string(explain(*missing())) : state_->detail};
  }

  /// The value, which there must be, after this has been given a copy of its own.
  T& edit() { return *state_.edit().value; }

  friend bool operator==(const Reading& a, const Reading& b) { return a.state_ == b.state_; }

 private:
  struct State {
    std::optional<T> value;
    std::optional<Cause> missing;
    std::string detail;

    friend bool operator==(const State&, const State&) = default;
  };

  Shared<State> state_;
};

}  // namespace fabric_inspect
