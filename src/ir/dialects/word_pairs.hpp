#pragma once

#include "ir/dialect.hpp"

/// Dialects for devices that have no 64-bit integers. A u64 is a vector of two u32, the low one first, so
/// buffers and scalar arguments keep their layout.
namespace ulpscope::ir {

const Dialect& glsl_dialect_without_u64();
const Dialect& opencl_dialect_without_u64();

}  // namespace ulpscope::ir
