#include <fmt/format.h>

#include <cfenv>
#include <cmath>
#include <numbers>

#include "core/own_code.hpp"
#include "judge/host/host_judge.hpp"
#include "measure/pipeline/guard.hpp"
#include "measure/results/diagnosis.hpp"
#include "os/float_environment.hpp"
#include "os/parallel.hpp"
#include "runtime/host_device.hpp"
#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

using test::all_between;
using test::bits_of;
using test::book_rule;
using test::float_subject;
using test::sweep;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Good to 2^-28 ULP beyond a half, with any libm.
float good_exp(float x) { return static_cast<float>(std::exp(static_cast<double>(x))); }

InputSpec samples(std::uint64_t count, std::uint64_t seed = 0) {
  return test::samples_of("exp", f32, count, seed);
}

std::uint64_t size_of(const InputSpec& input_spec) {
  return static_cast<std::uint64_t>(total_size(input_spec.runs[0]));
}

template <class Compute>
test::Code double_subject(std::string_view function, Compute compute) {
  return test::host_subject(function, f64, [compute](Bits x) { return f64.encode(compute(f64.decode(x))); });
}

auto essence(const PartialResult& found) {
  return std::tuple(found.inputs, found.failures, found.excused, found.ulp.sample, found.failure.sample);
}

TEST(Diagnosis, NamesTheKindOfFault) {
  const auto diagnosis = [](const test::Code& subject) {
    const Builtin& builtin = subject.builtin;
    return diagnose(sweep(subject, book_rule("opencl", builtin.name, builtin.format),
                          test::samples_of(builtin.name, builtin.format, 200000)),
                    builtin.format);
  };
  using testing::Contains;
  EXPECT_THAT(diagnosis(double_subject("exp", [](double x) { return static_cast<float>(std::exp(x)); })),
              Contains("f64 result has only f32 accuracy (24 of 53 bits)"));
  EXPECT_THAT(diagnosis(double_subject("radians", [](double x) { return x * 0.0174533F; })),
              Contains(HasSubstr("only f32 accuracy")));
  EXPECT_THAT(
      diagnosis(float_subject("exp", [](float x) { return good_exp(x) < 0x1p-126F ? 0 : good_exp(x); })),
      Contains(HasSubstr("subnormals are flushed")));
  EXPECT_THAT(diagnosis(float_subject(
                  "tanh", [](float x) { return x > 44 ? NAN : static_cast<float>(std::tanh(double{x})); })),
              Contains(HasSubstr("NaN for finite results above x = 44")));
  EXPECT_THAT(diagnosis(float_subject("ceil", [](float x) { return std::ceil(x) + 0.0F; })),
              testing::ElementsAre("only the sign of zero is wrong"));
  EXPECT_THAT(
      diagnosis(float_subject(
          "sin", [](float x) { return std::sin(std::abs(x) < 1024 ? x : std::fmod(x, 6.2831855F)); })),
      Contains("passes for abs(x) < 1.02e+03"));
}

TEST(Sweep, FindsOneWrongBitAmongAllInputs) {
  constexpr Bits victim = 0xc3a55a5b;
  const test::Code subject =
      test::host_subject("fabs", f32, [](Bits x) { return f32.magnitude(x) ^ (x == victim ? 1U : 0U); });
  const PartialResult found = sweep(subject, book_rule("opencl", "fabs"), all_between(-HUGE_VAL, HUGE_VAL));
  EXPECT_EQ(found.verdict(), Verdict::fail);
  EXPECT_EQ(found.inputs, std::uint64_t{1} << 32U);
  EXPECT_EQ(found.failures, 1U);
  EXPECT_EQ(found.failure.sample.inputs[0], victim);
}

TEST(Sweep, FindsAnyWrongBitInAnyKindOfCell) {
  for (const float centre : {1e-30F, 0.3F, 20.0F, -100.0F, -1e10F, 1e10F}) {
    const Bits first = bits_of(centre);
    const InputSpec selection = InputSpec{{Runs{{first, first + 99999}}}};
    for (unsigned bit = 0; bit < 32; ++bit) {
      const Bits victim = first + (Bits{bit} * 3119);
      const test::Code subject = test::host_subject("exp", f32, [&](Bits x) {
        return bits_of(good_exp(static_cast<float>(f32.decode(x)))) ^ (x == victim ? Bits{1} << bit : 0);
      });
      const PartialResult found = sweep(subject, book_rule("cr", "exp"), selection);
      ASSERT_EQ(found.failures, 1U) << centre << ", bit " << bit;
      ASSERT_EQ(found.failure.sample.inputs[0], victim);
    }
  }
}

