#include "measure/tiles/cell_cache.hpp"

#include <cstring>
#include <type_traits>

#include "os/cache.hpp"

namespace ulpscope::measure {
namespace {

template <class Item>
std::string_view bytes_of(std::span<const Item> items) {
  static_assert(std::is_trivially_copyable_v<Item>);
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

}  // namespace

std::vector<oracle::Patch> cached_cells(const Function& function, const Format& format,
                                        std::span<const Run> wanted) {
  const Cache cache = Cache::of_user();
  CacheKey key("cells");
  key.add_this_program().add(function.key).add(function.formula).add(format.name).add(bytes_of(wanted));
  if (const std::optional bytes = cache.load(key); bytes && !bytes->empty()) {
    std::vector<oracle::Patch> patches(bytes->size() / sizeof(oracle::Patch));
    std::memcpy(patches.data(), bytes->data(), patches.size() * sizeof(oracle::Patch));
    return patches;
  }
  std::vector<oracle::Patch> patches = oracle::build_cells(function, format, wanted);
  cache.store(key, bytes_of<oracle::Patch>(patches));
  return patches;
}

}  // namespace ulpscope::measure
