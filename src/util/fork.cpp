#include "util/fork.h"

#include <array>
#include <pthread.h>
#include <utility>

namespace tepui {

namespace {

constexpr size_t kRankCount = static_cast<size_t>(ForkRank::Leaf) + 1;

// They only grow, and without a lock: a job that the fork waits for may be the first to use a mutex.
std::array<std::atomic<ForkParticipant*>, kRankCount> participants;
std::atomic<bool> has_handlers;
std::mutex one_fork_at_a_time;

} // namespace

// One set of handlers serves all, because the C library would run several in the order of their first use.
void ForkParticipant::enlist() {
    if (takes_part_.exchange(true))
        return;
    std::atomic<ForkParticipant*>& first = participants[static_cast<size_t>(rank_)];
    next_ = first.load();
    while (!first.compare_exchange_weak(next_, this)) {
    }
    if (!has_handlers.exchange(true))
        pthread_atfork(
            stop_all, [] { resume_all(false); }, [] { resume_all(true); });
}

void ForkParticipant::stop_all() {
    one_fork_at_a_time.lock();
    for (const auto& first : participants) {
        for (ForkParticipant* each = first; each; each = each->next_) {
            each->before_fork();
            each->is_stopped_ = true;
        }
    }
}

void ForkParticipant::resume_all(bool is_child) {
    for (auto first = participants.rbegin(); first != participants.rend(); ++first) {
        for (ForkParticipant* each = *first; each; each = each->next_) {
            if (std::exchange(each->is_stopped_, false))
                each->after_fork(is_child);
        }
    }
    one_fork_at_a_time.unlock();
}

} // namespace tepui