TEST(Sweep, GivesTheSameResultHoweverTheWorkIsCut) {
  const test::Code rough =
      float_subject("exp", [](float x) { return std::exp2(x * std::numbers::log2e_v<float>); });
  for (const InputSpec& selection : {samples(300000, 7), all_between(0x1.fp5, 0x1.08p6)}) {
    const auto expected = essence(sweep(rough, book_rule("cuda", "exp"), selection));
    EXPECT_GT(std::get<1>(expected), 1000U);
    for (const judge::InstructionSet& set : judge::instruction_sets()) {
      for (const unsigned threads : {1U, 5U}) {
        set_thread_count(threads);
        const SweepOptions options{std::string(set.name), std::uint64_t{threads} * 777, 20000};
        EXPECT_EQ(essence(sweep(rough, book_rule("cuda", "exp"), selection, options)), expected) << set.name;
      }
    }
    set_thread_count(0);
  }
}

TEST(Sweep, GivesTheSameResultOnAnyNumberOfQueues) {
  const test::Code rough =
      float_subject("exp", [](float x) { return std::exp2(x * std::numbers::log2e_v<float>); });
  InputSpec searching = samples(300000, 7);
  searching.search_steps = 3;
  set_thread_count(runtime::most_queues);
  for (const InputSpec& input_spec : {searching, all_between(0x1.fp5, 0x1.08p6)}) {
    const auto found_on = [&](unsigned queues) {
      const runtime::DeviceInfo info{.backend = "host", .queues = queues};
      const PartialResult found = sweep(rough, book_rule("cuda", "exp"), input_spec, {"auto", 777, 20000},
                                        std::make_shared<runtime::HostDevice>(info));
      return std::tuple(essence(found), found.error_profile, diagnose(found, f32));
    };
    EXPECT_EQ(found_on(runtime::most_queues), found_on(1));
  }
  set_thread_count(0);
}

TEST(Sweep, IgnoresTheCallersRoundingModeAndFlushing) {
  const std::array subjects{float_subject("exp", good_exp),
                            double_subject("exp", [](double x) { return std::exp(x); })};
  for (const test::Code& subject : subjects) {
    const Format& format = subject.builtin.format;
    const auto found = [&] {
      return essence(sweep(subject, book_rule("cr", "exp", format), test::samples_of("exp", format, 50000)));
    };
    const auto expected = found();
    for (const int rounding : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
      const DefaultFloatEnvironment restored_afterwards;
      std::fesetround(rounding);
#ifdef __x86_64__
      constexpr unsigned flush_inputs_and_results = 0x8040;
      __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_inputs_and_results);
#endif
      EXPECT_EQ(found(), expected) << format.name << ", mode " << rounding;
      EXPECT_EQ(std::fegetround(), rounding);
    }
  }
}

TEST(Sweep, FindsOneWrongResultOfAnOperationOrABesselFunction) {
  const auto expect_found = [](const char* name, const char* book, float start,
                               const std::function<Bits(float)>& right) {
    const Bits first = bits_of(start);
    for (const Bits victim : {first, first + 1, first + 8191, first + 12345, first + 19999}) {
      const test::Code subject = test::host_subject(name, f32, [&](Bits x) {
        return right(static_cast<float>(f32.decode(x))) ^ (x == victim ? 2U : 0U);
      });
      const PartialResult found =
          sweep(subject, book_rule(book, name), InputSpec{{Runs{{first, first + 19999}}}});
      ASSERT_EQ(found.failures, 1U) << name << " at " << victim;
      EXPECT_EQ(found.failure.sample.inputs[0], victim);
    }
  };
  expect_found("negation", "cr", 3, [](float x) { return bits_of(-x); });
  expect_found("sign", "cr", -3, [](float) { return bits_of(-1); });
  expect_found("ilogb", "cr", 9, [](float) { return 3U; });
  expect_found("j0", "cr", 1e6,
               [](float x) { return oracle::Exact(function_named("j0"), f32, bits_of(x)).rounded(); });
}

