#include "gl/context/share_group.h"

#include "gl/command/stream.h"

#include <chrono>
#include <thread>

namespace tepui::gl {

ShareGroup::ShareGroup(hal::Device& device) : stream(std::make_unique<Stream>(device)) {}

ShareGroup::~ShareGroup() = default;

void ShareGroup::start_locking() {
    const std::lock_guard lock(mutex);
    if (needs_lock || context_count_ == 0)
        return;
    // A stub stores `in_unlocked_call` and loads `needs_lock` with no fence between, so this sleeps at least
    // once, for far longer than the store can take to arrive.
    needs_lock = true;
    do
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    while (in_unlocked_call);
}

void ShareGroup::add_context() {
    start_locking();
    const std::lock_guard lock(mutex);
    ++context_count_;
}

void ShareGroup::remove_context() {
    if (--context_count_ > 0)
        return;
    stream->finish();
    std::exchange(static_cast<SharedObjects&>(*this), {});
}

} // namespace tepui::gl
