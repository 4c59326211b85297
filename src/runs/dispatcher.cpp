#include "runs/dispatcher.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/packing.hpp"

namespace ulpscope::runs {
namespace {

/// A process that is stuck in the kernel's half of a driver does not even die.
constexpr double seconds_to_die = 30;

std::string crash_text(const std::string& ending) { return "crashed: the worker process " + ending; }

std::string hang_text(double timeout) {
  return fmt::format("hung: timed out after {:g} s with no progress (--timeout)", timeout);
}

void throw_if_refusal(Saying saying, std::string_view rest) {
  if (saying != Saying::bad_input && saying != Saying::unsupported && saying != Saying::unable) return;
  std::string text;
  unpack(rest, text);
  if (saying == Saying::bad_input) throw InputError(text);
  if (saying == Saying::unsupported) throw Unsupported(text);
  throw DeviceError(text);
}

}  // namespace

Dispatcher::Dispatcher(const Stage& stage, const WorkOptions& options, Watcher watcher,
                       std::vector<std::unique_ptr<Link>> others)
    : options_(options),
      watcher_(std::move(watcher)),
      schedule_(options.workers + others.size(), options.stint_seconds) {
  while (hands_.size() < options.workers)
    hands_.push_back({std::make_unique<Worker>([=](Channel& channel) { serve(channel, stage, options); })});
  for (std::unique_ptr<Link>& link : others) hands_.push_back({std::move(link)});
  for (Hand& hand : hands_) {
    hand.link->start();
    hand.state = State::called;
  }
  await_plan();
}

Dispatcher::~Dispatcher() {
  for (const Hand& hand : hands_) {
    if (hand.state == State::busy) hand.link->stop();
  }
}

void Dispatcher::await_plan() {
  Hand& first = hands_.front();
  for (double silence = 0; silence <= options_.timeout;
       silence += wait_for_events(std::array{first.link.get()})) {
    while (const std::optional event = first.link->next_event()) {
      if (event->has_ended) throw DeviceError("opening the device " + crash_text(event->text));
      Saying saying{};
      const std::string_view rest = unpack(event->text, saying);
      throw_if_refusal(saying, rest);
      if (saying != Saying::plan) continue;
      plan_ = read_plan(rest);
      ledger_.jobs = plan_.jobs.size();
      first.state = State::free;
      return;
    }
  }
  first.link->stop();
  throw DeviceError("opening the device " + hang_text(options_.timeout));
}

void Dispatcher::take_up(Ledger ledger) {
  ledger_ = std::move(ledger);
  ledger_.forget_failures();
}

void Dispatcher::request(std::size_t job, measure::Part part, bool is_urgent) {
  const check::JobOutline& outline = plan_.jobs.at(job);
  const auto entry = ledger_.entries.find(job);
  schedule_.add(job, entry == ledger_.entries.end() ? std::vector{part} : entry->second.piece.missing(part),
                outline.is_divisible, outline.jobs_ahead, is_urgent);
}

double Dispatcher::fraction_done(std::size_t job) const {
  const auto entry = ledger_.entries.find(job);
  double fraction = entry == ledger_.entries.end() ? 0 : entry->second.piece.fraction();
  for (const Hand& hand : hands_) {
    if (hand.order && hand.order->job == job) fraction += hand.fraction * hand.order->stint.part.fraction();
  }
  return fraction;
}

void Dispatcher::warn(const std::string& text) const {
  if (watcher_.warning) watcher_.warning(text);
}

void Dispatcher::fail(std::size_t job, const std::string& reason, std::vector<report::Row> rows) {
  schedule_.drop(job);
  ledger_.fail(job, reason, rows.empty() ? plan_.jobs[job].blank_rows() : std::move(rows));
}

void Dispatcher::give_orders() {
  for (std::size_t index = 0; index < hands_.size(); ++index) {
    Hand& hand = hands_[index];
    std::optional order = hand.state == State::free ? schedule_.next(index) : std::nullopt;
    if (!order) continue;
    if (const auto entry = ledger_.entries.find(order->job); entry != ledger_.entries.end())
      order->stint.bookmark = entry->second.piece.bookmark;
    hand.link->send(pack(*order));
    hand = {std::move(hand.link), State::busy, std::move(order)};
  }
  for (Hand& hand : hands_) {
    if (hand.state != State::off || !schedule_.has_waiting_work()) continue;
    hand.link->start();
    hand.state = State::called;
  }
  if (std::ranges::count(hands_, State::lost, &Hand::state) < std::ssize(hands_)) return;
  for (const std::size_t job : schedule_.jobs()) fail(job, "no worker is left: " + last_loss_);
}

void Dispatcher::lose(Hand& hand, const std::string& cause, State next) {
  const auto index = static_cast<std::size_t>(&hand - hands_.data());
  const std::optional order = std::exchange(hand.order, std::nullopt);
  const State before = std::exchange(hand.state, next);
  hand.silence = 0;
  schedule_.abandon(index, order);
  if (next == State::stopping) hand.link->stop();
  if (before == State::called || before == State::staging) {
    hand.state = State::lost;
    last_loss_ = cause;
    warn(fmt::format("worker {} is left out: {}", index, cause));
  }
  if (!order) return;
  if (order->upcoming.empty()) {
    fail(order->job, cause);
    return;
  }
  std::vector suspects = order->upcoming;
  suspects.insert(suspects.begin(), order->job);
  Names subjects;
  for (const std::size_t job : suspects) {
    if (schedule_.has(job)) schedule_.isolate(job);
    subjects.push_back(
        fmt::format("{} {}", plan_.jobs[job].blank.subject, plan_.jobs[job].blank.format.name));
  }
  warn(fmt::format("with {} in hand, {}. Each is tried again alone", fmt::join(subjects, ", "),
                   split(cause, '\n').front()));
}

void Dispatcher::take_piece(Hand& hand, std::string_view bytes) {
  if (!hand.order) return;
  const Order order = *hand.order;
  bool can_go_on = true;
  std::string text;
  unpack(bytes, can_go_on, text);
  const check::Piece piece = read_piece(order.job, text);
  const report::Row& first = piece.rows.front();
  if (first.verdict == Verdict::error && (can_go_on || order.upcoming.empty()))
    fail(piece.job, first.reason, piece.rows);
  if (!can_go_on) {
    lose(hand, first.reason, State::stopping);
    return;
  }
  hand.order.reset();
  hand.state = State::free;
  schedule_.finish(order, piece.done.empty() ? order.stint.part.begin : piece.done.back().end,
                   hand.since_order.seconds());
  try {
    if (first.verdict != Verdict::error) ledger_.add(piece);
  } catch (const DeviceError& misfit) {
    fail(piece.job, misfit.what());
  }
}

void Dispatcher::hear(Hand& hand, std::string_view message) {
  Saying saying{};
  const std::string_view rest = unpack(message, saying);
  std::string title;
  std::string text;
  hand.silence = 0;
  switch (saying) {
    case Saying::hello: hand.state = State::staging; break;
    case Saying::plan:
      if (const Plan own = read_plan(rest);
          own.identity == plan_.identity && !check::changed_code(own.code, plan_.code)) {
        hand.state = State::free;
      } else {
        lose(hand, "it finds another device, command or file than the first did", State::stopping);
      }
      break;
    case Saying::progress: unpack(rest, hand.fraction); break;
    case Saying::kernel:
      unpack(rest, title, text);
      if (watcher_.kernel) watcher_.kernel(title, text);
      break;
    case Saying::piece: take_piece(hand, rest); break;
    default: unpack(rest, text); lose(hand, text, State::stopping);
  }
}

void Dispatcher::check_silence(Hand& hand, double waited) {
  hand.silence += waited;
  if ((hand.state == State::staging || hand.state == State::busy) && hand.silence > options_.timeout)
    lose(hand, hang_text(options_.timeout), State::stopping);
  if (hand.state == State::stopping && hand.silence > seconds_to_die) {
    hand.state = State::lost;
    last_loss_ = "the last one could not be killed";
  }
}

void Dispatcher::step() {
  give_orders();
  std::vector<Link*> links;
  for (const Hand& hand : hands_) links.push_back(hand.link.get());
  const double waited = wait_for_events(links);
  if (watcher_.is_interrupted && watcher_.is_interrupted()) return;
  for (Hand& hand : hands_) {
    bool has_spoken = false;
    while (const std::optional event = hand.link->next_event()) {
      if (hand.state == State::lost) continue;
      if (event->has_ended) {
        lose(hand, crash_text(event->text), State::off);
      } else if (hand.state != State::stopping) {
        hear(hand, event->text);
      }
      has_spoken = true;
    }
    if (!has_spoken) check_silence(hand, waited);
  }
  give_orders();
}

std::vector<report::Row> Dispatcher::rows_of(std::size_t job) {
  while (is_pending(job)) step();
  const auto entry = ledger_.entries.find(job);
  return entry == ledger_.entries.end() ? std::vector<report::Row>() : entry->second.rows();
}

}  // namespace ulpscope::runs
