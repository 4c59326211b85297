#include "runtime/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <stdexcept>

namespace ulpscope::runtime {

Buffer::Buffer(std::string name, std::size_t capacity) : name_(std::move(name)), used_(capacity) {
  // No driver takes an empty buffer. Whole pages also give the alignment that sharing with a device needs.
  const std::size_t size = std::max<std::size_t>(capacity, 1);
  void* pages =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr): the macro is such a cast.
#ifdef MADV_HUGEPAGE
  // A scan of small pages spends much of its time on finding them, above all in a virtual machine.
  if (size >= std::size_t{1} << 22U) madvise(pages, size, MADV_HUGEPAGE);
#endif
  storage_ = {static_cast<std::byte*>(pages), size};
}

Buffer::~Buffer() { munmap(storage_.data(), storage_.size()); }

void Buffer::set_used(std::size_t bytes) {
  if (bytes > storage_.size()) throw std::length_error("the buffer '" + name_ + "' is too small");
  used_ = bytes;
}

}  // namespace ulpscope::runtime
