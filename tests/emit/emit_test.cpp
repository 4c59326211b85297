#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/cuda/nvrtc.hpp"
#include "backends/hip/hiprtc.hpp"
#include "emit/portable.hpp"
#include "ir/builder.hpp"
#include "ir/emit.hpp"
#include "runtime/task_graph.hpp"
#include "subject/call.hpp"
#include "subject/subject.hpp"
#include "support/library_trial.hpp"
#include "support/support.hpp"

namespace ulpscope::emit {
namespace {

using math::Variant;
using test::LibraryTrial;
using test::run_shell;
using test::run_ulpscope;
using testing::HasSubstr;
using testing::Not;

constexpr std::uint32_t calls = LibraryTrial::calls;

/// One kernel that calls the emitted text of every function, as `check --portable` calls one.
ir::Kernel kernel_of_all(Language language, const LibraryTrial& trial, unsigned group_size,
                         bool inlined = false) {
  ir::Builder builder("everything", group_size);
  const auto arguments = builder.input<Bits>("arguments");
  const auto results = builder.output<Bits>("results");
  const ir::Traced::U32 call = (builder.group_index() * group_size) + builder.local_index();
  std::uint32_t start = 0;
  for (const Wanted& wanted : trial.functions) {
    const Function& function = *wanted.entry->function;
    std::vector<ir::Traced::U64> inputs;
    while (inputs.size() < function.arity())
      inputs.push_back(arguments.load(call + LibraryTrial::column_of(function, inputs.size())));
    const Builtin builtin = inlined ? inlined_ptx_builtin(wanted, trial.variant)
                                    : portable_builtin(wanted, language, trial.variant);
    for (const auto& lanes : subject::trace_call(builder, builtin, 1, {inputs})) {
      results.store(call + start, lanes.front());
      start += calls;
    }
  }
  if (!inlined)
    builder.define(library_text(
        trial.functions, {.target = target_for(language), .variant = trial.variant, .fragment = true}));
  return std::move(builder).finish();
}

class EmittedText : public test::OnDevice {
 protected:
  void expect_the_bits_of_the_host(const LibraryTrial& trial, bool inlined = false) {
    const auto arguments =
        std::make_shared<runtime::Buffer>("arguments", trial.arguments.size() * sizeof(Bits));
    const auto results =
        std::make_shared<runtime::Buffer>("results", trial.outputs().size() * calls * sizeof(Bits));
    std::ranges::copy(trial.arguments, arguments->view<Bits>().begin());
    const unsigned group_size = device->info().is_gpu ? 64 : 1;
    const auto kernel = std::make_shared<runtime::Kernel>(
        runtime::Kernel{kernel_of_all(device->info().language, trial, group_size, inlined)});
    constexpr runtime::Transfer always = runtime::Transfer::every_execution;
    runtime::Plan(
        {{{arguments, always}, {results, always, always}},
         {std::make_shared<runtime::Task>(runtime::Task{kernel, {arguments, results}, calls / group_size})}},
        device, std::make_shared<runtime::Profile>())
        .execute();
    trial.expect_the_hosts(results->view<Bits>());
  }
};

TEST_P(EmittedText, GivesTheBitsOfTheHost) {
  for (const LibraryTrial& trial : test::fused_trials()) {
    EXPECT_EQ(variant_for(device, trial.format), Variant::fused);
    expect_the_bits_of_the_host(trial);
  }
}

// Every product meets a sum here, so any contraction would show.
TEST_P(EmittedText, GivesThemWithoutFmaToo) { expect_the_bits_of_the_host({f32, Variant::no_fma}); }

TEST_P(EmittedText, IsCheckedAndExplained) {
  const std::string where = " --portable --type f64 --device " + GetParam();
  const test::Outcome checked = run_ulpscope("check sincos --samples 2^12 --judge host --strict" + where);
  EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
  EXPECT_THAT(checked.out,
              testing::AllOf(HasSubstr("rule book portable\n"), HasSubstr("ulpscope_sincos_f64")));
  const test::Outcome explained = run_ulpscope("explain sinpi --at 0.25" + where);
  EXPECT_EQ(explained.status, 0) << explained.err;
  EXPECT_THAT(explained.out, HasSubstr("0x3fe6a09e667f3bcd"));
}

INSTANTIATE_TEST_SUITE_P(Devices, EmittedText, testing::Values("opencl", "cuda", "ptx"), test::backend_name);

class InlinedText : public EmittedText {};

TEST_P(InlinedText, GivesTheBitsOfTheHost) {
  for (const LibraryTrial& trial : test::fused_trials()) expect_the_bits_of_the_host(trial, true);
}

INSTANTIATE_TEST_SUITE_P(Devices, InlinedText, testing::Values("ptx"), test::backend_name);

/// C that stores each output of each function, on the arguments of one call.
std::string c_caller(const LibraryTrial& trial) {
  const auto type_of = [](const Format& format) {
    if (format.is_integer()) return "int";
    return format == f32 ? "float" : "double";
  };
  std::string text =
      "#include \"library.c\"\nvoid run(const uint64_t* in, uint64_t* out);\n"
      "void run(const uint64_t* in, uint64_t* out) {\n";
  for (const Wanted& wanted : trial.functions) {
    const Function& function = *wanted.entry->function;
    const std::vector outputs = function.outputs_at();
    Names passed;
    text += "  {\n";
    for (std::size_t index = 0; index < function.arity(); ++index) {
      text += fmt::format("    {0} {1}; memcpy(&{1}, in + {2}, sizeof {1});\n",
                          type_of(function.argument_format(index, trial.format)),
                          passed.emplace_back(argument_names.at(index)),
                          LibraryTrial::column_of(function, index));
    }
    for (std::size_t index = 0; index < outputs.size(); ++index)
      text += fmt::format("    {} r{};\n", type_of(outputs[index]->result_format(trial.format)), index);
    if (outputs.size() > 1) passed.emplace_back("&r1");
    text += fmt::format("    r0 = my_{}({});\n", wanted.name, fmt::join(passed, ", "));
    for (std::size_t index = 0; index < outputs.size(); ++index)
      text += fmt::format("    memcpy(out, &r{0}, sizeof r{0}); out += {1};\n", index, calls);
    text += "  }\n";
  }
  return text + "}\n";
}

void expect_c_to_give_the_bits_of_the_host(const LibraryTrial& trial, const std::string& options,
                                           const std::string& flags) {
  const test::ScratchFolder folder;
  EXPECT_EQ(run_ulpscope(fmt::format("emit {} --target c --prefix my {} -o {}", trial.options(), options,
                                     folder.path("library.c")))
                .status,
            0);
  const test::Outcome compiled = run_shell(
      fmt::format("cc {} -Wall -Wextra -Wmissing-prototypes -pedantic -Werror -shared -fPIC {} -lm -o {}",
                  flags, folder.write("caller.c", c_caller(trial)), folder.path("caller.so")));
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  const auto run = reinterpret_cast<void (*)(const Bits*, Bits*)>(
      dlsym(dlopen(folder.path("caller.so").c_str(), RTLD_NOW), "run"));
  std::vector<Bits> results(trial.outputs().size() * calls);
  for (std::size_t call = 0; call < calls; ++call) run(&trial.arguments[call], &results[call]);
  trial.expect_the_hosts(results);
}

TEST(EmittedC, GivesTheBitsOfTheHostAsC99) {
  for (const LibraryTrial& trial : test::fused_trials())
    expect_c_to_give_the_bits_of_the_host(trial, "", "-std=c99");
}

// With these flags GCC would fuse all it can, and inline a fragment's functions into a caller that allows it.
TEST(EmittedC, IsNotContractedUnderUsualFlags) {
  expect_c_to_give_the_bits_of_the_host({f64, Variant::no_fma}, "--fragment", "-O2 -march=native");
}

TEST(EmittedC, CompilesAsCppAndLinksWithC) {
  const test::ScratchFolder folder;
  const std::string library = folder.write("library.cpp", run_ulpscope("emit all --type all --target c").out);
  const std::string caller = folder.write(
      "caller.c",
      "double ulpscope_ldexp_f64(double, int);\nint main(void) { return (int)ulpscope_ldexp_f64(3, 2); }\n");
  const test::Outcome outcome = run_shell(fmt::format(
      "c++ -std=c++11 -Wall -Wextra -pedantic -Werror -c {0} -o {0}.o && cc {1} {0}.o -lm -o {2} && {2}",
      library, caller, folder.path("caller")));
  EXPECT_EQ(outcome.status, 12) << outcome.err;
}

TEST(EmittedC, RefusesFastMathAndSharesAFileWithAnotherFragment) {
  const test::ScratchFolder folder;
  const std::string both =
      folder.write("both.c", run_ulpscope("emit sin --type all --target c --fragment").out +
                                 run_ulpscope("emit cos --type all --target c --fragment").out);
  const test::Outcome plain = run_shell("cc -fsyntax-only " + both);
  EXPECT_EQ(plain.status, 0) << plain.err;
  EXPECT_THAT(run_shell("cc -fsyntax-only -ffast-math " + both).err, HasSubstr("need IEEE arithmetic"));
}

constexpr const char* cuda_caller =
    "__global__ void k(double* x) { x[0] = ulpscope_sincos_f64(x[0], x + 1); }\n";

TEST(EmittedForToolkit, NvrtcCompilesEveryFunction) {
  try {
    backends::nvrtc_version();
  } catch (const Unsupported& absence) {
    GTEST_SKIP() << absence.what();
  }
  EXPECT_THAT(backends::nvrtc_compile(
                  run_ulpscope("emit all --type all --target cuda --arch sm_90").out + cuda_caller, {}, 90),
              testing::StartsWith("\177ELF"));
}

constexpr int hiprtc_is_absent = 77;

int compile_as_hip() {
  try {
    backends::hiprtc_version();
  } catch (const Unsupported&) {
    return hiprtc_is_absent;
  }
  const std::string library = run_ulpscope("emit all --type all --target hip --arch gfx90a").out;
  return backends::hiprtc_compile(library + cuda_caller, {}, "gfx90a").starts_with("\177ELF") ? 0 : 1;
}

// In a new process, since hiprtc's LLVM and PoCL's cannot share one.
TEST(EmittedForToolkit, HiprtcCompilesEveryFunction) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  bool is_absent = false;
  const auto ended_well = [&](int status) {
    is_absent = testing::ExitedWithCode(hiprtc_is_absent)(status);
    return is_absent || status == 0;
  };
  EXPECT_EXIT(std::_Exit(compile_as_hip()), ended_well, "");
  if (is_absent) GTEST_SKIP() << "hiprtc is not installed";
}

std::string ptx_example() {
  return run_ulpscope("emit sinpi --type f64 --target ptx").out +
         test::read_text(test::data_file("../../examples/ptx/sinpi_kernel.ptx"));
}

TEST(EmittedForToolkit, PtxasAssemblesEveryFunctionAndTheExample) {
  const std::string ptxas = "PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin ptxas ";
  if (run_shell(ptxas + "--version").status != 0) GTEST_SKIP() << "ptxas is not installed";
  const test::ScratchFolder folder;
  for (const std::string& text :
       {ptx_example(), run_ulpscope("emit all --type f64 --target ptx --arch sm_90").out,
        ir::emit_ptx(kernel_of_all(Language::ptx, {f32, Variant::correctly_rounded}, 64), 90),
        ir::emit_ptx(kernel_of_all(Language::ptx, {f32, Variant::fused}, 64, true), 90),
        ir::emit_ptx(kernel_of_all(Language::ptx, {f64, Variant::fused}, 64), 90),
        ir::emit_ptx(kernel_of_all(Language::ptx, {f64, Variant::fused}, 64, true), 90)}) {
    const test::Outcome outcome =
        run_shell(fmt::format("{}-O0 -arch=sm_90 -o /dev/null {}", ptxas, folder.write("some.ptx", text)));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
  }
}

TEST(NvidiaExample, HandWrittenPtxCallsSinpi) {
  const std::shared_ptr device = test::device_if_present("ptx");
  if (!device) GTEST_SKIP() << "ptx is absent";
  const auto program = test::load_text(*device, {"sinpi_kernel", 32}, ptx_example());
  std::array<double, 4> numbers{0.25, 0x1p40 + 0.5, -0.75, 7};
  const std::span bytes = std::as_writable_bytes(std::span(numbers));
  const std::unique_ptr memory = device->allocate(bytes);
  device->queue_at(0).upload(*memory, bytes);
  device->queue_at(0).launch(*program, 1,
                             std::array<runtime::Argument, 3>{memory.get(), memory.get(), std::uint64_t{3}});
  device->queue_at(0).download(*memory, bytes);
  // The library gives this on the host too. It is 0.56 ULP below the root of a half.
  EXPECT_THAT(numbers, testing::ElementsAre(0x1.6a09e667f3bccp-1, 1, -0x1.6a09e667f3bccp-1, 7));
}

TEST(EmitCommand, WritesOnlyWhatWasAskedFor) {
  const std::string module = run_ulpscope("emit sinpi abs sinpi --type f64 --target ptx --arch sm_80").out;
  EXPECT_THAT(module, HasSubstr(".target sm_80"));
  EXPECT_THAT(module, HasSubstr(".visible .func (.param .b64 result) ulpscope_sinpi_f64(.param .b64 x)"));
  EXPECT_THAT(module, HasSubstr("ulpscope_abs_f64("));
  EXPECT_THAT(module, Not(testing::ContainsRegex("f32|approx|cospi|sinpi_f64\\(.*sinpi_f64\\(")));

  const std::string fragment = run_ulpscope("emit exp --target ptx --fragment --no-fma --prefix my_").out;
  EXPECT_THAT(fragment, HasSubstr("\n.func (.param .b32 result) my_exp_f32("));
  EXPECT_THAT(fragment, Not(testing::ContainsRegex("\\.version|\\.visible|fma\\.rn|ulpscope_")));
  const std::string block = run_ulpscope("emit sincos --target ptx --inline --prefix my").out;
  EXPECT_THAT(block, testing::AllOf(HasSubstr(", %my_x;"), HasSubstr("mov.b32 %my_second, ")));
  EXPECT_THAT(block, Not(testing::ContainsRegex("\\.version|\\.func|\\.param|ret;|ulpscope_")));
  EXPECT_THAT(run_ulpscope("emit all --type all --target c --prefix my").out, Not(HasSubstr("ulpscope_")));
}

TEST(EmitCommand, SaysWhichVersionAndCommandWriteTheSameAgain) {
  const std::string version = split(run_ulpscope("--version").out, '\n').front();
  const test::ScratchFolder folder;
  for (const char* options : {"sin cos --target c --type f32,f64 --prefix my --fragment --no-fma",
                              "exp --target ptx --arch sm_80 --inline --correctly-rounded",
                              "all --target llvm", "log --target glsl --fma"}) {
    ASSERT_EQ(run_ulpscope(fmt::format("emit {} -o {}", options, folder.path("first"))).status, 0);
    const std::string text = test::read_text(folder.path("first"));
    const std::string lead = "Written by " + version + ": ulpscope ";
    ASSERT_THAT(text, HasSubstr(lead));
    EXPECT_EQ(run_ulpscope(split(text.substr(text.find(lead) + lead.size()), '\n').front()).out, text);
  }
  run_ulpscope("emit exp --target spirv-opencl -o " + folder.path("exp.spv"));
  EXPECT_THAT(test::read_text(folder.path("exp.spv")),
              HasSubstr(version + ": ulpscope emit exp --target spirv-opencl"));
}

TEST(EmitCommand, RefusesBadArgumentsAndKeepsTheOldFile) {
  const test::ScratchFolder folder;
  const std::string old = folder.write("old.c", "old");
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"snipi --target c", "did you mean 'sinpi'"},
           {"j0 --target c", "choose from acos, acosh, acospi"},
           {"pow --target c --correctly-rounded", "only f32 functions of one argument, not pow in f32"},
           {"exp --target c --type all --correctly-rounded", "not exp in f64"},
           {"fmod --target c --correctly-rounded", "correctly rounded without the option"},
           {"exp --target glsl --correctly-rounded", "Vulkan promises neither"},
           {"exp --target spirv-vulkan --correctly-rounded", "Vulkan promises neither"},
           {"exp --target c --correctly-rounded --no-fma", "excludes"},
           {"exp --target llvm --fragment", "is linked"},
           {"sin --target c --type f16", "choose from f32, f64"},
           {"sin --target metal", "choose from c, cuda"},
           {"sin", "--target with one of c, cuda"},
           {"--target c", "emit takes functions"},
           {"sin --target c --prefix 9-", "cannot begin a name"},
           {"sin --target c --arch sm_90", "does not go with"},
           {"sin --target cuda --inline", "--inline is for ptx"},
           {"sin --target ptx --arch gfx90a", "such as sm_90"},
           {"sin --target ptx --arch sm_99999999999", "such as sm_90"}}) {
    const test::Outcome outcome = run_ulpscope(fmt::format("emit {} -o {}", arguments, old));
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(test::read_text(old), "old");
}

