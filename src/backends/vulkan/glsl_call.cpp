#include "backends/vulkan/glsl_call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/builtins/glsl.hpp"
#include "ir/dialects/glsl.hpp"

namespace ulpscope::backends {
namespace {

class GlslCallWriter {
 public:
  GlslCallWriter(const Builtin& builtin, unsigned width)
      : builtin_(&builtin),
        function_(builtin.function),
        outputs_(function_->outputs_at(width)),
        width_(width),
        has_second_(outputs_.size() == 2 && !function_->is_geometric()),
        result_width_(function_->is_geometric() && outputs_[0]->label.empty() ? 1 : width) {}

  [[nodiscard]] std::string text(std::size_t lanes) const {
    Names lines;
    for (std::size_t argument = 0; argument < function_->arity(); ++argument)
      lines.push_back(declaration(argument));
    lines.push_back(result_type(0) + " first;");
    if (has_second_) lines.push_back(result_type(1) + " second;");
    lines.push_back(call() + ";");

    std::size_t place = lanes * outputs_[0]->arity();
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
      for (std::size_t lane = 0; lane < lanes; ++lane)
        lines.push_back(fmt::format("${}$ = {};", place++, result_bits(output, lane)));
    }
    return fmt::format("{{\n      {}\n    }}", fmt::join(lines, "\n      "));
  }

 private:
  static const ir::FloatSpelling& spelling(const Format& format) {
    static constexpr ir::FloatSpelling integer{"int", "int({})", "uint({})", ""};
    return format.is_integer() ? integer : ir::glsl_dialect().floats.at(format.name);
  }

  [[nodiscard]] std::string result_type(std::size_t output) const {
    return glsl_type(outputs_[output]->result_format(builtin_->format), result_width_);
  }

  [[nodiscard]] std::string result_bits(std::size_t output, std::size_t lane) const {
    std::string value = has_second_ && output == 1 ? "second" : "first";
    if (result_width_ > 1) value += fmt::format("[{}]", function_->is_geometric() ? output : lane);
    return fmt::format(fmt::runtime(spelling(outputs_[output]->result_format(builtin_->format)).to_bits),
                       value);
  }

  [[nodiscard]] std::string declaration(std::size_t argument) const {
    const Format format = function_->argument_format(argument, builtin_->format);
    Names elements;
    for (std::size_t lane = 0; lane < width_; ++lane) {
      const std::size_t index =
          function_->is_geometric() ? (argument * width_) + lane : (lane * function_->arity()) + argument;
      elements.push_back(fmt::format(fmt::runtime(spelling(format).from_bits), fmt::format("${}$", index)));
    }
    return fmt::format("{0} {1} = {0}({2});", glsl_type(format, width_), argument_names.at(argument),
                       fmt::join(elements, ", "));
  }

  [[nodiscard]] std::string call() const {
    std::string use = width_ > 1 && !builtin_->pair_use.empty() ? builtin_->pair_use : builtin_->use;
    const bool stores_first = use.find("{q}") != std::string::npos;
    for (const std::string_view name : argument_names)
      use = replace_all(use, fmt::format("{{{}}}", name), name);
    use = replace_all(replace_all(use, "{p}", "second"), "{q}", "first");
    use = replace_all(use, "{T}", glsl_type(builtin_->format, width_));
    if (stores_first) return use;
    // A real result is not converted, so one of a wider type does not compile.
    if (outputs_[0]->result == Result::real) return "first = " + use;
    if (outputs_[0]->result == Result::predicate)
      use = width_ == 1 ? fmt::format("bool({})", use) : fmt::format("bvec{}({})", width_, use);
    return fmt::format("first = {}({})", result_type(0), use);
  }

  const Builtin* builtin_;
  const Function* function_;
  std::vector<const Function*> outputs_;
  unsigned width_;
  bool has_second_;
  unsigned result_width_;
};

}  // namespace

std::string glsl_call(const Builtin& builtin, unsigned width, std::size_t lanes) {
  return GlslCallWriter(builtin, width).text(lanes);
}

}  // namespace ulpscope::backends
