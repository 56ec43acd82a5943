#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "mad/queries.hpp"
#include "mad/scheduler.hpp"
#include "survey/counter_reader.hpp"

namespace fabric_inspect::survey {

/// What some register Gets gave.
class RegisterAnswers {
 public:
  void add(mad::RegisterQuery query, const mad::RegisterBlock& block) { blocks_.emplace_back(query, block); }
  void add(mad::RegisterQuery query, Cause cause) { failures_.emplace_back(query, cause); }

  /// Null where it was not asked, or not given. Without an index, the first of its kind.
  const mad::RegisterBlock* find(mad::Register which, std::optional<std::uint16_t> index = std::nullopt) const;
  /// The cause of the first failure that was no refusal.
  std::optional<Cause> lack() const;
  /// Of one that is not there.
  Cause cause() const { return lack().value_or(Cause::unsupported); }

 private:
  std::vector<std::pair<mad::RegisterQuery, mad::RegisterBlock>> blocks_;
  std::vector<std::pair<mad::RegisterQuery, Cause>> failures_;
};

/// Asks a switch, or a port of an adapter, for one register after the other. It asks only a device that announces
/// register Gets, and stops where the device refuses them or falls silent.
class RegisterDevice {
 public:
  using Handler = std::function<void(const RegisterAnswers&)>;

  RegisterDevice(mad::Scheduler& scheduler, const CounterTarget& address) : scheduler_(scheduler), address_(address) {}

  void move_to(Lid lid) { address_.lid = lid; }

  /// Asks for GeneralInfo, unless its answer has been noted.
  void learn_capability(std::function<void()> done);
  void note_general_info(const mad::Answer& answer);
  bool announces_registers() const { return announces_ == true; }

  /// Adds to `so_far`. The handler is called once, and at once where nothing is sent.
  void ask(std::vector<mad::RegisterQuery> queries, Handler handler, RegisterAnswers so_far = {});

  bool has_given_up(mad::Register which) const {
    return failure_ || (records_.contains(which) && records_.at(which).given_up);
  }
  /// Why nothing more is sent.
  const std::optional<Unknown>& failure() const { return failure_; }

 private:
  struct Batch {
    std::vector<mad::RegisterQuery> queries;
    std::size_t next = 0;
    RegisterAnswers answers;
    Handler handler;
  };
  /// How a register has fared.
  struct Record {
    bool was_given = false;
    unsigned refusals = 0;
    unsigned silences = 0;
    std::optional<Cause> given_up;
  };

  void send_next();
  void on_answer(const mad::Answer& answer);
  void note_refusal(mad::Register which, std::uint16_t status);
  void note_silence(mad::Register which, Cause cause);

  mad::Scheduler& scheduler_;
  CounterTarget address_;
  std::optional<bool> announces_;
  std::optional<Unknown> failure_;
  std::map<mad::Register, Record> records_;
  unsigned silences_in_a_row_ = 0;
  Batch batch_;
};

}  // namespace fabric_inspect::survey
