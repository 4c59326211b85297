#pragma once

#include "measure/results/partial_result.hpp"
#include "report/json_parts.hpp"

namespace ulpscope::runs {

/// For a confirmed result. The heading gives the formats.
report::Json partial_result_json(const measure::PartialResult& result, const report::Row& heading);
/// Throws InputError.
measure::PartialResult read_partial_result(const report::JsonCursor& json, const report::Row& heading);

/// Any number but NaN, which could not be ranked.
double read_score(const report::JsonCursor& json);

}  // namespace ulpscope::runs
