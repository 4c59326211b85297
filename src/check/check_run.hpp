#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/code_record.hpp"
#include "check/compile_ahead.hpp"
#include "check/piece.hpp"
#include "check/targets.hpp"
#include "check/venue.hpp"
#include "core/loaded_libraries.hpp"
#include "measure/sweep.hpp"

namespace ulpscope::check {

struct CheckOptions {
  std::uint64_t seed = 0;
  double search_seconds = 0;
  std::uint64_t search_steps = 0;
  bool profile = false;
  bool link_only = false;  ///< A row whose subject compiles is `unbounded`, with nothing measured.
  measure::SweepOptions sweep;
};

using KernelListener = std::function<void(const std::string& title, const std::string& source)>;

/// Each is optional. Only one is called at a time.
struct Listener {
  std::function<void(const std::string& subject, double fraction_of_run)> progress;
  KernelListener kernel;
  std::function<void(const report::Row& row)> row;
  std::function<bool()> should_stop;
};

/// A job is the rows that share one sweep.
struct JobOutline {
  report::Row blank;  ///< What is known of them before anything is compiled.
  std::vector<unsigned> widths;
  bool is_divisible = true;
  /// How many later jobs should be known while it is measured.
  std::size_t jobs_ahead = 0;

  [[nodiscard]] std::vector<report::Row> blank_rows() const;
};

/// One `check`: a row for each subject, type and width of the requests, in order, on the first one's device.
class CheckRun {
 public:
  /// Throws InputError. A device that is absent is no error here: its rows will be `unsupported`.
  CheckRun(std::vector<Request> requests, CheckOptions options);

  [[nodiscard]] const report::DeviceRecord& device() const { return venue_.record; }
  [[nodiscard]] const std::string& book_name() const { return books_.front()->name; }
  [[nodiscard]] Names subjects() const;

  /// A row that goes wrong is reported as such, and the others go on.
  std::vector<report::Row> run(const Listener& listener = {}) const;

  // For doing the work piece by piece, in any order and in any process:
  class Session;
  [[nodiscard]] std::size_t job_count() const { return jobs_.size(); }
  [[nodiscard]] JobOutline outline(std::size_t job_index) const;
  /// A digest of all that the results depend on. Pieces fit together only if it is the same.
  [[nodiscard]] std::string identity() const;

  /// What the command and the device's description leave open. It builds and loads the user's subjects.
  [[nodiscard]] CodeRecord code() const;

 private:
  struct Job {
    std::size_t request = 0;
    Target target;
    std::vector<unsigned> widths;
    std::shared_ptr<const std::vector<Inputs>> listed;
    std::optional<Builtin> compared;  ///< The first of several symbols, at one width.
  };
  struct Prepared;

  void add_jobs(std::size_t request, const Target& target);
  void refuse_what_cannot_be_honoured(const Job& job) const;
  [[nodiscard]] Names notes_on(const Job& job) const;
  [[nodiscard]] bool is_gpu() const { return venue_.device && venue_.device->info().is_gpu; }
  [[nodiscard]] bool compiles_in_turn() const { return is_gpu() && venue_.device->info().compiles_in_turn; }
  [[nodiscard]] std::size_t prepared_ahead(const Job& job) const;
  [[nodiscard]] std::size_t jobs_ahead(const Job& job) const;
  [[nodiscard]] measure::Subject subject_of(const Job& job) const;
  [[nodiscard]] measure::ForeseenKernels foresee(std::size_t index) const;
  [[nodiscard]] spec::Rule rule_of(const Job& job) const;
  [[nodiscard]] measure::Demand demand_of(const Job& job, const report::Row& row) const;
  [[nodiscard]] std::shared_ptr<Prepared> prepare(std::size_t index) const;
  void announce_kernels() const;
  void start_sweep(const Job& job, Prepared& prepared) const;
  [[nodiscard]] Piece measure_rows(std::size_t index, Prepared& prepared, const measure::Stint& stint,
                                   const measure::Progress& progress) const;

  std::vector<Request> requests_;
  CheckOptions options_;
  std::map<std::string, std::string> libraries_ = loaded_libraries();  ///< Those that no subject brought in.
  CodeRecord driver_code_;
  Venue venue_;
  std::vector<std::shared_ptr<const spec::Book>> books_;  ///< For each request.
  std::vector<Job> jobs_;
};

/// Keeps jobs prepared between their stints, and prepares those to come on other threads.
class CheckRun::Session {
 public:
  /// The run must outlive it.
  explicit Session(const CheckRun& run, KernelListener kernel = {});

  /// What goes wrong becomes the rows' verdict. Any job but this and the upcoming ones is let go.
  Piece work(std::size_t job, const measure::Stint& stint, std::span<const std::size_t> upcoming = {},
             const measure::Progress& progress = {});

  /// After an error in this job: whether it was a refusal to compile, and the device still answers. Other
  /// errors may stick to the process, as CUDA's do.
  [[nodiscard]] bool can_go_on_after(std::size_t job) const;

 private:
  const CheckRun* run_;
  KernelListener kernel_;
  std::future<void> starting_;
  std::optional<CompileAhead> compile_ahead_;
  std::map<std::size_t, std::shared_future<std::shared_ptr<Prepared>>> prepared_;
};

/// 0, 1 or 3. `strict` also refuses rows that are unbounded or unsupported.
int exit_status(std::span<const report::Row> rows, bool strict);

}  // namespace ulpscope::check
