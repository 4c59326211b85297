#pragma once

#include <string>

#include "cli/commands.hpp"
#include "table/judge_table.hpp"

namespace ulpscope::cli {

struct ReportArguments {
  Names files;
  std::string html;
  std::string markdown;
  std::string csv;
  std::string junit;
};

// Each gives the exit status.
int run_judge(const Arguments& arguments);
int run_report(const ReportArguments& arguments);
int run_diff(const Names& files);

}  // namespace ulpscope::cli
