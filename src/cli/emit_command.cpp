#include "cli/emit_command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/vulkan/spirv.hpp"
#include "report/output_file.hpp"

namespace ulpscope::cli {

int run_emit(const EmitArguments& arguments) {
  const std::vector wanted = emit::wanted_functions(arguments.functions, arguments.types);
  if (wanted.empty() || arguments.options.target.empty()) {
    throw InputError(fmt::format("emit takes functions, or 'all', and --target with one of {}",
                                 fmt::join(emit::target_names(), ", ")));
  }
  std::string text = emit::library_text(wanted, arguments.options);
  const bool wants_assembly = arguments.output == "-" || arguments.output.ends_with(".spvasm");
  if (arguments.options.target.starts_with("spirv-") && !wants_assembly) {
    const backends::Spirv words = backends::assemble_spirv(text);
    text.assign(reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes());
  }
  report::OutputFile(arguments.output).write(text);
  return 0;
}

}  // namespace ulpscope::cli
