// The subject interface serves more than kernels and arrays of one type.

#include <cmath>
#include <cstring>

#include "judge/inputs.hpp"
#include "subject/array_subject.hpp"
#include "support/support.hpp"

namespace ulpscope::subject {
namespace {

constexpr Format one_byte{.name = "e5m2", .width = 8, .precision = 3};

/// exp, from one format to another.
measure::PartialResult swept_exp(const Format& from, const Format& to, measure::InputSpec inputs,
                                 const std::function<Bits(double)>& narrow) {
  const auto function = [=](std::span<const std::byte* const> arguments, std::span<std::byte* const> results,
                            std::size_t count) {
    const auto in = static_cast<std::size_t>(from.bytes());
    const auto out = static_cast<std::size_t>(to.bytes());
    for (std::size_t at = 0; at < count; ++at) {
      Bits bits = 0;
      std::memcpy(&bits, arguments[0] + (at * in), in);
      bits = narrow(std::exp(from.decode(bits)));
      std::memcpy(results[0] + (at * out), &bits, out);
    }
  };
  const Builtin builtin{.name = "exp", .function = &function_named("exp"), .format = from};
  const auto subject = std::make_shared<ArraySubject>(test::device_if_present("host"), builtin, 1, function,
                                                      std::vector<Signature>{{{from}, to}});
  return measure::Sweep::make({subject}, test::book_rule("cr", "exp"), std::move(inputs))->run().front();
}

TEST(Signatures, AResultIsJudgedInItsOwnFormat) {
  for (const auto& formats : {std::pair{f32, bf16}, {f32, one_byte}, {f16, f32}}) {
    const Format from = formats.first;
    const Format to = formats.second;
    SCOPED_TRACE(to.name);
    const auto found = [&](Rounding rounding) {
      measure::InputSpec inputs = test::all_between(-4, 4, from);
      inputs.samples = 2000;
      return swept_exp(from, to, inputs, [&](double value) { return to.encode(value, rounding); });
    };
    const measure::PartialResult rounded = found(Rounding::nearest_even);
    EXPECT_EQ(rounded.verdict(), Verdict::pass);
    EXPECT_NEAR(rounded.ulp.score, 0.49, 0.01);
    const measure::PartialResult truncated = found(Rounding::toward_zero);
    EXPECT_EQ(truncated.verdict(), Verdict::fail);
    EXPECT_NEAR(truncated.ulp.score, 0.99, 0.01);
  }
}

TEST(Signatures, RoundingTwiceFails) {
  // exp reaches 1 + 2^-8, a tie in bf16, in the middle of this range.
  const double tie = std::log(1 + 0x1p-8);
  const measure::InputSpec inputs = test::all_between(tie - 0x1p-22, tie + 0x1p-22);
  EXPECT_EQ(swept_exp(f32, bf16, inputs, [](double value) { return bf16.encode(value); }).failures, 0U);
  EXPECT_GT(swept_exp(f32, bf16, inputs, [](double value) { return bf16.encode(static_cast<float>(value)); })
                .failures,
            100U);
}

/// Another process computes the results, and they are copied into the device's memory. The process is `tr`,
/// which copies bytes but turns 0x5a into 0x5b.
class ProcessSubject : public Subject {
 public:
  using Subject::Subject;

  std::unique_ptr<Caller> caller(const judge::InputMode& mode) override {
    return std::make_unique<Piping>(mode);
  }

 private:
  class Piping : public Caller {
   public:
    explicit Piping(const judge::InputMode& mode) : mode_(mode) {}

    void fill_results(const Batch& batch) override {
      const std::span values(reinterpret_cast<std::uint32_t*>(batch.results->storage().data()),
                             batch.results->view<std::uint32_t>().size());
      for (const judge::Tile& tile : batch.tiles()) {
        for (std::uint64_t index = 0; index < tile.inputs.count; ++index) {
          values[tile.offset + index] = static_cast<std::uint32_t>(
              batch.is_list() ? batch.listed_arguments()[index]
                              : judge::argument_at(mode_, tile.inputs, 0, index, batch.seed));
        }
      }
      const std::span bytes = std::as_writable_bytes(values);
      const std::string sent =
          folder_.write("inputs", {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
      test::run_shell("LC_ALL=C tr Z '[' <" + sent)
          .out.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
      for (std::uint32_t& value : values) value ^= static_cast<std::uint32_t>(batch.salt);
      batch.plan->send(*batch.results);
    }

   private:
    judge::InputMode mode_;
    test::ScratchFolder folder_;
  };
};

class OtherProcess : public test::OnDevice {};

TEST_P(OtherProcess, IsSweptGuardedAndSearchedLikeAnySubject) {
  const Builtin copy{.language = device->info().language,
                     .name = "tr",
                     .function = &function_named("assignment"),
                     .format = f32};
  const auto found = [&](const measure::InputSpec& inputs) {
    return measure::Sweep::make({std::make_shared<ProcessSubject>(device, copy, 1)},
                                test::book_rule("cr", "assignment"), inputs,
                                {.judge = GetParam() == "host" ? "auto" : "device"})
        ->run()
        .front();
  };
  measure::InputSpec inputs{{{{0x3f800000, 0x3f80ffff}}}};
  const measure::PartialResult all = found(inputs);
  EXPECT_EQ(all.failures, 511U);
  EXPECT_EQ(all.ulp.sample.inputs, Inputs{0x3f805a5a});
  inputs.samples = 1000;
  inputs.search_steps = 3;
  EXPECT_EQ(found(inputs).ulp.score, 257);
}

INSTANTIATE_TEST_SUITE_P(On, OtherProcess, testing::Values("host", "opencl", "cuda"), test::backend_name);

}  // namespace
}  // namespace ulpscope::subject
