#pragma once

#include <string>

#include "core/builtins.hpp"

namespace ulpscope::subject {

/// The bytes of a user's source file. Throws InputError.
std::string read_source(const std::string& path);

/// Builtin::use, without what checks the type of a user's function.
std::string plain_use(const Builtin& builtin);

/// Sets the use and the definitions from Builtin::own, marked so that a compiler's messages name the user's
/// own lines. Throws InputError.
void write_use(Builtin& builtin);

}  // namespace ulpscope::subject
