// The kernel's ioctls for sync objects.

#include "virtual_gpu/host/kernel.h"

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <drm.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace tepui::virtual_gpu {

namespace {

bool has_passed(int64_t deadline) {
    constexpr int64_t kSecond = 1000000000;
    timespec now = {};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * kSecond + now.tv_nsec >= deadline;
}

} // namespace

SyncObject& Kernel::sync_object(uint32_t handle) {
    const auto found = sync_objects_.find(handle);
    if (found == sync_objects_.end())
        fault("there is no sync object %u", handle);
    return found->second;
}

void Kernel::depend_on(uint32_t handle, uint64_t point) {
    if (handle && !sync_object(handle).fence(point))
        fault("a job depends on sync object %u, which has no fence", handle);
}

void Kernel::signal_after(uint32_t handle, uint64_t job, uint64_t point) {
    if (handle)
        sync_object(handle).add(point, job);
}

std::vector<Kernel::SyncPoint> Kernel::read_points(uint64_t handles, uint64_t points, uint32_t count) {
    const auto values = points ? caller.read_array<uint64_t>(points, count) : std::vector<uint64_t>(count);
    std::vector<SyncPoint> result;
    for (uint32_t handle : caller.read_array<uint32_t>(handles, count))
        result.push_back({&sync_object(handle), values[result.size()]});
    return result;
}

uint32_t Kernel::wait_for_points(std::span<const SyncPoint> points, uint32_t flags, int64_t deadline) {
    std::vector<std::pair<uint64_t, uint32_t>> fences; // with their indices
    for (uint32_t index = 0; index < points.size(); ++index) {
        if (const auto job = points[index].object->fence(points[index].value))
            fences.emplace_back(*job, index);
    }
    const bool wants_all = flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL;
    const bool wants_only_submits = flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;
    const bool lacks_some = fences.size() < points.size();
    if (points.empty() ||
        (lacks_some && !wants_only_submits && !(flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT)))
        throw Refusal{EINVAL};
    // The caller tries again, which lets its other threads submit.
    if (wants_all ? lacks_some : fences.empty())
        throw Refusal{has_passed(deadline) ? ETIME : EAGAIN};
    std::ranges::sort(fences);
    if (!wants_only_submits)
        wait((wants_all ? fences.back() : fences.front()).first, deadline == 0, ETIME);
    return fences.front().second;
}

// Like a poll, it finds a job unfinished once.
void Kernel::query_points(const drm_syncobj_timeline_array& request) {
    const bool wants_submitted = request.flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED;
    std::vector<uint64_t> values;
    for (const SyncPoint& point : read_points(request.handles, 0, request.count_handles)) {
        if (!wants_submitted) {
            const uint64_t newest = point.object->fence(0).value_or(0);
            run_until(std::min(newest, last_polled_));
            last_polled_ = std::max(last_polled_, newest);
        }
        values.push_back(point.object->value_after(wants_submitted ? last_queued_ : last_finished()));
    }
    caller.write(request.points, values.data(), values.size() * sizeof(uint64_t));
}

void Kernel::timeline_ioctl(unsigned number, void* argument) {
    const auto& array = as<drm_syncobj_timeline_array>(argument);
    switch (gpu_.has_timelines ? number : 0) {
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT): {
        auto& request = as<drm_syncobj_timeline_wait>(argument);
        request.first_signaled =
            wait_for_points(read_points(request.handles, request.points, request.count_handles),
                            request.flags, request.timeout_nsec);
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY): return query_points(array);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL):
        // A point is not reached before the earlier ones are.
        for (const auto& [object, value] : read_points(array.handles, array.points, array.count_handles))
            object->add(value, value ? object->fence(0).value_or(0) : 0);
        return;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER): {
        const auto& request = as<drm_syncobj_transfer>(argument);
        const auto job = sync_object(request.src_handle).fence(request.src_point);
        if (!job)
            throw Refusal{EINVAL};
        return signal_after(request.dst_handle, *job, request.dst_point);
    }
    default: fault("ioctl 0x%x is unknown", number);
    }
}

void Kernel::sync_ioctl(unsigned number, void* argument, uint64_t address) {
    auto& transfer = as<drm_syncobj_handle>(argument);
    const auto& array = as<drm_syncobj_array>(argument);
    switch (number) {
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): {
        auto& create = as<drm_syncobj_create>(argument);
        create.handle = next_handle_++;
        SyncObject& object = sync_objects_[create.handle];
        if (create.flags & DRM_SYNCOBJ_CREATE_SIGNALED)
            object.add(0, 0);
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY):
        sync_object(as<drm_syncobj_destroy>(argument).handle);
        sync_objects_.erase(as<drm_syncobj_destroy>(argument).handle);
        return;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT): {
        auto& request = as<drm_syncobj_wait>(argument);
        request.first_signaled = wait_for_points(read_points(request.handles, 0, request.count_handles),
                                                 request.flags, request.timeout_nsec);
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET):
        for (const SyncPoint& point : read_points(array.handles, 0, array.count_handles))
            point.object->reset();
        return;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL):
        for (const SyncPoint& point : read_points(array.handles, 0, array.count_handles))
            point.object->add(0, 0);
        return;
    // A sync file is signalled before it leaves, so each one that arrives is signalled too.
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD): {
        const auto job = sync_object(transfer.handle).fence(0);
        if (transfer.flags != DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE || !job)
            throw Refusal{EINVAL};
        run_until(*job);
        const int file = eventfd(1, EFD_CLOEXEC);
        caller.give_fd(file, address + offsetof(drm_syncobj_handle, fd));
        close(file);
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE):
        if (transfer.flags != DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
            throw Refusal{EINVAL};
        return signal_after(transfer.handle, 0);
    default: return timeline_ioctl(number, argument);
    }
}

} // namespace tepui::virtual_gpu
