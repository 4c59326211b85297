#include "backends/marked_lines.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <optional>

#include "core/names.hpp"

namespace ulpscope::backends {
namespace {

struct Place {
  std::string file;
  std::size_t line = 0;
};

/// Reads a line number, and removes it from the front of the text.
std::optional<std::size_t> take_line_number(std::string_view& text) {
  std::size_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

std::optional<Place> place_marked_by(std::string_view line) {
  constexpr std::string_view mark = "#line ";
  if (line.starts_with("// ")) line.remove_prefix(3);
  if (!line.starts_with(mark)) return std::nullopt;
  line.remove_prefix(mark.size());
  const std::optional number = take_line_number(line);
  if (!number || line.size() < 3 || !line.starts_with(" \"") || !line.ends_with('"')) return std::nullopt;
  return Place{std::string(line.substr(2, line.size() - 3)), *number};
}

/// The source's `#line` marks, by the number of the line that follows each.
std::map<std::size_t, Place> marks_in(std::string_view source) {
  std::map<std::size_t, Place> marks;
  std::size_t next = 1;
  for (const std::string& line : split(source, '\n')) {
    ++next;
    if (std::optional place = place_marked_by(line)) marks[next] = std::move(*place);
  }
  return marks;
}

}  // namespace

std::string at_marked_lines(std::string_view log, std::string_view source, const LineSpelling& spelling) {
  if (log.find(spelling.given) == std::string_view::npos) return std::string(log);
  const std::map marks = marks_in(source);
  std::string changed;
  for (std::size_t at = 0; (at = log.find(spelling.given)) != std::string_view::npos;) {
    std::string_view rest = log.substr(at + spelling.given.size());
    const std::size_t number = take_line_number(rest).value_or(0);
    if (const auto after = marks.upper_bound(number); after == marks.begin()) {
      changed += log.substr(0, log.size() - rest.size());
    } else {
      const auto& [start, place] = *std::prev(after);
      changed += fmt::format("{}{}{}:{}", log.substr(0, at), spelling.wanted, place.file,
                             place.line + (number - start));
    }
    log = rest;
  }
  return changed + std::string(log);
}

}  // namespace ulpscope::backends
