#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/catalogue.hpp"
#include "oracle/cells/cell.hpp"

namespace ulpscope::oracle {

/// How far past the format's range values are modelled.
enum class Reach : std::uint8_t {
  verdicts,  ///< As far as a finite result could still be near the value.
  errors,    ///< Until every finite result's error counts as infinite. It takes many more cells.
};

/// Whether the function has an outline or is a formula of one argument, and so has cells in every format.
bool has_cells(const Function& function);

/// Every shape that the function's cells may have.
std::vector<Shape> shapes_of(const Function& function, const Format& format);

/// Cells that cover the wanted runs, in order. A cell may extend past them: which cell covers an input does
/// not depend on what else was wanted. The runs are in order and do not overlap. An unknown patch has at most
/// four inputs, except where the builder gave up on a formula.
std::vector<Patch> build_cells(const Function& function, const Format& format, std::span<const Run> wanted,
                               Reach reach = Reach::verdicts);

}  // namespace ulpscope::oracle
