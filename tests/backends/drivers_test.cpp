// What real drivers do that the usual ones do not: short loops, small groups, no 64-bit integers, old
// toolkits.

#include <fmt/format.h>

#include <random>

#include "backends/cuda/nvrtc.hpp"
#include "backends/vulkan/vulkan_api.hpp"
#include "ir/builder.hpp"
#include "ir/dialect.hpp"
#include "ir/emit.hpp"
#include "measure/pipeline/launch_limit.hpp"
#include "runtime/group_limit.hpp"
#include "subject/list_runner.hpp"
#include "support/compilers.hpp"
#include "support/runs.hpp"

namespace ulpscope::test::drivers {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The rows of a `check` that must end with this status.
nlohmann::json checked(const std::string& arguments, const std::string& environment, int status = 0) {
  const Outcome outcome = run_ulpscope("check --json - " + arguments, environment);
  EXPECT_EQ(outcome.status, status) << arguments << "\n" << outcome.err;
  return timeless_rows(outcome.out);
}

/// A driver that only an environment variable shows.
class HiddenDriver : public testing::Test {
 protected:
  void choose(const std::string& name, const std::string& variables, const std::string& listed) {
    environment = variables;
    if (run_ulpscope("devices", environment).out.find(listed) != std::string::npos) return;
    ASSERT_FALSE(is_demanded(name));
    GTEST_SKIP() << name << " is absent";
  }

  std::string environment;
  ScratchFolder folder;
};

class Rusticl : public HiddenDriver {
 protected:
  void SetUp() override {
    choose("rusticl", "RUSTICL_ENABLE=llvmpipe OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd", "rusticl");
  }

  /// The identity, after a loop of this many turns that the compiler cannot remove.
  std::string looping_subject(unsigned turns) {
    const std::string source = fmt::format(
        "float slow(float x) {{ uint n = 0, h = as_uint(x);"
        " while (n < {0}u + (as_uint(x) >> 31)) h = h * h + ++n;"
        " return n == {0}u || h == 1u ? x : 0.0f; }}",
        turns);
    return "assignment --device opencl --symbol slow --source " + folder.write("slow.cl", source);
  }
};

TEST_F(Rusticl, RunsLongTilesAtEveryWidth) {
  const nlohmann::json rows = checked("assignment --device opencl --range 1:2 --width 1,3,16", environment);
  ASSERT_EQ(rows.size(), 3U);
  for (const auto& row : rows) EXPECT_EQ(row["inputs"], "8388609");
}

TEST_F(Rusticl, ASubjectWithLongLoopsGetsFewerInputsInAWorkItem) {
  EXPECT_EQ(checked(looping_subject(1000) + " --range 1:1.01", environment)[0]["verdict"], "pass");
}

TEST_F(Rusticl, ALoopThatTheDriverCutsShortIsAnError) {
  const Outcome outcome =
      run_ulpscope("check --json - " + looping_subject(70000) + " --range 1:1.00001", environment);
  if (outcome.status == 0 && outcome.err.find("rusticl 22") == std::string::npos)
    GTEST_SKIP() << "this Mesa runs the loop to its end";
  const nlohmann::json row = timeless_rows(outcome.out)[0];
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(row["verdict"], "error");
  EXPECT_THAT(row.value("reason", ""), HasSubstr("did not run to their end"));
}

TEST_F(Rusticl, CtsSaysWhichDeviceTypeToName) {
  const Outcome unnamed = run_ulpscope("cts -w -1 -r fabs", environment);
  // Later versions have a default device.
  if (unnamed.status != 0) {
    EXPECT_THAT(unnamed.err, HasSubstr("no default device; name its device type as the last argument: cpu"));
  }
  EXPECT_THAT(run_ulpscope("cts fabs gpu", environment).err, HasSubstr("as the last argument: cpu"));
  const Outcome named = run_ulpscope("cts -w -1 -r fabs cpu", environment);
  EXPECT_EQ(named.status, 0) << named.out << named.err;
}

/// Exact operations pass only if the device draws the very inputs that the host judges.
void expect_checked_without_u64(const std::string& device, const std::string& environment) {
  for (const char* rows :
       {"negation --range 1:1.1 --width 1,3", "negation add fmod --samples 2^16 --range 1:1e9 --width 1,4"}) {
    const std::string arguments = replace_all(rows, " fmod", device == "vulkan" ? "" : " fmod");
    for (const auto& row : checked(fmt::format("{} --device {}", arguments, device), environment)) {
      EXPECT_EQ(row["verdict"], "pass") << row["function"];
      EXPECT_NE(row["judge"], "device");
    }
  }
  const std::string on_device = " --device " + device;
  const nlohmann::json wrong = checked(
      "assignment --expr 'x == 1.25f ? 2.0f : x' --max-ulp 0 --range 1:1.3" + on_device, environment, 1);
  EXPECT_EQ(wrong[0]["failures"], "1");
  EXPECT_EQ(checked("dot --max-ulp 4 --samples 300 --range 1:2 --range 1:2 --width 2" + on_device,
                    environment)[0]["verdict"],
            "pass");
  EXPECT_EQ(checked("floor --type f64" + on_device, environment, 3)[0]["verdict"], "unsupported");
  EXPECT_EQ(checked("floor --judge device" + on_device, environment, 3)[0]["verdict"], "unsupported");
}

class SwiftShader : public HiddenDriver {
 protected:
  void SetUp() override {
    choose("chromium", "VK_DRIVER_FILES=/usr/lib/chromium/vk_swiftshader_icd.json", "SwiftShader");
  }
};

TEST_F(SwiftShader, IsCheckedWithout64BitIntegers) { expect_checked_without_u64("vulkan", environment); }

class OddDriver : public testing::Test {
 protected:
  void SetUp() override {
    const Outcome outcome = run_ulpscope("check floor --device opencl --samples 10", with(""));
    if (outcome.err.find("mock: context") != std::string::npos) return;
    ASSERT_FALSE(is_demanded("layers"));
    GTEST_SKIP() << "there is no OpenCL driver behind a loader that has layers";
  }

