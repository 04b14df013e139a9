#pragma once

#include "drivers/v3d/device.h"
#include "drivers/v3d/hardware/state_table.h"

#include <cstring>
#include <deque>
#include <functional>
#include <variant>

// The GPU has no command processor, so a recording is a list of the kernel's jobs.
namespace tepui::v3d {

struct ListsJob {
    kernel::SubmitLists lists;
    bool binner_waits; // else it may run beside the job before
};

struct FormattingJob {
    Formatting registers;
    uint32_t result, source; // buffer objects
};

// What needs a value that the GPU has written. It runs as the recording is submitted, once the jobs before it
// have finished, and may change those after it. It must neither allocate nor free the GPU's memory.
using HostJob = std::function<void()>;

// For such a job. What is outside the memory is 0.
template <size_t kCount>
std::array<uint32_t, kCount> read_words(const hal::BufferRange& range) {
    std::array<uint32_t, kCount> words{};
    if (range.memory && range.offset < range.memory->size())
        std::memcpy(words.data(), range.memory->map() + range.offset,
                    std::min(sizeof(words), range.memory->size() - range.offset));
    return words;
}

// A Dispatch without batches is left out.
using Job = std::variant<ListsJob, FormattingJob, Dispatch, HostJob>;

// Returns errno or 0.
int submit_jobs(const Device& device, const std::deque<Job>& jobs, uint32_t sync_object,
                const vulkan_tier::Gpu::Residents& residents);

} // namespace tepui::v3d
