#include "runtime/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "os/float_environment.hpp"

namespace ulpscope::runtime {

SharedLibrary::SharedLibrary(const Names& candidates, const std::string& remedy) {
  const DefaultFloatEnvironment environment;  // Undoes what the library's initialisers may set.
  std::string first_failure;
  for (const std::string& name : candidates) {
    handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_failure.empty()) first_failure = dlerror();
  }
  throw Unsupported(first_failure + "; " + remedy);
}

void* SharedLibrary::address(const std::string& name) const { return dlsym(handle_, name.c_str()); }

std::string SharedLibrary::path() const {
  link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

}  // namespace ulpscope::runtime
