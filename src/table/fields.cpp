#include "table/fields.hpp"

#include <algorithm>

namespace ulpscope::table {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

std::string_view without_padding(std::string_view text) {
  const auto is_visible = [](unsigned char letter) { return letter > ' ' && letter < 0x80; };
  if (!text.empty() && is_visible(text.front()) && is_visible(text.back())) return text;
  // Files that were joined keep their byte order marks, and DOS ends a file with Ctrl-Z.
  for (bool changed = true; changed && !text.empty();) {
    const std::size_t length = text.size();
    for (const std::string_view padding : {" ", "\t", "\xc2\xa0", "\xef\xbb\xbf", "\xe2\x80\x8b", "\x1a"}) {
      if (text.starts_with(padding)) text.remove_prefix(padding.size());
      if (text.ends_with(padding)) text.remove_suffix(padding.size());
    }
    changed = text.size() < length;
  }
  return text;
}

std::string_view without_comment(std::string_view line) {
  const std::string_view content = without_padding(line);
  if (content.starts_with("//") || content.starts_with('%')) return {};
  for (std::size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    const bool starts_word = &line[at] == content.data() || (at > 0 && is_blank(line[at - 1]));
    const bool is_quoted = std::ranges::count(line.substr(0, at), '"') % 2 == 1;
    if (starts_word && !is_quoted && !is_spreadsheet_error(line.substr(at))) return line.substr(0, at);
  }
  return line;
}

std::string_view without_quotes(std::string_view field) {
  field = without_padding(field);
  if (field.starts_with("=\"")) field.remove_prefix(1);
  const bool is_quoted =
      field.size() >= 2 && (field.front() == '"' || field.front() == '\'') && field.back() == field.front();
  return is_quoted ? without_padding(field.substr(1, field.size() - 2)) : field;
}

}  // namespace

bool is_spreadsheet_error(std::string_view field) {
  if (!field.starts_with('#')) return false;
  // In any language, they are capitals up to a ! or a ?, but for the one that means "not available".
  const std::size_t end = field.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  const std::string_view word = field.substr(1, end - 1);
  const bool is_exclaimed = end != std::string_view::npos && (field[end] == '!' || field[end] == '?');
  return (word.size() >= 3 && is_exclaimed) || word == "N/A" || word == "NV";
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  line = without_comment(line);
  bool in_quotes = false;
  std::size_t begin = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    if (at < line.size()) {
      if (line[at] == '"') in_quotes = !in_quotes;
      if (in_quotes || !(separator == ' ' ? is_blank(line[at]) : line[at] == separator)) continue;
    }
    if (separator != ' ' || at > begin) cells.push_back(without_quotes(line.substr(begin, at - begin)));
    begin = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::string quoted_cell(std::string_view field) {
  constexpr std::size_t most = 48;
  std::string text(field.substr(0, most));
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' && letter != '\t'; }, '?');
  return "'" + text + (field.size() > most ? "...'" : "'");
}

}  // namespace ulpscope::table