TEST(Sweep, RanksFiniteResultsForOverflowingValues) {
  const test::Code saturating =
      float_subject("exp", [](float x) { return std::min(good_exp(x), 0x1.fffffep127F); });
  const PartialResult found = sweep(saturating, book_rule("opencl", "exp"), all_between(88, 200));
  EXPECT_EQ(found.ulp.sample.inputs[0], bits_of(200));
  EXPECT_NEAR(found.ulp.judged->error_ulp / (-std::exp(200.0) * 0x1p-104), 1, 1e-12);
  EXPECT_EQ(sweep(saturating, book_rule("opencl", "exp"), samples(20000)).ulp.judged->error_ulp, -HUGE_VAL);
}

TEST(Sweep, DecidesErrorsThatMissTheBoundByAHair) {
  // exp(x) is just above 1 here, so the first error is just under 3 ULP, and the second just over.
  const InputSpec tiny = all_between(0x1p-100, 0x1p-99);
  const PartialResult inside =
      sweep(float_subject("exp", [](float) { return 1 + 0x3p-23F; }), book_rule("opencl", "exp"), tiny);
  const PartialResult outside =
      sweep(float_subject("exp", [](float) { return 1 - 0x3p-23F; }), book_rule("opencl", "exp"), tiny);
  EXPECT_EQ(inside.failures, 0U);
  EXPECT_EQ(outside.failures, size_of(tiny));
  EXPECT_EQ(inside.settled + outside.settled, 0U);
}

TEST(Sweep, SettlesMoreUndecidedInputsThanTheListHolds) {
  const InputSpec tiny = InputSpec{{Runs{{0x10000000, 0x10000000 + 399999}}}};
  const PartialResult found = sweep(float_subject("exp", [](float) { return 1 + 0x1p-23F; }),
                                    test::rule_from("absolute = '2^-23'"), tiny);
  EXPECT_EQ(found.settled, 400000U);
  EXPECT_EQ(found.verdict(), Verdict::pass);
}

class DeviceSweep : public test::OnDevice {
 protected:
  /// The device's square root, with one bit flipped at one input.
  test::Code spoiled_sqrt() {
    const std::map<Language, std::string> uses{
        {Language::opencl, "as_float(as_uint(sqrt({x})) ^ (as_uint({x}) == 0x3f9abcdeu ? 8u : 0u))"},
        {Language::cuda,
         "__uint_as_float(__float_as_uint(sqrtf({x})) ^ (__float_as_uint({x}) == 0x3f9abcdeu ? 8u : 0u))"},
        {Language::ptx,
         "{ .reg .pred p; sqrt.rn.f32 {r}, {x}; setp.eq.u32 p, {x}, 0x3f9abcde; @p xor.b32 {r}, {r}, 8; }"}};
    const Language language = device->info().language;
    return {{language, "sqrt", &function_named("sqrt"), f32, false, uses.at(language)}};
  }
};

TEST_P(DeviceSweep, FindsOneWrongBit) {
  const InputSpec selection = device->info().is_gpu ? all_between(-HUGE_VAL, HUGE_VAL) : all_between(0.5, 4);
  for (const char* judge : {"auto", "device"}) {
    const PartialResult found =
        sweep(spoiled_sqrt(), book_rule("opencl", "sqrt"), selection, {judge}, device);
    EXPECT_EQ(found.failures, 1U) << judge;
    EXPECT_EQ(found.failure.sample.inputs[0], 0x3f9abcdeU);
    EXPECT_THAT(found.all_notes(), testing::IsEmpty());
  }
}

