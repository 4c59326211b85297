#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "check/code_record.hpp"
#include "check/job.hpp"
#include "os/loaded_libraries.hpp"

namespace ulpscope::check {

/// The jobs of some requests, in order, on the first request's device. A Session runs them.
class CheckRun {
 public:
  /// Throws InputError. A device that is absent is no error here: its rows will be `unsupported`.
  CheckRun(std::vector<Request> requests, CheckOptions options);

  [[nodiscard]] const DeviceChoice& choice() const { return choice_; }
  [[nodiscard]] const CheckOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<Job>& jobs() const { return jobs_; }
  [[nodiscard]] const std::string& book_name() const { return book_name_; }

  /// A digest of all that the results depend on. Work from two processes adds up only if it is the same. It
  /// is saved, so it must not change between releases.
  [[nodiscard]] std::string identity() const;
  /// Digests of the driver and of the user's code, which the identity does not cover. It builds and loads the
  /// user's subjects.
  [[nodiscard]] CodeRecord code() const;

 private:
  std::vector<Request> requests_;
  CheckOptions options_;
  /// The libraries that were loaded before any subject.
  std::map<std::string, std::string> libraries_ = loaded_libraries();
  CodeRecord driver_code_;
  DeviceChoice choice_;
  std::string book_name_;
  std::vector<Job> jobs_;
};

/// The exit status for these rows: 0, 1 or 3. With `strict`, an unbounded or unsupported row is not a
/// success.
int exit_status(std::span<const report::Row> rows, bool strict);

}  // namespace ulpscope::check
