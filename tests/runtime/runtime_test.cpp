#include <bit>
#include <numeric>

#include "backends/cuda/nvrtc.hpp"
#include "backends/hip/hiprtc.hpp"
#include "backends/registry.hpp"
#include "ir/builder.hpp"
#include "ir/dialect.hpp"
#include "ir/emit.hpp"
#include "ir/native.hpp"
#include "judge/device/device_judge.hpp"
#include "runtime/task_graph.hpp"
#include "subject/call.hpp"
#include "subject/list_runner.hpp"
#include "support/compilers.hpp"
#include "support/support.hpp"

namespace ulpscope::runtime {
namespace {

/// With a = 1 + 2^-30 this is 0 if the product is rounded, and 2^-60 if it is fused.
template <class Real>
Real unfused(Real a) {
  return (a * a) - (1.0 + 0x1p-29);
}

std::shared_ptr<Kernel> example_kernel() {
  ir::Builder builder("example", 1);
  const auto table = builder.input<double>("table");
  const auto addends = builder.input<double>("addends");
  const auto sums = builder.output<double>("sums");
  const auto index = builder.group_index();
  sums.store(index, unfused(table.load(index)) + addends.load(index));
  const auto native = [](std::span<const HostArgument> arguments, std::uint32_t group) {
    arguments[2].as<double>()[group] =
        unfused(arguments[0].as<double>()[group]) + arguments[1].as<double>()[group];
  };
  return std::make_shared<Kernel>(Kernel{std::move(builder).finish(), {}, native});
}

class TaskGraphs : public test::OnDevice {
 protected:
  static constexpr std::uint32_t length = 100;
  static constexpr std::size_t bytes = length * sizeof(double);

  Plan plan_with(Transfer sums_to_host) {
    std::ranges::fill(table->view<double>(), 1 + 0x1p-30);
    const auto task = std::make_shared<Task>(Task{example_kernel(), {table, addends, sums}, length});
    return {{{{table, Transfer::first_execution},
              {addends, Transfer::every_execution},
              {sums, Transfer::on_demand, sums_to_host}},
             {task}},
            device,
            profile};
  }

