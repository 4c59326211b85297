#include "table/spelling.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include "core/names.hpp"

namespace ulpscope::table {
namespace {

using Kind = Spelling::Kind;
constexpr std::size_t nowhere = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// Without the letter that C, Java, GLSL and Metal put after a literal to give its type.
std::string_view without_type_letter(std::string_view text) {
  const bool has_one =
      text.ends_with('f') || text.ends_with('h') || text.ends_with('d') || text.ends_with('l');
  return text.substr(0, text.size() - (has_one ? 1 : 0));
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.starts_with(prefix);
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

/// In lower case, with typographers' signs and spaces as plain ones.
std::string in_ascii(std::string_view field) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> plainer{{{"\u2212", "-"},
                                                                                  {"\u2013", "-"},
                                                                                  {"\u00a0", " "},
                                                                                  {"\u202f", " "},
                                                                                  {"\u2009", " "},
                                                                                  {"\u2019", "'"},
                                                                                  {"\u221e", "inf"},
                                                                                  {"\xa0", " "}}};
  std::string text(field);
  if (std::ranges::any_of(text, [](char letter) { return letter >= 'A' && letter <= 'Z'; }))
    text = lower_case(text);
  if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; })) return text;
  for (const auto& [from, to] : plainer) text = replace_all(text, from, to);
  return text;
}

/// As C libraries old and new, Java, JavaScript, Julia, Fortran, Scheme, YAML and Mathematica write them.
Kind word_kind(std::string_view word) {
  if (take_prefix(word, "1.#") || take_prefix(word, "1,#")) {
    word = word.substr(0, word.find_first_of("0e"));
    if (word == "ind") return Kind::nan;
  }
  take_prefix(word, ".");
  if (word.ends_with(')')) {
    if (word == "nan(snan)") return Kind::signalling_nan;
    if (word.starts_with("nan(")) return Kind::nan;
  }
  for (const std::string_view suffix : {".0", "16", "32", "64", "%"}) {
    if (word.ends_with(suffix)) word.remove_suffix(suffix.size());
  }
  if (is_one_of(word, {"inf", "inff", "infty", "infinity", "infinite"})) return Kind::infinity;
  if (is_one_of(word, {"nan", "nanf", "qnan", "nanq", "indeterminate", "not a number"})) return Kind::nan;
  return is_one_of(word, {"snan", "nans"}) ? Kind::signalling_nan : Kind::text;
}

/// C's 0x and 0b, PTX's 0f and 0d, and Verilog's 32'h and 32'b.
bool spell_bits(std::string_view text, Spelling& spelling) {
  if (text.size() < 3 || (text[2] != '\'' && (text[0] != '0' || text[1] < 'a'))) return false;
  Kind kind = Kind::hex_bits;
  if (take_prefix(text, "16'") || take_prefix(text, "32'") || take_prefix(text, "64'")) {
    if (text.starts_with('b')) kind = Kind::binary_bits;
    if (!take_prefix(text, "h") && !take_prefix(text, "b")) return false;
  } else if (take_prefix(text, "0b")) {
    kind = Kind::binary_bits;
  } else if (!take_prefix(text, "0x") && (text.size() != 10 || !take_prefix(text, "0f")) &&
             (text.size() != 18 || !take_prefix(text, "0d"))) {
    return false;
  }
  std::string digits(text.substr(0, text.find_last_not_of("ul") + 1));
  std::erase(digits, '_');
  if (!is_hex_digits(digits) || (kind == Kind::binary_bits && digits.find_first_not_of("01") != nowhere))
    return false;
  spelling.kind = kind;
  spelling.plain = std::move(digits);
  return true;
}

void spell_hex_float(std::string_view text, Spelling& spelling) {
  if (text.find('p') != nowhere) text = without_type_letter(text);
  spelling.plain = text;
  std::ranges::replace(spelling.plain, ',', '.');
  if (spelling.plain.find_first_of(".p") == nowhere ||
      (!is_hex_digits(text.substr(0, 1)) && spelling.plain[0] != '.'))
    return;
  double value = 0;
  const char* last = spelling.plain.data() + spelling.plain.size();
  if (std::from_chars(spelling.plain.data(), last, value, std::chars_format::hex).ptr == last)
    spelling.kind = Kind::hex_float;
}

