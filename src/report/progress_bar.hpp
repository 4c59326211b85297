#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "os/stopwatch.hpp"

namespace ulpscope::report {

/// One line, such as "expf [#####-----]  50%  3 s left", of at most `columns` characters.
std::string progress_line(std::string_view label, double fraction, double elapsed_seconds,
                          std::size_t columns);

/// Redraws a progress line in place. It writes nothing unless the stream is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(std::FILE* stream);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(std::string_view label, double fraction);
  void clear();

 private:
  std::FILE* stream_;
  bool is_terminal_;
  bool is_drawn_ = false;
  Stopwatch stopwatch_;
  double drawn_at_ = 0;
};

/// Whether the stream is a terminal that understands escape codes.
bool is_terminal(std::FILE* stream);

}  // namespace ulpscope::report
