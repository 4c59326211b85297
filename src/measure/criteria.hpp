#pragma once

#include "core/catalogue.hpp"
#include "measure/judge/records.hpp"
#include "spec/rule.hpp"

namespace ulpscope::measure {

/// One output of a function, a format and a rule: all that it takes to judge a result.
struct Standard {
  const Function* function = nullptr;
  Format format;
  const spec::Rule* rule = nullptr;
};

/// A clause of the standard's rule as the judge applies it to every call in the box.
Criterion criterion_for(const Standard& standard, const spec::Clause& clause, const oracle::Box& box);

/// Lets the criterion excuse, in a cell of subnormal inputs, whatever suits a zero.
void allow_flushed_input(const Standard& standard, Criterion& criterion);

/// What the judge must be built for. It is known before any cell is, so compiling need not wait for them.
Setup setup_for(const Standard& standard, const Drawing& drawing, unsigned stored_bytes);

/// Sets the tile's screen limit and guards.
void prepare_screen(Tile& tile, const Standard& standard, const oracle::Patch& patch,
                    const Criterion& criterion);

}  // namespace ulpscope::measure
