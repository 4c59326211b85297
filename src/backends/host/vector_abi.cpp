#include "backends/host/vector_abi.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <fstream>
#include <map>

#include "backends/host/vector_call.hpp"

namespace ulpscope::backends {
namespace {

constexpr std::size_t most_vector_arguments = 3;
constexpr std::size_t widest_register = 64;
constexpr std::size_t staged_elements = 512;

/// One argument or the result, with room to load or store a whole register at its last vector.
using StagedArray = std::array<std::byte, (staged_elements * sizeof(double)) + widest_register>;

using VectorCaller = decltype(&call_with_vectors<16>);

VectorCaller caller_for(std::size_t bytes, std::string_view symbol) {
  if (bytes == 16) return call_with_vectors<16>;
#ifdef __x86_64__
  if (bytes == 32 || bytes == 64) {
    require_instructions({bytes == 32 ? "avx" : "avx512f"}, symbol);
    return bytes == 32 ? &call_with_vectors<32> : &call_with_vectors<64>;
  }
#endif
  throw Unsupported(fmt::format("this processor passes no vector of {} bytes to {}", bytes, symbol));
}

std::optional<unsigned> take_number(std::string_view& text) {
  unsigned number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc() || number == 0) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

NamedSignature signature_in_c(std::string_view name) {
  std::vector spelled = builtins_named(name);
  std::erase_if(spelled, [](const Builtin* builtin) { return builtin->language != Language::c; });
  if (spelled.size() != 1) return {};
  return {.format = spelled.front()->format, .width = 1, .function = spelled.front()->function};
}

/// _ZGV, the instruction set, N or M, the lanes, a letter for each parameter, and the scalar function's name.
NamedSignature mangled_signature(std::string_view rest) {
  static const std::map<char, std::pair<unsigned, Names>> registers{{'b', {16, {}}},
                                                                    {'c', {32, {"avx"}}},
                                                                    {'d', {32, {"avx2"}}},
                                                                    {'e', {64, {"avx512f"}}},
                                                                    {'n', {16, {}}}};
  if (rest.size() < 2 || !registers.contains(rest[0])) return {};
  const auto& [bytes, instructions] = registers.at(rest[0]);
  const std::string mask = rest[1] == 'M' ? "M" : "";
  rest.remove_prefix(2);
  NamedSignature signature{.width = take_number(rest), .instructions = instructions};
  signature.parameters = mask + std::string(rest.substr(0, rest.find('_')));
  signature.function = signature_in_c(rest.substr(rest.find('_') + 1)).function;
  for (const Format& format : {f32, f64}) {
    if (signature.width == bytes / format.bytes()) signature.format = format;
  }
  return signature;
}

/// The function, f or d and the lanes for a vector, and then the accuracy and the instruction set.
NamedSignature sleef_signature(std::string_view rest) {
  Names parts = split(rest, '_');
  if (parts.size() > 1 && parts.front().ends_with("inz")) parts.erase(parts.begin());
  std::string_view stem = parts.front();
  if (stem.starts_with("fast")) stem.remove_prefix(4);
  NamedSignature signature{.format = f64, .width = 1, .function = find_function(stem)};
  if (signature.function == nullptr) {
    const std::size_t letter = stem.find_last_not_of("0123456789");
    if (letter == std::string::npos || (stem[letter] != 'f' && stem[letter] != 'd')) return {};
    std::string_view lanes = stem.substr(letter + 1);
    signature = {.format = stem[letter] == 'f' ? f32 : f64,
                 .width = take_number(lanes).value_or(1),
                 .function = find_function(stem.substr(0, letter))};
  }
  // Its manual gives the half-ULP functions a little more than the name does.
  for (const auto& [mark, bound] :
       {std::pair{"u05", "0.506"}, {"u10", "1"}, {"u15", "1.5"}, {"u35", "3.5"}}) {
    if (parts.size() > 1 && parts[1].starts_with(mark) && !parts[1].starts_with("u3500"))
      signature.claimed_ulp = bound;
  }
  for (const auto& [word, needed] :
       {std::pair{"avx2", "avx2"}, {"fma4", "fma4"}, {"sse4", "sse4_1"}, {"purecfma", "fma"}}) {
    if (rest.find(word) != std::string_view::npos) signature.instructions.emplace_back(needed);
  }
  return signature;
}

}  // namespace

NamedSignature signature_in_name(std::string_view symbol) {
  if (symbol.starts_with("_ZGV")) return mangled_signature(symbol.substr(4));
  if (symbol.starts_with("Sleef_")) return sleef_signature(symbol.substr(6));
  return signature_in_c(symbol);
}

void require_instructions(const Names& instructions, std::string_view symbol) {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (!line.starts_with("flags")) continue;
    const Names present = split_words(line);
    for (const std::string& needed : instructions) {
      if (std::ranges::count(present, needed) == 0)
        throw Unsupported(fmt::format("{} needs {}, which this processor lacks", symbol, needed));
    }
    return;
  }
}

runtime::HostFunction vector_function(const Builtin& builtin, unsigned width, void* symbol) {
  const Function& function = *builtin.function;
  if (!function.outputs.empty() || function.arity() > most_vector_arguments ||
      function.result == Result::predicate)
    throw Unsupported("no one vector ABI covers a function with the signature of " + function.name);
  const VectorCaller caller = caller_for(std::size_t{width} * builtin.format.bytes(), builtin.name);
  std::array<std::size_t, most_vector_arguments + 1> sizes{};
  for (std::size_t which = 0; which < function.arity(); ++which)
    sizes.at(which) = function.argument_format(which, builtin.format).bytes();
  sizes.back() = function.result_format(builtin.format).bytes();

  return [=](std::span<const std::byte* const> arguments, std::span<std::byte* const> results,
             std::size_t count) {
    alignas(widest_register) static thread_local std::array<StagedArray, most_vector_arguments + 1> stage{};
    const auto array = [&](std::size_t which) {
      return VectorArray{stage.at(which).data(), sizes.at(which) * width};
    };
    for (std::size_t done = 0; done < count; done += staged_elements) {
      const std::size_t length = std::min(staged_elements, count - done);
      const std::size_t calls = (length + width - 1) / width;
      for (std::size_t which = 0; which < arguments.size(); ++which) {
        const std::size_t size = sizes.at(which);
        std::byte* staged = stage.at(which).data();
        std::memcpy(staged, arguments[which] + (done * size), length * size);
        // Spare lanes repeat the last input, so that they cannot send the call down another path.
        for (std::size_t lane = length; lane < calls * width; ++lane)
          std::memcpy(staged + (lane * size), staged + ((length - 1) * size), size);
      }
      caller(symbol, array(0), array(1), array(2), array(3), calls);
      std::memcpy(results.front() + (done * sizes.back()), stage.back().data(), length * sizes.back());
    }
  };
}

}  // namespace ulpscope::backends