  static std::string with(const std::string& variables) {
    return fmt::format("OPENCL_LAYERS='{}' {}", built_file("libulpscope_faulty_driver.so").string(),
                       variables);
  }
};

TEST_F(OddDriver, AnEmbeddedDeviceIsCheckedWithout64BitIntegers) {
  expect_checked_without_u64("opencl", with("MOCK_EMBEDDED=1 MOCK_GPU=1"));
}

TEST_F(OddDriver, GroupsAreAsSmallAsAKernelDemands) {
  for (const char* rows :
       {"sqrt --range 1:1.1 --width 1,2 --judge device", "length --samples 300 --width 2"}) {
    const std::string arguments = std::string(rows) + " --device opencl";
    EXPECT_EQ(checked(arguments, with("MOCK_GPU=1 MOCK_GROUP=24")), checked(arguments, with("MOCK_GPU=1")));
  }
  EXPECT_EQ(run_ulpscope("explain sqrt --at 4 --device opencl", with("MOCK_GPU=1 MOCK_GROUP=1")).status, 0);
  EXPECT_EQ(
      run_shell(fmt::format("{} '{}' opencl", with("MOCK_GROUP=24"), built_file("wave").string())).status, 0);
}

TEST_F(OddDriver, AJudgeWhosePtxIsRefusedIsBuiltFromOpenClC) {
  const std::string arguments = "sqrt --range 1:1.1 --judge device --device opencl";
  const std::string claims_ptx = with("MOCK_VENDOR=10de MOCK_PTX=1");
  EXPECT_THAT(run_ulpscope("check --print-kernel " + arguments, claims_ptx).out, HasSubstr(".entry judge"));
  EXPECT_EQ(checked(arguments, claims_ptx), checked(arguments, with("")));
}

TEST_F(OddDriver, LaunchesOnAGpuStartAtOneTile) {
  const Outcome outcome =
      run_ulpscope("check negation --device opencl --range 1:2 --judge host", with("MOCK_GPU=1 MOCK_TELL=1"));
  std::vector<unsigned> groups;
  for (const std::string& line : split(outcome.err, '\n')) {
    if (line.starts_with("mock: launch subject")) groups.push_back(std::stoul(split_words(line).back()));
  }
  // Two launches are the guard's.
  ASSERT_GT(groups.size(), 3U);
  EXPECT_EQ(groups[2], 1U);
  EXPECT_GT(std::ranges::max(std::span(groups).subspan(3)), 1U);
}

TEST_F(OddDriver, AGpuWithSlowF64IsJudgedOnTheHost) {
  // One core stands for the GPU, beside a host of many threads.
  const Outcome outcome =
      run_ulpscope("check sqrt --type f64 --device opencl --samples 2^23 --threads 256 --json -",
                   with("MOCK_GPU=1 MOCK_TELL=1 POCL_MAX_PTHREAD_COUNT=1"));
  EXPECT_THAT(outcome.err, HasSubstr("mock: launch timing"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("mock: launch judge")));
  EXPECT_EQ(timeless_rows(outcome.out)[0]["verdict"], "pass");
}

TEST(WordPairs, GiveWhat64BitIntegersGive) {
  const auto device = device_if_present("opencl");
  if (!device) GTEST_SKIP() << "opencl is absent";
  const auto results_of = []<class Word>(Word a, Word b, const auto& truth) {
    return std::array<Word, 14>{a + b,         a - b,
                                a * b,         a / (b | std::uint64_t{1}),
                                a << 0U,       a << 7U,
                                a << 32U,      a >> 0U,
                                a >> 31U,      a >> 63U,
                                truth(a < b),  truth(a <= b),
                                truth(a == b), a ^ std::uint64_t{0x123456789abcdef}};
  };
  using U64 = ir::Traced::U64;
  ir::Builder builder("pairs", 1);
  const auto words = builder.output<std::uint64_t>("words");
  const ir::Traced::U32 start = builder.group_index() * 16U;
  std::uint32_t place = 2;
  const auto truth = [](ir::Traced::Mask holds) {
    return select(holds, U64(std::uint64_t{1}), U64(std::uint64_t{0}));
  };
  for (const U64& result : results_of(words.load(start), words.load(start + 1U), truth))
    words.store(start + place++, result);
  // The device writes its own source, so ours goes in as the definitions of an empty kernel of the same name.
  runtime::Kernel kernel{{.name = "pairs"}};
  kernel.code.definitions = ir::emit_source(std::move(builder).finish(), ir::opencl_dialect_without_u64()) +
                            "#define pairs unused\n";

  std::mt19937_64 random;
  std::vector<std::uint64_t> operands{
      0, 1, UINT32_MAX, std::uint64_t{1} << 32U, std::uint64_t{1} << 63U, UINT64_MAX};
  while (operands.size() < 40) operands.push_back(random() >> operands.size());
  std::vector<std::uint64_t> found;
  std::vector<std::uint64_t> expected;
  for (const std::uint64_t a : operands) {
    for (const std::uint64_t b : operands) {
      for (auto* list : {&found, &expected}) list->insert(list->end(), {a, b});
      std::ranges::copy(results_of(a, b, [](bool holds) { return std::uint64_t{holds}; }),
                        std::back_inserter(expected));
      found.resize(expected.size(), 7);
    }
  }
  const std::span bytes = std::as_writable_bytes(std::span(found));
  const auto memory = device->allocate(bytes);
  device->queue_at(0).upload(*memory, bytes);
  device->queue_at(0).launch(*device->program(kernel), found.size() / 16,
                             std::array<runtime::Argument, 1>{memory.get()});
  device->queue_at(0).download(*memory, bytes);
  EXPECT_EQ(found, expected);
}

/// The time of the longest of 40 batches, and the inputs of the last.
std::pair<double, std::uint64_t> paced(const std::function<double(double inputs, int batch)>& seconds_for) {
  measure::LaunchLimit limit;
  double longest = 0;
  for (int batch = 0; batch < 40; ++batch) {
    const std::uint64_t inputs = std::min(limit.inputs() >> 17U << 17U, std::uint64_t{1} << 28U);
    const double seconds = seconds_for(static_cast<double>(inputs), batch);
    limit.record(inputs, seconds);
    if (batch > 0) longest = std::max(longest, seconds);
  }
  return {longest, limit.inputs()};
}

TEST(LaunchLimit, KeepsLaunchesShortAndAGpuFull) {
  const auto [steady, steady_inputs] = paced([](double inputs, int) { return inputs / 1e7; });
  EXPECT_NEAR(steady, 0.195, 0.006);
  EXPECT_NEAR(static_cast<double>(steady_inputs), 2e6, 1e3);
  EXPECT_GE(paced([](double inputs, int) { return inputs / 1e12; }).second, 1U << 28U);
  // The first launch may include the driver's compiler.
  EXPECT_LE(paced([](double inputs, int batch) { return batch == 0 ? 5 : inputs / 1e7; }).first, 0.2001);
  // Later inputs take a slower path.
  EXPECT_NEAR(static_cast<double>(
                  paced([](double inputs, int batch) { return inputs / (batch < 20 ? 5e7 : 1e7); }).second),
              2e6, 1e3);
  // A GPU that runs 64 slow tiles in the time of one.
  EXPECT_GE(paced([](double inputs, int) { return 0.3 * std::ceil(inputs / 0x1p23); }).second, 1U << 23U);
}

class AnyDriver : public OnDevice {};

TEST_P(AnyDriver, AStoreThatIsSkippedIsAnErrorWithOrWithoutABound) {
  // The subject leaves its loop's body before the store, but goes on to the next input.
  const auto skipping = [&](test::Code subject) {
    const std::string source =
        device->source(*kernel_of(subject.builtin, 1, runtime::group_size_on(*device), judge::InputMode()));
    const std::size_t test = source.find(" = v", source.find("for (;;)"));
    const std::string call = source.substr(test + 3, source.find(';', test) - test - 3);
    subject.builtin.use =
        fmt::format("x; if (x == 1.125f) {{ {} += {}u; continue; }}", call, runtime::group_size_on(*device));
    return subject;
  };
  const test::Code plain{
      {device->info().language, "assignment", &function_named("assignment"), f32, false, "x"}};
  for (const char* rule : {"ulp = 0", "accuracy = 'unbounded'"}) {
    const auto lossy = sweep_of(
        skipping(plain), book_from(rule, "", "assignment").rule_for(function_named("assignment"), "", f32),
        all_between(1, 1.25), {}, device);
    EXPECT_THAT([&] { lossy->run(); },
                testing::ThrowsMessage<DeviceError>(HasSubstr("wrote nothing for 1 of")))
        << rule;
  }
}

TEST_P(AnyDriver, ADataCentreGpuJudgesItself) {
  const std::string& name = device->info().name;
  if (name.find("H100") == std::string::npos && name.find("H200") == std::string::npos)
    GTEST_SKIP() << "this is no H100";
  EXPECT_GT(device->f64_rate(), std::max(1e12, device->info().least_f64_rate));
  EXPECT_EQ(checked("sqrt --type f64 --samples 2^24 --max-ulp 1e9 --range 1:2 --device " + GetParam(),
                    "")[0]["judge"],
            "device");
}

INSTANTIATE_TEST_SUITE_P(On, AnyDriver, testing::Values("opencl", "cuda", "vulkan"), backend_name);

TEST(RefusedGpu, IsListedAndNoProcessorIsMeasuredInItsPlace) {
  const auto device = device_if_present("vulkan");
  if (!device || device->info().is_gpu)
    GTEST_SKIP() << "this needs a machine whose only Vulkan device is its processor";
  const ScratchFolder folder;
  const Outcome built = run_shell(fmt::format(
      "cd '{0}' && cc -shared -Wl,-soname,real.so -o real.so -x c /dev/null && "
      "cc -shared -fPIC '{1}' -Wl,--no-as-needed real.so -ldl -o libvulkan.so.1 && ln -sf '{2}' real.so",
      folder.path(""), std::filesystem::absolute(data_file("old_vulkan_gpu.c")).string(),
      backends::vulkan().library.path()));
  ASSERT_EQ(built.status, 0) << built.err;
  const std::string environment = "LD_LIBRARY_PATH=" + folder.path("");
  const std::string reason = "Elderly GPU is older than Vulkan 1.2";

  EXPECT_THAT(run_ulpscope("devices", environment).out,
              testing::AllOf(HasSubstr("refused: " + reason), HasSubstr("vulkan:0")));
  EXPECT_THAT(checked("floor --quick --device vulkan", environment, 3)[0]["reason"],
              testing::AllOf(HasSubstr(reason), HasSubstr("--device vulkan:0")));
  EXPECT_EQ(checked("floor --quick --device vulkan:elderly", environment, 3)[0]["reason"], reason);
  EXPECT_EQ(checked("floor --quick --device vulkan:0", environment)[0]["verdict"], "pass");
}

class CudaToolkit : public testing::Test {
 protected:
  void SetUp() override {
    if (!compiler_is_present("nvrtc")) GTEST_SKIP() << "NVRTC is absent";
    ASSERT_EQ(run_shell(fmt::format("cc -shared -fPIC '{}' -o '{}'",
                                    data_file("old_nvidia_driver.c").string(), folder.path("libcuda.so.1")))
                  .status,
              0);
  }

