// Functions with two outputs, which share one run of the subject.

#include <atomic>
#include <cmath>
#include <cstring>

#include "core/parallel.hpp"
#include "runtime/host_device.hpp"
#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

using OutputPair = std::array<std::uint32_t, 2>;

Subject pair_subject(const char* name, const std::function<OutputPair(float)>& compute) {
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

Measurement swept_pair(const Subject& subject, const spec::Rule& rule, const Demand& demand,
                       const SweepOptions& options = {},
                       const std::shared_ptr<runtime::Device>& device = test::device_if_present("host")) {
  return Sweep(device, subject, rule, demand, options).run().back();
}

auto outcome_of(const Measurement& measurement) {
  const Findings& found = measurement.findings;
  return std::tuple(found.inputs, found.failures, found.excused, found.ulp.sample, found.failure.sample,
                    found.landscape, measurement.standing.judged);
}

TEST(Outputs, ComeFromOneCallAtEachInput) {
  std::atomic<std::uint64_t> calls = 0;
  const Subject counting = pair_subject("sincos", [&](float x) {
    ++calls;
    return good_sincos(x);
  });
  const Measurement found = swept_pair(counting, pair_rule("sincos", "ulp = 1"), test::all_between(0.9, 1.1));
  EXPECT_EQ(found.verdict, Verdict::pass);
  EXPECT_EQ(found.standing.judged, 2 * Count{found.findings.inputs});
  // The guards make some calls of their own, and the first calls are repeated.
  EXPECT_LT(calls, found.findings.inputs + 100000);
}

TEST(Outputs, OneWrongResultIsFoundInEither) {
  const Function& sincos = function_named("sincos");
  for (const std::size_t output : {0, 1}) {
    for (const float victim : {0.99F, 1.0F, 1.01F}) {
      const Subject spoiled = pair_subject("sincos", [=](float x) {
        OutputPair given = good_sincos(x);
        given.at(output) += x == victim ? 2 : 0;
        return given;
      });
      const Findings found =
          swept_pair(spoiled, pair_rule("sincos", "ulp = 1"), test::all_between(0.99F, 1.01F), {"auto", 777})
              .findings;
      EXPECT_EQ(found.failures, 1U);
      EXPECT_EQ(found.failure.sample.output, &sincos.outputs[output]);
      EXPECT_EQ(found.failure.sample.inputs[0], test::bits_of(victim));
    }
  }
}

TEST(Outputs, AreEachJudgedWhenTheOthersUndecidedInputsOverflow) {
  const Demand tiny{{Runs{{0x10000000, 0x10000000 + 299999}}}};
  const Subject subject = pair_subject("sincos", [](float x) {
    // The sine is off by the bound to within a hair, and the cosine is wrong once.
    return OutputPair{static_cast<std::uint32_t>(f32.encode(0x1p-23)),
                      static_cast<std::uint32_t>(f32.encode(f32.encode(x) == 0x10040000 ? 2 : 1))};
  });
  const Findings found = swept_pair(subject, pair_rule("sincos", "absolute = '2^-23'"), tiny).findings;
  EXPECT_GE(found.settled, 300000U);
  EXPECT_EQ(found.failures, 1U);
}

TEST(Outputs, EachDrawsSamplesToItsOwnCells) {
  const Function& sincos = function_named("sincos");
  const spec::Rule rule = pair_rule("sincos", "ulp = 1");
  const std::array<Standard, 2> outputs{
      {{&sincos.outputs.front(), f32, &rule}, {&sincos.outputs.back(), f32, &rule}}};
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

TEST(Outputs, GiveTheSameResultOnAnyQueuesAndInAnyStints) {
  const auto sweep_on = [](unsigned queues) {
    return Sweep(std::make_shared<runtime::HostDevice>(runtime::DeviceInfo{.queues = queues}),
                 pair_subject("sincos", good_sincos), pair_rule("sincos", "ulp = 0.4"),
                 test::samples_of("sincos", f32, 300000), {"auto", 777, 8000});
  };
  set_thread_count(runtime::most_queues);
  const Measurement whole = sweep_on(1).run().front();
  ASSERT_GT(whole.findings.failures, 0U);
  Sweep shared = sweep_on(runtime::most_queues);
  EXPECT_EQ(outcome_of(shared.run().front()), outcome_of(whole));

  Measurement sum;
  unsigned stints = 0;
  for (std::uint64_t place = 0; place < Part::whole; ++stints) {
    const Yield yield = shared.work({.part = {place, Part::whole}, .seconds = 0}, {});
    sum.findings.add(yield.measurements.front().findings);
    sum.standing.judged += yield.measurements.front().standing.judged;
    place = yield.end;
  }
  set_thread_count(0);
  EXPECT_GT(stints, 3U);
  EXPECT_EQ(outcome_of(sum), outcome_of(whole));
}

TEST(Outputs, WrongSignsOfGammaAreEachCounted) {
  const Subject subject = pair_subject("lgamma_r", [](float x) {
    int sign = 0;
    const double value = lgamma_r(static_cast<double>(x), &sign);
    if (x == std::floor(x)) sign = 0;
    if (f32.encode(x) % 1000 == 7) sign += 1;
    return OutputPair{static_cast<std::uint32_t>(f32.encode(value)), static_cast<std::uint32_t>(sign)};
  });
  for (const double start : {-0.25, -1.0, -1000.0, -0x1p22, -0x1p30}) {
    const Bits first = f32.encode(start);
    const Demand demand{{Runs{{first, first + 15999}}}};
    const spec::Rule rule = pair_rule("lgamma_r", "ulp = 1");
    const Measurement found = swept_pair(subject, rule, demand);
    EXPECT_EQ(found.findings.failures, 16U) << start;
    EXPECT_EQ(outcome_of(found), outcome_of(swept_pair(subject, rule, demand, {"portable"}))) << start;
  }
}

TEST(Outputs, SignsOfGammaThatRepeatAreCountedInEachPeriod) {
  const Subject subject = pair_subject("lgamma_r", [](float x) {
    // C gives 1 at a pole, where OpenCL demands 0.
    int sign = 0;
    const double value = lgamma_r(static_cast<double>(x), &sign);
    return OutputPair{static_cast<std::uint32_t>(f32.encode(value)), static_cast<std::uint32_t>(sign)};
  });
  for (const auto& [start, poles] : {std::pair{-0x1p22, 32768U}, {-0x1p17, 1024U}, {-0x1p10, 8U}}) {
    const Demand demand{{Runs{{f32.encode(start), f32.encode(start) + 65535}}}};
    const Findings found = swept_pair(subject, pair_rule("lgamma_r", "ulp = 1"), demand).findings;
    EXPECT_EQ(found.failures, poles) << start;
    EXPECT_EQ(found.failure.sample.inputs[0], f32.encode(start));
  }
}

TEST(Outputs, ASignOfGammaThatNeverChangesIsWrongHalfTheTime) {
  const Subject subject = pair_subject("lgamma_r", [](float x) {
    int sign = 0;
    return OutputPair{static_cast<std::uint32_t>(f32.encode(lgamma_r(static_cast<double>(x), &sign))),
                      x == std::floor(x) ? 0U : ~0U};
  });
  const Demand demand{{Runs{{f32.encode(-0x1p17), f32.encode(-0x1p17) + 65535}}}};
  EXPECT_EQ(swept_pair(subject, pair_rule("lgamma_r", "ulp = 1"), demand).findings.failures,
            (65536U - 1024) / 2);
}

class DeviceOutputs : public test::OnDevice {
 protected:
  Subject frexp_with(const std::string& fault) {
    Subject subject = subject_on(*device, *std::ranges::find_if(builtins(), [&](const Builtin& builtin) {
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
      const Findings found = swept_pair(frexp_with(fault), pair_rule("frexp", "ulp = 0"),
                                        test::all_between(-12.2, -12), {judge}, device)
                                 .findings;
      ASSERT_EQ(found.failures, 1U) << judge;
      EXPECT_EQ(found.failure.sample.output->label, label);
      EXPECT_EQ(found.failure.sample.inputs[0], test::bits_of(-12.1F));
    }
  }
}

TEST_P(DeviceOutputs, OneBadLaneOfTheSecondFailsOnlyItsWidth) {
  if (device->info().language != Language::opencl) GTEST_SKIP() << "only OpenCL has vectors";
  Demand demand = test::all_between(1, 1.01);
  demand.widths = {1, 3, 4, 16};
  for (const char* judge : {"device", "host"}) {
    Sweep sweep(device, frexp_with("if ({n} == 4) ((int*)&second)[2] ^= 2"), pair_rule("frexp", "ulp = 0"),
                demand, {judge});
    for (const Measurement& each : sweep.run()) {
      EXPECT_GE(each.findings.failures, each.width == 4 ? (each.findings.inputs / 4) - 32 : 0);
      EXPECT_LE(each.findings.failures,
                each.width == 4 ? ((each.findings.inputs + each.neighbour_inputs) / 4) + 32 : 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, DeviceOutputs, testing::Values("opencl", "cuda"), test::backend_name);

}  // namespace
}  // namespace ulpscope::measure
