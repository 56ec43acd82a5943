#include "checks/fabric/doctor_case.hpp"

#include "base/text.hpp"
#include "diff/plan/plan_json.hpp"
#include "saved/snapshot.hpp"

namespace fabric_inspect::checks {
namespace {

std::vector<std::string> read_texts(const json::Value& object, std::string_view name) {
  std::vector<std::string> texts;
  for (const json::Value& item : object.items_of(name)) texts.push_back(item.as<std::string>());
  return texts;
}

LinkRate read_rate(const json::Value& value) {
  const std::optional<LinkRate> rate = parse_link_rate(value.as<std::string>());
  if (!rate) value.reject("is not a rate such as 4xNDR");
  return *rate;
}

/// One of a later release becomes Check::other, which chooses and skips nothing.
std::vector<Check> read_checks(const json::Value& object, std::string_view name) {
  std::vector<Check> checks;
  for (const std::string& text : read_texts(object, name))
    checks.push_back(from_word<Check>(text).value_or(Check::other));
  return checks;
}

}  // namespace

void write_case(std::ostream& out, const DoctorCase& saved) {
  const FabricQuestion& question = *saved.question;
  json::Writer json(out);
  json.object([&] {
    saved::write_snapshot_members(json, saved.fabric);
    json.object("doctor", [&] {
      json.array("hosts", [&] {
        for (const std::string& host : question.selector.hosts) json.value(printable(host));
      });
      json.member("rail", question.selector.rail ? std::optional(printable(*question.selector.rail)) : std::nullopt);
      json.member("expect", question.expected_rate ? std::optional(to_string(*question.expected_rate)) : std::nullopt);
      json.objects("expect_of_hosts", question.host_rates.groups(), [&](const HostRates::Group& group) {
        json.member("hosts", printable(group.hosts));
        json.member("rate", to_string(group.rate));
      });
      if (question.plan) json.object("plan", [&] { diff::write_plan(json, *question.plan); });
      json.objects("running", saved.running, [&](const jobs::Job& job) {
        json.member("id", job.id);
        json.values("hosts", job.hosts);
      });
      json.values("only", question.rules.only);
      json.values("skip", question.rules.skip);
      json.values("ignore", question.rules.ignore.lines());
      if (saved.earlier) json.object("earlier", [&] { saved::write_snapshot_members(json, *saved.earlier); });
    });
  });
}

std::vector<json::StreamedArray> CaseNodes::streams_without_earlier() {
  std::vector<json::StreamedArray> arrays = streams();
  arrays.back().take = [](const json::Document&) {};
  return arrays;
}

DoctorCase read_case(const json::Document& document, CaseNodes nodes) {
  DoctorCase saved{saved::read_snapshot(document, std::move(nodes.now))};
  const std::optional<json::Value> doctor = document.root().find("doctor");
  if (!doctor) return saved;
  saved.question =
      FabricQuestion{.selector = {read_texts(*doctor, "hosts"), doctor->maybe<std::string>("rail")},
                     .rules = {read_checks(*doctor, "only"), read_checks(*doctor, "skip"),
                               IgnoreList(join(read_texts(*doctor, "ignore"), "\n"), "the saved ignore list")}};
  if (const auto expect = doctor->find("expect")) saved.question->expected_rate = read_rate(*expect);
  for (const json::Value& group : doctor->items_of("expect_of_hosts"))
    saved.question->host_rates.add(group["hosts"].as<std::string>(), read_rate(group["rate"]));
  if (const auto plan = doctor->find("plan"))
    saved.question->plan = std::make_shared<diff::CablingPlan>(diff::read_plan(*plan));
  for (const json::Value& job : doctor->items_of("running"))
    saved.running.push_back({.id = job["id"].as<std::string>(), .hosts = read_texts(job, "hosts")});
  if (const auto earlier = doctor->find("earlier"))
    saved.earlier = saved::read_snapshot_members(*earlier, std::move(nodes.earlier));
  return saved;
}

}  // namespace fabric_inspect::checks
