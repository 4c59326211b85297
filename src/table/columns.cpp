#include "table/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "table/fields.hpp"

namespace ulpscope::table {
namespace {

using Columns = std::vector<std::size_t>;

/// "Input_1 (hex)" gives "input".
std::string first_word(const std::string& name) {
  const std::string lower = lower_case(name);
  return lower.substr(0, lower.find_first_of(" _([0123456789"));
}

Columns named_among(const Survey& survey, Columns columns, const Names& words) {
  std::erase_if(columns, [&](std::size_t column) {
    return std::ranges::count(words, first_word(survey.names[column])) == 0;
  });
  return columns;
}

const Names& result_words() {
  static const Names words{"result", "results", "output", "outputs", "out", "got", "actual"};
  return words;
}

Names input_words(const Expectation& expected) {
  Names words{"x", "input", "inputs", "in", "arg", "argument"};
  if (expected.inputs > 1) words.insert(words.end(), {"y", "z", "a", "b", "c", "n"});
  return words;
}

/// The columns that should hold numbers. A named column counts even if its first rows are empty or spoiled,
/// since otherwise another column would be judged in its place.
Columns meant_for_numbers(const Survey& survey, const Expectation& expected) {
  std::set columns = survey.numeric;
  const Names inputs = input_words(expected);
  const Names remarks = split_words("comment comments description label name note notes remark remarks");
  for (std::size_t column = 0; column < survey.names.size(); ++column) {
    const std::string word = first_word(survey.names[column]);
    const bool is_blank = !survey.worded.contains(column) && !survey.names[column].empty();
    if (std::ranges::count(result_words(), word) + std::ranges::count(inputs, word) > 0
            ? is_blank || named_among(survey, {survey.numeric.begin(), survey.numeric.end()}, {word}).empty()
            : is_blank && std::ranges::count(remarks, word) == 0)
      columns.insert(column);
  }
  return {columns.begin(), columns.end()};
}

Columns as_given(const Survey& survey, const Expectation& expected) {
  if (expected.columns.size() != expected.formats.size())
    throw InputError(
        fmt::format("--columns names {}, but a row holds {}", expected.columns.size(), expected.row_text()));
  Columns columns;
  for (const std::string& word : expected.columns) {
    std::size_t number = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), number).ptr != word.data() + word.size()) {
      if (survey.names.empty())
        throw InputError(
            fmt::format("--columns: {} has no header to find '{}' in; give numbers", expected.path, word));
      const auto matches = std::ranges::count(survey.names, lower_case(word), lower_case);
      if (matches == 0) throw unknown_name("column", word, survey.names);
      if (matches > 1) throw InputError(fmt::format("--columns: several are named '{}'; give numbers", word));
      number = 1 + static_cast<std::size_t>(std::ranges::find(survey.names, lower_case(word), lower_case) -
                                            survey.names.begin());
    }
    if (number == 0 || number > survey.width)
      throw InputError(fmt::format("--columns: {} has columns 1 to {}, and no column {}", expected.path,
                                   survey.width, word));
    if (std::ranges::count(columns, number - 1) > 0)
      throw InputError(fmt::format("--columns: {} comes twice", word));
    columns.push_back(number - 1);
  }
  return columns;
}

/// Picks the columns by their names. They stay as they are unless the header shows clearly which is which.
Columns by_names(const Survey& survey, const Expectation& expected, Columns columns) {
  const std::size_t needed = expected.formats.size();
  // A data frame's row numbers have no name.
  if (columns.size() > needed && survey.names[columns.front()].empty()) columns.erase(columns.begin());

  Columns inputs = named_among(survey, columns, input_words(expected));
  if (needed == expected.inputs) {
    // Of a longer list, the first are the inputs: y may be the result of a function of x.
    if (inputs.size() < needed) inputs = columns;
    inputs.resize(needed);
    return inputs;
  }
  Columns results = named_among(survey, columns, result_words());
  const auto others = [&](const Columns& taken) {
    Columns rest;
    std::ranges::set_difference(columns, taken, std::back_inserter(rest));
    return rest;
  };
  const bool has_results = results.size() == needed - expected.inputs;
  if (columns.size() == needed && has_results) {
    inputs = others(results);
  } else if (columns.size() == needed && expected.inputs == 1 && inputs.size() == 1) {
    results = others(inputs);
  } else if (!has_results || inputs.size() != expected.inputs) {
    return columns;
  }
  inputs.insert(inputs.end(), results.begin(), results.end());
  return inputs;
}

}  // namespace

bool names_a_result(std::string_view name) {
  return std::ranges::count(result_words(), first_word(std::string(name))) > 0;
}

Columns choose_columns(const Survey& survey, const Expectation& expected, Names& notes) {
  if (!expected.columns.empty()) return as_given(survey, expected);
  const std::size_t needed = expected.formats.size();
  Columns obvious(needed);
  std::iota(obvious.begin(), obvious.end(), 0);
  // Reading the rows will say what they lack.
  Columns columns = meant_for_numbers(survey, expected);
  if (columns.size() < needed) return obvious;
  if (!survey.names.empty()) columns = by_names(survey, expected, columns);
  if (needed == expected.inputs) columns.resize(needed);
  if (columns.size() > needed) {
    throw fault_at(
        expected.path, survey.line,
        fmt::format("the row is ambiguous: it has {} numbers where {} are expected. Choose with --columns; "
                    "numbers with a decimal comma need quotes or another separator",
                    columns.size(), expected.row_text()));
  }
  const auto is_named = [&](std::size_t index, std::string_view name) {
    return lower_case(survey.names[columns[index]]) == name;
  };
  if (!survey.names.empty() && expected.inputs > 1 && !expected.takes_y_first && is_named(0, "y") &&
      is_named(1, "x"))
    throw fault_at(expected.path, survey.line,
                   "the order is ambiguous, since y comes before x; give it with --columns");

  if (columns != obvious || survey.width > needed) {
    Names names;
    for (const std::size_t column : columns)
      names.push_back(survey.names.empty() ? std::to_string(column + 1) : quoted_cell(survey.names[column]));
    notes.push_back(
        fmt::format("the columns {} were read as {}", fmt::join(names, ", "), expected.row_text()));
  }
  return columns;
}

}  // namespace ulpscope::table
