#include "math/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>

#include "core/error.hpp"
#include "core/names.hpp"
#include "math/families.hpp"

namespace ulpscope::math {

ir::Kernel Entry::trace(Variant variant) const {
  ir::Kernel code = in(variant).trace();
  code.name = function->name + "_" + std::string(format.name);
  return code;
}

std::span<const Entry> library() {
  static const std::vector<Entry> entries = [] {
    std::vector<Entry> all;
    for (const auto add : families) add(all);
    std::ranges::stable_sort(all, {}, [](const Entry& entry) { return entry.function->name; });
    return all;
  }();
  return entries;
}

const Entry* find_entry(std::string_view name, const Format& format) {
  const auto found = std::ranges::find_if(library(), [&](const Entry& entry) {
    return entry.function->name == (name == "abs" ? "fabs" : name) && entry.format == format;
  });
  return found == library().end() ? nullptr : &*found;
}

const Entry& entry_named(std::string_view name, const Format& format) {
  if (const Entry* entry = find_entry(name, format)) return *entry;
  Names known;
  for (const Entry& entry : library()) {
    if (entry.format == format) known.push_back(entry.function->name);
  }
  if (known.empty()) throw unknown_name("portable type", format.name, {"f32", "f64"});
  throw InputError(
      fmt::format("the portable library has no function '{}'; it has {}", name, fmt::join(known, ", ")));
}

}  // namespace ulpscope::math
