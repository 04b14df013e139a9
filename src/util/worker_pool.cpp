#include "util/worker_pool.h"

#include "util/blocked_signals.h"
#include "util/float_mode.h"
#include "util/fork.h"
#include "util/options.h"
#include "util/settings.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <pthread.h>
#include <utility>
#include <vector>

namespace tepui {

namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

// Waking a thread takes about this long, so an idle one first spins for as long.
constexpr auto kSpinTime = std::chrono::microseconds(80);
// A job can be long, so a thread that must return soon runs none.
constexpr uint64_t kShortestHelpingWait = 500'000'000;
// Jobs compile shaders, whatever stack the process gives its own threads.
constexpr size_t kStackBytes = size_t{8} << 20;
constexpr uint64_t kLongestTimeout = uint64_t{1} << 60;

} // namespace

// The right to run jobs is a seat, which comes with its scratch memory.
class WorkerPool final : ForkParticipant {
public:
    // Never destroyed: workers may still be running when the process exits.
    static WorkerPool& instance() {
        static WorkerPool* const pool = new WorkerPool;
        return *pool;
    }

    void start(Task& task, uint32_t job_count, uint64_t order) {
        task.next_job_.store(0, std::memory_order_relaxed);
        task.job_count_ = job_count;
        task.threads_ = 0;
        task.order_ = order;

        const Lock lock(mutex_);
        Task** link = &tasks_;
        while (*link && (*link)->order_ <= order)
            link = &(*link)->next_;
        task.next_ = std::exchange(*link, &task);
        ++unfinished_tasks_;
        events_.fetch_add(1, std::memory_order_relaxed);
        if (free_seats_.size() == seat_count_)
            wake(1);
    }

    void notify() {
        const Lock lock(mutex_);
        events_.fetch_add(1, std::memory_order_relaxed);
        notifications_.fetch_add(1, std::memory_order_relaxed);
        waiters_.notify_all();
    }

    bool wait_until(FunctionRef<bool()> condition, uint64_t timeout_ns) {
        const auto deadline = Clock::now() + std::chrono::nanoseconds(std::min(timeout_ns, kLongestTimeout));
        Lock lock(mutex_);
        while (!condition()) {
            if (Clock::now() >= deadline)
                return false;
            if (timeout_ns >= kShortestHelpingWait && !free_seats_.empty()) {
                work(lock, [&] { return condition() || Clock::now() >= deadline; });
                if (condition())
                    break;
            }
            waiters_.wait_until(lock, deadline);
        }
        return true;
    }

    void begin_submitting() {
        Lock lock(mutex_);
        waiters_.wait(lock, [this] { return !is_forking_; });
        ++submitters_;
    }

    void end_submitting() {
        Lock lock(mutex_);
        work_if_alone(lock);
        if (--submitters_ == 0 && is_forking_)
            waiters_.notify_all();
    }

private:
    WorkerPool()
        : ForkParticipant(ForkRank::Workers), seat_count_(thread_count()),
          most_workers_(setting(Number::Threads) == 0u ? 0 : seat_count_) {
        for (unsigned seat = 0; seat < seat_count_; ++seat)
            free_seats_.push_back(operator new (Task::kScratchBytes, std::align_val_t{4096}));
        take_part_in_forks();
    }

    // The child inherits no threads, so it must inherit no half-done work either.
    void before_fork() override {
        Lock lock(mutex_);
        is_forking_ = true;
        work_if_alone(lock);
        waiters_.wait(lock, [this] {
            return submitters_ == 0 && unfinished_tasks_ == 0 && free_seats_.size() == seat_count_;
        });
        lock.release();
    }

    void after_fork(bool is_child) override {
        if (is_child) {
            new (&sleepers_) std::condition_variable;
            new (&waiters_) std::condition_variable;
            worker_count_ = sleeping_workers_ = waking_workers_ = 0;
        }
        is_forking_ = false;
        waiters_.notify_all();
        mutex_.unlock();
    }

    bool has_orphaned_work() { return worker_count_ == 0 && find_task(); }

    void work_if_alone(Lock& lock) {
        if (has_orphaned_work() && !free_seats_.empty())
            work(lock, [] { return true; });
    }

    // A new task wakes one thread, which calls the others after its first job. By then a caller that submits
    // and waits has taken a seat, so no worker is woken only to compete with it.
    void wake(size_t wanted) {
        while (waking_workers_ < std::min(wanted, free_seats_.size())) {
            if (sleeping_workers_ > waking_workers_)
                sleepers_.notify_one();
            else if (worker_count_ == most_workers_ || !start_worker())
                break;
            ++waking_workers_;
        }
        if (waking_workers_ == 0)
            waiters_.notify_all();
        count_idle_seats();
    }

    void count_idle_seats() {
        idle_seats_.store(static_cast<int>(free_seats_.size() - waking_workers_), std::memory_order_relaxed);
    }

