#include "os/loaded_libraries.hpp"

#include <link.h>

#include <span>
#include <string_view>

namespace ulpscope {
namespace {

std::string build_id_of(const dl_phdr_info& library) {
  for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || segment.p_align > 4) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    std::string_view notes(reinterpret_cast<const char*>(library.dlpi_addr + segment.p_vaddr),
                           segment.p_memsz);
    const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
    for (ElfW(Nhdr) head{}; notes.size() >= sizeof head;) {
      notes.copy(reinterpret_cast<char*>(&head), sizeof head);
      const std::size_t start = sizeof head + padded(head.n_namesz);
      if (start + padded(head.n_descsz) > notes.size()) break;
      if (head.n_type == NT_GNU_BUILD_ID) return std::string(notes.substr(start, head.n_descsz));
      notes.remove_prefix(start + padded(head.n_descsz));
    }
  }
  return {};
}

}  // namespace

std::map<std::string, std::string> loaded_libraries() {
  using Libraries = std::map<std::string, std::string>;
  Libraries libraries;
  const auto collect = [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
    if (std::string_view(library->dlpi_name).find('/') != std::string_view::npos)
      static_cast<Libraries*>(found)->emplace(library->dlpi_name, build_id_of(*library));
    return 0;
  };
  dl_iterate_phdr(collect, &libraries);
  return libraries;
}

}  // namespace ulpscope
