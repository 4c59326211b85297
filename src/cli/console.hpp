#pragma once

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "report/json.hpp"
#include "report/progress_bar.hpp"
#include "report/result_file.hpp"

namespace ulpscope::cli {

/// The text goes to standard error when standard output holds the JSON, or anything else.
class Console {
 public:
  explicit Console(const std::optional<std::string>& json, bool is_output_taken = false)
      : is_output_taken_(is_output_taken) {
    if (json) json_.emplace(*json);
  }

  [[nodiscard]] bool colour() const {
    const char* refused = std::getenv("NO_COLOR");
    return report::is_terminal(stream()) && (refused == nullptr || *refused == '\0');
  }

  /// A reader that has gone away must not cost the result file.
  void print(const std::string& text) const {
    std::fputs(text.c_str(), stream());
    std::fflush(stream());
  }

  [[nodiscard]] const std::optional<report::ResultFile>& result_file() const { return json_; }

  void save(const auto& results) const {
    if (json_) json_->write(report::to_json(results));
  }

 private:
  [[nodiscard]] std::FILE* stream() const {
    return is_output_taken_ || (json_ && json_->is_standard_output()) ? stderr : stdout;
  }

  bool is_output_taken_;
  std::optional<report::ResultFile> json_;
};

}  // namespace ulpscope::cli
