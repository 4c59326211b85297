#pragma once

#include <vector>

#include "core/catalogue.hpp"
#include "table/judge_table.hpp"

namespace ulpscope::table {

/// The inputs in a table, whose further columns are ignored. The function is one of Function::outputs_at().
/// Throws InputError.
std::vector<Inputs> read_inputs(const TableOptions& options, const Function& function, const Format& format);

}  // namespace ulpscope::table
