#pragma once

#include "drivers/gpu_base/kernel_device.h"
#include "drivers/vulkan_tier/gpu.h"
#include "drivers/vulkan_tier/small_memory.h"
#include "meta/transfers.h"

namespace tepui::vulkan_tier {

// A driver adds its capabilities, formats, images, views, samplers, descriptors, programs and Encoder.
class Device : public gpu_base::KernelDevice {
public:
    // Aligned to a page, or to its size if that is less. So no image is smaller than its alignment.
    Ref<hal::Memory> allocate(uint64_t size) final;
    Ref<hal::QueryPool> create_query_pool(hal::QueryType type, uint32_t count) final;
    Ref<hal::Queue> create_queue() final;
    hal::Program* query_copy_program();

    Gpu& gpu;
    meta::Transfers transfers{*this}; // so a Program holds the node, and not the device

protected:
    explicit Device(const Ref<Gpu>& open_gpu) : KernelDevice(open_gpu), gpu(*open_gpu) {}

    virtual QueryLayout query_layout(hal::QueryType type) const = 0;

private:
    class Queue;

    // Gives the kernel the submits that no longer wait for one that it lacks, or for the host.
    void after_host_signal() final;

    const Ref<SmallMemory> small_memory_ = make_ref<SmallMemory>(node);
    std::mutex submit_mutex_;
    std::vector<Queue*> queues_;
    std::once_flag has_query_copy_;
    Ref<hal::Program> query_copy_;
};

} // namespace tepui::vulkan_tier
