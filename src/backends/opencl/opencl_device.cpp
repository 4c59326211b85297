#include "backends/opencl/opencl_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>

#include "backends/marked_lines.hpp"
#include "backends/opencl/offline.hpp"
#include "backends/opencl/opencl_api.hpp"
#include "backends/opencl/opencl_queue.hpp"
#include "backends/opencl/program_cache.hpp"
#include "backends/registry.hpp"
#include "core/digest.hpp"
#include "ir/dialect.hpp"
#include "ir/emit.hpp"
#include "os/float_environment.hpp"
#include "runtime/group_limit.hpp"

namespace ulpscope::backends {
namespace {

constexpr cl_device_info half_fp_config = 0x1033;  // CL_DEVICE_HALF_FP_CONFIG, of cl_khr_fp16
constexpr cl_uint nvidia_vendor_id = 0x10de;

const OpenClApi& api() { return OpenClApi::get(); }

bool is_gpu(cl_device_id device) {
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  return (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0;
}

bool is_nvidia(cl_device_id device) {
  return property<cl_uint>(device, CL_DEVICE_VENDOR_ID) == nvidia_vendor_id;
}

/// The architecture for which the driver takes PTX as a program's binary, such as 90 for sm_90. Otherwise
/// zero.
int ptx_architecture(cl_device_id device) {
  // The keys of cl_nv_device_attribute_query.
  constexpr cl_device_info major = 0x4000;
  constexpr cl_device_info minor = 0x4001;
  if (!is_nvidia(device) || property<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) != 64) return 0;
  return static_cast<int>((10 * property<cl_uint>(device, major)) + property<cl_uint>(device, minor));
}

bool is_embedded(cl_device_id device) { return device_text(device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE"; }

bool rounds_divide_and_sqrt(cl_device_id device) {
  return (property<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
          CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
}

/// Adds the flag for the OpenCL C version. Relaxed math has bounds only from OpenCL C 2.0 on, and a compiler
/// defaults to 1.x. Intel's then uses the native_ functions, which is no fault.
Names with_language_version(Names flags, cl_device_id device) {
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(flags, [&](const std::string& flag) { return flag.starts_with(start); });
  };
  if (has("-cl-std=") || !(has("-cl-fast-relaxed-math") || has("-cl-unsafe-math-optimizations")))
    return flags;
  if (device_text(device, CL_DEVICE_VERSION).starts_with("OpenCL 3.")) {
    flags.emplace_back("-cl-std=CL3.0");
  } else if (device_text(device, CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2.")) {
    flags.emplace_back("-cl-std=CL2.0");
  }
  return flags;
}

runtime::DeviceInfo describe(cl_device_id device, unsigned index) {
  auto* platform = property<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  const Names extensions = split_words(device_text(device, CL_DEVICE_EXTENSIONS));
  const auto has = [&](std::string_view extension) { return std::ranges::count(extensions, extension) > 0; };
  runtime::DeviceInfo info{
      .backend = "opencl",
      .index = index,
      .name = device_text(device, CL_DEVICE_NAME),
      .driver = fmt::format("{} {}", opencl_text(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                            device_text(device, CL_DRIVER_VERSION)),
      .language = Language::opencl,
      .rule_book = is_embedded(device) ? "opencl-embedded" : "opencl",
      .is_gpu = is_gpu(device),
      .has_f64 = has("cl_khr_fp64"),
      // An embedded device that has f64 must have 64-bit integers too.
      .has_u64 = !is_embedded(device) || has("cles_khr_int64") || has("cl_khr_fp64"),
      .least_f64_rate = is_nvidia(device) ? property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS) *
                                                runtime::f64_rate_of_nvidia_unit
                                          : 0,
      .max_group_size = static_cast<unsigned>(property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .max_buffer_bytes = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      // More would mean shorter batches, and the driver's calls for each take much of a quick sweep.
      .queues = is_gpu(device) ? 6U : 1U,
      .jobs_per_program = is_nvidia(device) ? 4U : 1U,
      .useful_processes = processes_that_fit(is_nvidia(device) ? runtime::most_processes : 1,
                                             property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE))};
  const auto offer = [&](const Format& format, cl_device_info key, bool may_truncate) {
    const auto configuration = property<cl_device_fp_config>(device, key);
    info.formats.push_back(format);
    if ((configuration & CL_FP_DENORM) == 0) info.flushed_formats.push_back(format);
    if (may_truncate && (configuration & CL_FP_ROUND_TO_NEAREST) == 0)
      info.truncated_formats.push_back(format);
  };
  if (has("cl_khr_fp16")) offer(f16, half_fp_config, true);
  offer(f32, CL_DEVICE_SINGLE_FP_CONFIG, is_embedded(device));
  if (info.has_f64) offer(f64, CL_DEVICE_DOUBLE_FP_CONFIG, false);
  return info;
}

class OpenClDevice : public runtime::Device {
 public:
  OpenClDevice(cl_device_id device, unsigned index, const Compilation& compilation = {})
      : Device(describe(device, index)), device_(device) {
    if (!compilation.is_plain()) offline_.emplace(compilation, device);
  }

  [[nodiscard]] std::string compiler() const override {
    return device_text(device_, CL_DEVICE_OPENCL_C_VERSION);
  }

  [[nodiscard]] runtime::HostFunction resolve(const Builtin& builtin) const override {
    if (std::ranges::count(builtin.flags, opencl_correct_rounding_flag) > 0 &&
        !rounds_divide_and_sqrt(device_)) {
      throw Unsupported(info().id() + " does not claim correctly rounded division and square root");
    }
    return {};
  }

  void start() override {
    std::call_once(started_, [&] {
      const DefaultFloatEnvironment environment;
      cl_int status = CL_SUCCESS;
      context_.reset(api().clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status));
      check_opencl(status, "create a context");
      for (unsigned index = 0; index < info().queues; ++index)
        queues_.at(index) = std::make_unique<OpenClQueue>(context_.get(), device_, is_nvidia(device_));
    });
  }

  [[nodiscard]] std::string source(const runtime::Kernel& kernel) const override {
    return takes_ptx(kernel) ? ir::emit_ptx(kernel.code, ptx_architecture_, ir::PtxHost::opencl)
                             : in_opencl_c(kernel);
  }

  /// NVIDIA's compiler takes one program at a time, and a quarter of a second for the smallest.
  void expect(std::span<const std::shared_ptr<const runtime::Kernel>> kernels) override {
    std::map<Names, std::shared_ptr<Batch>> by_flags;
    const std::lock_guard lock(batches_mutex_);
    for (const auto& kernel : kernels) {
      // Functions would be defined twice.
      if (!kernel->code.definitions.empty() || !info().has_u64 || takes_ptx(*kernel)) continue;
      std::shared_ptr<Batch>& batch = by_flags[kernel->flags];
      if (!batch) batch = std::make_shared<Batch>();
      const std::string text = source(*kernel);
      const std::string name = fmt::format("{}_{}", kernel->code.name, batch->size);
      if (!batches_.try_emplace({digest_of(text), kernel->flags}, batch, name).second) continue;
      batch->source += fmt::format("#define {0} {1}\n{2}#undef {0}\n", kernel->code.name, name, text);
      ++batch->size;
    }
  }

  std::unique_ptr<runtime::Memory> allocate(std::span<std::byte> host) override {
    start();
    const bool shares = !info().is_gpu;
    auto memory = std::make_unique<OpenClMemory>();
    cl_int status = CL_SUCCESS;
    memory->buffer.reset(api().clCreateBuffer(context_.get(),
                                              CL_MEM_READ_WRITE | (shares ? CL_MEM_USE_HOST_PTR : 0),
                                              host.size(), shares ? host.data() : nullptr, &status));
    check_opencl(status, fmt::format("allocate {} bytes", host.size()));
    return memory;
  }

  runtime::Queue& queue_at(unsigned index) override {
    start();
    return *queues_.at(index);
  }

 protected:
  std::shared_ptr<runtime::Program> compile(const runtime::Kernel& kernel,
                                            const std::string& source) override {
    start();
    auto compiled = std::make_shared<OpenClProgram>();
    compiled->group_size = kernel.code.group_size;
    auto [program, name] = from_batch(kernel, source);
    if (!program)
      std::tie(program, name) =
          std::pair(takes_ptx(kernel) ? assemble(source, kernel) : build(source, kernel), kernel.code.name);
    compiled->program = program;
    cl_int status = CL_SUCCESS;
    compiled->kernel.reset(api().clCreateKernel(program.get(), name.c_str(), &status));
    check_opencl(status, "find the kernel '" + kernel.code.name + "'");
    std::size_t limit = 0;
    check_opencl(api().clGetKernelWorkGroupInfo(compiled->kernel.get(), device_, CL_KERNEL_WORK_GROUP_SIZE,
                                                sizeof limit, &limit, nullptr),
                 "describe the kernel '" + kernel.code.name + "'");
    if (limit < compiled->group_size) {
      throw runtime::GroupTooLarge(fmt::format("the kernel '{}' allows {} work-items in a group, not {}",
                                               kernel.code.name, limit, compiled->group_size),
                                   static_cast<unsigned>(limit));
    }
    return compiled;
  }

 private:
  /// Kernels that share a program, each under a name of its own.
  struct Batch {
    std::string source;
    unsigned size = 0;
    std::once_flag built;
    SharedProgram program;  ///< Null if one of them does not compile.
  };

  /// The assembler alone takes a fraction of the compiler's time.
  [[nodiscard]] bool takes_ptx(const runtime::Kernel& kernel) const {
    return kernel.is_judge && ptx_architecture_ > 0;
  }

  [[nodiscard]] std::string in_opencl_c(const runtime::Kernel& kernel) const {
    return ir::emit_source(kernel.code,
                           info().has_u64 ? ir::opencl_dialect() : ir::opencl_dialect_without_u64());
  }

  SharedProgram assemble(const std::string& ptx, const runtime::Kernel& kernel) {
    try {
      cl_int status = CL_SUCCESS;
      cl_program loaded = opencl_program_from_binary(context_.get(), device_, ptx + '\0', &status);
      check_opencl(status, "load PTX");
      return finish_build(loaded, ptx, kernel, {});
    } catch (const DeviceError&) {
      // An old driver lacks our version of PTX.
      return build(in_opencl_c(kernel), kernel);
    }
  }

  SharedProgram build(const std::string& source, const runtime::Kernel& kernel) {
    Names options = with_language_version(kernel.flags, device_);
    if (kernel.code.most_registers > 0 && is_nvidia(device_))
      options.push_back(fmt::format("-cl-nv-maxrregcount={}", kernel.code.most_registers));
    // The judge is not under test, so it takes the shortest way.
    if (offline_ && kernel.code.name == "subject")
      return finish_build(offline_->create_program(context_.get(), source, options), source, kernel, options);
    return cached_program(context_.get(), device_, info(), source, options, [&] {
      return finish_build(opencl_program_from(context_.get(), source), source, kernel, options);
    });
  }

  SharedProgram finish_build(cl_program created, const std::string& source, const runtime::Kernel& kernel,
                             const Names& options) {
    Owned<cl_program> program(created, api().clReleaseProgram);
    const std::string flags = fmt::format("{}", fmt::join(options, " "));
    const cl_int status = api().clBuildProgram(program.get(), 1, &device_, flags.c_str(), nullptr, nullptr);
    const std::string log =
        opencl_text(api().clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG);
    check_opencl(status, "build the kernel '" + kernel.code.name + "'",
                 at_marked_lines(log, source, nvidia_opencl_lines));
#ifdef __GLIBC__
    // Otherwise each thread that has compiled keeps the compiler's hundred megabytes.
    malloc_trim(0);
#endif
    return program;
  }

  /// The program and the kernel's name in it. Null if the kernel is to be built alone, which also gives a
  /// faulty one a log of its own.
  std::pair<SharedProgram, std::string> from_batch(const runtime::Kernel& kernel, const std::string& source) {
    std::unique_lock lock(batches_mutex_);
    const auto found = batches_.find({digest_of(source), kernel.flags});
    if (found == batches_.end()) return {};
    // The entry stays, so that the kernel joins no later batch, but it does not keep the program alive.
    const std::shared_ptr<Batch> taken = std::move(found->second.first);
    lock.unlock();
    if (!taken || taken->size == 1) return {};
    Batch& batch = *taken;
    std::call_once(batch.built, [&] {
      try {
        batch.program = build(batch.source, kernel);
      } catch (const DeviceError&) {
        batch.program = nullptr;
      }
    });
    return {batch.program, found->second.second};
  }

  cl_device_id device_;
  int ptx_architecture_ = ptx_architecture(device_);
  std::optional<OfflineCompiler> offline_;
  std::once_flag started_;
  std::mutex batches_mutex_;
  std::map<std::pair<std::string, Names>, std::pair<std::shared_ptr<Batch>, std::string>> batches_;
  Owned<cl_context> context_{nullptr, api().clReleaseContext};
  std::array<std::unique_ptr<OpenClQueue>, runtime::most_queues> queues_;
};

/// Calls one of the clGet...IDs functions twice. One that fails has nothing to list.
template <class Id, class Query, class... Keys>
std::vector<Id> list_ids(Query query, Keys... keys) {
  cl_uint count = 0;
  if (query(keys..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  return query(keys..., count, ids.data(), nullptr) == CL_SUCCESS ? ids : std::vector<Id>{};
}

std::vector<cl_platform_id> platforms() { return list_ids<cl_platform_id>(api().clGetPlatformIDs); }

std::vector<cl_device_id> devices_of_type(cl_platform_id platform, std::string_view type) {
  static const std::map<std::string_view, cl_device_type> masks{{"default", CL_DEVICE_TYPE_DEFAULT},
                                                                {"all", CL_DEVICE_TYPE_ALL},
                                                                {"cpu", CL_DEVICE_TYPE_CPU},
                                                                {"gpu", CL_DEVICE_TYPE_GPU},
                                                                {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
                                                                {"custom", CL_DEVICE_TYPE_CUSTOM}};
  return list_ids<cl_device_id>(api().clGetDeviceIDs, platform, masks.at(type));
}

/// In the order of their numbers.
std::vector<cl_device_id> all_device_ids() {
  std::vector<cl_device_id> found;
  for (cl_platform_id platform : platforms())
    std::ranges::copy(devices_of_type(platform, "all"), std::back_inserter(found));
  if (found.empty())
    throw Unsupported("the OpenCL loader finds no device; install a driver, such as pocl-opencl-icd");
  std::ranges::stable_partition(found, is_gpu);
  return found;
}

/// The platform's device types, as `cts` names them.
Names device_types_on(cl_platform_id platform) {
  Names names{"gpu", "cpu", "accelerator", "custom"};
  std::erase_if(names, [&](const std::string& type) { return devices_of_type(platform, type).empty(); });
  return names;
}

}  // namespace

Devices find_opencl_devices() {
  const DefaultFloatEnvironment environment;
  Devices devices;
  for (cl_device_id device : all_device_ids())
    devices.push_back(std::make_shared<OpenClDevice>(device, devices.size()));
  return devices;
}

OpenClChoice open_opencl_device(const OpenClAddress& address, const Compilation& compilation) {
  const DefaultFloatEnvironment environment;
  const std::vector all = all_device_ids();
  const std::vector known = platforms();
  if (address.platform >= known.size()) {
    throw InputError(
        fmt::format("there is no OpenCL platform {}; the last is {}", address.platform, known.size() - 1));
  }
  cl_platform_id platform = known[address.platform];
  const std::vector ids = devices_of_type(platform, address.type);
  if (const Names types = ids.empty() ? device_types_on(platform) : Names(); !types.empty()) {
    throw InputError(fmt::format(
        "OpenCL platform {} has no {}; name its device type as the last argument: {}", address.platform,
        address.type == "default" ? "default device" : "device of that type", fmt::join(types, " or ")));
  }
  if (address.index >= ids.size()) {
    throw InputError(fmt::format("OpenCL platform {} has {} devices of that type, so no device {}",
                                 address.platform, ids.size(), address.index));
  }
  cl_device_id device = ids[address.index];
  return {.device = std::make_shared<OpenClDevice>(device, std::ranges::find(all, device) - all.begin(),
                                                   compilation),
          .platform_version = opencl_text(api().clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
          .vendor = device_text(device, CL_DEVICE_VENDOR),
          .version = device_text(device, CL_DEVICE_VERSION),
          .driver_version = device_text(device, CL_DRIVER_VERSION),
          .megahertz = property<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY),
          .is_embedded = is_embedded(device),
          .rounds_divide_and_sqrt = rounds_divide_and_sqrt(device)};
}

}  // namespace ulpscope::backends
