#include "report/input_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace ulpscope::report {
namespace {

void close_unless_standard(std::FILE* file) {
  if (file != stdin) std::fclose(file);
}

InputError unreadable(const std::string& path) {
  const std::string cause = std::generic_category().message(errno);
  return InputError{fmt::format("cannot read '{}': {}", path, cause)};
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : path_(path), file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close_unless_standard) {
  if (!file_) throw unreadable(path_);
}

void InputFile::read_start() {
  if (bytes_.starts_with("\xef\xbb\xbf")) bytes_.erase(0, 3);
  const bool has_mark = bytes_.starts_with("\xff\xfe") || bytes_.starts_with("\xfe\xff");
  // With no mark, UTF-16 shows in the zero byte of an ASCII character.
  if (!has_mark && (bytes_.size() < 2 || (bytes_[0] == 0) == (bytes_[1] == 0))) return;
  const char* unmarked = bytes_[1] == 0 ? "UTF-16LE" : "UTF-16BE";
  iconv_t converter = iconv_open("UTF-8", has_mark ? "UTF-16" : unmarked);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError(
        fmt::format("'{}' is UTF-16, which this system cannot convert; save it as UTF-8", path_));
  converter_.reset(converter);
}

void InputFile::convert(std::string& text) {
  std::string converted(2 * bytes_.size(), '\0');
  char* from = bytes_.data();
  char* to = converted.data();
  std::size_t left = bytes_.size();
  std::size_t room = converted.size();
  // EINVAL means that the next read completes a character.
  if (iconv(converter_.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno != EINVAL)
    throw InputError(fmt::format("'{}' is not valid UTF-16", path_));
  text.append(converted.data(), to);
  bytes_.erase(0, bytes_.size() - left);
}

bool InputFile::read_more(std::string& text) {
  constexpr std::size_t piece = 1U << 16U;
  const std::size_t kept = bytes_.size();
  bytes_.resize(kept + piece);
  bytes_.resize(kept + std::fread(bytes_.data() + kept, 1, piece, file_.get()));
  if (std::ferror(file_.get()) != 0) throw unreadable(path_);
  if (bytes_.size() == kept) {
    if (kept > 0)
      throw InputError(fmt::format("'{}' is truncated: it ends inside a UTF-16 character", path_));
    return false;
  }
  if (!std::exchange(has_started_, true)) read_start();
  if (converter_) {
    convert(text);
  } else {
    text += std::exchange(bytes_, {});
  }
  return true;
}

}  // namespace ulpscope::report
