#include "check/sycl_rows.hpp"

#include <algorithm>

#include "core/builtins/sycl.hpp"
#include "measure/listed_subject.hpp"
#include "measure/sweep.hpp"

namespace ulpscope::check {

constexpr std::string_view marray_mark = "[marray]";

std::string subject_name(const Request& request, const Builtin& builtin) {
  const bool is_marray = builtin.language == Language::sycl &&
                         std::ranges::count(split_words(request.flags), sycl_marray_flag) > 0;
  return builtin.name + std::string(is_marray ? marray_mark : "");
}

std::string subject_at_width(const std::string& name, unsigned width) {
  return width == 1 && name.ends_with(marray_mark) ? name.substr(0, name.size() - marray_mark.size()) : name;
}

void add_foreseen_kernels(std::vector<runtime::Kernel>& kernels, const runtime::Device& device,
                          const measure::Subject& subject, const measure::Demand& demand) {
  // A failure is run again from a list, and `explain` uses the same kernel.
  kernels.push_back(measure::listed_kernel(subject, demand.widths.front(), measure::group_size_on(device)));
  if (measure::ExactSweep::serves(subject, demand)) return;
  std::ranges::move(measure::subject_kernels(device, subject, demand), std::back_inserter(kernels));
}

}  // namespace ulpscope::check
