#pragma once

#include <cfenv>

namespace ulpscope {

/// Rounds to nearest and keeps subnormals while it lives. Our error bounds assume both, and a driver or a
/// library built with -ffast-math can change either for the whole process.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);  // NOLINT(performance-no-int-to-ptr): the macro is such a cast.
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace ulpscope
