#pragma once

#include <optional>
#include <vector>

#include "cts/script.hpp"
#include "runs/dispatcher.hpp"

namespace ulpscope::cts {

/// How one sub-test went.
struct Finding {
  std::vector<report::Row> rows;         ///< By the specification, one for each width.
  std::optional<report::Row> failure;    ///< The first that the suite would fail, or that could not be run.
  std::optional<report::Row> departure;  ///< The first that only the specification fails.
  std::vector<report::Row> by_suite;     ///< The rows by the suite's own rules, if those were needed.
};

/// Schedules these requests, after those that are scheduled already.
void request_all(runs::Dispatcher& dispatcher, Requests requests, bool is_urgent = false);

/// Waits for the requests, and gives their rows.
std::vector<report::Row> rows_of(runs::Dispatcher& dispatcher, Requests requests);

/// Waits for the specification's verdict, which was requested, and for the suite's if that can differ.
Finding judge_sub_test(runs::Dispatcher& dispatcher, const Step& step, bool link_only);

/// Failed, or could not be run.
bool went_wrong(const report::Row& row);

}  // namespace ulpscope::cts
