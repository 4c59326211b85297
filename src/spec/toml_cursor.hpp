#pragma once

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "core/names.hpp"

namespace ulpscope::spec {

template <class Value>
using Choices = std::map<std::string, Value>;

/// Reads typed values. It keeps the place of the last one, so that any error below it can name the line.
class TomlCursor {
 public:
  [[nodiscard]] toml::source_index line() const { return line_; }

 protected:
  const toml::node& at(const toml::node& node) {
    line_ = node.source().begin.line;
    return node;  // NOLINT(bugprone-return-const-ref-from-parameter): the document outlives the cursor.
  }

  [[noreturn]] void fail(const toml::node& node, const std::string& cause) {
    at(node);
    throw InputError(cause);
  }

  void allow_only(const toml::table& entries, const Names& known) {
    for (const auto& [key, value] : entries) {
      if (std::ranges::find(known, key.str()) == known.end())
        fail(value, unknown_name("key", key, known).what());
    }
  }

  template <class Value>
  Value typed(const toml::node& node, std::string_view expected) {
    const std::optional<Value> value = at(node).value_exact<Value>();
    if (!value) throw InputError(fmt::format("expected {}", expected));
    return *value;
  }

  const toml::table& table(const toml::node& node) {
    if (!at(node).is_table()) throw InputError("expected a table");
    return *node.as_table();
  }

  std::optional<std::string> text(const toml::table& entries, std::string_view key) {
    const toml::node* node = entries.get(key);
    return node == nullptr ? std::nullopt : std::optional(typed<std::string>(*node, "text in quotes"));
  }

  bool flag(const toml::table& entries, std::string_view key) {
    return entries.contains(key) && typed<bool>(*entries.get(key), "true or false");
  }

  Names list(const toml::table& entries, std::string_view key) {
    const toml::node* node = entries.get(key);
    return node == nullptr ? Names() : names(*node, key);
  }

  Names names(const toml::node& node, std::string_view key) {
    if (!at(node).is_array()) return {typed<std::string>(node, "a name or a list of names")};
    Names all;
    for (const toml::node& name : *node.as_array())
      all.push_back(typed<std::string>(name, "a name in quotes"));
    if (all.empty()) fail(node, fmt::format("'{}' is empty", key));
    return all;
  }

  template <class Value>
  Value chosen(std::string_view key, const toml::node& node, const Choices<Value>& choices) {
    const auto word = typed<std::string>(node, "text in quotes");
    if (const auto found = choices.find(word); found != choices.end()) return found->second;
    Names known;
    for (const auto& entry : choices) known.push_back(entry.first);
    throw unknown_name(key, word, known);
  }

  template <class Value>
  std::optional<Value> choice(const toml::table& entries, std::string_view key,
                              const Choices<Value>& choices) {
    return entries.contains(key) ? std::optional(chosen(key, *entries.get(key), choices)) : std::nullopt;
  }

 private:
  toml::source_index line_ = 1;
};

}  // namespace ulpscope::spec
