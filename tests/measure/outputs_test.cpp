// Functions with two outputs, which share one run of the subject.

#include <atomic>
#include <cmath>
#include <cstring>

#include "os/parallel.hpp"
#include "runtime/host_device.hpp"
#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

using OutputPair = std::array<std::uint32_t, 2>;

test::Code pair_subject(const char* name, const std::function<OutputPair(float)>& compute) {
  const auto native = [=](std::span<const std::byte* const> arguments, std::span<std::byte* const> results,
                          std::size_t count) {
    for (std::size_t at = 0; at < count * sizeof(float); at += sizeof(float)) {
      float x = 0;
      std::memcpy(&x, arguments[0] + at, sizeof x);
      const OutputPair given = compute(x);
      for (std::size_t output = 0; output < given.size(); ++output)
        std::memcpy(results[output] + at, &given.at(output), sizeof x);
    }
  };
  return {{.name = name, .function = &function_named(name), .format = f32}, native};
}

OutputPair good_sincos(float x) {
  return {static_cast<std::uint32_t>(f32.encode(std::sin(static_cast<double>(x)))),
          static_cast<std::uint32_t>(f32.encode(std::cos(static_cast<double>(x))))};
}

spec::Rule pair_rule(const char* name, const std::string& body) {
  return test::book_from(body, "", name).rule_for(function_named(name), "", f32);
}

auto outcome_of(const PartialResult& found) {
  return std::tuple(found.inputs, found.failures, found.excused, found.ulp.sample, found.failure.sample,
                    found.error_profile, found.results);
}

TEST(Outputs, ComeFromOneCallAtEachInput) {
  std::atomic<std::uint64_t> calls = 0;
  const test::Code counting = pair_subject("sincos", [&](float x) {
    ++calls;
    return good_sincos(x);
  });
  const PartialResult found =
      test::sweep(counting, pair_rule("sincos", "ulp = 1"), test::all_between(0.9, 1.1));
  EXPECT_EQ(found.verdict(), Verdict::pass);
  EXPECT_EQ(found.results, 2 * Count{found.inputs});
  // The guards make some calls of their own, and the first calls are repeated.
  EXPECT_LT(calls, found.inputs + (Count{2} * subject::first_call_inputs));
}

TEST(Outputs, OneWrongResultIsFoundInEither) {
  for (const std::size_t output : {0, 1}) {
    for (const float victim : {0.99F, 1.0F, 1.01F}) {
      const test::Code spoiled = pair_subject("sincos", [=](float x) {
        OutputPair given = good_sincos(x);
        given.at(output) += x == victim ? 2 : 0;
        return given;
      });
      const PartialResult found = test::sweep(spoiled, pair_rule("sincos", "ulp = 1"),
                                              test::all_between(0.99F, 1.01F), {"auto", 777});
      EXPECT_EQ(found.failures, 1U);
      EXPECT_EQ(found.failure.sample.output, output);
      EXPECT_EQ(found.failure.sample.inputs[0], test::bits_of(victim));
    }
  }
}

TEST(Outputs, AreEachJudgedWhenTheOthersUndecidedInputsOverflow) {
  const InputSpec tiny{{Runs{{0x10000000, 0x10000000 + 299999}}}};
  const test::Code subject = pair_subject("sincos", [](float x) {
    // The sine is off by the bound to within a hair, and the cosine is wrong once.
    return OutputPair{static_cast<std::uint32_t>(f32.encode(0x1p-23)),
                      static_cast<std::uint32_t>(f32.encode(f32.encode(x) == 0x10040000 ? 2 : 1))};
  });
  const PartialResult found = test::sweep(subject, pair_rule("sincos", "absolute = '2^-23'"), tiny);
  EXPECT_GE(found.settled, 300000U);
  EXPECT_EQ(found.failures, 1U);
}

TEST(Outputs, EachDrawsSamplesToItsOwnCells) {
  const Function& sincos = function_named("sincos");
  const spec::Rule rule = pair_rule("sincos", "ulp = 1");
  const std::array<Contract, 2> outputs{test::contract_of(sincos.outputs.front(), f32, rule),
                                        test::contract_of(sincos.outputs.back(), f32, rule, 1)};
  runtime::Profile profile;
  const std::vector layouts = lay_out(outputs, test::samples_of("sincos", f32, 1U << 20U), 1000, profile);
  ASSERT_EQ(layouts[0].tiles.size(), layouts[1].tiles.size());
  for (const Layout& layout : layouts) {
    std::vector<bool> is_sampled(layout.patches.size());
    for (std::size_t index = 0; index < layout.tiles.size(); ++index) {
      const Tile& tile = layout.tiles[index];
      ASSERT_EQ(tile.inputs.serial, layouts[0].tiles[index].inputs.serial);
      for (const std::uint64_t end : {std::uint64_t{0}, tile.inputs.count - 1})
        ASSERT_TRUE(layout.patches[tile.cell].run.contains(layout.selection.inputs(tile.inputs, end)[0]));
      is_sampled[tile.cell] = true;
    }
    EXPECT_EQ(std::ranges::count(is_sampled, false), 0);
  }
}

