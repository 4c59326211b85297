#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/names.hpp"
#include "ir/emit.hpp"
#include "ir/function.hpp"

namespace ulpscope::ir {
namespace {

/// The newest target of the ISA version below. Drivers compile it for later GPUs too.
constexpr int newest_target = 90;
constexpr std::string_view isa_version = "7.8";

/// Registers are untyped, so a bitcast is a move and a constant is its bits.
std::string untyped(Type type) {
  return type == Type::boolean ? "pred" : fmt::format("b{}", bit_width(type));
}

std::string typed(Type type) { return fmt::format("{}{}", is_float(type) ? 'f' : 'u', bit_width(type)); }

/// Their definitions, by name.
using Tables = std::map<std::string, std::string>;

std::string definitions_of(const Tables& tables) {
  std::string text;
  for (const auto& [name, definition] : tables) text += definition;
  return text;
}

class PtxEmitter {
 public:
  PtxEmitter(const Kernel& kernel, std::string_view prefix, Tables& tables)
      : kernel_(&kernel), prefix_(prefix), tables_(&tables) {}

  std::string entry(PtxHost host) && {
    const std::string pointer = host == PtxHost::opencl ? "u64 .ptr .global .align 8" : "u64";
    Names parameters;
    for (const Slot& slot : kernel_->slots) {
      if (slot.storage != Storage::shared) {
        const std::string type = slot.storage == Storage::scalar ? untyped(slot.type) : pointer;
        parameters.push_back(fmt::format(".param .{} {}", type, slot.name));
      }
      if (slot.storage != Storage::scalar) declare_array(slot);
    }
    for (Id id = 0; id < kernel_->body.size(); ++id) statement(id);
    const std::string limit =
        kernel_->most_registers > 0 ? fmt::format(".maxnreg {}\n", kernel_->most_registers) : "";
    return fmt::format(".visible .entry {}(\n    {})\n.maxntid {}, 1, 1\n{}{}", kernel_->name,
                       fmt::join(parameters, ",\n    "), kernel_->group_size, limit, block());
  }

  std::string function() && {
    Names parameters;
    for (const Slot& slot : kernel_->slots)
      parameters.push_back(fmt::format(".param .{} {}", untyped(slot.type), slot.name));
    for (const Id id : needed_instructions(*kernel_)) statement(id);

    const Type type = kernel_->body[kernel_->results.at(0)].type;
    const std::size_t size = bit_width(type) / 8;
    std::size_t bytes = 0;
    for (const Id result : kernel_->results) {
      line("st.param.{} [result+{}], {};", untyped(kernel_->body[result].type), bytes, registers_.at(result));
      bytes += size;
    }
    const std::string returned = bytes == size ? fmt::format(".{} result", untyped(type))
                                               : fmt::format(".align {} .b8 result[{}]", size, bytes);
    return fmt::format(".func (.param {}) {}{}({})\n{}", returned, prefix_, kernel_->name,
                       fmt::join(parameters, ", "), block());
  }

  std::string inlined() && {
    is_inlined_ = true;
    for (const Id id : needed_instructions(*kernel_)) statement(id);
    std::string_view name = "result";
    for (const Id result : kernel_->results) {
      line("mov.{} %{}{}, {};", untyped(kernel_->body[result].type), prefix_, std::exchange(name, "second"),
           registers_.at(result));
    }
    return fmt::format("// {}{}\n{{\n{}{}{}}}\n", prefix_, kernel_->name, definitions_of(*tables_),
                       declarations(), body_);
  }

 private:
  [[nodiscard]] std::string declarations() const {
    std::string registers = "  .reg .b64 %address;\n";
    for (const auto& [type, count] : register_counts_)
      registers += fmt::format("  .reg .{0} %{0}_<{1}>;\n", type, count);
    return registers;
  }

  [[nodiscard]] std::string block() const {
    return fmt::format("{{\n{}{}  ret;\n}}\n", declarations(), body_);
  }

  /// The prefix keeps an inlined function's labels apart from those of the kernel around it.
  [[nodiscard]] std::string label(std::string_view kind, Id id) const {
    return fmt::format("${}{}_{}", is_inlined_ ? prefix_ : "", kind, id);
  }

  void parameter(Id id) {
    const Instruction& instruction = kernel_->body[id];
    const std::string bits = untyped(instruction.type);
    if (is_inlined_) {
      line("mov.{} {}, %{}{};", bits, define(id), prefix_, std::string_view("xyz").at(instruction.immediate));
    } else {
      line("ld.param.{} {}, [{}];", bits, define(id), kernel_->slots[instruction.immediate].name);
    }
  }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    body_ += "  " + fmt::format(pattern, std::forward<Arguments>(arguments)...) + "\n";
  }

