#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace tepui {

// The order in which things are stopped for a fork. What holds one may wait only for those of a later rank.
enum class ForkRank : uint8_t { WindowApi, Workers, Cache, Leaf };

// Something that all threads share, and that a forked child must not inherit half changed.
class ForkParticipant {
public:
    ForkParticipant(const ForkParticipant&) = delete;
    ForkParticipant& operator=(const ForkParticipant&) = delete;

protected:
    explicit constexpr ForkParticipant(ForkRank rank) : rank_(rank) {}
    ~ForkParticipant() = default;

    // From the first call on, it takes part in every fork, so it must never be destroyed.
    void take_part_in_forks() {
        if (!takes_part_.load(std::memory_order_relaxed)) [[unlikely]]
            enlist();
    }

    virtual void before_fork() = 0;
    virtual void after_fork(bool is_child) = 0;

private:
    void enlist();
    static void stop_all();
    static void resume_all(bool is_child);

    const ForkRank rank_;
    std::atomic<bool> takes_part_ = false;
    bool is_stopped_ = false;
    ForkParticipant* next_ = nullptr;
};

// A mutex with static storage, which no thread holds in a forked child.
class ProcessMutex final : ForkParticipant {
public:
    explicit constexpr ProcessMutex(ForkRank rank) : ForkParticipant(rank) {}

    void lock() {
        take_part_in_forks();
        mutex_.lock();
    }
    void unlock() { mutex_.unlock(); }

private:
    void before_fork() override { mutex_.lock(); }
    void after_fork(bool) override { mutex_.unlock(); }

    std::mutex mutex_;
};

} // namespace tepui
