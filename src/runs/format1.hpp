#pragma once

#include "report/json_parts.hpp"
#include "runs/run_state.hpp"

namespace ulpscope::runs {

/// One job of a run that was saved in format 1, by version 0.1.0. `rows` are its reported ones. Throws
/// InputError.
JobState read_format1_job(const report::JsonCursor& json, std::size_t job, std::vector<report::Row> rows);

}  // namespace ulpscope::runs
