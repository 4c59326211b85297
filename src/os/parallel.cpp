#include "os/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "os/float_environment.hpp"

namespace ulpscope {
namespace {

struct Job {
  std::size_t count = 0;
  const std::function<void(std::size_t)>* body = nullptr;
  std::atomic<std::size_t> next = 0;
  // Guarded by the pool's mutex:
  unsigned helpers = 0;
  unsigned most_helpers = 0;
  std::exception_ptr failure;

  [[nodiscard]] bool wants_help() const { return next < count && helpers < most_helpers; }
};

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

/// Idle workers sleep: a CPU device's own threads need the cores between our turns.
class Pool {
 public:
  static Pool& instance() {
    static Pool pool;
    return pool;
  }

  [[nodiscard]] unsigned threads() const { return threads_; }
  void set_threads(unsigned count) { threads_ = count == 0 ? usable_cores() : count; }

  void run(Job& job) {
    job.most_helpers = static_cast<unsigned>(std::min<std::size_t>(threads_, job.count)) - 1;
    {
      const std::scoped_lock lock(mutex_);
      while (workers_.size() < job.most_helpers) {
        workers_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
      }
      jobs_.push_back(&job);
    }
    for (unsigned helper = 0; helper < job.most_helpers; ++helper) work_arrived_.notify_one();
    work_on(job);

    std::unique_lock lock(mutex_);
    std::erase(jobs_, &job);
    helper_left_.wait(lock, [&] { return job.helpers == 0; });
    if (job.failure) std::rethrow_exception(job.failure);
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto open_job = [&] { return std::ranges::find_if(jobs_, &Job::wants_help); };
    while (work_arrived_.wait(lock, stop, [&] { return open_job() != jobs_.end(); })) {
      const auto found = open_job();
      if (found == jobs_.end()) continue;
      Job& job = **found;
      ++job.helpers;
      lock.unlock();
      work_on(job);
      lock.lock();
      if (--job.helpers == 0) helper_left_.notify_all();
    }
  }

  void work_on(Job& job) {
    const DefaultFloatEnvironment environment;
    try {
      for (std::size_t index = job.next++; index < job.count; index = job.next++) (*job.body)(index);
    } catch (...) {
      job.next = job.count;
      const std::scoped_lock lock(mutex_);
      if (!job.failure) job.failure = std::current_exception();
    }
  }

  std::atomic<unsigned> threads_ = usable_cores();
  std::mutex mutex_;
  std::condition_variable_any work_arrived_;
  std::condition_variable helper_left_;
  std::vector<Job*> jobs_;
  std::vector<std::jthread> workers_;  // Last, so that they stop before the rest is destroyed.
};

}  // namespace

unsigned thread_count() { return Pool::instance().threads(); }

void set_thread_count(unsigned count) { Pool::instance().set_threads(count); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 0) return;
  Job job;
  job.count = count;
  job.body = &body;
  Pool::instance().run(job);
}

}  // namespace ulpscope
