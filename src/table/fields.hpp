#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope::table {

using Cells = std::vector<std::string_view>;

/// Without quotes, padding, a comment, or empty cells at the end. A space as the separator stands for any run
/// of spaces and tabs.
void split_cells(std::string_view line, char separator, Cells& cells);

/// `#NUM!` and its kin, which are neither comments nor values.
bool is_spreadsheet_error(std::string_view field);

/// In quotes, and short and harmless enough for a message.
std::string quoted_cell(std::string_view field);

}  // namespace ulpscope::table
