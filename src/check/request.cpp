#include "check/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "backends/sycl/sycl_compiler.hpp"
#include "oracle/formula_function.hpp"
#include "oracle/numbers.hpp"

namespace ulpscope::check {
namespace {

struct BoundOption {
  std::string_view flag;
  std::string Request::* text;
  spec::Accuracy accuracy;
};

constexpr std::array bound_options{BoundOption{"--max-ulp", &Request::max_ulp, spec::Accuracy::ulp},
                                   BoundOption{"--max-abs", &Request::max_abs, spec::Accuracy::absolute},
                                   BoundOption{"--max-rel", &Request::max_rel, spec::Accuracy::relative}};

constexpr std::array<std::pair<std::string_view, std::string Request::*>, 5> own_options{
    {{"--expr", &Request::expr},
     {"--source", &Request::source},
     {"--library", &Request::library},
     {"--symbol", &Request::symbol},
     {"--reference", &Request::reference}}};

}  // namespace

const Function& reference_function(const Request& request) {
  if (request.names.size() + (request.reference.empty() ? 0 : 1) != 1)
    throw InputError("say what the results should equal: give either one function or --reference FORMULA");
  if (!request.reference.empty()) return oracle::function_of_formula(request.reference);
  const std::string& name = request.names.front();
  const std::vector spelled = builtins_named(name);
  return find_function(name) != nullptr || spelled.empty() ? function_named(name)
                                                           : *spelled.front()->function;
}

std::optional<spec::Book> chosen_book(const Request& request) {
  std::optional<spec::Book> book;
  if (!request.spec.empty()) book = spec::load_book(request.spec);
  for (const BoundOption& option : bound_options) {
    if ((request.*option.text).empty()) continue;
    if (book) throw InputError("give only one of --spec, --max-ulp, --max-abs and --max-rel");
    try {
      book = spec::book_of_one_bound(option.accuracy, request.*option.text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", option.flag, error.what()));
    }
  }
  return book;
}

spec::Rule rule_for(const Request& request, const spec::Book& book, const Builtin& builtin,
                    const runtime::DeviceInfo* device) {
  spec::Rule rule = book.rule_for(*builtin.function, builtin.name, builtin.format);
  const Names flags = split_words(request.flags);
  const bool flag_flushes = std::ranges::find_first_of(flags, book.flush_flags) != flags.end();
  const bool device_flushes =
      book.subnormals_optional && device != nullptr && device->flushes(builtin.format);
  if (request.ftz || flag_flushes || device_flushes) rule.allow_flushing();
  if (device != nullptr && std::ranges::count(device->truncated_formats, builtin.format) > 0) rule.truncate();
  return rule;
}

std::string explain_command(const Request& request, const Builtin& builtin, unsigned width,
                            const std::string& device, const Function& output, const Inputs& inputs) {
  Names at;
  for (const Bits input : inputs)
    at.push_back(oracle::bits_text(output.argument_format(at.size(), builtin.format), input));
  Names words{"ulpscope", "explain"};
  if (request.reference.empty())
    words.push_back(request.has_own_subject() || request.portable ? builtin.function->name : builtin.name);
  for (const auto& [flag, text] : own_options) {
    if (!(request.*text).empty()) words.insert(words.end(), {std::string(flag), request.*text});
  }
  words.insert(words.end(),
               {"--at", fmt::format("{}", fmt::join(at, ",")), "--type", std::string(builtin.format.name)});
  if (width != 1) words.insert(words.end(), {"--width", std::to_string(width)});
  words.insert(words.end(), {"--device", device});
  if (!request.spec.empty()) words.insert(words.end(), {"--spec", request.spec});
  for (const BoundOption& option : bound_options) {
    if (!(request.*option.text).empty())
      words.insert(words.end(), {std::string(option.flag), request.*option.text});
  }
  if (!request.flags.empty()) words.push_back("--flags=" + request.flags);
  const char* sycl_compiler = std::getenv(backends::sycl_compiler_variable);
  if (builtin.language == Language::sycl && sycl_compiler != nullptr)
    words.insert(words.end(), {"--sycl-compiler", sycl_compiler});
  if (request.portable) words.emplace_back("--portable");
  if (request.no_fma) words.emplace_back("--no-fma");
  if (request.ftz) words.emplace_back("--ftz");
  return shell_command(words);
}

std::string shell_command(const Names& words) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@^";
  Names quoted;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && word.find_first_not_of(harmless) == std::string::npos;
    quoted.push_back(plain ? word : "'" + replace_all(word, "'", R"('\'')") + "'");
  }
  return fmt::format("{}", fmt::join(quoted, " "));
}

}  // namespace ulpscope::check
