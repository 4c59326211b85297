#include "cts/judging.hpp"

#include <algorithm>
#include <iterator>

namespace ulpscope::cts {
namespace {

template <class Test>
std::optional<report::Row> first_of(const std::vector<report::Row>& rows, Test test) {
  const auto found = std::ranges::find_if(rows, test);
  return found == rows.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::size_t> jobs_of(const runs::Plan& plan, Requests requests) {
  std::vector<std::size_t> jobs;
  for (std::size_t job = 0; job < plan.jobs.size(); ++job) {
    if (plan.jobs[job].heading.request - requests.first < requests.count) jobs.push_back(job);
  }
  return jobs;
}

}  // namespace

bool went_wrong(const report::Row& row) { return row.verdict == Verdict::fail || !row.was_measured(); }

void request_all(runs::Dispatcher& dispatcher, Requests requests, bool is_urgent) {
  for (const std::size_t job : jobs_of(dispatcher.plan(), requests)) dispatcher.request(job, {}, is_urgent);
}

std::vector<report::Row> rows_of(runs::Dispatcher& dispatcher, Requests requests) {
  std::vector<report::Row> rows;
  for (const std::size_t job : jobs_of(dispatcher.plan(), requests))
    std::ranges::move(dispatcher.rows_of(job), std::back_inserter(rows));
  if (rows.size() < requests.count) throw DeviceError("the run ended with no result for a sub-test");
  return rows;
}

Finding judge_sub_test(runs::Dispatcher& dispatcher, const Step& step, bool link_only) {
  Finding finding{.rows = rows_of(dispatcher, step.by_specification)};
  finding.failure = first_of(finding.rows, [](const report::Row& row) { return !row.was_measured(); });
  finding.departure =
      first_of(finding.rows, [](const report::Row& row) { return row.verdict == Verdict::fail; });
  // A row that failed before its worker was lost says `fail`, and has not seen all of its inputs.
  const bool is_cut_short = std::ranges::any_of(
      jobs_of(dispatcher.plan(), step.by_specification),
      [&](std::size_t job) { return !dispatcher.state().entries.at(job).failure.empty(); });
  if ((step.suite_agrees || is_cut_short) && !finding.failure) finding.failure = finding.departure;
  if (link_only || finding.failure || !(finding.departure || step.suite_is_stricter)) return finding;

  request_all(dispatcher, step.by_suite, true);
  finding.by_suite = rows_of(dispatcher, step.by_suite);
  finding.failure = first_of(finding.by_suite, went_wrong);
  return finding;
}

}  // namespace ulpscope::cts
