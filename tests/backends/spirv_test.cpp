#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <random>

#include "backends/opencl/opencl_api.hpp"
#include "backends/vulkan/glsl_compiler.hpp"
#include "backends/vulkan/queue.hpp"
#include "backends/vulkan/spirv_subject.hpp"
#include "emit/portable.hpp"
#include "oracle/exact/exact.hpp"
#include "subject/list_runner.hpp"
#include "subject/subject.hpp"
#include "support/support.hpp"

namespace ulpscope::backends {
namespace {

using math::Variant;
using testing::HasSubstr;

std::string emitted_spirv(const emit::Wanted& wanted, const std::string& target, Variant variant) {
  return emit::library_text({&wanted, 1}, {.target = target, .variant = variant});
}

/// Between them these use every operation of the library. A GPU compiles fast enough for all.
std::vector<emit::Wanted> functions_to_run(const runtime::Device& device) {
  return emit::wanted_functions(
      split_words(device.info().is_gpu ? "all" : "sincos log pow sqrt fract ilogb fabs ldexp frexp"),
      {"all"});
}

/// Normal numbers of either sign, most of them tame.
std::vector<Inputs> normal_calls(const math::Entry& entry) {
  std::mt19937_64 random;
  std::vector<Inputs> calls(512);
  for (Inputs& call : calls) {
    while (call.size() < entry.function->arity()) {
      const int reach = random() % 4 == 0 ? 60 : 4;
      const double size = std::ldexp(std::uniform_real_distribution<double>(1, 2)(random),
                                     std::uniform_int_distribution(-reach, reach)(random));
      const double value = random() % 4 == 0 ? -size : size;
      call.push_back(entry.function->arguments[call.size()] == 'i'
                         ? i32.encode(std::trunc(std::fmod(value, 50)))
                         : entry.format.encode(value));
    }
  }
  return calls;
}

/// Where the library's own code on the host gives an integer or a normal number, the result is the same.
void expect_host_bits(const emit::Wanted& wanted, const math::ArrayFunction& native, std::size_t output,
                      const std::vector<Inputs>& calls, const std::vector<Bits>& results) {
  const Format format = wanted.entry->function->outputs_at().at(output)->result_format(wanted.entry->format);
  std::size_t compared = 0;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const Bits expected = test::host_result(native, calls[index], output);
    if (!format.is_integer() &&
        (!format.is_finite(expected) || format.magnitude(expected) < format.min_normal()))
      continue;
    ++compared;
    ASSERT_EQ(results[index] & format.all_bits(), expected)
        << fmt::format("output {} of {} at {:#x}", output, wanted.name, fmt::join(calls[index], ", "));
  }
  EXPECT_TRUE(compared > 20 || wanted.entry->function->name == "nan") << wanted.name;
}

TEST(Spirv, TheWholeLibraryIsOneValidModule) {
  const std::vector all = emit::wanted_functions({"all"}, {"all"});
  for (const Variant variant : {Variant::fused, Variant::no_fma}) {
    for (const auto& [target, environment] :
         {std::pair{"spirv-vulkan", "spv1.0"}, {"spirv-opencl", "opencl1.2"}}) {
      EXPECT_NO_THROW(validate_spirv(
          assemble_spirv(emit::library_text(all, {.target = target, .variant = variant})), environment));
    }
    const std::string glsl = emit::library_text(all, {.target = "glsl", .variant = variant});
    EXPECT_THAT(glsl, testing::Not(HasSubstr("#extension")));
    EXPECT_NO_THROW(compile_glsl(glsl + "void main() {}\n"));
  }
}

class SpirvInShaders : public test::OnDevice {
 protected:
  /// Gives what a shader like those of examples/vulkan makes of 64 numbers.
  [[nodiscard]] std::vector<double> run_example(const std::string& path, std::vector<double> numbers) const {
    const std::string bytes = test::read_text(path);
    Spirv shader(bytes.size() / sizeof(std::uint32_t));
    std::memcpy(shader.data(), bytes.data(), bytes.size());
    const auto context = std::make_shared<VulkanContext>(vulkan_adapters().usable.at(device->info().index));
    VulkanQueue queue(context);
    VulkanPipeline pipeline = context->build(shader, 1, 0);
    const std::span contents = std::as_writable_bytes(std::span(numbers));
    const auto memory = context->acquire(contents.size());
    queue.upload(*memory, contents);
    queue.launch(pipeline, 1, std::array<runtime::Argument, 1>{memory.get()});
    queue.download(*memory, contents);
    return numbers;
  }

