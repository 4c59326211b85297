#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <map>
#include "core/format.hpp"
#include "core/landscape.hpp"
#include "core/names.hpp"
#include "core/verdict.hpp"
#include "runtime/profile.hpp"

/// What a run found, as plain data. The result file and the terminal are both views of it.
namespace ulpscope::report {

/// One input, judged exactly.
struct Case {
  std::vector<Bits> inputs;
  std::string output;  ///< Which one, where the function has several.
  Format result_format;
  Bits result = 0;
  Bits correct = 0;
  std::string exact;     ///< In decimal.
  double error_ulp = 0;  ///< Signed.
  /// On the rule's own scale, where that is not ULP from the exact value.
  std::optional<double> error;
  std::string error_unit;
  std::string rule;
  std::string source;
  bool fails = false;
  std::uint64_t line = 0;  ///< In the table that it came from, if any.
  /// In place of the figures, for an error that no double holds or that is only bounded.
  std::string error_ulp_text;
  std::string error_text;
  std::string excess;  ///< Over the limit, where the error's own digits would not show it.
  /// The whole vector, if the result depends on it.
  std::vector<std::vector<Bits>> lanes;
  unsigned lane = 0;
  std::string reproduce;  ///< Only among Row::failure_kinds.
};

struct Row {
  std::string function;
  std::string subject;
  std::string file;  ///< The user's source or library.
  Format format;
  std::vector<Format> argument_formats;
  unsigned width = 1;
  std::vector<std::array<std::string, 2>> range;
  std::string spec;
  std::string bound;
  std::string measure;
  Verdict verdict = Verdict::error;
  std::string reason;  ///< For `unsupported` and `error`.
  bool asked_by_name = false;
  std::size_t request = 0;  ///< Its place among the run's requests.

  Count inputs = 0;
  bool exhaustive = false;
  Count failures = 0;
  Count excused = 0;
  Count unbounded_inputs = 0;
  Count settled = 0;
  std::uint64_t search_steps = 0;
  Count samples = 0;          ///< The inputs before a search, if there was one.
  std::string inputs_digest;  ///< Equal for the same samples or list.
  Count neighbour_inputs = 0;
  std::string excuses;
  std::optional<Count> misrounded;
  std::optional<Count> differences;  ///< From the first of several symbols.
  std::optional<double> max_ulp;
  std::optional<double> max_abs;
  std::optional<double> max_rel;
  std::optional<Case> worst;
  std::optional<Case> worst_failure;
  std::optional<Case> closest;                ///< The finite error that is largest beside its own bound.
  std::map<std::string, Case> failure_kinds;  ///< The worst of each.
  std::vector<Case> worst_cases;              ///< A few, the largest error first.
  Landscape landscape;
  std::string reproduce;  ///< A command for the worst failure.
  Names diagnosis;
  Names notes;
  Names flags;  ///< All that the subject's compiler got.

  std::string judge;
  double seconds = 0;
  std::vector<runtime::Stage> profile;

  [[nodiscard]] bool was_measured() const {
    return verdict != Verdict::unsupported && verdict != Verdict::error;
  }
};

struct DeviceRecord {
  std::string id;
  std::string backend;
  std::string name;
  std::string driver;
  std::string compiler;
};

struct Results {
  std::string version;
  std::string command;
  std::uint64_t seed = 0;
  DeviceRecord device;
  Names flags;
  std::vector<Row> rows;
};

struct Explanation {
  struct Output {
    Case judged;
    Verdict verdict = Verdict::error;
    bool excused = false;
  };

  std::string function;
  std::string subject;
  Format format;
  std::vector<Format> argument_formats;
  std::string spec;
  std::optional<DeviceRecord> device;  ///< If the result came from one.
  std::vector<Output> outputs;
  std::string reproducer;  ///< A program's source, if one was asked for.

  /// The first that fails, if any does.
  [[nodiscard]] const Output& decisive() const {
    const auto failing = std::ranges::find(outputs, Verdict::fail, &Output::verdict);
    return failing == outputs.end() ? outputs.front() : *failing;
  }
};

}  // namespace ulpscope::report