  std::string reason_with(const std::string& variables) {
    return checked("exp --quick --device cuda",
                   fmt::format("LD_LIBRARY_PATH={}:$LD_LIBRARY_PATH {}", folder.path(""), variables),
                   3)[0]["reason"];
  }

  ScratchFolder folder;
};

TEST_F(CudaToolkit, ThatIsTooNewForTheDriverIsNamed) {
  EXPECT_THAT(reason_with("DRIVER_VERSION=10020"),
              testing::AllOf(HasSubstr(backends::nvrtc_version()),
                             HasSubstr("too new for the driver, which runs CUDA 10.2")));
  EXPECT_THAT(reason_with("DRIVER_VERSION=99000"), Not(HasSubstr("too new")));
}

TEST_F(CudaToolkit, IsTheOneInCudaHome) {
  const std::string variables = "DRIVER_VERSION=10020 CUDA_HOME=" + folder.path("toolkit");
  EXPECT_THAT(reason_with(variables),
              HasSubstr("CUDA_HOME is " + folder.path("toolkit") + ", which has no NVRTC"));
  std::filesystem::create_directories(folder.path("toolkit/lib"));
  std::filesystem::create_symlink(backends::nvrtc().library.path(),
                                  folder.path("toolkit/lib/libnvrtc.so.12"));
  EXPECT_THAT(reason_with(variables), HasSubstr(folder.path("toolkit/lib/libnvrtc.so.12")));
}

TEST_F(CudaToolkit, ThatLacksABuiltinDoesNotSupportIt) {
  const auto compile = [](const Builtin& builtin) {
    const runtime::Kernel kernel = *kernel_of(builtin, 1, 1);
    try {
      backends::nvrtc_compile(ir::emit_cuda(kernel.code), {}, 80);
    } catch (const DeviceError& failure) {
      backends::check_knows_builtin("NVRTC", kernel, failure.what());
      throw;
    }
  };
  Builtin builtin{Language::cuda, "hfuture", &function_named("exp"), f32, false, "hfuture({x})"};
  EXPECT_THAT([&] { compile(builtin); }, testing::ThrowsMessage<Unsupported>("NVRTC has no hfuture"));
  builtin.use = "expf(misspelt)";
  EXPECT_THROW(compile(builtin), DeviceError);
}

}  // namespace
}  // namespace ulpscope::test::drivers
