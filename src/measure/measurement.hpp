#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "core/verdict.hpp"
#include "measure/findings.hpp"
#include "measure/standing.hpp"

namespace ulpscope::measure {

/// MPFR's own word on one sample. It refers to the sweep's rule.
struct Confirmed {
  const Function* output = nullptr;
  spec::Assessment assessment;
  Sample sample;
};

/// What a sweep found at one width, in all the outputs together.
struct Measurement {
  unsigned width = 1;
  Verdict verdict = Verdict::error;
  Findings findings;
  bool exhaustive = false;
  Count unbounded_inputs = 0;
  std::uint64_t search_steps = 0;
  std::vector<const spec::Clause*> clauses;  ///< Those that applied, in the rule's order.
  std::optional<Confirmed> worst;
  std::optional<Confirmed> worst_absolute;
  std::optional<Confirmed> worst_relative;
  std::optional<Confirmed> worst_failure;
  std::optional<Confirmed> closest;
  std::map<FailureKind, Confirmed> failure_kinds;
  std::vector<Confirmed> worst_cases;
  std::string excuses;        ///< What the rule may excuse.
  std::string inputs_digest;  ///< Tells these inputs from others. Empty if they are all of the range.
  Count neighbour_inputs = 0;
  std::optional<Count> differences;  ///< From Subject::compared.
  std::string judge;
  Names diagnosis;
  Names notes;
  Standing standing;

  /// Inputs are counted once, with the first output.
  void add_output(std::size_t output, const Findings& found);
};

/// From the findings, has MPFR confirm all that is reported, and gives the verdict. `clause_inputs` counts
/// the inputs under each clause. Throws JudgeMismatch.
void conclude(Measurement& measurement, const spec::Rule& rule, const Format& format,
              std::span<const Function* const> outputs, std::span<const std::uint64_t> clause_inputs);

}  // namespace ulpscope::measure
