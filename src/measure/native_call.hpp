#pragma once

#include <array>

#include "measure/judge/traced_records.hpp"
#include "measure/subject.hpp"

namespace ulpscope::measure {

/// Arrays for a host function, filled a chunk at a time.
class NativeCall {
 public:
  static constexpr std::uint32_t chunk = 512;

  explicit NativeCall(const Subject& subject) : subject_(&subject) {}

  template <class Value>
  void fill(std::size_t argument, std::uint32_t count, const Value& value) {
    const Builtin& builtin = subject_->builtin;
    with_storage(builtin.function->argument_format(argument, builtin.format).bytes(), [&]<class Stored>() {
      auto* elements = reinterpret_cast<Stored*>(arguments_.at(argument).data());
      for (std::uint32_t at = 0; at < count; ++at) elements[at] = static_cast<Stored>(value(at));
    });
  }

  void run(std::uint32_t count) {
    const Function& function = *subject_->builtin.function;
    const std::array<const std::byte*, most_axes> arguments{arguments_[0].data(), arguments_[1].data(),
                                                            arguments_[2].data()};
    const std::array results{results_[0].data(), results_[1].data()};
    subject_->native(std::span(arguments).first(function.arity()),
                     std::span(results).first(function.outputs.empty() ? 1 : 2), count);
  }

  /// Copies one output of the last run.
  template <class Stored>
  void store(std::size_t output, std::uint32_t count, Stored* destination, Stored salt) const {
    const Builtin& builtin = subject_->builtin;
    const Function& own =
        builtin.function->outputs.empty() ? *builtin.function : builtin.function->outputs.at(output);
    with_storage(own.result_format(builtin.format).bytes(), [&]<class Given>() {
      const auto* results = reinterpret_cast<const Given*>(results_.at(output).data());
      for (std::uint32_t at = 0; at < count; ++at) destination[at] = static_cast<Stored>(results[at] ^ salt);
    });
  }

 private:
  using Bytes = std::array<std::byte, chunk * sizeof(Bits)>;

  const Subject* subject_;
  alignas(64) std::array<Bytes, most_axes> arguments_{};
  alignas(64) std::array<Bytes, 2> results_{};
};

}  // namespace ulpscope::measure
