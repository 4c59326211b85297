#include "table/line_chunks.hpp"

#include <fmt/format.h>

#include <utility>

namespace ulpscope::table {

InputError fault_at(const std::string& path, std::uint64_t line, std::string_view what) {
  return InputError{fmt::format("{}, line {}: {}", path, line, what)};
}

void ChunkReader::take(std::string_view text) {
  for (const char letter : text) {
    const bool is_second_half = std::exchange(after_return_, letter == '\r') && letter == '\n';
    if (is_second_half) continue;
    if (letter == '\0') throw fault_at(path_, line_, "this is not text; save the table as CSV");
    if (letter == '\r' || letter == '\n') {
      pending_.text += '\n';
      ++line_;
      line_length_ = 0;
    } else if (++line_length_ > longest_line) {
      throw fault_at(path_, line_,
                     fmt::format("the line is longer than the limit of {} bytes", longest_line));
    } else {
      pending_.text += letter;
    }
  }
}

std::optional<LineChunk> ChunkReader::next() {
  std::string text;
  bool has_more = true;
  while (has_more && pending_.text.size() - line_length_ < longest_line) {
    text.clear();
    has_more = file_.read_more(text);
    take(has_more || line_length_ == 0 ? text : "\n");
  }
  if (pending_.text.empty()) return std::nullopt;
  const std::size_t whole = pending_.text.size() - line_length_;
  LineChunk chunk = std::exchange(pending_, {line_, pending_.text.substr(whole)});
  chunk.text.resize(whole);
  return chunk;
}

}  // namespace ulpscope::table
