// A filter may only save time: a sweep finds the same with all of them on as with all of them off.

#include <fmt/format.h>

#include <cstring>
#include <random>
#include <set>

#include "judge/host/host_judge.hpp"
#include "judge/inputs.hpp"
#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

/// Long runs, which filters need, beside seeded values and beside the places where functions change.
InputSpec runs_for_filters(const Function& function, const Format& format, std::uint64_t seed) {
  InputSpec inputs = test::samples_of(function.name, format, 1U << 17U, seed);
  if (function.arity() > 1) return inputs;
  std::mt19937_64 random(seed);
  std::set<Bits> starts;
  for (const double centre :
       {0x1p-126, 0x1p-20, 0.5, 1.0, 3.0, 88.7, 0x1p22, 0x1p40, -0x1p-20, -1.0, -103.0, -0x1p22}) {
    starts.insert((format.encode(centre) & ~Bits{8191}) - 4096);
    starts.insert(
        (format.encode(centre * (1.1 + (static_cast<double>(random() % 800) / 1000))) & ~Bits{8191}) - 4096);
  }
  inputs.runs.front().clear();
  for (const Bits start : starts) inputs.runs.front().push_back({start, start + 8191});
  inputs.samples = 1U << 20U;
  return inputs;
}

/// About one result in 4,096 is moved by up to 8 steps, and one in 16,384 has any bit flipped.
Bits with_rare_faults(Bits result, Bits input, const Format& format, std::uint64_t seed) {
  const std::uint64_t draw = judge::scramble(input, seed);
  if (draw % 16384 == 1) return result ^ (Bits{1} << ((draw >> 20U) % static_cast<unsigned>(format.width)));
  return draw % 4096 == 0 ? (result + ((draw >> 20U) % 17) - 8) & format.all_bits() : result;
}

void expect_the_same_without_filters(const test::Code& code, std::uint64_t seed, std::string_view judge,
                                     const std::shared_ptr<runtime::Device>& device) {
  const Builtin& builtin = code.builtin;
  const char* book = seed % 2 == 0 ? "opencl" : "cr";
  SCOPED_TRACE(fmt::format("{} {}, {}, {}", builtin.name, builtin.format.name, book, judge));
  const auto found = [&](bool uses_filters) {
    return test::sweep(code, test::book_rule(book, builtin.function->name, builtin.format),
                       runs_for_filters(*builtin.function, builtin.format, seed),
                       {.judge = std::string(judge), .uses_filters = uses_filters}, device);
  };
  const PartialResult filtered = found(true);
  const PartialResult plain = found(false);
  EXPECT_NE(plain.verdict(), Verdict::pass);
  EXPECT_EQ(std::tuple(filtered.results, filtered.failures, filtered.excused),
            std::tuple(plain.results, plain.failures, plain.excused));
  EXPECT_EQ(filtered.failure.sample, plain.failure.sample);
  EXPECT_THAT(filtered.ulp.score, testing::DoubleNear(plain.ulp.score, 0x1p-20));
}

class Filters : public testing::TestWithParam<const char*> {};

TEST_P(Filters, ChangeNothingOnTheHost) {
  const auto host = test::device_if_present("host");
  for (const Builtin& builtin : builtins()) {
    if (builtin.language != Language::c || builtin.function->name != GetParam() || builtin.variant ||
        builtin.format.width < 32)
      continue;
    const test::Code sound = test::code_on(*host, builtin);
    const Signature signature = Signature::of(*builtin.function->outputs_at().front(), builtin.format);
    for (const std::uint64_t seed : {1, 2}) {
      const auto faulty = [&](std::span<const std::byte* const> arguments,
                              std::span<std::byte* const> results, std::size_t count) {
        sound.native(arguments, results, count);
        const auto size = static_cast<std::size_t>(signature.result.bytes());
        const auto input_size = static_cast<std::size_t>(signature.arguments.front().bytes());
        for (std::size_t at = 0; at < count; ++at) {
          Bits input = 0;
          Bits result = 0;
          std::memcpy(&input, arguments[0] + (at * input_size), input_size);
          std::memcpy(&result, results[0] + (at * size), size);
          result = with_rare_faults(result, input, signature.result, seed);
          std::memcpy(results[0] + (at * size), &result, size);
        }
      };
      for (const judge::InstructionSet& set : judge::instruction_sets())
        expect_the_same_without_filters({builtin, faulty}, seed, set.name, host);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Filters,
                         testing::Values("exp", "log", "sin", "tanh", "erfc", "sqrt", "floor", "fabs",
                                         "ilogb", "frexp", "j0", "pow", "atan2", "hypot", "fma"),
                         [](const auto& each) { return each.param; });

class DeviceFilters : public test::OnDevice {};

TEST_P(DeviceFilters, ChangeNothing) {
  const Language language = device->info().language;
  const std::string spoil =
      language == Language::cuda
          ? "__uint_as_float(__float_as_uint({0}({{x}})) + (__float_as_uint({{x}}) % 4099u == 7u ? 9u : 0u))"
          : "as_float(as_uint({0}({{x}})) + (as_uint({{x}}) % 4099u == 7u ? 9u : 0u))";
  std::uint64_t seed = 0;
  for (const char* name : {"exp", "sin", "floor", "fabs"}) {
    const std::string use = fmt::format(fmt::runtime(spoil), name);
    expect_the_same_without_filters({{language, name, &function_named(name), f32, false, use}}, ++seed,
                                    "device", device);
  }
}

INSTANTIATE_TEST_SUITE_P(On, DeviceFilters, testing::Values("opencl", "cuda"), test::backend_name);

}  // namespace
}  // namespace ulpscope::measure
