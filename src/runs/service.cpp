#include "runs/service.hpp"

#include <algorithm>

#include "core/packing.hpp"
#include "runs/piece_json.hpp"
#include "runs/schedule.hpp"

namespace ulpscope::runs {
namespace {

using report::Json;

const std::string workers_message = "a worker's message";

std::string compact_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

struct PackedOutline {
  std::string blank;
  std::vector<unsigned> widths;
  bool is_divisible = true;
  std::size_t jobs_ahead = 0;

  auto fields() { return std::tie(blank, widths, is_divisible, jobs_ahead); }
};

std::string plan_message(const Staging& staging) {
  Plan plan{.greeting = staging.greeting};
  std::vector<PackedOutline> jobs;
  if (const auto& run = staging.run) {
    plan = {run->device(), run->book_name(), run->identity(), staging.greeting};
    plan.code = run->code();
    for (std::size_t job = 0; job < run->job_count(); ++job) {
      const check::JobOutline outline = run->outline(job);
      jobs.push_back({compact_text(report::row_json(outline.blank)), outline.widths, outline.is_divisible,
                      outline.jobs_ahead});
    }
  }
  auto& [id, backend, name, driver, compiler] = plan.device;
  return pack(Saying::plan, id, backend, name, driver, compiler, plan.book_name, plan.identity, plan.greeting,
              jobs, compact_text(plan.code));
}

void take_orders(Channel& channel, const check::CheckRun& run, const WorkOptions& options) {
  check::KernelListener tell_kernel;
  if (options.tells_kernels)
    tell_kernel = [&](const std::string& title, const std::string& source) {
      channel.send(pack(Saying::kernel, title, source));
    };
  check::CheckRun::Session session(run, tell_kernel);
  while (const std::optional message = channel.receive()) {
    Order order;
    unpack(*message, order);
    Stopwatch silence;
    check::Piece piece = session.work(order.job, order.stint, order.upcoming, [&](double fraction) {
      if (silence.seconds() < std::min(0.05, options.timeout / 4)) return;
      channel.send(pack(Saying::progress, fraction));
      silence = {};
    });
    for (report::Row& row : piece.rows) {
      if (!options.keeps_landscapes) row.landscape = {};
    }
    const bool can_go_on = piece.rows.front().verdict != Verdict::error || session.can_go_on_after(order.job);
    Json json = progress_json(piece);
    json["rows"] = rows_json(piece.rows);
    channel.send(pack(Saying::piece, can_go_on, compact_text(json)));
  }
}

}  // namespace

void serve(Channel& channel, const Stage& stage, const WorkOptions& options) {
  channel.send(pack(Saying::hello));
  Staging staging;
  try {
    staging = stage();
    channel.send(plan_message(staging));
  } catch (const InputError& failure) {
    channel.send(pack(Saying::bad_input, std::string(failure.what())));
  } catch (const Unsupported& failure) {
    channel.send(pack(Saying::unsupported, std::string(failure.what())));
  } catch (const std::exception& failure) {
    channel.send(pack(Saying::unable, std::string(failure.what())));
  }
  if (staging.run) take_orders(channel, *staging.run, options);
}

Plan read_plan(std::string_view bytes) {
  Plan plan;
  std::vector<PackedOutline> jobs;
  auto& [id, backend, name, driver, compiler] = plan.device;
  std::string code;
  unpack(bytes, id, backend, name, driver, compiler, plan.book_name, plan.identity, plan.greeting, jobs,
         code);
  plan.code = Json::parse(code).get<check::CodeRecord>();
  for (const PackedOutline& job : jobs) {
    const Json blank = Json::parse(job.blank);
    plan.jobs.push_back(
        {report::read_row({blank, workers_message}), job.widths, job.is_divisible, job.jobs_ahead});
  }
  return plan;
}

check::Piece read_piece(std::size_t job, const std::string& text) {
  const Json document = Json::parse(text);
  const report::JsonCursor json(document, workers_message);
  check::Piece piece{.job = job, .rows = read_rows(json["rows"])};
  if (piece.rows.at(0).verdict != Verdict::error) read_progress(json, piece);
  return piece;
}

}  // namespace ulpscope::runs
