#pragma once

#include <span>

#include "measure/measurement.hpp"
#include "report/results.hpp"

namespace ulpscope::check {

void describe_rule(report::Row& row, std::span<const spec::Clause* const> clauses);

/// Fills in a row that already says what was measured.
void record(report::Row& row, const measure::Measurement& measurement);

/// Gives each of the row's failures a command, from its inputs or from those of its whole vector.
void add_commands(report::Row& row, const std::function<std::string(const Inputs&)>& command_at);

}  // namespace ulpscope::check