  void declare_array(const Slot& slot) {
    line(".reg .b64 %{};", slot.name);
    if (slot.storage == Storage::shared) {
      line(".shared .align 8 .{} {}[{}];", untyped(slot.type), slot.name, slot.length);
      line("mov.u64 %{0}, {0};", slot.name);
    } else {
      line("ld.param.u64 %{0}, [{0}];", slot.name);
      line("cvta.to.global.u64 %{0}, %{0};", slot.name);
    }
  }

  const std::string& define(Id id) {
    const std::string type = untyped(kernel_->body[id].type);
    return registers_[id] = fmt::format("%{}_{}", type, register_counts_[type]++);
  }

  [[nodiscard]] const std::string& operand(const Instruction& user, std::size_t position) const {
    return registers_.at(user.operands.at(position));
  }

  /// Leaves the element's address in %address, and gives its state space.
  std::string_view address(const Instruction& access) {
    const Slot& slot = kernel_->slots[access.immediate];
    line("mad.wide.u32 %address, {}, {}, %{};", operand(access, 0), bit_width(slot.type) / 8, slot.name);
    if (slot.storage == Storage::shared) return "shared";
    return slot.storage == Storage::input ? "global.nc" : "global";
  }

  /// Threads look up different elements, which constant memory would serve one after another.
  void lookup(Id id) {
    const Instruction& access = kernel_->body[id];
    const Table& table = kernel_->tables.at(access.immediate);
    const std::string name = fmt::format("{}table_{}", prefix_, table.name);
    (*tables_)[name] = fmt::format(".global .align 16 .{} {}[{}] = {{{}}};\n", untyped(table.type), name,
                                   table.bits.size(), table_elements(table.bits, "{}"));
    line("mov.u64 %address, {};", name);
    line("mad.wide.u32 %address, {}, {}, %address;", operand(access, 0), bit_width(table.type) / 8);
    line("ld.global.nc.{} {}, [%address];", untyped(table.type), define(id));
  }

  void operation(Id id, const std::string& opcode, std::size_t operands) {
    Names arguments{define(id)};
    for (std::size_t position = 0; position < operands; ++position)
      arguments.push_back(operand(kernel_->body[id], position));
    line("{} {};", opcode, fmt::join(arguments, ", "));
  }

  void value(Id id) {
    const Instruction& instruction = kernel_->body[id];
    const std::string bits = untyped(instruction.type);
    const std::string number = typed(instruction.type);
    // An explicit rounding mode also keeps the assembler from fusing.
    const std::string rounded = (is_float(instruction.type) ? "rn." : "") + number;
    const std::string source = typed(kernel_->body[instruction.operands[0]].type);
    const auto argument = [&](std::size_t position) { return operand(instruction, position); };
    switch (instruction.op) {
      case Op::constant: line("mov.{} {}, {:#x};", bits, define(id), instruction.immediate); break;
      case Op::parameter: parameter(id); break;
      case Op::group_index: line("mov.u32 {}, %ctaid.x;", define(id)); break;
      case Op::local_index: line("mov.u32 {}, %tid.x;", define(id)); break;
      case Op::add: operation(id, "add." + rounded, 2); break;
      case Op::subtract: operation(id, "sub." + rounded, 2); break;
      case Op::multiply: operation(id, (is_float(instruction.type) ? "mul." : "mul.lo.") + rounded, 2); break;
      case Op::divide: operation(id, "div." + rounded, 2); break;
      case Op::fma: operation(id, "fma." + rounded, 3); break;
      case Op::abs: operation(id, "abs." + number, 1); break;
      case Op::sqrt: operation(id, "sqrt." + rounded, 1); break;
      case Op::negate: operation(id, "neg." + number, 1); break;
      case Op::floor: operation(id, fmt::format("cvt.rmi.{0}.{0}", number), 1); break;
      case Op::bit_and: operation(id, "and." + bits, 2); break;
      case Op::bit_or: operation(id, "or." + bits, 2); break;
      case Op::bit_xor: operation(id, "xor." + bits, 2); break;
      case Op::shift_left:
        line("shl.{} {}, {}, {};", bits, define(id), argument(0), instruction.immediate);
        break;
      case Op::shift_right:
        line("shr.{} {}, {}, {};", number, define(id), argument(0), instruction.immediate);
        break;
      case Op::shift_right_signed:
        line("shr.s32 {}, {}, {};", define(id), argument(0), instruction.immediate);
        break;
      case Op::shift_left_by: operation(id, "shl." + bits, 2); break;
      case Op::shift_right_by: operation(id, "shr." + number, 2); break;
      case Op::multiply_high: operation(id, "mul.hi.u32", 2); break;
      case Op::less: operation(id, "setp.lt." + source, 2); break;
      case Op::less_equal: operation(id, "setp.le." + source, 2); break;
      case Op::equal: operation(id, "setp.eq." + source, 2); break;
      case Op::select:
        line("selp.{} {}, {}, {}, {};", bits, define(id), argument(1), argument(2), argument(0));
        break;
      case Op::convert:
        operation(id, fmt::format("cvt.{}.{}", instruction.type == Type::f32 ? rounded : number, source), 1);
        break;
      case Op::from_signed: operation(id, fmt::format("cvt.{}.s32", rounded), 1); break;
      case Op::high_word: line("mov.b64 {{_, {}}}, {};", define(id), argument(0)); break;
      case Op::low_word: line("mov.b64 {{{}, _}}, {};", define(id), argument(0)); break;
      case Op::from_words: line("mov.b64 {}, {{{}, {}}};", define(id), argument(1), argument(0)); break;
      case Op::lookup: lookup(id); break;
      case Op::load: line("ld.{}.{} {}, [%address];", address(instruction), bits, define(id)); break;
      case Op::atomic_add:
        line("atom.{}.add.{} {}, [%address], {};", address(instruction), number, define(id), argument(1));
        break;
      default: operation(id, "mov." + bits, 1);
    }
  }

