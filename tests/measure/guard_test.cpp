// A subject or a judge that goes wrong must give an error, never a verdict.

#include <cmath>

#include "runtime/host_device.hpp"
#include "subject/array_subject.hpp"
#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// A host whose judge can be skipped or tampered with.
class FaultyDevice : public runtime::HostDevice {
 public:
  using HostDevice::HostDevice;

  bool skips_judge = false;
  std::function<void(const Tile&, Summary&)> tampers = [](const Tile&, Summary&) {};

  void launch(runtime::Program& program, std::uint32_t groups,
              std::span<const runtime::Argument> arguments) override {
    if (!skips_judge) HostDevice::launch(program, groups, arguments);
  }

 protected:
  std::shared_ptr<runtime::Program> compile(const runtime::Kernel& kernel,
                                            const std::string& source) override {
    runtime::Kernel changed = kernel;
    changed.native = [this, run = kernel.native](std::span<const runtime::HostArgument> arguments,
                                                 std::uint32_t group) {
      run(arguments, group);
      tampers(arguments[judge::argument::tiles].as<Tile>()[group],
              arguments[judge::argument::summaries].as<Summary>()[group]);
    };
    return HostDevice::compile(changed, source);
  }
};

/// A good exp that drops the batches that a test names.
class LossySubject : public subject::ArraySubject {
 public:
  using ArraySubject::ArraySubject;

  std::function<bool(const subject::Batch&)> drops = [](const subject::Batch&) { return false; };
  bool reports_drops = false;

  std::unique_ptr<subject::Caller> caller(const InputMode& mode) override {
    struct Lossy : subject::Caller {
      std::unique_ptr<subject::Caller> sound;
      const LossySubject* owner = nullptr;
      bool has_dropped = false;

      void fill_results(const subject::Batch& batch) override {
        if (owner->drops(batch)) {
          has_dropped = true;
        } else {
          sound->fill_results(batch);
        }
      }
      void check_finished() override {
        if (has_dropped && owner->reports_drops) throw subject::UnfinishedKernel("a batch was lost");
      }
    };
    auto lossy = std::make_unique<Lossy>();
    lossy->sound = ArraySubject::caller(mode);
    lossy->owner = this;
    return lossy;
  }
};

class FaultySweep : public testing::Test {
 protected:
  FaultySweep() { start(test::book_rule("opencl", "exp"), test::all_between(1, 2)); }

  void start(spec::Rule rule, InputSpec inputs, const SweepOptions& options = {}) {
    const test::Code code =
        test::float_subject("exp", [](float x) { return static_cast<float>(std::exp(double{x})); });
    subject = std::make_shared<LossySubject>(device, code.builtin, 1, code.native);
    sweep = Sweep::make({subject}, std::move(rule), std::move(inputs), options);
  }

  void expect_error(const std::string& message) {
    EXPECT_THAT([&] { sweep->run(); }, ThrowsMessage<DeviceError>(HasSubstr(message)));
  }

  std::shared_ptr<FaultyDevice> device = std::make_shared<FaultyDevice>();
  std::shared_ptr<LossySubject> subject;
  std::unique_ptr<Sweep> sweep;
};

TEST_F(FaultySweep, ASubjectThatWritesNothingIsAnErrorEvenAfterAGoodRun) {
  ASSERT_EQ(sweep->run()[0].verdict(), Verdict::pass);
  subject->drops = [](const subject::Batch&) { return true; };
  expect_error("the subject wrote nothing");
}

TEST_F(FaultySweep, TheGuardNamesTheCauseWhateverOtherQueuesMeet) {
  device = std::make_shared<FaultyDevice>(runtime::DeviceInfo{.queues = runtime::most_queues});
  device->skips_judge = true;
  start(test::book_rule("opencl", "exp"), test::all_between(1, 2), {.batch_length = 1U << 18U});
  subject->drops = [](const subject::Batch&) { return true; };
  for (int attempt = 0; attempt < 8; ++attempt) expect_error("the subject wrote nothing");
}

TEST_F(FaultySweep, ABatchThatIsLostAfterTheGuardsNeverPasses) {
  start(test::book_rule("opencl", "exp"), test::all_between(1, 2), {.batch_length = 1U << 24U});
  ASSERT_EQ(sweep->run()[0].verdict(), Verdict::pass);
  subject->drops = [](const subject::Batch& batch) { return batch.results->view().size() > 1U << 22U; };
  // The buffer still holds the right results, nearly all of them, but with the last launch's salt.
  EXPECT_GT(sweep->run()[0].failures, 8'000'000U);
  subject->reports_drops = true;
  expect_error("a batch was lost");
}

TEST_F(FaultySweep, AJudgeThatWritesNothingIsAnError) {
  ASSERT_EQ(sweep->run()[0].verdict(), Verdict::pass);
  device->skips_judge = true;
  expect_error("the judge's kernel wrote nothing");
}

TEST_F(FaultySweep, AJudgeThatIsBlindInTheLongTilesOfOneKindIsCaught) {
  // Nearly all of these tiles are constant, since exp overflows.
  start(test::book_rule("opencl", "exp"), test::all_between(88.5, 1e6));
  for (const bool is_constant : {false, true}) {
    device->tampers = [=](const Tile& tile, Summary& summary) {
      if ((tile.is_constant != 0) == is_constant && tile.inputs.count > 8) summary.tally.failures = 0;
    };
    expect_error("on a planted error");
  }
}

TEST_F(FaultySweep, AJudgeThatSeesNoFailuresIsCaughtByPlantedErrors) {
  device->tampers = [](const Tile&, Summary& summary) { summary.tally.failures = 0; };
  expect_error("a planted error");
}

TEST_F(FaultySweep, AJudgeThatIsBlindOnlyInShortOrOnlyInLongTilesIsCaught) {
  for (const bool in_short_tiles : {true, false}) {
    device->tampers = [=](const Tile&, Summary& summary) {
      if ((summary.tally.judged <= 8) == in_short_tiles) summary.tally.failures = 0;
    };
    expect_error("on a planted error");
  }
}

TEST_F(FaultySweep, AJudgeThatDropsFailuresInTheSweepAloneIsCaughtByTheAudit) {
  start(test::rule_from("ulp = 0.4"), test::all_between(1, 2));
  device->tampers = [](const Tile&, Summary& summary) {
    if (summary.tally.judged > 8192) summary.tally.failures = 0;
  };
  expect_error("on a verdict");
}

TEST_F(FaultySweep, AJudgeThatSkipsInputsIsCaught) {
  device->tampers = [](const Tile&, Summary& summary) {
    summary.tally.judged -= summary.tally.judged / 1000;
  };
  expect_error("the judge counted");
}

TEST_F(FaultySweep, AJudgeThatDoesNotListItsUndecidedInputsIsCaught) {
  device->tampers = [](const Tile&, Summary& summary) {
    summary.tally.undecided += summary.tally.judged > 8192 ? 1 : 0;
  };
  expect_error("the judge listed 0 undecided inputs");
}

TEST_F(FaultySweep, AJudgeThatIsSlightlyOffInTheSweepIsCaughtByTheAudit) {
  device->tampers = [](const Tile&, Summary& summary) {
    double& error = summary.tally.peaks[ulp_peak].error;
    if (summary.tally.judged > 1000 && error < 0.6) error -= 0x1p-18;
  };
  expect_error("disagrees with MPFR on an error");
}

}  // namespace
}  // namespace ulpscope::measure