TEST(Outputs, GiveTheSameResultOnAnyQueuesAndInAnyWorkItems) {
  const auto sweep_on = [](unsigned queues) {
    return test::sweep_of(pair_subject("sincos", good_sincos), pair_rule("sincos", "ulp = 0.4"),
                          test::samples_of("sincos", f32, 300000), {"auto", 777, 8000},
                          std::make_shared<runtime::HostDevice>(runtime::DeviceInfo{.queues = queues}));
  };
  set_thread_count(runtime::most_queues);
  const PartialResult whole = sweep_on(1)->run().front();
  ASSERT_GT(whole.failures, 0U);
  const auto shared = sweep_on(runtime::most_queues);
  EXPECT_EQ(outcome_of(shared->run().front()), outcome_of(whole));

  PartialResult sum;
  unsigned items = 0;
  for (std::uint64_t place = 0; place < InputRange::whole; ++items) {
    const WorkDone done = shared->work({.range = {place, InputRange::whole}, .seconds = 0});
    sum.add(done.results.front());
    place = done.end;
  }
  set_thread_count(0);
  EXPECT_GT(items, 3U);
  EXPECT_EQ(outcome_of(sum), outcome_of(whole));
}

TEST(Outputs, WrongSignsOfGammaAreEachCounted) {
  const test::Code subject = pair_subject("lgamma_r", [](float x) {
    int sign = 0;
    const double value = lgamma_r(static_cast<double>(x), &sign);
    if (x == std::floor(x)) sign = 0;
    if (f32.encode(x) % 1000 == 7) sign += 1;
    return OutputPair{static_cast<std::uint32_t>(f32.encode(value)), static_cast<std::uint32_t>(sign)};
  });
  for (const double start : {-0.25, -1.0, -1000.0, -0x1p22, -0x1p30}) {
    const Bits first = f32.encode(start);
    const InputSpec input_spec{{Runs{{first, first + 15999}}}};
    const spec::Rule rule = pair_rule("lgamma_r", "ulp = 1");
    const PartialResult found = test::sweep(subject, rule, input_spec);
    EXPECT_EQ(found.failures, 16U) << start;
    EXPECT_EQ(outcome_of(found), outcome_of(test::sweep(subject, rule, input_spec, {"portable"}))) << start;
  }
}

TEST(Outputs, SignsOfGammaThatRepeatAreCountedInEachPeriod) {
  const test::Code subject = pair_subject("lgamma_r", [](float x) {
    // C gives 1 at a pole, where OpenCL demands 0.
    int sign = 0;
    const double value = lgamma_r(static_cast<double>(x), &sign);
    return OutputPair{static_cast<std::uint32_t>(f32.encode(value)), static_cast<std::uint32_t>(sign)};
  });
  for (const auto& [start, poles] : {std::pair{-0x1p22, 32768U}, {-0x1p17, 1024U}, {-0x1p10, 8U}}) {
    const InputSpec input_spec{{Runs{{f32.encode(start), f32.encode(start) + 65535}}}};
    const PartialResult found = test::sweep(subject, pair_rule("lgamma_r", "ulp = 1"), input_spec);
    EXPECT_EQ(found.failures, poles) << start;
    EXPECT_EQ(found.failure.sample.inputs[0], f32.encode(start));
  }
}

TEST(Outputs, ASignOfGammaThatNeverChangesIsWrongHalfTheTime) {
  const test::Code subject = pair_subject("lgamma_r", [](float x) {
    int sign = 0;
    return OutputPair{static_cast<std::uint32_t>(f32.encode(lgamma_r(static_cast<double>(x), &sign))),
                      x == std::floor(x) ? 0U : ~0U};
  });
  const InputSpec input_spec{{Runs{{f32.encode(-0x1p17), f32.encode(-0x1p17) + 65535}}}};
  EXPECT_EQ(test::sweep(subject, pair_rule("lgamma_r", "ulp = 1"), input_spec).failures, (65536U - 1024) / 2);
}

class DeviceOutputs : public test::OnDevice {
 protected:
  test::Code frexp_with(const std::string& fault) {
    test::Code subject =
        test::code_on(*device, *std::ranges::find_if(builtins(), [&](const Builtin& builtin) {
          return builtin.language == device->info().language && builtin.function->name == "frexp" &&
                 builtin.format == f32;
        }));
    subject.builtin.use += "; " + fault;
    return subject;
  }
};

TEST_P(DeviceOutputs, OneWrongResultIsFoundInEither) {
  for (const auto& [fault, label] : {std::pair{"if ({x} == -12.1f) first *= 2", "significand"},
                                     {"if ({x} == -12.1f) ++second", "exponent"}}) {
    for (const char* judge : {"device", "host", "portable"}) {
      const PartialResult found = test::sweep(frexp_with(fault), pair_rule("frexp", "ulp = 0"),
                                              test::all_between(-12.2, -12), {judge}, device);
      ASSERT_EQ(found.failures, 1U) << judge;
      EXPECT_EQ(function_named("frexp").outputs.at(found.failure.sample.output).label, label);
      EXPECT_EQ(found.failure.sample.inputs[0], test::bits_of(-12.1F));
    }
  }
}

TEST_P(DeviceOutputs, OneBadLaneOfTheSecondFailsOnlyItsWidth) {
  if (device->info().language != Language::opencl) GTEST_SKIP() << "only OpenCL has vectors";
  for (const char* judge : {"device", "host"}) {
    const std::vector found =
        test::sweep_of(frexp_with("if ({n} == 4) ((int*)&second)[2] ^= 2"), pair_rule("frexp", "ulp = 0"),
                       test::all_between(1, 1.01), {judge}, device, {1, 3, 4, 16})
            ->run();
    EXPECT_EQ(found[0].failures + found[1].failures + found[3].failures, 0U);
    EXPECT_GE(found[2].failures, (found[2].inputs / 4) - 32);
    EXPECT_LE(found[2].failures, ((found[2].inputs + found[2].neighbour_inputs) / 4) + 32);
  }
}

INSTANTIATE_TEST_SUITE_P(On, DeviceOutputs, testing::Values("opencl", "cuda"), test::backend_name);

}  // namespace
}  // namespace ulpscope::measure