TEST_P(DeviceSweep, DeviceAndHostJudgesGiveTheSameResult) {
  for (const Builtin& builtin : builtins()) {
    const bool chosen = builtin.function->name == "sin" || builtin.function->name == "exp2";
    if (!chosen || builtin.language != device->info().language || builtin.format != f32 || builtin.variant)
      continue;
    const auto judged_on = [&](const char* judge) {
      return essence(sweep(test::code_on(*device, builtin), test::rule_from("ulp = 0.6"), samples(1U << 22U),
                           {judge}, device));
    };
    const auto on_host = judged_on("host");
    EXPECT_GT(std::get<1>(on_host), 0U);
    EXPECT_EQ(judged_on("device"), on_host) << builtin.name;
  }
}

TEST_P(DeviceSweep, TheShortcutsForLevelRunsAndMatchesMissNothing) {
  const Language language = device->info().language;
  if (language == Language::ptx) GTEST_SKIP() << "the subjects are written in C";
  struct Case {
    const char* function;
    double low;
    double high;
    const char* rule;
    std::string fault;  ///< Of the right result r.
    std::uint64_t failures;
  };
  for (const auto& [function, low, high, rule, fault, failures] : std::vector<Case>{
           {"exp", 1.5, 1.52, "ulp = 3", "x == 1.51f ? (x - x) / (x - x) : r", 1},
           {"exp", 1.5, 1.52, "ulp = 3", "x == 1.51f ? r + 0x1p-19f : r", 1},
           {"exp", 1.5, 1.52, "ulp = 3", "r", 0},
           {"exp", 0.69, 0.7, "ulp = 3.6", "x == 0.693f ? r + 0x5p-23f : r > 2.0f ? r + 0x3p-22f : r", 1},
           {"exp", -104.6, -104.4, "accuracy = 'correctly rounded'", "x == -104.5f ? -0.0f : r", 1},
           {"exp", 1.5, 1.52, "where = 'x >= 1.51'\nabsolute = 3e-7\n---\nulp = 3",
            "x == 1.505f || x == 1.515f ? r + 0x1p-20f : x == 1.506f ? r + 0x1p-19f : r", 2},
           // Each fault leaves one thread's inputs for the whole group to examine.
           {"exp", 1.5, 1.52, "ulp = 3", "x == 1.5f || x == 1.501f || x == 1.512f || x == 1.52f ? 1.0f : r",
            4},
           {"fabs", 1.5, 1.52, "ulp = 3", "r + 0x1p-23f", 0},
           {"assignment", 1.5, 1.52, "ulp = 0", "x == 1.51f ? 1.5f : x", 1},
           // It has no pattern, so each result is matched with its value.
           {"saturate", 0.5, 0.51, "ulp = 0", "x == 0.505f ? 0.5f : x", 1},
           {"sign", 1.5, 1.52, "ulp = 0", "x == 1.51f ? -1.0f : 1.0f", 1},
           {"sign", 1.5, 1.5 + 0x1p-10, "ulp = 0", "-1.0f", 8193},
           {"exp", 200, 201, "ulp = 3", "x == 200.5f ? 1.0f : r", 1},
           {"negation", 1.5, 1.52, "ulp = 0", "-x", 0},
           {"negation", 1.5, 1.52, "ulp = 0", "x == 1.51f ? x : -x", 1},
           {"negation", 1.5, 1.5, "ulp = 0\nstrict = true", "-x", 1}}) {
    const std::string use = fmt::format("0.0f; {{ const float r = (float){}((double)x); first = {}; }}",
                                        function == std::string_view("exp") ? "exp" : "fabs", fault);
    const auto judged_on = [&, name = function, input_spec = all_between(low, high),
                            text = rule](const char* judge) {
      return sweep({{language, name, &function_named(name), f32, false, use}},
                   test::book_from(text, "", name).rule_for(function_named(name), "", f32), input_spec,
                   {judge}, device);
    };
    const PartialResult found = judged_on("device");
    EXPECT_EQ(found.failures, failures) << fault;
    EXPECT_EQ(essence(found), essence(judged_on("portable"))) << fault;
  }
}

