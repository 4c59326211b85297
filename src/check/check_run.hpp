#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "check/code_record.hpp"
#include "check/job.hpp"
#include "os/loaded_libraries.hpp"

namespace ulpscope::check {

/// The jobs of some requests, in order, on the first one's device. A Session does them.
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
  /// What the command and the device's description leave open. It builds and loads the user's subjects.
  [[nodiscard]] CodeRecord code() const;

 private:
  std::vector<Request> requests_;
  CheckOptions options_;
  std::map<std::string, std::string> libraries_ = loaded_libraries();  ///< Those that no subject brought in.
  CodeRecord driver_code_;
  DeviceChoice choice_;
  std::string book_name_;
  std::vector<Job> jobs_;
};

/// 0, 1 or 3. `strict` also refuses rows that are unbounded or unsupported.
int exit_status(std::span<const report::Row> rows, bool strict);

}  // namespace ulpscope::check
