#include "survey/physical/register_device.hpp"

#include <algorithm>
#include <utility>

#include "mad/general_info.hpp"

namespace fabric_inspect::survey {

const mad::RegisterBlock* RegisterAnswers::find(mad::Register which, std::optional<std::uint16_t> index) const {
  for (const auto& [query, block] : blocks_) {
    if (query.which == which && query.index == index.value_or(query.index)) return &block;
  }
  return nullptr;
}

std::optional<Cause> RegisterAnswers::lack() const {
  for (const auto& [query, cause] : failures_) {
    if (is_lack(cause)) return cause;
  }
  return std::nullopt;
}

void RegisterDevice::learn_capability(std::function<void()> done) {
  if (announces_) return done();
  const mad::Request request{
      .attribute = mad::kGeneralInfo, .destination = {address_.lid}, .addressee = address_.port_guid};
  scheduler_.ask(address_.node, request, [this, done = std::move(done)](const mad::Answer& answer) {
    note_general_info(answer);
    done();
  });
}

void RegisterDevice::note_general_info(const mad::Answer& answer) {
  if (announces_) return;
  announces_ = answer && mad::announces_register_gets(answer.data);
  if (*announces_) return;
  failure_ = answer || !is_lack(answer.cause())
                 ? Unknown{Cause::unsupported, "not supported: the device announces no register Gets"}
                 : Unknown{answer.cause()};
}

void RegisterDevice::ask(std::vector<mad::RegisterQuery> queries, Handler handler, RegisterAnswers so_far) {
  batch_ = {std::move(queries), 0, std::move(so_far), std::move(handler)};
  send_next();
}

void RegisterDevice::send_next() {
  for (; batch_.next < batch_.queries.size(); ++batch_.next) {
    const mad::RegisterQuery query = batch_.queries[batch_.next];
    const std::optional<Cause> cause = failure_                ? failure_->cause
                                       : announces_registers() ? records_[query.which].given_up
                                                               : Cause::unsupported;
    if (!cause) {
      return scheduler_.ask(
          address_.node, mad::register_request(query, address_.lid, address_.port_guid),
          [this](const mad::Answer& answer) { on_answer(answer); }, mad::Expect::maybe);
    }
    batch_.answers.add(query, *cause);
  }
  // The handler may begin the next batch.
  const Batch done = std::exchange(batch_, {});
  done.handler(done.answers);
}

void RegisterDevice::on_answer(const mad::Answer& answer) {
  const mad::RegisterQuery query = batch_.queries[batch_.next++];
  if (answer) {
    mad::RegisterBlock block{};
    std::ranges::copy(answer.data.subspan(mad::kRegisterOffset, block.size()), block.begin());
    mad::fits_query(query, block) ? batch_.answers.add(query, block) : batch_.answers.add(query, Cause::inconsistent);
    records_[query.which].was_given = true;
    silences_in_a_row_ = 0;
  } else {
    batch_.answers.add(query, answer.cause());
    answer.outcome == mad::Outcome::refused ? note_refusal(query.which, answer.status)
                                            : note_silence(query.which, answer.cause());
  }
  send_next();
}

void RegisterDevice::note_refusal(mad::Register which, std::uint16_t status) {
  // Many local ports are no InfiniBand port.
  const unsigned most_refusals = which == mad::Register::port_number ? 128 : 8;
  silences_in_a_row_ = 0;
  Record& record = records_[which];
  const auto code = status & mad::status::kBadField;
  const bool has_given_any = std::ranges::any_of(records_, [](const auto& each) { return each.second.was_given; });
  if (code != 0 && code <= mad::status::kUnsupported && !has_given_any) {
    failure_ = Unknown{Cause::unsupported, "not supported: the device refuses register Gets"};
  }
  // A bad index says nothing of the next one, but old firmware refuses a page or a group that it lacks in the same way.
  if (!record.was_given && (code != mad::status::kBadField || ++record.refusals == most_refusals))
    record.given_up = Cause::unsupported;
}

void RegisterDevice::note_silence(mad::Register which, Cause cause) {
  constexpr unsigned most_silences = 2;
  if (++records_[which].silences == most_silences) records_[which].given_up = cause;
  if (++silences_in_a_row_ == most_silences) failure_ = Unknown{cause};
}

}  // namespace fabric_inspect::survey
