#pragma once

#include <string>

#include "core/builtins.hpp"

namespace ulpscope::backends {

/// What a shader with such a call needs at its top.
inline constexpr std::string_view glsl_call_preamble =
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    "#extension GL_GOOGLE_cpp_style_line_directive : require";

/// One call in GLSL, as the text of an ir::Op::text. The mentioned values are the arguments lane by lane, and
/// then each output's lanes.
std::string glsl_call(const Builtin& builtin, unsigned width, std::size_t lanes);

}  // namespace ulpscope::backends