  std::shared_ptr<Buffer> table = std::make_shared<Buffer>("table", bytes);
  std::shared_ptr<Buffer> addends = std::make_shared<Buffer>("addends", bytes);
  std::shared_ptr<Buffer> sums = std::make_shared<Buffer>("sums", bytes);
  std::shared_ptr<Profile> profile = std::make_shared<Profile>();
};

TEST_P(TaskGraphs, CopyAsEachModeSaysAndNeverFuse) {
  Plan plan = plan_with(Transfer::every_execution);
  for (int execution = 0; execution < 3; ++execution) {
    std::ranges::fill(addends->view<double>(), execution);
    plan.execute();
    EXPECT_THAT(std::vector(sums->view<double>().begin(), sums->view<double>().end()),
                testing::Each(execution));
  }
  EXPECT_EQ(profile->stage("send table").bytes, bytes);
  EXPECT_EQ(profile->stage("send addends").bytes, 3 * bytes);
  EXPECT_EQ(profile->stage("fetch sums").bytes, 3 * bytes);
  EXPECT_EQ(profile->stage("run example").calls, 3U);
  EXPECT_EQ(profile->stage("compile example").calls, 1U);
}

TEST_P(TaskGraphs, FetchOnDemand) {
  Plan plan = plan_with(Transfer::on_demand);
  addends->view<double>()[7] = 5;
  plan.execute();
  plan.execute();
  plan.execute();
  EXPECT_EQ(profile->stage("send table").bytes, bytes);
  EXPECT_EQ(profile->stage("fetch sums").bytes, 0U);
  plan.fetch(*sums);
  EXPECT_EQ(sums->view<double>()[7], 5);
  EXPECT_EQ(profile->stage("fetch sums").bytes, bytes);
}

TEST_P(TaskGraphs, RefuseArgumentsThatDoNotFit) {
  const auto task = std::make_shared<Task>(Task{example_kernel(), {table, addends, sums}, length});
  EXPECT_THROW(Plan({{{table}, {addends}}, {task}}, device, profile), std::invalid_argument);
  task->arguments.back() = std::uint64_t{1};
  EXPECT_THROW(Plan({{{table}, {addends}}, {task}}, device, profile), std::invalid_argument);
  EXPECT_THROW(table->use(bytes + 1), std::length_error);
}

INSTANTIATE_TEST_SUITE_P(On, TaskGraphs, testing::Values("host", "opencl", "cuda", "ptx", "vulkan"),
                         test::backend_name);

std::vector<ir::Kernel> judge_kernels(const Function& function, const Format& format,
                                      const spec::Rule& rule) {
  const measure::InputMode input_mode{static_cast<unsigned>(function.arity()), true, format == f64};
  const measure::JudgeConfig config =
      measure::config_for(test::contract_of(function, format, rule), input_mode,
                          static_cast<unsigned>(Signature::of(function, format).result.bytes()));
  return {judge::trace_judge(config, 256), judge::trace_screen(config, 256),
          judge::comparison_kernel(config, 256).code};
}

TEST(Judge, TracesForEveryFunctionAndFormat) {
  const spec::Rule rule = test::rule_from("where = 'x < 0'\nabsolute = 1\nflush = true\n---\nrelative = 1");
  for (const Function& function : catalogue()) {
    for (const Function* output : function.outputs_at()) {
      if (!output->is_slow) {
        EXPECT_NO_THROW(judge_kernels(*output, f32, rule); judge_kernels(*output, f64, rule)) << output->key;
      }
    }
  }
}

/// Every subject of the language, and judges of every kind.
std::vector<ir::Kernel> kernels_in(Language language) {
  std::vector<ir::Kernel> kernels;
  for (const Builtin& builtin : builtins()) {
    if (builtin.language != language) continue;
    const unsigned width = subject::has_width(builtin, 2) ? 2 : 1;
    const measure::InputMode input_mode{
        static_cast<unsigned>(builtin.function->outputs_at(width).front()->arity()), true};
    kernels.push_back(builtin.function->is_slow ? test::kernel_of(builtin, width, 256)->code
                                                : test::kernel_of(builtin, width, 256, input_mode)->code);
  }
  for (const char* name : {"sin", "rint", "lgamma", "j0", "pow", "remainder", "hypot", "ilogb"}) {
    for (const Format& format : {f16, f64}) {
      std::ranges::move(
          judge_kernels(function_named(name), format, test::book_rule("opencl-relaxed", name, format)),
          std::back_inserter(kernels));
    }
  }
  return kernels;
}

TEST(Toolkit, NvrtcCompilesEveryKernel) {
  try {
    backends::nvrtc_version();
  } catch (const Unsupported& absence) {
    GTEST_SKIP() << absence.what();
  }
  for (const ir::Kernel& kernel : kernels_in(Language::cuda)) {
    EXPECT_THAT(backends::nvrtc_compile(ir::emit_cuda(kernel), {}, 90), testing::StartsWith("\177ELF"));
  }
  EXPECT_THAT([] { backends::nvrtc_compile("int x = nothing;", {}, 90); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("\"nothing\" is undefined")));
}

TEST(Toolkit, HiprtcCompilesEveryKernelForGfx90a) {
  if (!test::compiler_is_present("hiprtc")) GTEST_SKIP() << "hiprtc is absent";
  // One program, since starting hiprtc costs more than a kernel does.
  std::string source;
  std::string half_reciprocals;
  Names names;
  std::size_t count = 0;
  for (ir::Kernel& kernel : kernels_in(Language::hip)) {
    kernel.name += std::to_string(count++);
    const std::string text = ir::emit_source(kernel, ir::hip_dialect());
    const bool is_apart = text.find("hrcp(") != std::string::npos || text.find("h2rcp(") != std::string::npos;
    (is_apart ? half_reciprocals : source) += text;
    if (!is_apart) names.push_back(kernel.name);
  }
  // These compile, but the device library of Debian 12 lacks a symbol that its own header calls.
  try {
    EXPECT_FALSE(backends::hiprtc_compile(half_reciprocals, {}, "gfx90a").empty());
  } catch (const DeviceError& failure) {
    EXPECT_THAT(failure.what(), testing::HasSubstr("undefined hidden symbol: __llvm_amdgcn_rcp_f16"));
  }
  const std::string object = backends::hiprtc_compile(source, {}, "gfx90a");
  for (const std::string& name : names) EXPECT_NE(object.find(name + ".kd"), std::string::npos) << name;
}

TEST(Plan, AGrowingBufferTakesOnlyWhatIsInUse) {
  const auto buffer = std::make_shared<Buffer>("growing", 4096);
  const auto profile = std::make_shared<Profile>();
  Plan plan({{{.buffer = buffer, .grows = true}}}, backends::open_device("host"), profile);
  for (const std::size_t bytes : {64, 32, 1024, 1024}) {
    buffer->use(bytes);
    plan.memory_of(*buffer);
  }
  EXPECT_EQ(profile->stage("allocate").bytes, 64U + 1024U);
}

TEST(Toolkit, PtxasAssemblesEveryKernel) {
  const std::string ptxas = "PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin ptxas ";
  if (test::run_shell(ptxas + "--version").status != 0) GTEST_SKIP() << "ptxas is not installed";
  const test::ScratchFolder folder;
  for (const ir::Kernel& kernel : kernels_in(Language::ptx)) {
    const std::string source = folder.write("kernel.ptx", ir::emit_ptx(kernel, 90));
    const test::Outcome outcome =
        test::run_shell(std::string(ptxas).append("-arch=sm_90 -o /dev/null ").append(source));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
}

}  // namespace
}  // namespace ulpscope::runtime
