#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "core/error.hpp"

/// Values as bytes, for another process of the same program. It takes plain data without pointers, strings,
/// vectors, optionals, and records that list their members with fields().
namespace ulpscope {

template <class Value>
void pack_into(std::string& bytes, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    static_assert(!std::is_pointer_v<Value> && !std::is_convertible_v<Value, std::string_view>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&](auto&... members) { (pack_into(bytes, members), ...); }, value.fields());
  } else if constexpr (requires { value.has_value(); }) {
    const bool is_present = value.has_value();
    pack_into(bytes, is_present);
    if (value) pack_into(bytes, *value);
  } else {
    const std::uint64_t size = value.size();
    pack_into(bytes, size);
    if constexpr (std::is_convertible_v<Value, std::string_view>) {
      bytes += value;
    } else {
      for (auto& element : value) pack_into(bytes, element);
    }
  }
}

template <class Value>
void unpack_from(std::string_view& bytes, Value& value) {
  const auto need = [&](std::uint64_t size) {
    if (size > bytes.size()) throw InputError("a worker's message is cut short");
  };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    need(sizeof value);
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    bytes.remove_prefix(sizeof value);
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&](auto&... members) { (unpack_from(bytes, members), ...); }, value.fields());
  } else if constexpr (requires { value.has_value(); }) {
    bool is_present = false;
    unpack_from(bytes, is_present);
    if (is_present) unpack_from(bytes, value.emplace());
  } else {
    std::uint64_t size = 0;
    unpack_from(bytes, size);
    need(size);
    if constexpr (std::is_convertible_v<Value, std::string_view>) {
      value = bytes.substr(0, size);
      bytes.remove_prefix(size);
    } else {
      value.resize(size);
      for (auto& element : value) unpack_from(bytes, element);
    }
  }
}

std::string pack(auto&&... values) {
  std::string bytes;
  (pack_into(bytes, values), ...);
  return bytes;
}

/// Gives the bytes that follow. Throws InputError if there are too few.
std::string_view unpack(std::string_view bytes, auto&... values) {
  (unpack_from(bytes, values), ...);
  return bytes;
}

}  // namespace ulpscope
