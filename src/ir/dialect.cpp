#include "ir/dialect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.hpp"

namespace ulpscope::ir {

std::string pointer_parameters(const KernelText& text, std::string_view address_space,
                               std::string_view restrict) {
  Names parameters;
  for (std::size_t index = 0; index < text.types.size(); ++index) {
    const Slot& slot = text.kernel->slots[index];
    if (slot.storage == Storage::scalar) {
      parameters.push_back(fmt::format("{} {}", text.types[index], slot.name));
    } else if (slot.storage == Storage::input || slot.storage == Storage::output) {
      parameters.push_back(fmt::format("{}{}{}* {} {}", address_space,
                                       slot.storage == Storage::input ? "const " : "", text.types[index],
                                       restrict, slot.name));
    }
  }
  return fmt::format("{}", fmt::join(parameters, ",\n    "));
}

std::string shared_arrays(const KernelText& text, std::string_view pattern) {
  std::string lines;
  for (std::size_t index = 0; index < text.types.size(); ++index) {
    const Slot& slot = text.kernel->slots[index];
    if (slot.storage == Storage::shared)
      lines += "  " + fmt::format(fmt::runtime(pattern), text.types[index], slot.name, slot.length) + "\n";
  }
  return lines;
}

}  // namespace ulpscope::ir