  void statement(Id id) {
    const Instruction& instruction = kernel_->body[id];
    const std::string bits = untyped(instruction.type);
    switch (instruction.op) {
      case Op::store:
        line("st.{}.{} [%address], {};", address(instruction), bits, operand(instruction, 1));
        break;
      case Op::assign: line("mov.{} {}, {};", bits, operand(instruction, 0), operand(instruction, 1)); break;
      case Op::text: line("{}", fill_in(instruction, [&](Id value) { return registers_.at(value); })); break;
      case Op::barrier: line("bar.sync 0;"); break;
      case Op::begin_if:
        branches_.push_back(id);
        line("@!{} bra {};", operand(instruction, 0), label("end", id));
        break;
      case Op::begin_else:
        line("bra {};", label("end", id));
        close(branches_);
        branches_.push_back(id);
        break;
      case Op::end_if: close(branches_); break;
      case Op::begin_loop:
        loops_.push_back(id);
        body_ += label("loop", id) + ":\n";
        break;
      case Op::exit_unless: line("@!{} bra {};", operand(instruction, 0), label("end", loops_.back())); break;
      case Op::end_loop:
        line("bra {};", label("loop", loops_.back()));
        close(loops_);
        break;
      default: value(id);
    }
  }

  void close(std::vector<Id>& blocks) {
    body_ += label("end", blocks.back()) + ":\n";
    blocks.pop_back();
  }

  const Kernel* kernel_;
  std::string_view prefix_;
  Tables* tables_;
  bool is_inlined_ = false;
  std::string body_;
  std::map<Id, std::string> registers_;
  std::map<std::string, unsigned> register_counts_;
  std::vector<Id> branches_;
  std::vector<Id> loops_;
};

/// Only code that needs a later ISA version states one, so that all else runs on old drivers too.
std::string header_for(const std::string& code, int architecture) {
  const auto has = [&](std::string_view word) { return code.find(word) != std::string::npos; };
  const bool is_late =
      has(".e2m") || has(".e3m2") || has(".ue8m0") || has("rn.satfinite.tf32") || has("rz.satfinite.tf32");
  if (is_late && architecture >= 100)
    return fmt::format(".version {}\n.target sm_{}a\n.address_size 64\n\n",
                       architecture > 100 ? "9.0" : "8.6", architecture);
  const std::string header = ptx_header(architecture);
  return has(".satfinite") || has("m3x2") || has("m2x2") ? replace_all(header, isa_version, "8.1") : header;
}

}  // namespace

std::string ptx_header(int architecture) {
  return fmt::format(".version {}\n.target sm_{}\n.address_size 64\n\n", isa_version,
                     std::min(architecture, newest_target));
}

std::string emit_ptx(const Kernel& kernel, int architecture, PtxHost host) {
  Tables tables;
  const std::string entry = PtxEmitter(kernel, "", tables).entry(host);
  std::string header = header_for(kernel.definitions + entry, architecture);
  if (host == PtxHost::opencl) header.insert(header.find("\n.address_size"), ", texmode_independent");
  return header + definitions_of(tables) + kernel.definitions + entry;
}

std::string emit_ptx_functions(std::span<const Kernel> functions, std::string_view prefix, bool exported) {
  Tables tables;
  std::string text;
  for (const Kernel& function : functions)
    text += (exported ? "\n.visible " : "\n") + PtxEmitter(function, prefix, tables).function();
  return definitions_of(tables) + text;
}

std::string emit_ptx_block(const Kernel& function, std::string_view prefix) {
  Tables tables;
  return PtxEmitter(function, prefix, tables).inlined();
}

}  // namespace ulpscope::ir
