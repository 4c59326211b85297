#pragma once

#include <span>
#include <vector>

#include "spec/book.hpp"

/// Which clauses of a rule apply to which calls.
namespace ulpscope::spec {

using Clauses = std::vector<const Clause*>;

Clauses all_clauses(const Rule& rule);

/// Those of the candidates that may apply to some call in the box. A part of a box needs only the box's own
/// as candidates, which keeps the work in proportion to the number of clauses.
Clauses possible_clauses(std::span<const Clause* const> candidates, const oracle::Box& box);

/// Throws InputError if it finds a call within the ranges at which the limit is negative.
void refuse_negative_limits(const Rule& rule, const Function& function, const Format& format,
                            const std::vector<oracle::Bounds>& ranges);

/// The lines of the book's own rules that are proved to apply to no input of anything that they name.
std::vector<unsigned> idle_rules(const Book& book);

}  // namespace ulpscope::spec
