#pragma once

#include <set>
#include <vector>

#include "table/shape.hpp"

namespace ulpscope::table {

/// What the first rows of a table hold.
struct Survey {
  std::uint64_t line = 0;  ///< Of a typical row.
  std::size_t width = 0;
  Names names;                    ///< From the header, if it has one for each column.
  std::set<std::size_t> numeric;  ///< The columns that hold numbers.
  std::set<std::size_t> worded;   ///< Those that hold any word that does not stand for a missing value.
};

bool names_a_result(std::string_view name);

/// Picks the columns of the inputs, and then those of the results. A choice that is not the obvious one gets
/// a note. Throws InputError if the table is ambiguous.
std::vector<std::size_t> choose_columns(const Survey& survey, const Expectation& expected, Names& notes);

}  // namespace ulpscope::table
