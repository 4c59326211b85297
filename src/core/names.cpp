#include "core/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <sstream>

namespace ulpscope {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector distance(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      std::size_t& best = distance[i][j];
      best = i + j;
      if (i == 0 || j == 0) continue;
      const std::size_t substitution = from[i - 1] == to[j - 1] ? 0 : 1;
      best =
          std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1, distance[i - 1][j - 1] + substitution});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        best = std::min(best, distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance[from.size()][to.size()];
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name, const Names& known) {
  constexpr std::size_t longest_name = 64;
  const std::string wanted = lower_case(name.substr(0, longest_name));
  std::optional<std::string> nearest;
  std::size_t fewest = std::max<std::size_t>(wanted.size() / 3, 1) + 1;
  for (const std::string& candidate : known) {
    const std::size_t edits = edit_distance(wanted, lower_case(candidate));
    if (edits < fewest) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

InputError unknown_name(std::string_view what, std::string_view name, const Names& known) {
  constexpr std::size_t most_listed = 16;
  std::string message = fmt::format("unknown {} '{}'", what, name);
  if (const auto nearest = nearest_name(name, known))
    message += fmt::format("; did you mean '{}'?", *nearest);
  if (!known.empty() && known.size() <= most_listed) {
    message += fmt::format(" (choose from {})", fmt::join(known, ", "));
  }
  return InputError{message};
}

bool matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

Names split(std::string_view text, char separator) {
  Names parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

Names split_words(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), std::istream_iterator<std::string>()};
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace ulpscope
