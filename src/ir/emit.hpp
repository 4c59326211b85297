#pragma once

#include <string>

#include "core/format.hpp"
#include "core/names.hpp"
#include "ir/dialect.hpp"
#include "ir/kernel.hpp"

namespace ulpscope::ir {

const FloatSpelling& opencl_spelling(const Format& format);
const FloatSpelling& cuda_spelling(const Format& format);

std::string emit_opencl(const Kernel& kernel);
std::string emit_cuda(const Kernel& kernel);

/// The API that will launch the kernel.
enum class PtxHost : std::uint8_t { cuda, opencl };

/// `architecture` is 90 for sm_90.
std::string emit_ptx(const Kernel& kernel, int architecture, PtxHost host = PtxHost::cuda);

/// The directives that begin a module.
std::string ptx_header(int architecture);

/// Plain functions with their tables, to follow a header. Every name that they define starts with the prefix.
/// A function returns one value, or a pair as an array of bytes.
std::string emit_ptx_functions(std::span<const Kernel> functions, std::string_view prefix, bool exported);

/// A function as one statement in braces, tables and all. It reads the registers x, y and z, and writes
/// `result` and `second`, each with the prefix before its name.
std::string emit_ptx_block(const Kernel& function, std::string_view prefix);

/// Plain functions as a module of LLVM IR that names no target. They are called as in C.
std::string emit_llvm(std::span<const Kernel> functions, std::string_view prefix);

/// The text of an Op::text, with each value's name in place.
template <class NameOf>
std::string fill_in(const Instruction& instruction, const NameOf& name_of) {
  std::string text = instruction.text;
  for (std::size_t index = 0; index < instruction.mentioned.size(); ++index) {
    text = replace_all(std::move(text), "$" + std::to_string(index) + "$",
                       name_of(instruction.mentioned[index]));
  }
  return text;
}

}  // namespace ulpscope::ir