    bool start_worker() {
        const BlockedSignals blocked;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, kStackBytes);
        pthread_t thread;
        const bool started = pthread_create(&thread, &attributes, worker_main, this) == 0;
        pthread_attr_destroy(&attributes);
        if (started) {
            pthread_detach(thread);
            ++worker_count_;
            ++sleeping_workers_;
        }
        return started;
    }

    static void* worker_main(void* argument) {
        pthread_setname_np(pthread_self(), "tepui");
        auto& pool = *static_cast<WorkerPool*>(argument);
        Lock lock(pool.mutex_);
        for (;;) {
            --pool.sleeping_workers_;
            // A wait may also end for no reason.
            pool.waking_workers_ -= pool.waking_workers_ > 0;
            if (!pool.free_seats_.empty())
                pool.work(lock, [] { return false; });
            ++pool.sleeping_workers_;
            pool.sleepers_.wait(lock);
        }
    }

    // Takes a seat, and runs jobs until `done` or until there have been none for a while.
    void work(Lock& lock, FunctionRef<bool()> done) {
        const JobFloatMode float_mode;
        void* scratch = free_seats_.back();
        free_seats_.pop_back();
        count_idle_seats();

        while (!done() || has_orphaned_work()) {
            if (Task* task = find_task())
                run_jobs(lock, *task, scratch);
            else if (!spin(lock))
                break;
        }

        free_seats_.push_back(scratch);
        count_idle_seats();
        if (find_task())
            wake(1);
        else if (free_seats_.size() == seat_count_)
            waiters_.notify_all();
    }

    Task* find_task() {
        Task* task = tasks_;
        while (task && task->next_job_.load(std::memory_order_relaxed) >= task->job_count_)
            task = task->next_;
        return task;
    }

    // Leaves early after a notification, which may be what this thread waits for.
    void run_jobs(Lock& lock, Task& task, void* scratch) {
        const uint32_t notifications = notifications_.load(std::memory_order_relaxed);
        ++task.threads_;
        lock.unlock();
        uint32_t job = 0;
        while (notifications_.load(std::memory_order_relaxed) == notifications &&
               (job = task.next_job_.fetch_add(1, std::memory_order_relaxed)) < task.job_count_) {
            task.run(job, scratch);
            call_for_help(task.job_count_ - job - 1);
        }
        lock.lock();
        if (--task.threads_ > 0 || task.next_job_.load(std::memory_order_relaxed) < task.job_count_)
            return;

        Task** link = &tasks_;
        while (*link != &task)
            link = &(*link)->next_;
        *link = task.next_;
        lock.unlock();
        task.finished();
        lock.lock();
        --unfinished_tasks_;
    }

    void call_for_help(uint32_t jobs_left) {
        if (jobs_left > 0 && idle_seats_.load(std::memory_order_relaxed) > 0) {
            const Lock lock(mutex_);
            wake(jobs_left);
        }
    }

    // Whether anything happened. With nothing in flight, one CPU is left to the application.
    bool spin(Lock& lock) {
        if (unfinished_tasks_ == 0 && free_seats_.empty())
            return false;
        const uint32_t events = events_.load(std::memory_order_relaxed);
        const auto deadline = Clock::now() + kSpinTime;
        lock.unlock();
        while (events_.load(std::memory_order_relaxed) == events && Clock::now() < deadline) {
        }
        while (!lock.try_lock() && Clock::now() < deadline + kSpinTime) {
        }
        if (!lock.owns_lock())
            lock.lock();
        return events_.load(std::memory_order_relaxed) != events;
    }

    const unsigned seat_count_;
    const unsigned most_workers_;
    std::mutex mutex_;
    std::condition_variable sleepers_;
    std::condition_variable waiters_;
    std::vector<void*> free_seats_;
    Task* tasks_ = nullptr;
    unsigned unfinished_tasks_ = 0;
    unsigned submitters_ = 0;
    bool is_forking_ = false;
    unsigned worker_count_ = 0;
    unsigned sleeping_workers_ = 0; // with those that are starting or waking
    unsigned waking_workers_ = 0;
    // Written under the lock, and read without it.
    std::atomic<int> idle_seats_ = 0; // free, and with nobody on the way
    std::atomic<uint32_t> events_ = 0;
    std::atomic<uint32_t> notifications_ = 0;
};

void workers::start(Task& task, uint32_t job_count, uint64_t order) {
    WorkerPool::instance().start(task, job_count, order);
}

bool workers::wait_until(FunctionRef<bool()> condition, uint64_t timeout_ns) {
    return WorkerPool::instance().wait_until(condition, timeout_ns);
}

void workers::notify() {
    WorkerPool::instance().notify();
}

workers::Submitting::Submitting() {
    WorkerPool::instance().begin_submitting();
}

workers::Submitting::~Submitting() {
    WorkerPool::instance().end_submitting();
}

} // namespace tepui
