#include "backends/host/own_function.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>

#include <cstdlib>

#include "backends/host/host_functions.hpp"
#include "backends/host/vector_abi.hpp"
#include "core/files.hpp"
#include "core/float_environment.hpp"
#include "core/own_code.hpp"
#include "core/subprocess.hpp"

namespace ulpscope::backends {
namespace {

constexpr const char* wrapper_name = "ulpscope_subject";

/// The library is never closed, since the subject may outlive any owner.
void* symbol_in(const std::string& library, const std::string& symbol) {
  // A library built with -ffast-math turns subnormals off as it loads.
  const DefaultFloatEnvironment environment;
#ifdef RTLD_DEEPBIND
  // Its calls of its own expf must not go to the C library's. A sanitizer would end the process for that
  // flag.
  const bool is_sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr;
  const int mode = RTLD_NOW | (is_sanitized ? 0 : RTLD_DEEPBIND);
#else
  const int mode = RTLD_NOW;
#endif
  void* handle = dlopen(library.c_str(), mode);
  if (handle == nullptr) throw InputError(fmt::format("cannot load {}: {}", library, dlerror()));
  void* address = dlsym(handle, symbol.c_str());
  if (address == nullptr) {
    throw InputError(fmt::format("{} exports no {}; a C++ function needs extern \"C\", or its mangled name",
                                 library, symbol));
  }

  // The loader also searches what the library depends on, and libm's expf would then pass for the user's.
  Dl_info found{};
  link_map* asked = nullptr;
  void* holder = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&asked));
  if (dladdr1(address, &found, &holder, RTLD_DL_LINKMAP) != 0 && holder != asked)
    throw InputError(
        fmt::format("{} does not define {}, but takes it from {}", library, symbol, found.dli_fname));
  return address;
}

unsigned width_of(const Builtin& builtin) { return builtin.widths.empty() ? 1 : builtin.widths.front(); }

/// Gives the subject the exact signature that it is called with, be it static, inline, overloaded or a macro.
std::string wrapper_of(const Builtin& builtin) {
  const Function& function = *builtin.function;
  const unsigned width = width_of(builtin);
  std::string text = fmt::format("typedef {} ulpscope_real", builtin.format == f32 ? "float" : "double");
  if (width > 1) {
    if (function.arguments.find('i') != std::string::npos || function.result != Result::real)
      throw Unsupported("source on the host takes vectors only of reals; build it, and give --library");
    text += fmt::format(" __attribute__((vector_size({})))", width * builtin.format.bytes());
  }

  Names parameters;
  const std::string_view integer = function.name == "pown" || function.name == "rootn" ? "long long" : "int";
  for (const char kind : function.arguments)
    parameters.push_back(
        fmt::format("{} {}", kind == 'i' ? integer : "ulpscope_real", "xyzw"[parameters.size()]));
  const bool stores_first = builtin.use.find("{q}") != std::string::npos;
  if (stores_first) parameters.emplace_back("ulpscope_real* q");
  if (!function.outputs.empty())
    parameters.emplace_back(function.outputs.back().result == Result::real ? "ulpscope_real* p" : "int* p");
  std::string use = builtin.use;
  for (const std::string_view name : {"x", "y", "z", "w", "p", "q"})
    use = replace_all(use, fmt::format("{{{}}}", name), name);
  if (function.result == Result::predicate) use = "(" + use + ") != 0";

  const std::string_view returned = function.result == Result::real ? "ulpscope_real" : "int";
  return text + fmt::format(
                    ";\n#ifdef __cplusplus\nextern \"C\"\n#endif\n"
                    "__attribute__((visibility(\"default\"))) {} {}({}) {{ {} {}; }}\n",
                    stores_first ? "void" : returned, wrapper_name, fmt::join(parameters, ", "),
                    stores_first ? "" : "return", use);
}

void* compiled_symbol(const Builtin& builtin) {
  constexpr double most_seconds = 600;
  const OwnCode& own = *builtin.own;
  const bool is_c = own.source_path.empty() || own.source_path.ends_with(".c");
  const TemporaryFolder folder;
  const std::string source = folder.path() / (is_c ? "subject.c" : "subject.cpp");
  const std::string library = folder.path() / "subject.so";
  const std::string includes = own.expression.empty() ? "" : "#include <math.h>\n";
  write_whole_file(source, builtin.definitions + includes + wrapper_of(builtin));

  const char* chosen = std::getenv(is_c ? "CC" : "CXX");
  Names words = split_words(chosen != nullptr ? chosen : "");
  if (words.empty()) words.emplace_back(is_c ? "cc" : "c++");
  words.insert(words.end(), {"-O2", "-fPIC", "-shared", "-D_GNU_SOURCE",
                             is_c ? "-Werror=implicit-function-declaration" : "-std=gnu++20"});
  // The compiler would otherwise put its own sqrtf or floorf in place of the user's.
  if (signature_in_name(own.symbol).width == 1U) words.push_back("-fno-builtin-" + own.symbol);
  const unsigned bytes = width_of(builtin) * builtin.format.bytes();
  if (bytes > 16) words.emplace_back(bytes == 32 ? "-mavx" : "-mavx512f");
  words.insert(words.end(), {source, "-o", library, "-Wl,-Bsymbolic", "-Wl,-z,defs"});
  words.insert(words.end(), own.flags.begin(), own.flags.end());
  words.emplace_back("-lm");

  const ProgramRun run = run_program(words, most_seconds);
  if (!run.ending.succeeded()) {
    throw DeviceError(fmt::format("{} could not compile the subject, and {}\n{}{}", words.front(),
                                  run.ending.text(), run.output, run.errors));
  }
  return symbol_in(library, wrapper_name);
}

}  // namespace

void* library_symbol(const OwnCode& own) {
  std::error_code ignored;
  // The loader does not look in the current folder for a bare name.
  const bool is_here =
      own.library.find('/') == std::string::npos && std::filesystem::exists(own.library, ignored);
  return symbol_in(is_here ? "./" + own.library : own.library, own.symbol);
}

runtime::HostFunction own_function(const Builtin& builtin) {
  const OwnCode& own = *builtin.own;
  if (own.callable) return own.callable;
  const Function& function = *builtin.function;
  if (function.is_geometric() || function.name == "nan")
    throw Unsupported("the host cannot call a function with the signature of " + function.name);
  require_instructions(signature_in_name(own.symbol).instructions, own.symbol);
  void* symbol = own.library.empty() ? compiled_symbol(builtin) : library_symbol(own);
  const unsigned width = width_of(builtin);
  return width == 1 ? library_function(builtin, symbol) : vector_function(builtin, width, symbol);
}

}  // namespace ulpscope::backends
