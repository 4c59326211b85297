#pragma once

#include "core/builtins.hpp"

namespace ulpscope::subject {

/// Whether the user's file is SPIR-V, as a binary or as assembly, rather than GLSL.
bool is_spirv(const OwnCode& own);

/// Whether the subject's function is linked to its shader, and so is no text.
bool is_linked(const Builtin& builtin);

/// Completes a user's subject in GLSL. SPIR-V, and GLSL with a `main` of its own, cannot be pasted into the
/// subject's shader, so their function is linked to it. Throws InputError, with the file's name.
void adapt_to_shader(Builtin& builtin);

}  // namespace ulpscope::subject
