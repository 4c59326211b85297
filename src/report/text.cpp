#include "report/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "oracle/numbers.hpp"

namespace ulpscope::report {
namespace {

constexpr std::string_view line_layout = "{:<{}}  {:<6}  {}  {:>12}  {:>14}  {:>8}  {:<23}  {}\n";
constexpr std::size_t verdict_width = 11;

std::string time_text(double seconds) {
  if (seconds < 0.01) return fmt::format("{:.2f} ms", seconds * 1000);
  return seconds < 1 ? fmt::format("{:.0f} ms", seconds * 1000) : fmt::format("{:.2f} s", seconds);
}

std::string byte_text(std::uint64_t bytes) { return bytes == 0 ? "" : fmt::format("{} bytes", bytes); }

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string indented(const std::string& text) {
  return "  " + replace_all(text.substr(0, text.find_last_not_of('\n') + 1), "\n", "\n  ") + "\n";
}

Names value_cells(std::string label, const Format& format, Bits bits) {
  return {std::move(label), oracle::decimal_text(format, bits),
          format.is_integer() ? "" : oracle::hex_float_text(format, bits), oracle::bits_text(format, bits)};
}

std::vector<Names> input_cells(const Case& judged, const std::vector<Format>& formats) {
  std::vector<Names> cells;
  for (const Bits input : judged.inputs)
    cells.push_back(value_cells("input", formats.at(cells.size()), input));
  if (judged.line > 0) cells.push_back({"line", std::to_string(judged.line)});
  return cells;
}

void add_result_cells(std::vector<Names>& cells, const Case& judged, const std::string& spec) {
  if (!judged.output.empty()) cells.push_back({"output", judged.output});
  cells.push_back(value_cells("result", judged.result_format, judged.result));
  cells.push_back(value_cells("correct", judged.result_format, judged.correct));
  cells.push_back({"exact", judged.exact});
  std::string error = fmt::format("{:+.10g} ULP", judged.error_ulp);
  if (judged.error) error += fmt::format("; {:+.6g} {}", *judged.error, judged.error_unit);
  cells.push_back({"error", error});
  cells.push_back({"rule", fmt::format("{}: {}", spec, judged.rule)});
  if (!judged.source.empty()) cells.push_back({"source", judged.source});
}

std::string profile_text(const Row& row) {
  std::vector<Names> cells;
  cells.reserve(row.profile.size());
  for (const runtime::Stage& stage : row.profile) {
    cells.push_back({stage.name, fmt::format("{:>6} x", stage.calls),
                     fmt::format("{:>10}", time_text(stage.seconds)), byte_text(stage.bytes)});
  }
  return fmt::format(
      "\n{} {}: profile (judge: {}; {} inputs settled by MPFR; stages may overlap or nest)\n{}", row.subject,
      type_text(row), row.judge, row.settled, indented(columns(cells)));
}

std::string bound_text(const Row& row) {
  std::string text = row.bound;
  if (row.max_abs) text += fmt::format(" (max abs {:.4g})", *row.max_abs);
  if (row.max_rel) text += fmt::format(" (max rel {:.4g})", *row.max_rel);
  if (row.excused > 0) text += fmt::format(" ({} excused)", row.excused);
  return text;
}

}  // namespace

std::string type_text(const Row& row) {
  return row.width == 1 ? std::string(row.format.name) : fmt::format("{}x{}", row.format.name, row.width);
}

std::string place_text(const Case& judged, const std::vector<Format>& formats) {
  Names texts;
  for (const Bits input : judged.inputs) {
    const Format& format = formats.at(texts.size());
    texts.push_back(format.is_integer() ? oracle::decimal_text(format, input)
                                        : oracle::hex_float_text(format, input));
  }
  return fmt::format("{}", fmt::join(texts, ","));
}

std::string failures_text(const Row& row) {
  const bool has_several = row.worst_failure && !row.worst_failure->output.empty();
  return fmt::format("{}{} of {} inputs", row.failures, has_several ? " outputs" : "", row.inputs);
}

std::string max_ulp_text(const Row& row) {
  // From samples, the worst error is only a lower bound.
  return row.max_ulp ? fmt::format("{}{:.6g}", row.exhaustive ? "" : ">=", *row.max_ulp) : "-";
}

std::string count_text(Count count) {
  const bool is_power = count >= 1024 && (count & (count - 1)) == 0;
  return is_power ? fmt::format("2^{}", std::ilogb(static_cast<double>(count))) : fmt::format("{}", count);
}

std::string columns(const std::vector<Names>& rows) {
  // A row's last cell may run on, so it widens no column.
  std::vector<std::size_t> widths;
  for (const Names& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t cell = 0; cell + 1 < row.size(); ++cell)
      widths[cell] = std::max(widths[cell], row[cell].size());
  }
  std::string text;
  for (const Names& row : rows) {
    std::string line;
    for (std::size_t cell = 0; cell < row.size(); ++cell)
      line += fmt::format("{:<{}}  ", row[cell], widths[cell]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

TextReport::TextReport(std::span<const std::string> subjects, bool colour)
    : name_width_(std::string_view("subject").size()), colour_(colour) {
  for (const std::string& subject : subjects) name_width_ = std::max(name_width_, subject.size());
}

std::string TextReport::verdict_text(Verdict verdict, std::size_t width) const {
  constexpr std::array colours{"32", "1;31", "33", "2", "1;35"};
  const std::string text = fmt::format("{:<{}}", name_of(verdict), width);
  return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", colours.at(static_cast<std::size_t>(verdict)), text)
                 : text;
}

std::string TextReport::heading(const DeviceRecord& device, const std::string& spec) const {
  const std::string description =
      device.name.empty() ? "" : fmt::format(" ({}; {})", device.name, device.driver);
  return fmt::format("device {}{}, rule book {}\n\n", device.id, description, spec) +
         fmt::format(line_layout, "subject", name_width_, "type",
                     fmt::format("{:<{}}", "verdict", verdict_width), "max ULP", "inputs", "time", "at",
                     "bound");
}

std::string TextReport::line(const Row& row) const {
  const std::string verdict = verdict_text(row.verdict, verdict_width);
  if (!row.was_measured()) {
    return fmt::format("{:<{}}  {:<6}  {}  {}\n", row.subject, name_width_, type_text(row), verdict,
                       first_line(row.reason));
  }
  const std::string at = row.worst ? place_text(*row.worst, row.argument_formats) : "-";
  const std::string inputs =
      row.exhaustive ? "all " + count_text(row.inputs) : count_text(row.inputs) + " sampled";
  return fmt::format(line_layout, row.subject, name_width_, type_text(row), verdict, max_ulp_text(row),
                     inputs, time_text(row.seconds), at, bound_text(row));
}

std::string TextReport::details(const Row& row) const {
  const std::string title =
      fmt::format("\n{} {}: {}", row.subject, type_text(row), verdict_text(row.verdict));
  std::string text;
  if (row.worst_failure) {
    std::vector<Names> cells = input_cells(*row.worst_failure, row.argument_formats);
    add_result_cells(cells, *row.worst_failure, row.spec);
    for (const std::string& finding : row.diagnosis) cells.push_back({"diagnosis", finding});
    cells.push_back({"reproduce", row.reproduce});
    text = fmt::format("{}, at {}. The worst:\n{}", title, failures_text(row), indented(columns(cells)));
  } else if (row.reason != first_line(row.reason)) {
    text = fmt::format("{}\n{}", title, indented(row.reason));
  } else if (!row.notes.empty()) {
    text = title + "\n";
  }
  for (const std::string& note : row.notes) text += indented("note: " + note);
  return row.profile.empty() ? text : text + profile_text(row);
}

std::string TextReport::ending(std::span<const Row> rows, double seconds) const {
  std::string text;
  for (const Row& row : rows) {
    // A width that fails just as the one before it did needs no block of its own.
    const Row* before = &row == rows.data() ? nullptr : &row - 1;
    const bool repeats =
        before != nullptr && row.worst_failure && before->worst_failure && row.notes == before->notes &&
        std::tie(row.subject, row.format, row.failures, row.worst_failure->inputs) ==
            std::tie(before->subject, before->format, before->failures, before->worst_failure->inputs);
    text += repeats ? indented(fmt::format("the same at width {}", row.width)) : details(row);
  }
  Names totals;
  for (const Verdict verdict : all_verdicts) {
    const auto count = std::ranges::count(rows, verdict, &Row::verdict);
    if (count > 0) totals.push_back(fmt::format("{} {}", count, verdict_text(verdict)));
  }
  return text + fmt::format("\n{} in {}\n", fmt::join(totals, ", "), time_text(seconds));
}

std::string TextReport::explanation(const Explanation& explanation) const {
  std::vector<Names> cells = input_cells(explanation.outputs.front().judged, explanation.argument_formats);
  for (const Explanation::Output& output : explanation.outputs) {
    add_result_cells(cells, output.judged, explanation.spec);
    cells.push_back({"verdict", verdict_text(output.verdict) +
                                    (output.excused ? " (excused: flushed, unfused or unspecified)" : "")});
  }
  const auto& device = explanation.device;
  return fmt::format("{} {}{}\n{}", explanation.subject, explanation.format.name,
                     device ? fmt::format(" on {} ({}; {})", device->id, device->name, device->driver) : "",
                     indented(columns(cells)));
}

}  // namespace ulpscope::report
