#include "table/input_list.hpp"

#include <fmt/format.h>

#include "check/explain.hpp"
#include "table/rows.hpp"

namespace ulpscope::table {

std::vector<Inputs> read_inputs(const TableOptions& options, const Function& function, const Format& format) {
  constexpr std::size_t most_inputs = 1U << 22U;
  const Expectation expected{options.path,     check::argument_formats(function, format),
                             function.arity(), function.name.starts_with("atan2"),
                             options.columns,  options.numbers};
  PieceReader reader(options.path);
  std::optional piece = reader.next();
  const Shape shape = shape_of(piece.value_or(Piece()), expected);
  std::vector<Inputs> calls;
  BitsSeen bits;
  for (; piece; piece = reader.next()) {
    const Rows rows = read_rows(*piece, expected, shape);
    bits.add(rows, expected);
    for (std::size_t cell = 0; cell < rows.readings.size(); ++cell) {
      if (cell % function.arity() == 0) calls.emplace_back();
      calls.back().push_back(rows.readings[cell].bits);
    }
    if (calls.size() > most_inputs)
      throw InputError(fmt::format("{} has over 2^22 rows, the limit for --inputs", options.path));
  }
  bits.refuse_narrower_type(expected);
  return calls;
}

}  // namespace ulpscope::table