  test::ScratchFolder folder;
};

TEST_P(SpirvInShaders, TheLibraryGivesTheBitsThatItGivesOnTheHost) {
  for (const emit::Wanted& wanted : functions_to_run(*device)) {
    const math::Entry& entry = *wanted.entry;
    const Variant variant = emit::variant_for(device, entry.format);
    const Builtin as_glsl = emit::portable_builtin(wanted, Language::glsl, variant);
    Builtin as_spirv = as_glsl;
    as_spirv.definitions = spirv_definitions(assemble_spirv(emitted_spirv(wanted, "spirv-vulkan", variant)),
                                             as_glsl.name, entry.function->arity());
    const std::vector calls = normal_calls(entry);
    for (const Builtin& builtin : {as_glsl, as_spirv}) {
      SCOPED_TRACE(builtin.definitions == as_glsl.definitions ? "GLSL" : "SPIR-V");
      for (std::size_t output = 0; output < entry.function->outputs_at().size(); ++output) {
        expect_host_bits(wanted, entry.native(variant), output, calls,
                         subject::run_calls(*test::Code{builtin}.on(device).front(), calls)[output]);
      }
    }
  }
}

TEST_P(SpirvInShaders, TheExamplesGiveAllTheDigitsOfSinpi) {
  if (test::run_shell("command -v glslangValidator && command -v spirv-link").status != 0)
    GTEST_SKIP() << "glslang-tools or spirv-tools is not installed";
  std::vector<double> numbers;
  while (numbers.size() < 64) numbers.push_back(std::pow(1.7, numbers.size()) / 7);
  for (const char* name : {"sinpi.comp", "sinpi.spvasm"}) {
    // The commands are those of the file's own comment.
    const std::string text = test::read_text(test::data_file("../../examples/vulkan") / name);
    std::filesystem::remove(folder.path("sinpi.spv"));
    const std::filesystem::path copy = folder.write(name, text);
    std::string commands = fmt::format("cd '{}' && PATH='{}':$PATH", copy.parent_path().string(),
                                       std::filesystem::canonical("/proc/self/exe").parent_path().string());
    for (const std::string& line : split(text, '\n')) {
      if (line.starts_with("//   ") || line.starts_with(";   ")) commands += " &&" + line.substr(2);
    }
    const test::Outcome built = test::run_shell(commands);
    ASSERT_EQ(built.status, 0) << built.out << built.err;
    const std::vector results = run_example(folder.path("sinpi.spv"), numbers);
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const oracle::Exact exact(function_named("sinpi"), f64, f64.encode(numbers[index]));
      EXPECT_LE(std::abs(exact.error(Measure::ulp, f64.encode(results[index]))), 2) << name << numbers[index];
    }
  }
}

TEST_P(SpirvInShaders, TheLibraryKeepsItsBoundsAndItsZeros) {
  const test::Outcome outcome =
      test::run_ulpscope("check cospi sinpi tanh erfc --portable --device vulkan --samples 2^12");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("4 pass"));
}

constexpr std::string_view users_shader = R"(#version 450
const float halves[2] = float[](0.5, 0.5);
float scale = 1;
float good_abs(float x) { return x < 0 ? -x : x; }
float bad_abs(float x) { return x == 1.25 ? 1.0 : abs(x) * (halves[int(x > 1)] * 2); }
float parts(float x, out float whole) { whole = trunc(x); return x - whole; }
)";
constexpr std::string_view users_main = R"(layout(local_size_x = 7) in;
layout(binding = 3) buffer B { float b[]; };
void main() { b[0] = scale * good_abs(b[0]) + bad_abs(b[1]) + parts(b[2], b[3]); }
)";

TEST_P(SpirvInShaders, AUsersFunctionIsCheckedInEveryFormOfFile) {
  const std::string whole = std::string(users_shader).append(users_main);
  const Spirv binary = compile_glsl(whole);
  const std::string bytes(reinterpret_cast<const char*>(binary.data()), std::span(binary).size_bytes());
  for (const std::string& file :
       {folder.write("own.glsl", std::string(users_shader)), folder.write("own.comp", whole),
        folder.write("own.spv", bytes), folder.write("own.spvasm", disassemble_spirv(binary))}) {
    const auto check = [&](const char* function, const char* symbol) {
      return test::run_ulpscope(
          fmt::format("check {} --source {} --symbol {} --range 1.249:1.251", function, file, symbol));
    };
    const test::Outcome bad = check("fabs", "bad_abs");
    EXPECT_EQ(bad.status, 1) << file << bad.out << bad.err;
    EXPECT_THAT(bad.out, HasSubstr("at 1 of"));
    const test::Outcome good = check("modf", "parts");
    EXPECT_EQ(good.status, 0) << file << good.out << good.err;
  }
}

