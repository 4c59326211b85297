#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "report/input_file.hpp"

namespace ulpscope::table {

inline constexpr std::size_t longest_line = 1U << 16U;

/// Whole lines, each ended by a line feed.
struct LineChunk {
  std::uint64_t first_line = 1;
  std::string text;

  template <class Visit>
  void for_each_line(const Visit& visit) const {
    std::uint64_t line = first_line;
    for (std::size_t begin = 0; begin < text.size(); ++line) {
      const std::size_t end = text.find('\n', begin);
      visit(line, std::string_view(text).substr(begin, end - begin));
      begin = end + 1;
    }
  }
};

/// "results.csv, line 7: ...".
InputError fault_at(const std::string& path, std::uint64_t line, std::string_view what);

/// Cuts a file into chunks, whichever way its lines end. The cuts depend on the file alone.
class ChunkReader {
 public:
  explicit ChunkReader(const std::string& path) : path_(path), file_(path) {}

  /// Throws InputError for a line that is too long, or a file that is not text.
  std::optional<LineChunk> next();

 private:
  void take(std::string_view text);

  std::string path_;
  report::InputFile file_;
  LineChunk pending_;
  std::uint64_t line_ = 1;
  std::size_t line_length_ = 0;
  bool after_return_ = false;
};

}  // namespace ulpscope::table
