#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "core/format.hpp"
#include "core/names.hpp"
#include "table/line_chunks.hpp"
#include "table/spelling.hpp"

namespace ulpscope::table {

/// What is known of a table before it is read.
struct Expectation {
  std::string path;
  std::vector<Format> formats;  ///< Of the inputs, and then of the results.
  std::size_t inputs = 0;
  bool takes_y_first = false;  ///< As atan2 does.
  Names columns;               ///< By number from 1, or by name. None leaves it to the table.
  std::string numbers;         ///< "point", "comma", "bits" or "decimal-bits". Empty leaves it to the table.

  /// Whether cells beyond the table's width may be passed over.
  [[nodiscard]] bool ignores_further_cells() const { return !columns.empty() || formats.size() == inputs; }

  /// "1 input and 1 result".
  [[nodiscard]] std::string row_text() const;
};

/// How a table is laid out.
struct Shape {
  char separator = ',';
  std::uint64_t first_row = 1;                ///< Its line. Those above are titles and the header.
  std::set<std::string, std::less<>> titles;  ///< Those lines, which come again where files were joined.
  std::size_t width = 0;                      ///< No row has more cells.
  std::vector<std::size_t> columns;           ///< For each of the expected formats.
  Notation notation;
  Names notes;  ///< What was decided that the user should know.
};

/// From the start of the table. Throws InputError where it can be read in two ways, or in none.
Shape shape_of(const LineChunk& start, const Expectation& expected);

}  // namespace ulpscope::table
