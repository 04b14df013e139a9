#include "drivers/gpu_base/jobs.h"

#include "util/bits.h"
#include "util/log.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace tepui::gpu_base {

namespace {

constexpr uint32_t kChunkSize = 64 << 10;
// Running jobs pin their memory, and small GPUs share a small pool of it with the display.
constexpr uint64_t kMostRunningJobs = 8;

} // namespace

uint32_t Jobs::use(drm::Buffer& buffer, Access access) {
    const auto [entry, is_new] = indices_.try_emplace(&buffer, building_.size());
    if (is_new) {
        building_.push_back({&buffer, access});
        listed_bytes_ += buffer.size();
    }
    if (access == Access::Write)
        building_[entry->second].access = access;
    return entry->second;
}

Slice Jobs::allocate(uint32_t size, uint32_t alignment) {
    Slice slice = {free_space_.buffer, align_up(free_space_.offset, alignment)};
    if (!slice.buffer || uint64_t{slice.offset} + size > slice.buffer->size())
        slice = {node_.allocate(std::max(size, kChunkSize))};
    if (!slice.buffer)
        throw std::bad_alloc();
    free_space_ = {slice.buffer, slice.offset + size};
    return slice;
}

void Jobs::abandon() {
    building_.clear();
    indices_.clear();
    listed_bytes_ = 0;
}

void Jobs::submit(FunctionRef<int(uint32_t)> call_kernel) {
    if (const uint64_t last = last_submitted(); last >= kMostRunningJobs)
        wait(last + 1 - kMostRunningJobs, hal::kForever);
    Submitted job = {drm::SyncObject::create(node_)};
    const int error = job.fence ? call_kernel(job.fence->handle()) : ENOMEM;
    job.buffers = std::move(building_);
    abandon();
    if (error == ENOMEM)
        throw std::bad_alloc();
    const std::lock_guard lock(mutex_);
    if (!error)
        running_.push_back(std::move(job));
    else if (!std::exchange(is_lost_, true))
        log_message("the GPU is lost: the kernel refused a job: %s", std::strerror(error));
}

uint64_t Jobs::last_submitted() {
    const std::lock_guard lock(mutex_);
    return last_finished_ + running_.size();
}

uint64_t Jobs::last_finished() {
    const std::lock_guard lock(mutex_);
    return last_finished_;
}

hal::WaitResult Jobs::wait(uint64_t job, uint64_t timeout_ns) {
    std::unique_lock lock(mutex_);
    if (job > last_finished_ && !is_lost_) {
        const Ref<drm::SyncObject> fence = running_[job - last_finished_ - 1].fence;
        lock.unlock();
        const drm::WaitResult result = fence->wait(timeout_ns);
        if (result == drm::WaitResult::Timeout)
            return hal::WaitResult::Timeout;
        lock.lock();
        is_lost_ |= result == drm::WaitResult::DeviceLost;
        for (; last_finished_ < job; ++last_finished_)
            running_.pop_front();
    }
    return is_lost_ ? hal::WaitResult::DeviceLost : hal::WaitResult::Reached;
}

int Jobs::export_sync_file(uint64_t job) {
    const std::lock_guard lock(mutex_);
    return job > last_finished_ ? running_[job - last_finished_ - 1].fence->export_fd() : -1;
}

void Jobs::wait_for(const drm::Buffer& buffer, Access access) {
    const auto conflicts = [&](const Use& use) {
        return use.buffer.get() == &buffer && (access == Access::Write || use.access == Access::Write);
    };
    std::unique_lock lock(mutex_);
    size_t count = running_.size();
    while (count && std::ranges::none_of(running_[count - 1].buffers, conflicts))
        --count;
    const uint64_t job = last_finished_ + count;
    lock.unlock();
    wait(job, hal::kForever);
}

} // namespace tepui::gpu_base
