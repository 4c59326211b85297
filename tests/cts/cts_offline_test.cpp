#include <algorithm>

#include "cts/arguments.hpp"
#include "os/files.hpp"
#include "support/support.hpp"

namespace ulpscope::cts {
namespace {

using testing::HasSubstr;

class CtsOffline : public testing::Test {
 protected:
  /// Whether the device is there.
  bool use(const std::string& selector) {
    const auto device = test::device_if_present(selector);
    while (device &&
           backends::open_opencl_device({.platform = platform_}).device->info().id() != device->info().id())
      ++platform_;
    return device != nullptr;
  }

  [[nodiscard]] test::Outcome run(const std::string& options) const {
    return test::run_ulpscope("cts -w -[65536] -2 -d -g -r --compilation-cache-path '" + cache() + "' " +
                              options + " exp pid" + std::to_string(platform_));
  }

  [[nodiscard]] std::string cache() const { return folder.path("kernels; true"); }

  [[nodiscard]] std::filesystem::path cached(const std::string& extension) const {
    const std::vector files = files_in(cache());
    const auto found =
        std::ranges::find(files, extension, [](const auto& file) { return file.extension().string(); });
    return found == files.end() ? "" : *found;
  }

  test::ScratchFolder folder;

 private:
  unsigned platform_ = 0;
};

TEST_F(CtsOffline, SpirvIsWhatTheDeviceRuns) {
  if (!use("opencl:intel")) GTEST_SKIP() << "Intel's OpenCL is absent";
  const test::Outcome first = run("--compilation-mode spir-v");
  ASSERT_EQ(first.status, 0) << first.out << first.err;
  EXPECT_THAT(test::read_text(cached(".spv64")), testing::StartsWith("\x03\x02\x23\x07"));
  EXPECT_EQ(run("--compilation-mode spir-v --compilation-cache-mode force-read").status, 0);

  write_whole_file(cached(".spv64"), "no module");
  const test::Outcome damaged = run("--compilation-mode spir-v");
  EXPECT_EQ(damaged.status, 1);
  EXPECT_THAT(damaged.out, HasSubstr("spirv-val"));
  EXPECT_EQ(run("--compilation-mode spir-v --compilation-cache-mode overwrite").status, 0);
}

TEST_F(CtsOffline, ABinaryComesFromTheDriverOrTheUsersProgram) {
  if (!use("opencl")) GTEST_SKIP() << "opencl is absent";
  const test::Outcome absent =
      run("--compilation-mode binary --compilation-cache-mode force-read --compilation-cache-path " +
          folder.path(""));
  EXPECT_EQ(absent.status, 1);
  EXPECT_THAT(absent.out, HasSubstr("is missing or empty"));

  const test::Outcome own = run("--compilation-mode binary");
  ASSERT_EQ(own.status, 0) << own.out << own.err;

  const std::string program =
      folder.write("compiler", "#!/bin/sh\nprintf '<%s>' \"$@\"\ncat \"${4#*=}\"\nexit 7\n");
  std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  const test::Outcome refused = run("-z --compilation-mode binary --compilation-program " + program);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(
      refused.out,
      testing::AllOf(HasSubstr("exited with status 7"), HasSubstr("<--mode=binary><--source=" + cache()),
                     HasSubstr("<--><-cl-denorms-are-zero>"), HasSubstr("CL_DEVICE_ADDRESS_BITS=64")));
}

TEST_F(CtsOffline, DumpsSourcesAndNamesWhatIsMissing) {
  if (!use("opencl")) GTEST_SKIP() << "opencl is absent";
  EXPECT_EQ(run("--compilation-cache-mode dump-cl-files").status, 0);
  EXPECT_THAT(test::read_text(cached(".cl")), HasSubstr("exp(x)"));
  EXPECT_THAT(run("--compilation-mode binary --compilation-program nothing").err,
              HasSubstr("no program 'nothing'"));
  EXPECT_THAT(run("--compilation-mode spirv").err, HasSubstr("did you mean 'spir-v'"));
}

}  // namespace
}  // namespace ulpscope::cts
