#pragma once

#include <optional>
#include <string>

#include "check/check_run.hpp"
#include "cli/check_command.hpp"
#include "cli/console.hpp"
#include "report/matrix.hpp"
#include "table/judge_table.hpp"

namespace ulpscope::cli {

struct Arguments {
  std::string command_line;
  check::Request request;
  check::CheckOptions options;
  RunArguments run;
  std::optional<std::string> json;
  bool strict = false;
  bool print_kernel = false;
  Names at;
  Names results;
  std::string topic;
  std::string baseline;
  std::string reproducer;
  table::TableOptions table;  ///< Of `judge`, or of --inputs.
};

/// Refuses outputs that would replace a file that the command reads, and warns of rules that cannot apply.
/// Throws InputError.
void check_files(const Arguments& arguments);

/// The file of --baseline, if there is one. Throws InputError.
std::optional<report::Source> load_baseline(const Arguments& arguments);

/// The exit status for these results. With a baseline it prints how they compare.
int status_of(const report::Results& results, const std::optional<report::Source>& baseline, bool strict,
              const Console& console);

// Each gives the exit status.
int run_check(const Arguments& arguments);
int run_explain(const Arguments& arguments);
int run_devices();
int run_list(const std::string& topic);

}  // namespace ulpscope::cli
