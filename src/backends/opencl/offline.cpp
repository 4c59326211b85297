#include "backends/opencl/offline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <functional>
#include "core/digest.hpp"
#include "os/files.hpp"
#include "os/subprocess.hpp"

namespace ulpscope::backends {
namespace {

namespace fs = std::filesystem;
using Mode = Compilation::Mode;
using CacheMode = Compilation::CacheMode;

constexpr cl_device_info il_version = 0x105b;  // CL_DEVICE_IL_VERSION, and the same in cl_khr_il_program
constexpr double longest_tool_seconds = 3600;

void run_tool(Names words, const Names& more = {}) {
  words.insert(words.end(), more.begin(), more.end());
  const ProgramRun run = run_program(words, longest_tool_seconds);
  if (!run.ending.succeeded())
    throw DeviceError(
        fmt::format("'{}' {}\n{}{}", fmt::join(words, " "), run.ending.text(), run.output, run.errors));
}

/// Replaces the file atomically, so that runs that share the folder never see half of it.
void replace_file(const fs::path& path, const std::function<void(const fs::path& draft)>& write) {
  const fs::path draft =
      path.parent_path() / fmt::format("draft-{}-{}", syscall(SYS_gettid), path.filename().string());
  std::error_code failure;
  try {
    write(draft);
  } catch (const std::exception&) {
    fs::remove(draft, failure);
    throw;
  }
  fs::rename(draft, path, failure);
  if (failure) throw DeviceError(fmt::format("'{}' was not written: {}", path.string(), failure.message()));
}

void save_text(const fs::path& path, const std::string& text) {
  replace_file(path, [&](const fs::path& draft) { write_whole_file(draft, text); });
}

std::string drivers_binary(cl_context context, cl_device_id device, const std::string& source,
                           const Names& flags) {
  const OpenClApi& cl = OpenClApi::get();
  const Owned<cl_program> program(opencl_program_from(context, source), cl.clReleaseProgram);
  const std::string options = fmt::format("{}", fmt::join(flags, " "));
  const cl_int status = cl.clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  check_opencl(status, "build a binary",
               opencl_text(cl.clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
  return opencl_binary_of(program.get());
}

using CreateWithIl = cl_program(cl_context, const void*, std::size_t, cl_int*);

/// The entry point that takes SPIR-V. Before OpenCL 2.1 it belongs to an extension.
CreateWithIl* il_entry_of(cl_device_id device) {
  const OpenClApi& cl = OpenClApi::get();
  const std::string version = device_text(device, CL_DEVICE_VERSION);
  if (!version.starts_with("OpenCL 1.") && !version.starts_with("OpenCL 2.0"))
    return cl.library.require<CreateWithIl>("clCreateProgramWithIL");
  auto* platform = property<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  void* entry = cl.library.require<void*(cl_platform_id, const char*)>(
      "clGetExtensionFunctionAddressForPlatform")(platform, "clCreateProgramWithILKHR");
  if (entry == nullptr) throw Unsupported("the OpenCL platform has no clCreateProgramWithILKHR");
  return reinterpret_cast<CreateWithIl*>(entry);
}

}  // namespace

OfflineCompiler::OfflineCompiler(Compilation compilation, cl_device_id device)
    : compilation_(std::move(compilation)), device_(device) {
  OpenClApi::get().clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS, sizeof address_bits_, &address_bits_,
                                   nullptr);
  if (compilation_.mode == Mode::spirv && device_text(device, il_version).find("SPIR-V") == std::string::npos)
    throw Unsupported(
        fmt::format("--compilation-mode spir-v: {} takes no SPIR-V", device_text(device, CL_DEVICE_NAME)));
  std::error_code failure;
  if (compilation_.cache_mode != CacheMode::force_read)
    fs::create_directories(compilation_.cache_path, failure);
  if (!fs::is_directory(compilation_.cache_path, failure))
    throw InputError(fmt::format("--compilation-cache-path: '{}' is no folder", compilation_.cache_path));
  // No tool can then take a file's name for an option.
  compilation_.cache_path = fs::absolute(compilation_.cache_path).lexically_normal();
  if (compilation_.mode != Mode::online && compilation_.cache_mode != CacheMode::dump_sources) choose_tools();
}

void OfflineCompiler::choose_tools() {
  const bool is_spirv = compilation_.mode == Mode::spirv;
  if (is_spirv && compilation_.validates && !find_program(compilation_.validator)) {
    throw Unsupported(fmt::format(
        "there is no SPIR-V validator '{}'; install spirv-tools, or give --disable-spirv-validation",
        compilation_.validator));
  }
  if (compilation_.cache_mode == CacheMode::force_read) return;
  if (compilation_.program.empty() && find_program("cl_offline_compiler"))
    compilation_.program = "cl_offline_compiler";
  if (!compilation_.program.empty() && !find_program(compilation_.program))
    throw Unsupported(fmt::format("--compilation-program: there is no program '{}'", compilation_.program));
  if (!compilation_.program.empty() || !is_spirv) return;

  // The translator reads only its own LLVM's bitcode.
  for (int version = 30; version > 10; --version) {
    const std::string suffix = version == 11 ? "" : fmt::format("-{}", version);
    clang_ = "clang" + suffix;
    translator_ = "llvm-spirv" + suffix;
    if (find_program(clang_) && find_program(translator_)) return;
  }
  throw Unsupported(
      "nothing here compiles OpenCL C to SPIR-V; install clang and llvm-spirv of one version (clang-15 and "
      "llvm-spirv-15 on Debian 12), or give --compilation-program");
}

/// In the form that the suite gives its offline compiler.
std::string OfflineCompiler::device_description() const {
  const auto has_images = property<cl_bool>(device_, CL_DEVICE_IMAGE_SUPPORT);
  const auto quoted = [&](std::string_view name, cl_device_info key) {
    return fmt::format("{}=\"{}\"\n", name, device_text(device_, key));
  };
  return fmt::format("CL_DEVICE_ADDRESS_BITS={}\n{}{}{}CL_DEVICE_IMAGE_SUPPORT={}\n{}", address_bits_,
                     quoted("CL_DEVICE_EXTENSIONS", CL_DEVICE_EXTENSIONS),
                     compilation_.mode == Mode::spirv ? quoted("CL_DEVICE_IL_VERSION", il_version) : "",
                     quoted("CL_DEVICE_VERSION", CL_DEVICE_VERSION), has_images,
                     quoted("CL_DEVICE_NAME", CL_DEVICE_NAME));
}

void OfflineCompiler::compile(cl_context context, const fs::path& source, const Names& flags,
                              const fs::path& output) const {
  const bool is_spirv = compilation_.mode == Mode::spirv;
  const TemporaryFolder folder;
  if (!compilation_.program.empty()) {
    const fs::path description = folder.path() / "device.txt";
    write_whole_file(description, device_description());
    Names words{compilation_.program, is_spirv ? "--mode=spir-v" : "--mode=binary",
                "--source=" + source.string(), "--output=" + output.string(),
                "--cl-device-info=" + description.string()};
    if (!flags.empty()) words.emplace_back("--");
    run_tool(words, flags);
  } else if (is_spirv) {
    // With no optimiser, every call is left for the driver, which is what is under test.
    const fs::path bitcode = folder.path() / "kernel.bc";
    run_tool({clang_, "-target", address_bits_ == 32 ? "spir" : "spir64", "-cl-std=CL1.2", "-O2", "-Xclang",
              "-disable-llvm-passes", "-emit-llvm", "-c", source, "-o", bitcode},
             flags);
    run_tool({translator_, "--spirv-max-version=1.0", bitcode, "-o", output});
  } else {
    write_whole_file(output, drivers_binary(context, device_, read_whole_file(source).value_or(""), flags));
  }
}

cl_program OfflineCompiler::load(cl_context context, const fs::path& file) const {
  const std::string bytes = read_whole_file(file).value_or("");
  if (bytes.empty())
    throw DeviceError(fmt::format("the compiled kernel '{}' is missing or empty", file.string()));
  cl_int status = CL_SUCCESS;
  cl_program program = nullptr;
  if (compilation_.mode == Mode::spirv) {
    if (compilation_.validates) run_tool({compilation_.validator, file});
    program = il_entry_of(device_)(context, bytes.data(), bytes.size(), &status);
  } else {
    program = opencl_program_from_binary(context, device_, bytes, &status);
  }
  check_opencl(status, fmt::format("load '{}'", file.string()));
  return program;
}

cl_program OfflineCompiler::create_program(cl_context context, const std::string& source,
                                           const Names& flags) const {
  const std::string options = fmt::format("{}", fmt::join(flags, " "));
  // A binary that an earlier driver made must not be tested in this one's name.
  const std::string identity = fmt::format("{}\n{}\n{}\n{}", device_text(device_, CL_DEVICE_NAME),
                                           device_text(device_, CL_DRIVER_VERSION), options, source);
  const std::string stem = fs::path(compilation_.cache_path) / ("subject." + digest_of(identity));
  const std::string output =
      compilation_.mode == Mode::spirv ? fmt::format("{}.spv{}", stem, address_bits_) : stem;
  const CacheMode cache_mode = compilation_.cache_mode;
  if (cache_mode == CacheMode::force_read ||
      (cache_mode == CacheMode::compile_if_absent && fs::exists(output)))
    return load(context, output);

  save_text(stem + ".cl", source);
  save_text(stem + ".options", options);
  if (compilation_.mode == Mode::online) return opencl_program_from(context, source);
  if (cache_mode == CacheMode::dump_sources)
    throw DeviceError(fmt::format("'{}.cl' was written, but not compiled", stem));
  replace_file(output, [&](const fs::path& draft) { compile(context, stem + ".cl", flags, draft); });
  return load(context, output);
}

}  // namespace ulpscope::backends