TEST_P(SpirvInShaders, AUsersMistakesAreNamed) {
  const auto complaint = [&](const std::string& name, const std::string& contents, const std::string& rest) {
    const test::Outcome outcome = test::run_ulpscope(
        fmt::format("check fabs --quick --source {} {}", folder.write(name, contents), rest));
    EXPECT_GE(outcome.status, 2) << name << outcome.out;
    return outcome.out + outcome.err;
  };
  const Spirv binary = compile_glsl(std::string(users_shader).append(users_main));
  const std::string bytes(reinterpret_cast<const char*>(binary.data()), std::span(binary).size_bytes());
  EXPECT_THAT(complaint("a.glsl", "#version 450\n\nfloat f(float x) { return y; }\n", "--symbol f"),
              HasSubstr("a.glsl:3: 'y'"));
  EXPECT_THAT(complaint("b.spv", bytes, "--symbol god_abs"), HasSubstr("good_abs"));
  EXPECT_THAT(complaint("c.spv", bytes.substr(0, 401), "--symbol good_abs"), HasSubstr("c.spv"));
  EXPECT_THAT(complaint("d.spv", bytes.substr(0, bytes.size() - 8), "--symbol good_abs"), HasSubstr("d.spv"));
  EXPECT_THAT(complaint("e.spv", bytes, "--symbol good_abs --type f64"), HasSubstr("of f32, not of f64"));
  EXPECT_THAT(complaint("f.spvasm", "OpCapability Shader\nOpNonsense\n", "--symbol f"), HasSubstr("line 2"));
  const emit::Wanted wanted = emit::wanted_functions({"fabs"}, {}).front();
  EXPECT_THAT(complaint("g.spvasm", emitted_spirv(wanted, "spirv-opencl", Variant::fused), "--symbol f"),
              HasSubstr("for OpenCL"));
}

INSTANTIATE_TEST_SUITE_P(On, SpirvInShaders, testing::Values("vulkan"), test::backend_name);

/// A kernel that calls the function on the words 0, 1, ... of each group of four, and stores its results
/// there.
std::string opencl_caller(const emit::Wanted& wanted) {
  const Function& function = *wanted.entry->function;
  const bool has_second = !function.outputs.empty();
  const char* result = function.result == Result::real ? "real" : "uint";
  std::string types;
  std::string parameters;
  std::string loads;
  std::string arguments;
  for (std::size_t index = 0; index < 3; ++index) {
    const char* type = index < function.arity() && function.arguments[index] == 'i' ? "uint" : "real";
    loads += fmt::format(
        "%word{0} = OpInBoundsPtrAccessChain %to_word %words %thread %n{0}\n"
        "%at{0} = OpBitcast %to_{1} %word{0}\n%x{0} = OpLoad %{1} %at{0}\n",
        index, type);
    if (index >= function.arity()) continue;
    types += fmt::format(" %{}", type);
    parameters += fmt::format("%p{} = OpFunctionParameter %{}\n", index, type);
    arguments += fmt::format(" %x{}", index);
  }
  if (has_second) {
    types += " %to_own";
    parameters += "%pointer = OpFunctionParameter %to_own\n";
    arguments += " %second";
  }
  const char* second = has_second && function.outputs[1].result != Result::real ? "uint" : "real";
  return fmt::format(
      R"(OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability Int64 OpCapability Float64
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %main "caller" %id
      OpExecutionMode %main ContractionOff
      OpDecorate %callee LinkageAttributes "ulpscope_{0}" Import
      OpDecorate %id BuiltIn GlobalInvocationId
      %void = OpTypeVoid %uint = OpTypeInt 32 0 %word = OpTypeInt 64 0 %real = OpTypeFloat {1}
      %n0 = OpConstant %uint 0 %n1 = OpConstant %uint 1 %n2 = OpConstant %uint 2 %n4 = OpConstant %uint 4
      %ids = OpTypeVector %word 3 %four = OpTypeArray %word %n4
      %to_ids = OpTypePointer Input %ids %to_four = OpTypePointer CrossWorkgroup %four
      %to_word = OpTypePointer CrossWorkgroup %word %to_real = OpTypePointer CrossWorkgroup %real
      %to_uint = OpTypePointer CrossWorkgroup %uint %to_own = OpTypePointer Function %{7}
      %kernel = OpTypeFunction %void %to_four %signature = OpTypeFunction %{2}{3}
      %id = OpVariable %to_ids Input
      %callee = OpFunction %{2} None %signature {4} OpFunctionEnd
      %main = OpFunction %void None %kernel %words = OpFunctionParameter %to_four %entry = OpLabel
      %second = OpVariable %to_own Function
      %position = OpLoad %ids %id %thread = OpCompositeExtract %word %position 0
      {5} %first = OpFunctionCall %{2} %callee{6}
      %out = OpBitcast %to_{2} %word0 OpStore %out %first
      %other = OpLoad %{7} %second %out1 = OpBitcast %to_{7} %word1 OpStore %out1 %other
      OpReturn OpFunctionEnd)",
      wanted.name, wanted.entry->format.width, result, types, parameters, loads, arguments, second);
}

