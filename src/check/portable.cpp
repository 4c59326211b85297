#include "check/portable.hpp"

#include <algorithm>

#include "emit/portable.hpp"

namespace ulpscope::check {
namespace {

std::vector<emit::Wanted> wanted_by(const Request& request) {
  Names names;
  for (const std::string& name : request.names) {
    const std::size_t before = names.size();
    for (const emit::Wanted& each :
         name.ends_with('*') ? emit::wanted_functions({"all"}, request.types) : std::vector<emit::Wanted>()) {
      if (matches(name, each.entry->function->name)) names.push_back(each.entry->function->name);
    }
    if (names.size() == before) names.push_back(name);
  }
  return emit::wanted_functions(names.empty() ? Names{"all"} : names, request.types);
}

}  // namespace

void check_portable_request(const Request& request) {
  if (request.has_own_subject() || !request.reference.empty())
    throw InputError("--portable checks ulpscope's own library, so it takes no other subject or reference");
  wanted_by(request);
}

void settle_portable_request(Request& request, const DeviceChoice& choice) {
  if (!request.portable) return;
  const std::vector wanted = wanted_by(request);
  for (const Format& format : {f32, f64}) {
    const auto has_format = [&](const emit::Wanted& each) { return each.entry->format == format; };
    if (!request.no_fma && choice.device && std::ranges::any_of(wanted, has_format))
      request.no_fma = emit::variant_for(choice.device, format) == math::Variant::no_fma;
  }
  if (request.spec.empty() && !chosen_book(request))
    request.spec = request.no_fma ? "portable-no-fma" : "portable";
}

std::vector<Target> portable_targets(const Request& request, Language language) {
  const math::Variant variant = request.no_fma ? math::Variant::no_fma : math::Variant::fused;
  const bool by_name = !request.names.empty() && std::ranges::count(request.types, "all") == 0;
  std::vector<Target> targets;
  for (const emit::Wanted& wanted : wanted_by(request))
    targets.push_back(
        {.builtin = emit::portable_builtin(wanted, language, variant), .asked_by_name = by_name});
  return targets;
}

}  // namespace ulpscope::check
