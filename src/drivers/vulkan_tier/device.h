#pragma once

#include "drivers/gpu_base/kernel_device.h"
#include "drivers/vulkan_tier/gpu.h"
#include "drivers/vulkan_tier/small_memory.h"
#include "meta/transfers.h"

namespace tepui::vulkan_tier {

class Device : public gpu_base::KernelDevice {
public:
    const hal::Capabilities& capabilities() const final { return capabilities_; }
    hal::FormatFeatures format_features(Format format) const final {
        return format_features_[static_cast<size_t>(format)];
    }
    // Aligned to a page, or to its size if that is less. So no image is smaller than its alignment.
    Ref<hal::Memory> allocate(uint64_t size) final;
    Ref<hal::QueryPool> create_query_pool(hal::QueryType type, uint32_t count) final;
    Ref<hal::Queue> create_queue() final;
    hal::Program* query_copy_program();

    Gpu& gpu;
    meta::Transfers transfers{*this}; // so a Program holds the node, and not the device

protected:
    // `abilities` leaves out what every driver of this class has, which device.cpp lists.
    Device(const Ref<Gpu>& open_gpu, hal::Capabilities abilities, hal::FormatFeatures (*features_of)(Format));

    virtual QueryLayout query_layout(hal::QueryType type) const = 0;

private:
    class Queue;

    // Gives the kernel the submits that no longer wait for one that it lacks, or for the host.
    void after_host_signal() final;

    const hal::Capabilities capabilities_;
    std::array<hal::FormatFeatures, static_cast<size_t>(Format::Count)> format_features_;
    const Ref<SmallMemory> small_memory_ = make_ref<SmallMemory>(node);
    std::mutex submit_mutex_;
    std::vector<Queue*> queues_;
    std::once_flag has_query_copy_;
    Ref<hal::Program> query_copy_;
};

// A driver names its classes of images and views, and adds samplers, descriptors, programs and its Encoder.
template <typename Image, typename View>
class DeviceWith : public Device {
public:
    Ref<hal::Image> create_image(const hal::ImageDesc& desc) final { return new Image(desc); }
    Ref<hal::View> create_view(hal::Image* image, const hal::ViewDesc& desc) final {
        return new View(image, desc);
    }
    Ref<hal::View> create_buffer_view(const hal::BufferRange& range, Format format,
                                      const Swizzle4& swizzle) final {
        return new View(range, format, swizzle);
    }

protected:
    using Device::Device;
};

} // namespace tepui::vulkan_tier