/// What follows the digits: nothing, a type's letter, or an exponent. Fortran's may be d, and Julia's f.
Kind read_exponent(std::string_view text, bool has_mark, Spelling& spelling) {
  if (text.starts_with('f') && is_one_of(text, {"f16", "f32", "f64"}))
    return has_mark ? Kind::unclear : Kind::text;
  text = without_type_letter(text);
  if (text.empty()) return Kind::decimal;
  if (!take_prefix(text, "e") && (!has_mark || (!take_prefix(text, "d") && !take_prefix(text, "f"))))
    return Kind::text;
  const bool negative = take_prefix(text, "-");
  if (!negative) take_prefix(text, "+");
  if (text.empty() || !std::ranges::all_of(text, is_digit)) return Kind::text;
  constexpr int far_beyond_any_type = 1'000'000;
  for (const char digit : text)
    spelling.exponent = std::min((10 * spelling.exponent) + (digit - '0'), far_beyond_any_type);
  if (negative) spelling.exponent = -spelling.exponent;
  spelling.has_exponent = true;
  return Kind::decimal;
}

/// One to three digits, and then groups of three after one kind of mark.
bool is_grouped(std::string_view whole) {
  const auto lead = static_cast<std::size_t>(std::ranges::find_if_not(whole, is_digit) - whole.begin());
  if (lead == 0 || lead > 3 || lead == whole.size() || whole[0] == '0' || (whole.size() - lead) % 4 != 0)
    return false;
  for (std::size_t at = lead; at < whole.size(); ++at) {
    if ((at - lead) % 4 == 0 ? whole[at] != whole[lead] : !is_digit(whole[at])) return false;
  }
  return true;
}

bool is_digit_or_mark(char letter) {
  return is_digit(letter) || letter == '.' || letter == ',' || letter == '\'' || letter == ' ' ||
         letter == '_';
}

std::size_t last_mark(std::string_view number) {
  // With neither, the sum wraps back to `nowhere`.
  return std::max(number.rfind('.') + 1, number.rfind(',') + 1) - 1;
}

Kind spell_decimal(std::string_view text, const Notation& notation, Spelling& spelling) {
  const std::string_view number(text.begin(), std::ranges::find_if_not(text, is_digit_or_mark));
  std::size_t mark = last_mark(number);
  const Kind kind = read_exponent(text.substr(number.size()), mark != nowhere, spelling);
  if (kind == Kind::text || std::ranges::none_of(number, is_digit)) return Kind::text;

  const bool may_be_thousands = mark != nowhere && !spelling.has_exponent && is_grouped(number);
  if (may_be_thousands && mark <= 3) {
    const Notation::Meaning meaning = number[mark] == '.' ? notation.lone_point : notation.lone_comma;
    if (meaning == Notation::Meaning::unclear) return Kind::unclear;
    if (meaning == Notation::Meaning::thousands) mark = nowhere;
  } else if (may_be_thousands) {
    spelling.thousands_mark = number[std::exchange(mark, nowhere)];
  } else if (mark != nowhere) {
    spelling.decimal_mark = number[mark];
  }
  const std::string_view whole = number.substr(0, mark);
  const std::string_view fraction = mark == nowhere ? "" : number.substr(mark + 1);
  if (!std::ranges::all_of(fraction, is_digit)) return Kind::text;
  if (!std::ranges::all_of(whole, is_digit)) {
    if (!is_grouped(whole) || (mark != nowhere && whole.find(number[mark]) != nowhere)) return Kind::text;
    if (const std::size_t other = whole.find_first_of(".,"); other != nowhere && mark != nowhere)
      spelling.thousands_mark = whole[other];
  }

  std::ranges::copy_if(number, std::back_inserter(spelling.plain), is_digit);
  spelling.digits = static_cast<int>(spelling.plain.size() -
                                     std::min(spelling.plain.find_first_not_of('0'), spelling.plain.size()));
  spelling.decimals = static_cast<int>(fraction.size());
  spelling.plain += 'e';
  spelling.plain += std::to_string(spelling.exponent - spelling.decimals);
  return kind;
}

}  // namespace

bool is_hex_digits(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](unsigned char letter) { return std::isxdigit(letter) != 0; });
}

Spelling spelling_of(std::string_view field, const Notation& notation) {
  const std::string ascii = in_ascii(field);
  std::string_view text = ascii;
  // A spreadsheet's way to keep a number as text.
  take_prefix(text, "'");
  Spelling spelling;
  if (notation.style == Notation::Style::hex_bits && is_hex_digits(text))
    return {.kind = Kind::hex_bits, .plain = std::string(text)};
  if (spell_bits(text, spelling)) return spelling;

  spelling.negative = take_prefix(text, "-");
  if (!spelling.negative) take_prefix(text, "+");
  if (take_prefix(text, "0x")) {
    spell_hex_float(text, spelling);
    return spelling;
  }
  spelling.kind = spell_decimal(text, notation, spelling);
  if (spelling.kind != Kind::text) return spelling;
  if (is_one_of(text, {"true", "false"})) return spelling_of(text == "true" ? "1" : "0", notation);
  spelling.kind = word_kind(text);
  return spelling;
}

}  // namespace ulpscope::table
