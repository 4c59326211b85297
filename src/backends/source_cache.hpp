#pragma once

#include <algorithm>
#include <string>

#include "os/cache.hpp"

namespace ulpscope::backends {

/// The user's cache, or none if the compiler may read files of the user's, which no key can see.
inline Cache cache_for(const std::string& source, const Names& flags) {
  const auto names_a_file = [](const std::string& flag) {
    return flag.starts_with("-I") || flag.starts_with("-i") || flag.starts_with("--include") ||
           flag.starts_with("--pre-include") || flag.find_first_of("@/") != std::string::npos;
  };
  const bool reads_files =
      source.find("#include \"") != std::string::npos || std::ranges::any_of(flags, names_a_file);
  return reads_files ? Cache() : Cache::of_user();
}

}  // namespace ulpscope::backends
