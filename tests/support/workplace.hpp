#pragma once

#include <fmt/format.h>

#include "support/runs.hpp"

namespace ulpscope::test {

/// Runs the program as a user does, in a folder of their own.
class InFolder : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
    static_cast<void>(folder.write(name, text));
  }

  [[nodiscard]] std::string read(const std::string& name) const { return read_text(folder.path(name)); }

  /// `ulpscope` is on the PATH.
  [[nodiscard]] Outcome shell(const std::string& command) const {
    return run_shell(fmt::format("(cd '{}' && PATH='{}':$PATH && {{ {}; }})", folder.path(""),
                                 built_file("").string(), command));
  }

  /// Gives all that it printed, which must hold each of the parts.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string expect(const std::string& arguments, int status, const Names& parts = {}) const {
    const Outcome outcome = shell("ulpscope " + arguments);
    const std::string text = outcome.out + outcome.err;
    EXPECT_EQ(outcome.status, status) << arguments << "\n" << text;
    for (const std::string& part : parts) EXPECT_THAT(text, testing::HasSubstr(part)) << arguments;
    return text;
  }

  /// The rows of `check`.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  nlohmann::json rows(const std::string& arguments, int status) const {
    const Outcome outcome = shell("ulpscope check --json - " + arguments);
    EXPECT_EQ(outcome.status, status) << arguments << "\n" << outcome.err;
    return timeless_rows(outcome.out);
  }

  ScratchFolder folder;
};

/// The same, for each back end that is present.
class InFolderOnDevice : public InFolder, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    device = device_if_present(GetParam());
    ASSERT_FALSE(HasFailure());
    if (!device) GTEST_SKIP() << GetParam() << " is absent";
    on_device = " --device " + device->info().id();
  }

  std::shared_ptr<runtime::Device> device;
  std::string on_device;
};

}  // namespace ulpscope::test
