#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "core/error.hpp"

namespace ulpscope::python {

/// What a run asks of Python, and the answer. python/ulpscope/_library.py has the same layout.
struct Message {
  enum class Kind : std::uint8_t { none, allocate, call, warn, finished };

  Kind kind = Kind::none;
  std::uint64_t function = 0;
  std::uint64_t count = 0;
  std::array<const void*, 3> arguments{};
  double fraction = 0;
  void* address = nullptr;     ///< The answer: the new array, or the results.
  const char* text = nullptr;  ///< A warning, or in an answer why the function cannot be called.
};

/// Passes requests from a run's threads to the thread that Python called on, one at a time. Python's code
/// then keeps its own thread, streams and floating-point mode, and an exception never crosses C++.
class Exchange {
 public:
  /// Gives the answer's address. Throws Unsupported if Python refuses, and DeviceError once the run is
  /// cancelled.
  void* ask(const Message& request) {
    const std::scoped_lock turn(turn_);
    std::unique_lock lock(mutex_);
    throw_if_cancelled();
    message_ = request;
    change_to(State::asked);
    while (!wait_for(lock, [&] { return state_ == State::answered || is_cancelled_; })) {
    }
    change_to(State::idle);
    throw_if_cancelled();
    if (!refusal_.empty()) throw Unsupported(refusal_);
    return message_.address;
  }

  /// Asks for a call. No other is made until `take` returns, since a function may write every call's results
  /// to the same array.
  void ask_for_results(const Message& call, const std::function<void(const std::byte*)>& take) {
    std::unique_lock turn(results_turn_, std::defer_lock);
    if (!soon([&] { return turn.try_lock(); })) turn.lock();
    take(static_cast<const std::byte*>(ask(call)));
  }

  /// Takes the answer to the last request from the message, and replaces it with the next. That has the kind
  /// `none` if a tenth of a second passes first, so that Python can see Ctrl-C.
  void serve(Message& message) {
    std::unique_lock lock(mutex_);
    if (state_ == State::taken) {
      message_.address = message.address;
      refusal_ = message.text != nullptr ? message.text : "";
      change_to(State::answered);
    }
    wait_for(lock, [&] { return state_ == State::asked || state_ == State::finished; });
    message = {.kind = state_ == State::finished ? Message::Kind::finished : Message::Kind::none};
    if (state_ != State::asked) return;
    message = message_;
    state_ = State::taken;
  }

  void finish() {
    const std::scoped_lock lock(mutex_);
    change_to(State::finished);
  }

  void cancel() {
    const std::scoped_lock lock(mutex_);
    is_cancelled_ = true;
    changed_.notify_all();
  }

  void throw_if_cancelled() const {
    if (is_cancelled_) throw DeviceError("the check was stopped");
  }

 private:
  enum class State : std::uint8_t { idle, asked, taken, answered, finished };

  void change_to(State state) {
    state_ = state;
    changed_.notify_all();
  }

  /// Waking a thread takes longer than many calls do, so every wait starts by polling for a moment.
  static bool soon(const std::function<bool()>& condition) {
    using namespace std::chrono;
    for (const auto end = steady_clock::now() + 500us; !condition(); std::this_thread::yield()) {
      if (steady_clock::now() > end) return false;
    }
    return true;
  }

  bool wait_for(std::unique_lock<std::mutex>& lock, const std::function<bool()>& condition) {
    lock.unlock();
    soon(condition);
    lock.lock();
    return changed_.wait_for(lock, std::chrono::milliseconds(100), condition);
  }

  std::mutex results_turn_;
  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<State> state_ = State::idle;
  std::atomic<bool> is_cancelled_ = false;
  Message message_;
  std::string refusal_;
};

}  // namespace ulpscope::python
