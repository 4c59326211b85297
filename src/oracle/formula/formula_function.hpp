#pragma once

#include <string_view>

#include "core/catalogue.hpp"

namespace ulpscope::oracle {

/// The function that a user's formula of x, y and z defines, named by its text. A catalogue function's name,
/// or a plain call of it, gives that function. It lasts as long as the process. Throws InputError with a
/// caret.
const Function& function_of_formula(std::string_view text);

}  // namespace ulpscope::oracle
