#pragma once

#include <cstdint>
#include <vector>

#include "measure/listed_judge.hpp"
#include "table/readings.hpp"
#include "table/rows.hpp"
#include "table/shape.hpp"

namespace ulpscope::table {

/// What some rows of a table came to, in bounded space. A sample's serial number is its line.
struct RowTally {
  measure::PartialResult result;
  std::vector<std::uint64_t> clause_inputs;
  std::vector<ColumnDigits> digits;    ///< For each column that is read.
  std::vector<Reading> worst_failure;  ///< Its whole row.
  std::vector<bool> seen;              ///< For a function of one 16-bit argument, which inputs came.

  BitsSeen bits;
  std::uint64_t inputs_sum = 0;  ///< Of their fingerprints.

  void add(const RowTally& other);
};

/// Reads a chunk's rows, and has each output's judge look at them. Throws InputError at the first bad row.
RowTally tally_rows(const LineChunk& chunk, const Expectation& expected, const Shape& shape,
                    const std::vector<measure::ListedJudge>& judges, bool with_cells);

}  // namespace ulpscope::table
