#include "drivers/vulkan_tier/device.h"

#include "drivers/vulkan_tier/encoder.h"

#include <algorithm>

namespace tepui::vulkan_tier {

namespace {

hal::Capabilities with_those_of_the_tier(hal::Capabilities own) {
    using enum hal::Feature;
    own.features |= {Integers,         Derivatives,
                     TextureLod,       FragDepth,
                     OcclusionQueries, Compute,
                     Capture,          DescriptorSets,
                     StoresInGraphics, IndependentBlend,
                     LogicOp,          DepthBiasClamp,
                     PolygonModes,     ClipAndCullDistances,
                     SharedMemory};
    own.max_slots = hal::kMaxSlots;
    own.max_color_attachments = hal::kMaxColorAttachments;
    own.max_workgroup_count = UINT16_MAX;
    own.subgroup_size = 1;
    return own;
}

} // namespace

// All queues share the kernel's one order, so a submit need only wait until what it waits for has been
// submitted.
class Device::Queue final : public hal::Queue {
public:
    explicit Queue(Device& device) : device_(&device) {
        const std::lock_guard lock(device_->submit_mutex_);
        device_->queues_.push_back(this);
    }

    ~Queue() override {
        device_->jobs.wait(device_->jobs.last_submitted(), hal::kForever);
        const std::lock_guard lock(device_->submit_mutex_);
        std::erase(device_->queues_, this);
    }

    void submit(const hal::Submit& submit) override {
        Waiting waiting{{submit.waits.begin(), submit.waits.end()},
                        {submit.signals.begin(), submit.signals.end()}};
        for (const auto& points : {submit.waits, submit.signals}) {
            for (const hal::TimelinePoint& point : points)
                waiting.timelines.emplace_back(point.timeline);
        }
        {
            const std::lock_guard lock(device_->submit_mutex_);
            for (hal::Encoder* encoder : submit.encoders) {
                if (auto* recording = static_cast<Encoder*>(encoder); recording->close())
                    waiting.recordings.push_back(recording);
            }
            waiting_.push_back(std::move(waiting));
        }
        device_->after_host_signal();
    }

    // With the lock held. Returns whether a submit has gone.
    bool advance() {
        if (waiting_.empty() || !device_->find_job(waiting_.front().waits, false, 0))
            return false;
        const Waiting next = std::move(waiting_.front());
        waiting_.pop_front();
        try {
            for (Encoder* recording : next.recordings)
                start(*recording);
        } catch (const std::bad_alloc&) {
            device_->signal_after_last_job(next.signals);
            throw;
        }
        device_->signal_after_last_job(next.signals);
        return true;
    }

private:
    struct Waiting {
        std::vector<hal::TimelinePoint> waits, signals;
        std::vector<Encoder*> recordings;
        std::vector<Ref<hal::Timeline>> timelines;
    };

    void start(Encoder& recording) {
        device_->jobs.submit([&](uint32_t sync_object) {
            return device_->gpu.with_residents(
                [&](const Gpu::Residents& residents) { return recording.submit(sync_object, residents); });
        });
    }

    const Ref<Device> device_;
    std::deque<Waiting> waiting_;
};

Device::Device(const Ref<Gpu>& open_gpu, hal::Capabilities abilities,
               hal::FormatFeatures (*features_of)(Format))
    : KernelDevice(open_gpu), gpu(*open_gpu), capabilities_(with_those_of_the_tier(std::move(abilities))) {
    for (size_t format = 0; format < format_features_.size(); ++format)
        format_features_[format] = features_of(static_cast<Format>(format));
}

void Device::after_host_signal() {
    const std::lock_guard lock(submit_mutex_);
    while (std::ranges::any_of(queues_, &Queue::advance)) {
    }
}

Ref<hal::Memory> Device::allocate(uint64_t size) {
    return size <= SmallMemory::kLargest ? small_memory_->allocate(size) : KernelDevice::allocate(size);
}

Ref<hal::Queue> Device::create_queue() {
    return new Queue(*this);
}

Ref<hal::QueryPool> Device::create_query_pool(hal::QueryType type, uint32_t count) {
    const QueryLayout layout = query_layout(type);
    Ref<hal::Memory> memory = allocate(uint64_t{count} * layout.size);
    if (!memory)
        return {};
    const auto pool = make_ref<QueryPool>(type, layout, std::move(memory));
    pool->reset(0, count);
    return pool;
}

hal::Program* Device::query_copy_program() {
    std::call_once(has_query_copy_, [this] { query_copy_ = create_query_copy_program(*this); });
    return query_copy_.get();
}

} // namespace tepui::vulkan_tier