TEST_P(DeviceSweep, FindsOneWrongFractionOfEachKind) {
  if (device->info().language != Language::opencl) GTEST_SKIP() << "only OpenCL has fract";
  test::Code subject = test::code_on(*device, *std::ranges::find_if(builtins(), [](const Builtin& builtin) {
    return builtin.language == Language::opencl && builtin.name == "fract" && builtin.format == f32;
  }));
  subject.builtin.use += "; if (as_uint({x}) % 0x10000 == 777) first = as_float(as_uint(first) ^ 1)";
  for (const double start : {0.3, -0.3, -0x1p-20, -0x1p-30, -3.0, 0x1p30}) {
    const Bits first = f32.encode(start) & ~Bits{0xffff};
    const auto judged_on = [&](const char* judge) {
      return sweep(subject, book_rule("opencl", "fract"), {{{{first, first + 0xffff}}}}, {judge}, device);
    };
    const PartialResult found = judged_on("device");
    EXPECT_EQ(found.failures, 1U) << start;
    EXPECT_EQ(essence(found), essence(judged_on("portable"))) << start;
  }
}

TEST_P(DeviceSweep, IntegersWhoseBitsAreThoseOfNansAreNotAlike) {
  const Language language = device->info().language;
  if (language == Language::ptx) GTEST_SKIP() << "the subject is written in C";
  const Builtin ilogb{language, "ilogb", &function_named("ilogb"), f32, false, "({x} == 0.51f ? -2 : -1)"};
  const PartialResult found =
      sweep({ilogb}, book_rule("opencl", "ilogb"), all_between(0.5, 0.52), {"device"}, device);
  EXPECT_EQ(found.failures, 1U);
}

TEST_P(DeviceSweep, AKernelThatDoesNotBuildIsAnErrorWithTheLog) {
  test::Code broken = spoiled_sqrt();
  broken.builtin.own = std::make_shared<OwnCode>();
  broken.builtin.use =
      device->info().language == Language::ptx ? "no_such_thing.f32 {r}, {x};" : "no_such_thing({x})";
  EXPECT_THAT([&] { sweep(broken, book_rule("cr", "sqrt"), samples(1000), {}, device); },
              ThrowsMessage<DeviceError>(HasSubstr("no_such_thing")));
}

TEST(Widths, OneBadLaneFailsOnlyItsWidth) {
  const auto device = test::device_if_present("opencl");
  if (!device) GTEST_SKIP() << "opencl is absent";
  const std::string use = "fabs({x}); if (vec_step({T}) == 4) ((int*)&first)[2] ^= 1";
  for (const char* judge : {"host", "device"}) {
    const InputSpec input_spec = all_between(1, 1.01);
    const std::vector found =
        test::sweep_of({{Language::opencl, "fabs", &function_named("fabs"), f32, false, use}},
                       book_rule("cr", "fabs"), input_spec, {judge}, device, {1, 2, 4, 16})
            ->run();
    for (std::size_t index = 0; index < 4; ++index)
      EXPECT_EQ(found.at(index).verdict(), index == 2 ? Verdict::fail : Verdict::pass) << index;
    // It also fails in that lane of the vectors of unrelated inputs.
    EXPECT_GE(found[2].failures + 32, size_of(input_spec) / 4);
    EXPECT_LE(found[2].failures, 32 + ((size_of(input_spec) + found[2].neighbour_inputs) / 4));
    EXPECT_THAT(found[2].all_notes(), testing::Contains(HasSubstr("differ from the scalar's")));
    EXPECT_THAT(diagnose(found[2], f32), testing::Contains(HasSubstr("only in lane 2")));
  }
}

TEST(Widths, ThatDifferAreEachRankedWhereTheValueOverflows) {
  const auto device = test::device_if_present("opencl");
  if (!device) GTEST_SKIP() << "opencl is absent";
  const std::string use = "({T})(vec_step({T}) == 1 ? 1.0f : 2.0f)";
  InputSpec input_spec = all_between(-0x1p-130, 0x1p-130);
  input_spec.samples = 1U << 14U;
  const auto widths =
      test::sweep_of({{Language::opencl, "reciprocal", &function_named("reciprocal"), f32, false, use}},
                     book_rule("opencl", "reciprocal"), input_spec, {}, device, {1, 4});
  for (const PartialResult& each : widths->run()) EXPECT_EQ(each.failures, input_spec.samples);
}

INSTANTIATE_TEST_SUITE_P(On, DeviceSweep, testing::Values("opencl", "cuda", "ptx"), test::backend_name);

}  // namespace
}  // namespace ulpscope::measure
