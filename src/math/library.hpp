#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/catalogue.hpp"
#include "core/format.hpp"
#include "ir/kernel.hpp"

/// The portable library: accurate functions made of nothing but IEEE arithmetic and 32-bit integers.
namespace ulpscope::math {

enum class Variant : std::uint8_t {
  fused,   ///< Needs a fused multiply-add, and gives the same bits wherever it has one.
  no_fma,  ///< Needs only rounded sums and products, and stands the flushing of subnormals.
};

/// What one variant of a function promises, and the worst that is known of it.
struct Claim {
  double bound = 0;  ///< In ULP from the exact value, unless it is absolute.
  bool is_absolute = false;
  double worst_error = 0;
  std::vector<double> worst_input;  ///< Empty if the function is exact.
};

/// The shape of runtime::HostFunction: an array for each argument, and one for each output.
using ArrayFunction = std::function<void(std::span<const std::byte* const> arguments,
                                         std::span<std::byte* const> results, std::size_t count)>;

/// One variant of a function, in both its forms.
struct Implementation {
  Claim claim;
  ir::Kernel (*trace)() = nullptr;
  ArrayFunction native;
};

struct Entry {
  const Function* function = nullptr;  ///< Gives the name, the arguments and the outputs.
  Format format;
  Implementation fused;
  Implementation no_fma;

  [[nodiscard]] const Implementation& in(Variant variant) const {
    return variant == Variant::fused ? fused : no_fma;
  }
  [[nodiscard]] const Claim& claim(Variant variant) const { return in(variant).claim; }

  /// A plain function named like `sinpi_f64`, with a result for each output. An integer result is a u32 in
  /// two's complement.
  [[nodiscard]] ir::Kernel trace(Variant variant) const;

  /// Gives the bits that the traced function gives.
  [[nodiscard]] const ArrayFunction& native(Variant variant) const { return in(variant).native; }
};

/// By name, and f32 before f64.
std::span<const Entry> library();

/// Null if there is none. `abs` is another name for `fabs`.
const Entry* find_entry(std::string_view name, const Format& format);

/// Throws InputError, which lists what there is, for a function or a format that the library lacks.
const Entry& entry_named(std::string_view name, const Format& format);

}  // namespace ulpscope::math
