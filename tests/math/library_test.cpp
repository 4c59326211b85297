#include "math/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include <algorithm>
#include <cmath>
#include <random>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "spec/assess.hpp"
#include "support/support.hpp"

namespace ulpscope::math {
namespace {

constexpr std::array both_variants{Variant::fused, Variant::no_fma};

std::string label_of(const Entry& entry) {
  return fmt::format("{}_{}", entry.function->name, entry.format.name);
}

spec::Rule claimed_rule(const Entry& entry, Variant variant) {
  static const std::array books{spec::load_book("portable"), spec::load_book("portable-no-fma")};
  return books.at(static_cast<std::size_t>(variant)).rule_for(*entry.function, "", entry.format);
}

void expect_to_pass(const Entry& entry, const ArrayFunction& native, spec::Rule rule,
                    measure::InputSpec input_spec) {
  const test::Code subject{{.name = entry.function->name, .function = entry.function, .format = entry.format},
                           native};
  const measure::PartialResult found = test::sweep(subject, std::move(rule), std::move(input_spec));
  EXPECT_EQ(found.verdict(), Verdict::pass)
      << label_of(entry) << fmt::format(" at {:#x}", fmt::join(found.failure.sample.inputs, ", "));
}

measure::InputSpec anywhere(const Entry& entry) {
  return test::samples_of(entry.function->name, entry.format, 1U << 14U);
}

Bits result_at(const Entry& entry, Variant variant, std::size_t output, const Inputs& inputs) {
  return test::host_result(entry.native(variant), inputs, output);
}

/// The largest error of any output, on the measure of the claim. None may break the rule.
double error_at(const Entry& entry, Variant variant, const std::vector<double>& arguments) {
  Inputs inputs;
  for (const double argument : arguments) inputs.push_back(entry.format.encode(argument));
  const spec::Rule rule = claimed_rule(entry, variant);
  double largest = 0;
  std::size_t number = 0;
  for (const Function* output : entry.function->outputs_at()) {
    const spec::Assessment found =
        spec::assess(rule, *output, entry.format, inputs, result_at(entry, variant, number++, inputs));
    EXPECT_EQ(found.outcome, spec::Outcome::conforms)
        << label_of(entry) << fmt::format(" at {:a}", fmt::join(arguments, ", "));
    largest = std::max(largest, std::abs(entry.claim(variant).is_absolute ? found.error : found.ulp_error));
  }
  return largest;
}

class PortableFunction : public testing::TestWithParam<const Entry*> {
 protected:
  const Entry& entry = *GetParam();
};

INSTANTIATE_TEST_SUITE_P(Library, PortableFunction, testing::ValuesIn([] {
                           std::vector<const Entry*> entries;
                           for (const Entry& entry : library()) entries.push_back(&entry);
                           return entries;
                         }()),
                         [](const auto& named) { return label_of(*named.param); });

TEST_P(PortableFunction, KeepsItsBound) {
  for (const Variant variant : both_variants) {
    spec::Rule rule = claimed_rule(entry, variant);
    rule.may_flush = false;
    expect_to_pass(entry, entry.native(variant), rule, anywhere(entry));
  }
}

#ifdef __x86_64__
TEST_P(PortableFunction, KeepsItsBoundWithoutFmaWhereSubnormalsAreFlushed) {
  const auto flushing = [&](auto... arguments) {
    constexpr unsigned flush_results_and_operands = 0x8040;
    const unsigned saved = _mm_getcsr();
    _mm_setcsr(saved | flush_results_and_operands);
    entry.native(Variant::no_fma)(arguments...);
    _mm_setcsr(saved);
  };
  expect_to_pass(entry, flushing, claimed_rule(entry, Variant::no_fma), anywhere(entry));
}
#endif

TEST_P(PortableFunction, ClaimsWhatItsBookSaysAndErrsAsRecorded) {
  const oracle::Box point = oracle::point_of(*entry.function, Signature::of(*entry.function, entry.format),
                                             Inputs(entry.function->arity(), entry.format.encode(2)));
  for (const Variant variant : both_variants) {
    const Claim& claim = entry.claim(variant);
    const spec::Clause clause = claimed_rule(entry, variant).clause_at(point);
    EXPECT_EQ(claim.is_absolute, clause.accuracy == spec::Accuracy::absolute);
    EXPECT_EQ(claim.bound, clause.is_rounded() ? 0.5 : clause.allowance(point).high);
    ASSERT_EQ(claim.worst_input.empty(), claim.bound == 0);
    if (claim.bound == 0) continue;
    const double error = error_at(entry, variant, claim.worst_input);
    EXPECT_LE(error, claim.worst_error);
    EXPECT_GT(error, claim.worst_error * 0.99);
  }
}

TEST_P(PortableFunction, NeedsOnlyWordsAndItsOwnFormat) {
  const ir::Type real = entry.format == f32 ? ir::Type::f32 : ir::Type::f64;
  for (const Variant variant : both_variants) {
    const ir::Kernel code = entry.trace(variant);
    EXPECT_EQ(code.slots.size(), entry.function->arity());
    EXPECT_EQ(code.results.size(), entry.function->outputs_at().size());
    const bool may_take_root = variant == Variant::fused && entry.function->name == "sqrt";
    const auto is_barred = [&](const ir::Instruction& step) {
      return (step.type != real && step.type != ir::Type::u32 && step.type != ir::Type::boolean) ||
             step.op == ir::Op::divide || (step.op == ir::Op::sqrt && !may_take_root) ||
             (step.op == ir::Op::fma && variant == Variant::no_fma);
    };
    EXPECT_EQ(std::ranges::count_if(code.body, is_barred), 0);
  }
}

/// Samples of the whole line seldom fall where the errors are largest.
TEST(Library, KeepsItsBoundWhereItIsTightest) {
  using Spans = std::vector<std::pair<double, double>>;
  const std::vector<std::pair<std::string, Spans>> places{
      {"sin cos tan", {{0.5, 8}}},
      {"sin cos tan", {{256, 0x1p23}}},
      {"sinpi cospi tanpi", {{0.125, 1}}},
      {"exp exp2 exp10 expm1 sinh cosh tanh erf erfc", {{0.125, 20}}},
      {"exp exp2 exp10 expm1 erfc", {{-40, -0.125}}},
      {"log log2 log10 log1p asinh atan", {{0.125, 4}}},
      {"asin acos atanh", {{0.125, 1}}},
      {"acosh", {{1, 1.25}}},
      {"atan2 hypot", {{0.5, 4}, {0.5, 4}}},
      {"pow", {{0.7, 0.72}, {200, 2200}}},
      {"pow", {{1.4, 1.42}, {-2200, -200}}},
  };
  for (const Format& format : {f32, f64}) {
    for (const auto& [names, spans] : places) {
      measure::InputSpec input_spec{.samples = 1U << 16U};
      for (const auto& [low, high] : spans)
        input_spec.runs.push_back(test::all_between(low, high, format).runs.front());
      for (const std::string& name : split_words(names)) {
        const Entry& entry = entry_named(name, format);
        expect_to_pass(entry, entry.native(Variant::fused), claimed_rule(entry, Variant::fused), input_spec);
      }
    }
  }
}

TEST(Library, ReducesTheAnglesNearestToMultiplesOfHalfPi) {
  const std::vector<std::pair<Format, double>> angles{{f32, 0x1.f9cbe2p7},
                                                      {f32, 0x1.f37c8ap95},
                                                      {f64, 0x1.6c6cbc45dc8dep5},
                                                      {f64, 0x1.39c6fd67805a7p18},
                                                      {f64, 0x1.6ac5b262ca1ffp849}};
  for (const auto& [format, angle] : angles) {
    EXPECT_LT(std::abs(std::cos(angle)), format == f32 ? 0x1p-27 : 0x1p-53);
    for (const Variant variant : both_variants) {
      for (const char* name : {"sincos", "tan"})
        EXPECT_LE(error_at(entry_named(name, format), variant, {angle}), 1);
    }
  }
}

/// Half of the arguments are any bits, and half are between 2^-8 and 2^8 in size.
std::string digest_of_results(const Entry& entry, Variant variant) {
  const Format& format = entry.format;
  std::mt19937_64 random(1);
  std::string text;
  for (int call = 0; call < 2000; ++call) {
    Inputs inputs(entry.function->arity());
    for (Bits& bits : inputs) {
      bits = random() & format.all_bits();
      if (call % 2 == 0)
        bits = (bits & format.sign_bit()) | (format.encode(0x1p-8) + (bits % (16 * format.min_normal())));
    }
    std::size_t number = 0;
    for (const Function* output : entry.function->outputs_at()) {
      const Bits result = result_at(entry, variant, number++, inputs);
      text += output->result == Result::real && format.is_nan(result) ? "nan " : fmt::format("{:x} ", result);
    }
  }
  return digest_of(text).substr(0, 16);
}

/// Users may rely on the bits, so a change of any must be meant.
TEST(Library, GivesThePinnedBits) {
  std::string table;
  for (const Entry& entry : library()) {
    table += fmt::format("{} {} {}\n", label_of(entry), digest_of_results(entry, Variant::fused),
                         digest_of_results(entry, Variant::no_fma));
  }
  EXPECT_TRUE(table == test::read_text(test::data_file("library-digests.txt"))) << table;
}

TEST(Library, KnowsItsNamesAndListsThemForAnUnknownOne) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  EXPECT_EQ(&entry_named("abs", f64), &entry_named("fabs", f64));
  EXPECT_EQ(find_entry("tgamma", f32), nullptr);
  EXPECT_THAT([] { entry_named("tgamma", f32); }, ThrowsMessage<InputError>(HasSubstr("smoothstep")));
  EXPECT_THAT([] { entry_named("sin", f16); }, ThrowsMessage<InputError>(HasSubstr("f64")));
}

}  // namespace
}  // namespace ulpscope::math
