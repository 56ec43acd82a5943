#include <variant>

#include "survey/physical/register_access.hpp"

namespace fabric_inspect::survey {

namespace {

class ErrorRateReader final : public RegisterReader {
 public:
  using RegisterReader::RegisterReader;

  void read(const SlowTarget& target, Handler handler) override {
    access().open_port(target, [this, port = target.port, handler = std::move(handler)](
                                   RegisterAccess::Device& device, const PortNumbering::Confirmed& confirmed) {
      if (const auto* why = std::get_if<Unknown>(&confirmed))
        return handler(access().failure(*why, device.port_failure().has_value()));
      read_port(device, port, std::get<mad::PortOperation>(confirmed), handler);
    });
  }

 private:
  using enum mad::Register;

  void read_port(RegisterAccess::Device& device, PortNumber port, const mad::PortOperation& link,
                 const Handler& handler) {
    std::vector<mad::RegisterQuery> queries;
    const auto ask_for = [&](mad::Register which) { queries.push_back(device.numbering.query(which, port)); };
    ask_for(link.is_up ? error_counts : status);
    if (link.is_up && link.has_histogram()) {
      ask_for(histogram);
      ask_for(histogram_bins);
    }
    if (link.is_up && link.retransmits()) ask_for(retransmission);
    ask_for(link_down);

    const auto finish = [this, link, handler](const RegisterAnswers& answers) {
      handler(access().result_of(decode(answers, link), answers));
    };
    device.registers.ask(std::move(queries), [&device, port, finish](const RegisterAnswers& answers) {
      const mad::RegisterBlock* text = answers.find(status);
      if (text == nullptr || !mad::status_goes_on(*text)) return finish(answers);
      device.registers.ask({device.numbering.query(status_rest, port)}, finish, answers);
    });
  }

  static Gauges decode(const RegisterAnswers& answers, const mad::PortOperation& link) {
    Gauges gauges;
    if (link.is_up) mad::add_fec(link, gauges);
    if (const auto* block = answers.find(error_counts)) mad::add_error_counts(*block, link, gauges);
    if (const auto* block = answers.find(histogram))
      mad::add_histogram(*block, answers.find(histogram_bins), link, gauges);
    if (const auto* block = answers.find(retransmission)) mad::add_retransmissions(*block, gauges);
    if (const auto* block = answers.find(link_down)) mad::add_last_link_down(*block, gauges);
    if (const auto* block = answers.find(status)) mad::add_down_status(*block, answers.find(status_rest), gauges);
    return gauges;
  }
};

}  // namespace

std::unique_ptr<SlowReader> make_error_rate_reader(RegisterAccess& access) {
  return std::make_unique<ErrorRateReader>(access);
}

}  // namespace fabric_inspect::survey
