#include "drivers/gles2_tier/device.h"

#include "drivers/gles2_tier/encoder.h"
#include "drivers/gles2_tier/replay.h"
#include "meta/screen_program.h"

namespace tepui::gles2_tier {

namespace {

// These GPUs count nothing, and GL then gives its counters no bits.
class QueryPool final : public hal::QueryPool {
public:
    std::optional<uint64_t> result(uint32_t) override { return 0; }
    void reset(uint32_t, uint32_t) override {}
};

} // namespace

// The caller's thread builds the jobs and does the transfers. All queues share the kernel's one order.
class Device::Queue final : public hal::Queue {
public:
    explicit Queue(Device& device) : device_(&device) {}
    ~Queue() override { device_->jobs.wait(device_->jobs.last_submitted(), hal::kForever); }

    void submit(const hal::Submit& submit) override {
        device_->find_job(submit.waits, false, hal::kForever);
        const std::lock_guard lock(device_->replay_mutex_);
        try {
            for (const hal::Encoder* encoder : submit.encoders)
                replay(*device_, static_cast<const Encoder*>(encoder)->recording());
        } catch (const std::bad_alloc&) {
            device_->jobs.abandon();
            device_->signal_after_last_job(submit.signals);
            throw;
        }
        device_->signal_after_last_job(submit.signals);
    }

private:
    const Ref<Device> device_;
};

Ref<hal::View> Device::create_view(hal::Image* image, const hal::ViewDesc& desc) {
    return new View(image, desc);
}

Ref<hal::Sampler> Device::create_sampler(const hal::SamplerDesc& desc) {
    return new Sampler(desc);
}

Ref<hal::QueryPool> Device::create_query_pool(hal::QueryType, uint32_t) {
    return new QueryPool;
}

Ref<hal::Encoder> Device::create_encoder() {
    return new Encoder;
}

Ref<hal::Queue> Device::create_queue() {
    return new Queue(*this);
}

Program& Device::clear_program() {
    if (!clear_program_)
        clear_program_ = meta::create_clear_program(*this);
    return static_cast<Program&>(*clear_program_);
}

} // namespace tepui::gles2_tier