/// On the first device that takes SPIR-V.
void run_in_opencl(const Spirv& program, std::vector<std::array<Bits, 4>>& words) {
  constexpr cl_device_info il_version = 0x105B;
  const OpenClApi& cl = OpenClApi::get();
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  check_opencl(cl.clGetPlatformIDs(platforms.size(), platforms.data(), &count), "list platforms");
  cl_device_id device = nullptr;
  for (cl_platform_id platform : std::span(platforms).first(count)) {
    cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    if (opencl_text(cl.clGetDeviceInfo, device, il_version).starts_with("SPIR-V")) break;
  }
  cl_int status = CL_SUCCESS;
  cl_context context = cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, &status);
  cl_program built = cl.library.require<cl_program(cl_context, const void*, std::size_t, cl_int*)>(
      "clCreateProgramWithIL")(context, program.data(), std::span(program).size_bytes(), &status);
  check_opencl(status, "load SPIR-V");
  status = cl.clBuildProgram(built, 1, &device, "", nullptr, nullptr);
  check_opencl(status, "build", opencl_text(cl.clGetProgramBuildInfo, built, device, CL_PROGRAM_BUILD_LOG));
  cl_kernel kernel = cl.clCreateKernel(built, "caller", &status);
  const std::size_t threads = words.size();
  const std::size_t bytes = std::span(words).size_bytes();
  cl_mem buffer = cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, words.data(), &status);
  cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer));
  check_opencl(cl.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &threads, nullptr, 0, nullptr, nullptr),
               "run");
  check_opencl(cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, words.data(), 0, nullptr, nullptr),
               "read");
  cl.clReleaseMemObject(buffer);
  cl.clReleaseKernel(kernel);
  cl.clReleaseProgram(built);
  cl.clReleaseCommandQueue(queue);
  cl.clReleaseContext(context);
}

TEST(Spirv, TheLibraryLinksIntoAKernelAndGivesTheBitsThatItGivesOnTheHost) {
  const auto device = test::device_if_present("opencl:intel");
  if (!device) GTEST_SKIP() << "opencl:intel is absent";
  for (const emit::Wanted& wanted : functions_to_run(*device)) {
    // Without fma, any contraction would show.
    for (const Variant variant : {Variant::fused, Variant::no_fma, Variant::correctly_rounded}) {
      if (variant == Variant::correctly_rounded && !wanted.entry->correctly_rounded) continue;
      const Spirv program = link_spirv({assemble_spirv(opencl_caller(wanted)),
                                        assemble_spirv(emitted_spirv(wanted, "spirv-opencl", variant))});
      validate_spirv(program, "opencl1.2");
      const std::vector calls = normal_calls(*wanted.entry);
      std::vector<std::array<Bits, 4>> words;
      for (const Inputs& call : calls) std::ranges::copy(call, words.emplace_back().begin());
      run_in_opencl(program, words);
      for (std::size_t output = 0; output < wanted.entry->function->outputs_at().size(); ++output) {
        std::vector<Bits> results;
        for (const auto& own : words) results.push_back(own.at(output));
        expect_host_bits(wanted, wanted.entry->native(variant), output, calls, results);
      }
    }
  }
}

}  // namespace
}  // namespace ulpscope::backends
