#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ulpscope {

/// Calls visit(leaf, twin...) for each leaf of records that have the same layout but may differ in their
/// leaves' types. A record lists its members with fields(); arrays, vectors and tuples count as records.
template <class Visit, class Record, class... Twins>
constexpr void for_each_field(Visit&& visit, Record&& record, Twins&&... twins) {
  using Plain = std::remove_cvref_t<Record>;
  if constexpr (requires { record.fields(); }) {
    for_each_field(visit, record.fields(), twins.fields()...);
  } else if constexpr (requires { std::tuple_size<Plain>::value; }) {
    const auto visit_member = [&]<std::size_t member>(std::integral_constant<std::size_t, member>) {
      for_each_field(visit, std::get<member>(record), std::get<member>(twins)...);
    };
    [&]<std::size_t... members>(std::index_sequence<members...>) {
      (visit_member(std::integral_constant<std::size_t, members>{}), ...);
    }(std::make_index_sequence<std::tuple_size_v<Plain>>{});
  } else if constexpr (sizeof...(Twins) == 0 && requires { record.capacity(); }) {
    for (auto& element : record) for_each_field(visit, element);
  } else {
    visit(record, twins...);
  }
}

}  // namespace ulpscope
