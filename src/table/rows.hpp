#pragma once

#include <cstdint>
#include <vector>

#include "table/readings.hpp"
#include "table/shape.hpp"

namespace ulpscope::table {

/// The rows of a chunk, one after the other.
struct Rows {
  std::vector<std::uint64_t> lines;
  std::vector<Reading> readings;
};

/// Throws InputError at the first bad row.
Rows read_rows(const LineChunk& chunk, const Expectation& expected, const Shape& shape);

/// How long a table's raw bits are. Those of a narrower type would be read as subnormals, and might pass.
class BitsSeen {
 public:
  void add(const Rows& rows, const Expectation& expected);
  void add(const BitsSeen& other);

  /// For the whole table. Throws InputError.
  void refuse_narrower_type(const Expectation& expected) const;

 private:
  bool any_full_ = false;
  std::uint64_t first_line_ = UINT64_MAX;  ///< With raw bits that are not zero.
};

}  // namespace ulpscope::table
