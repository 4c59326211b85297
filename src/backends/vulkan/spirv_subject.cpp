#include "backends/vulkan/spirv_subject.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <span>

#include "backends/vulkan/spirv_module.hpp"
#include "core/names.hpp"

namespace ulpscope::backends {
namespace {

using SpirvId = std::uint32_t;

/// Under the user's own name, a call with other types could reach a built-in in its place.
constexpr const char* linked_name = "ulpscope_linked";
constexpr std::string_view quoting = "\n// SPIR-V | ";

bool is_decoration(const SpirvInstruction& instruction, SpvDecoration decoration) {
  return instruction.op == SpvOpDecorate && instruction.operands[1] == decoration;
}

SpirvInstruction linkage(SpirvId function, SpvLinkageType type) {
  SpirvInstruction decoration{SpvOpDecorate, {function, SpvDecorationLinkageAttributes}};
  decoration.append_text(linked_name);
  decoration.operands.push_back(type);
  return decoration;
}

auto function_start(SpirvModule& module, SpirvId id) {
  return std::ranges::find_if(module.instructions, [&](const SpirvInstruction& each) {
    return each.op == SpvOpFunction && each.operands[1] == id;
  });
}

/// Exports come first. Otherwise debug names serve, to which glslang adds the parameters: `half_exp(f1;`.
SpirvId spirv_function(SpirvModule& module, const std::string& symbol) {
  std::multimap<std::string, SpirvId> exported;
  std::multimap<std::string, SpirvId> named;
  for (const SpirvInstruction& each : module.instructions) {
    const bool is_export =
        is_decoration(each, SpvDecorationLinkageAttributes) && each.operands.back() != SpvLinkageTypeImport;
    if (!is_export && each.op != SpvOpName) continue;
    if (function_start(module, each.operands[0]) == module.instructions.end()) continue;
    const std::string name = each.text_at(is_export ? 2 : 1);
    (is_export ? exported : named).emplace(name.substr(0, name.find('(')), each.operands[0]);
  }
  Names known;
  for (const auto* functions : {&exported, &named}) {
    if (functions->count(symbol) > 1) throw InputError("several functions are named " + symbol);
    if (functions->contains(symbol)) return functions->find(symbol)->second;
    for (const auto& function : *functions) {
      if (std::ranges::count(known, function.first) == 0) known.push_back(function.first);
    }
  }
  if (known.empty()) throw InputError("the SPIR-V neither exports nor names any function");
  throw unknown_name("symbol", symbol, known);
}

const SpirvInstruction& type_numbered(const SpirvModule& module, SpirvId id) {
  const auto found = std::ranges::find_if(module.instructions, [&](const SpirvInstruction& each) {
    return each.op >= SpvOpTypeVoid && each.op <= SpvOpTypeFunction && each.operands[0] == id;
  });
  if (found == module.instructions.end()) throw InputError("the function has a type that GLSL lacks");
  return *found;
}

std::string glsl_type_of(const SpirvModule& module, SpirvId id) {
  const auto& [op, operands] = type_numbered(module, id);
  if (op == SpvOpTypeVoid) return "void";
  if (op == SpvOpTypeBool) return "bool";
  if (op == SpvOpTypeFloat) return fmt::format("float{}_t", operands[1]);
  if (op == SpvOpTypeInt) return fmt::format("{}int{}_t", operands[2] == 0 ? "u" : "", operands[1]);
  if (op != SpvOpTypeVector || type_numbered(module, operands[1]).op == SpvOpTypeBool)
    throw InputError("the function takes or gives something other than numbers and their vectors");
  return fmt::format("{}{}vec{}", glsl_type_of(module, operands[1]).front(),
                     type_numbered(module, operands[1]).operands[1], operands[2]);
}

/// glslang passes a `const` parameter by value, and any other through a pointer.
std::string stand_in(SpirvModule& module, SpirvId function, std::size_t inputs) {
  const auto& types = type_numbered(module, function_start(module, function)->operands[3]).operands;
  Names parameters;
  for (const SpirvId id : std::span(types).subspan(2)) {
    const SpirvInstruction& type = type_numbered(module, id);
    const bool is_pointer = type.op == SpvOpTypePointer;
    const char* by_pointer = parameters.size() < inputs ? "in" : "out";
    parameters.push_back(fmt::format("{} {} p{}", is_pointer ? by_pointer : "const",
                                     glsl_type_of(module, is_pointer ? type.operands[2] : id),
                                     parameters.size()));
  }
  const std::string result = glsl_type_of(module, types[1]);
  return fmt::format("{} {}({}) {{{}}}", result, linked_name, fmt::join(parameters, ", "),
                     result == "void" ? "" : " return " + result + "(0); ");
}

/// Leaves one export, and nothing that would change the shader that calls it.
void make_library(SpirvModule& module, SpirvId function) {
  std::erase_if(module.instructions, [](const SpirvInstruction& each) {
    return each.op == SpvOpEntryPoint || each.op == SpvOpExecutionMode || each.op == SpvOpExecutionModeId ||
           each.op == SpvOpSource || each.op == SpvOpSourceContinued ||
           (is_decoration(each, SpvDecorationBuiltIn) && each.operands[2] == SpvBuiltInWorkgroupSize) ||
           (is_decoration(each, SpvDecorationLinkageAttributes) &&
            each.operands.back() != SpvLinkageTypeImport);
  });
  module.declare({SpvOpCapability, {SpvCapabilityLinkage}});
  module.declare(linkage(function, SpvLinkageTypeExport));
}

/// Drops the body of a stand-in, which holds nothing that has a name.
void make_import(SpirvModule& module, SpirvId function) {
  auto& all = module.instructions;
  const auto start = function_start(module, function);
  const auto body = std::ranges::find(start, all.end(), SpvOpLabel, &SpirvInstruction::op);
  const auto end = std::ranges::find(body, all.end(), SpvOpFunctionEnd, &SpirvInstruction::op);
  const auto after = std::next(all.erase(body, end));
  // Declarations precede definitions.
  std::ranges::rotate(std::ranges::find(all, SpvOpFunction, &SpirvInstruction::op),
                      function_start(module, function), after);
  module.declare({SpvOpCapability, {SpvCapabilityLinkage}});
  module.declare(linkage(function, SpvLinkageTypeImport));
}

/// From SPIR-V 1.4 on, an entry point lists every global that it uses. The linker adds none.
void list_private_variables(SpirvModule& module) {
  std::vector<std::uint32_t>& interface = module.first(SpvOpEntryPoint).operands;
  const std::size_t start = 3 + (module.first(SpvOpEntryPoint).text_at(2).size() / sizeof(SpirvId));
  for (const auto& [op, operands] : module.instructions) {
    if (op == SpvOpVariable && operands[2] == SpvStorageClassPrivate &&
        std::ranges::count(std::span(interface).subspan(start), operands[1]) == 0) {
      interface.push_back(operands[1]);
    }
  }
}

}  // namespace

Spirv read_spirv(std::string_view contents) {
  std::uint32_t magic = 0;
  std::memcpy(&magic, contents.data(), std::min(contents.size(), sizeof magic));
  if (magic != SpvMagicNumber) {
    if (contents.starts_with("\xef\xbb\xbf")) contents.remove_prefix(3);
    if (contents.find('\0') != std::string_view::npos)
      throw InputError("it is neither a little-endian SPIR-V binary nor SPIR-V assembly in UTF-8");
    return assemble_spirv(contents);
  }
  if (contents.size() % sizeof magic != 0) throw InputError("the SPIR-V is cut short");
  Spirv binary(contents.size() / sizeof magic);
  std::memcpy(binary.data(), contents.data(), contents.size());
  static_cast<void>(disassemble_spirv(binary));  // It finds what is malformed.
  return binary;
}

std::string spirv_definitions(const Spirv& binary, const std::string& symbol, std::size_t inputs) {
  SpirvModule module(binary);
  if (std::ranges::count(module.instructions, SpirvInstruction{SpvOpCapability, {SpvCapabilityKernel}}) > 0)
    throw InputError("the SPIR-V is for OpenCL, not for Vulkan");
  const SpirvId function = spirv_function(module, symbol);
  make_library(module, function);
  module.header[1] = 0x10500;  // That of the shader which it joins.
  validate_spirv(module.binary(), "spv1.5");
  return fmt::format("{}\n#define {} {}{}{}\n", stand_in(module, function, inputs), symbol, linked_name,
                     quoting, replace_all(disassemble_spirv(module.binary()), "\n", quoting));
}

Spirv link_subject(const Spirv& shader, std::string_view source) {
  if (source.find(quoting) == std::string_view::npos) return shader;
  std::string assembly;
  for (const std::string& line : split(source, '\n')) {
    if (line.starts_with(quoting.substr(1))) assembly += line.substr(quoting.size() - 1) + '\n';
  }
  SpirvModule caller(shader);
  make_import(caller, spirv_function(caller, linked_name));
  Spirv library = assemble_spirv(assembly);
  library[1] = caller.header[1];
  SpirvModule linked(link_spirv({caller.binary(), library}));
  list_private_variables(linked);
  return linked.binary();
}

}  // namespace ulpscope::backends