TEST(PortableCheck, FollowsTheVariantAndTheBoundOnTheHost) {
  const std::string check = "check exp --portable --device host --samples 2^12 ";
  const test::Outcome unfused = run_ulpscope(check + "--no-fma");
  EXPECT_EQ(unfused.status, 0);
  EXPECT_THAT(unfused.out, HasSubstr("rule book portable-no-fma"));
  const test::Outcome strict = run_ulpscope(check + "--max-ulp 0.25 --no-fma");
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.out, testing::ContainsRegex("ulpscope explain exp .* --portable --no-fma"));
  for (const char* bad :
       {"check exp --no-fma", "check j0 --portable", "check exp --correctly-rounded",
        "check pow --portable --correctly-rounded", "check exp --portable --correctly-rounded --no-fma",
        "check exp --portable --type f16"})
    EXPECT_EQ(run_ulpscope(bad).status, 2) << bad;
}

TEST(PortableCheck, JudgesTheCorrectlyRoundedTierByCr) {
  const std::string check = "check 'exp*' --portable --correctly-rounded --samples 2^12 --device ";
  const test::Outcome outcome = run_ulpscope(check + "host");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("rule book cr"), HasSubstr("4 pass")));
  EXPECT_THAT(run_ulpscope(check + "host --max-ulp 0.25").out, HasSubstr("--portable --correctly-rounded"));
  if (!test::device_if_present("vulkan")) return;
  const test::Outcome refused = run_ulpscope(check + "vulkan");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("Vulkan promises neither"));
}

/// What a compiler does that has no f64 functions to call.
class Narrowed : public test::OnDevice {
 protected:
  static test::Outcome check(const std::string& function, const std::string& expression) {
    return run_ulpscope(
        fmt::format("check {} --expr '{}' --type f64 --spec opencl --samples 2^14 --judge host --device {}",
                    function, expression, GetParam()));
  }
};

TEST_P(Narrowed, SinpiFails) {
  const test::Outcome outcome = check("sinpi", "(double)sin((float)x * 3.14159274f)");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("f64 result has only f32 accuracy"));
}

TEST_P(Narrowed, RadiansWithAnF32ConstantFails) {
  const test::Outcome outcome = check("radians", "x * (double)0.017453292f");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("f64 result has only f32 accuracy (24 of 53 bits)"));
}

INSTANTIATE_TEST_SUITE_P(Devices, Narrowed, testing::Values("host", "cuda"), test::backend_name);

}  // namespace
}  // namespace ulpscope::emit
