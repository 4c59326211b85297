#pragma once

#include <map>
#include <string>

namespace ulpscope {

/// The shared libraries in this process, by path. Each has its build ID, or an empty text if it has none.
std::map<std::string, std::string> loaded_libraries();

}  // namespace ulpscope
