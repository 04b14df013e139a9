#include "drivers/v3d/jobs.h"

#include <cerrno>
#include <drm.h>

namespace tepui::v3d {
namespace {

template <typename Pointer>
uint64_t as_word(Pointer* pointer) {
    return reinterpret_cast<uintptr_t>(pointer);
}

class Submitter {
public:
    Submitter(const Device& device, uint32_t sync_object, const vulkan_tier::Gpu::Residents& residents)
        : device_(device), signals_{{{device.order->handle()}, {sync_object}}} {
        for (const auto& resident : residents)
            handles_.push_back(resident.first);
    }

    int operator()(const ListsJob& job) {
        kernel::SubmitLists request = job.lists;
        request.buffers = as_word(handles_.data());
        request.buffer_count = handles_.size();
        return call(kernel::Command::SubmitLists,
                    job.binner_waits ? kernel::Queue::Binner : kernel::Queue::Renderer, request);
    }

    int operator()(const FormattingJob& job) {
        kernel::SubmitFormatting request{.buffers = {job.result, job.source == job.result ? 0 : job.source}};
        pack(job.registers, request.registers);
        return call(kernel::Command::SubmitFormatting, kernel::Queue::Formatting, request);
    }

    int operator()(const Dispatch& job) {
        if (!job.batches)
            return 0;
        kernel::SubmitDispatch request{.buffers = as_word(handles_.data()),
                                       .buffer_count = static_cast<uint32_t>(handles_.size())};
        pack(job, request.registers);
        return call(kernel::Command::SubmitDispatch, kernel::Queue::Compute, request);
    }

    int operator()(const HostJob& job) const {
        if (device_.order->wait(hal::kForever) != drm::WaitResult::Signalled)
            return EIO;
        if (job)
            job();
        return 0;
    }

    // If the last was not for the GPU, the host signals in its place.
    int finish() {
        drm_syncobj_array request{.handles = as_word(&signals_[1].handle), .count_handles = 1};
        if (has_signalled_)
            return 0;
        const int error = (*this)(HostJob());
        return error ? error : device_.kernel.ioctl(DRM_IOCTL_SYNCOBJ_SIGNAL, &request);
    }

    bool is_at_last = false;

private:
    template <typename Request>
    int call(kernel::Command command, kernel::Queue queue, Request& request) {
        const kernel::SyncLists lists{.id = kernel::SyncLists::kId,
                                      .waits = as_word(signals_.data()),
                                      .signals = as_word(signals_.data()),
                                      .wait_count = 1,
                                      .signal_count = 1u + is_at_last,
                                      .waiting_queue = queue};
        request.flags |= kernel::kHasExtensions;
        request.extensions = as_word(&lists);
        has_signalled_ = is_at_last;
        return device_.kernel.call(command, request);
    }

    const Device& device_;
    const std::array<kernel::SyncEntry, 2> signals_;
    std::vector<uint32_t> handles_;
    bool has_signalled_ = false;
};

} // namespace

int submit_jobs(const Device& device, const std::deque<Job>& jobs, uint32_t sync_object,
                const vulkan_tier::Gpu::Residents& residents) {
    Submitter submitter(device, sync_object, residents);
    for (const Job& job : jobs) {
        submitter.is_at_last = &job == &jobs.back();
        if (const int error = std::visit(submitter, job))
            return error;
    }
    return submitter.finish();
}

} // namespace tepui::v3d
