#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/format.hpp"

namespace ulpscope {

/// One input, judged exactly.
struct JudgedCase {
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
  std::string reproduce;  ///< The command that shows a failure.
};

}  // namespace ulpscope
