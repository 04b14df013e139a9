#pragma once

#include "gl/command/buffer_pool.h"
#include "gl/context/dirty.h"
#include "meta/blitter.h"

#include <deque>

namespace tepui::gl {

// A pass, and the storage behind its views.
struct Pass {
    hal::PassDesc desc;
    std::array<ImageStorage*, 2 * hal::kMaxColorAttachments + 1> storage{};
};

// The commands of a share group, in one order. It cuts them into batches, puts barriers where one depends on
// another, and keeps what they use until they have run.
//
// The encoder's state belongs to one context at a time, whose dirty flags hear of whatever the stream does to
// that state. Every other context has all of its flags set.
class Stream {
public:
    explicit Stream(hal::Device& device);
    ~Stream();

    void claim(DirtyFlags& owner);
    void release(DirtyFlags& owner);
    // For a change to an object that any of the contexts may have bound.
    void invalidate(DirtyFlags flags) { *owner_ |= flags; }

    hal::Encoder& encoder() { return *batch_.encoder; }
    void keep(Ref<RefCounted> object) { batch_.kept.push_back(std::move(object)); }

    // The same, once a batch, for an object that remembers the step of its last use.
    void keep(RefCounted& object, Step& last_use) {
        if (std::exchange(last_use, step_) <= submitted_)
            keep(&object);
    }

    // Says that the next draw reads a resource. If that needs a barrier, the open pass ends.
    void read(Resource& resource, hal::PipelineStage stage) {
        const Usage& usage = resource.usage;
        if (usage.last_reads[static_cast<unsigned>(stage)] != step_ || usage.last_write == step_)
            begin_reading(resource, stage);
    }
    // Says that the next draw or dispatch reads and writes it. The draws of one pass are not ordered among
    // themselves, since that is for glMemoryBarrier, which ends the pass.
    void store(Resource& resource, hal::PipelineStages stages);
    // Copies vertices or indices for the next draw.
    hal::BufferRange upload_geometry(const void* data, uint64_t size);

    bool is_open(const Pass& pass) const;
    bool is_drawing_to(const Resource& resource) const {
        return in_pass_ && resource.usage.last_write == step_;
    }
    void begin_pass(const Pass& pass);
    // Does nothing if none is open.
    void end_pass(hal::AttachmentMask discarded = {});

    // A query of the device. The caller holds it for as long as it needs the result.
    struct Counter {
        Ref<hal::QueryPool> pool;
        uint32_t index = 0;
    };
    // The one that counts now, which begins if need be. Counters end together, with the step at the latest.
    Counter count(hal::QueryType type, uint32_t vertex_stream);
    void end_counting();
    Counter write_timestamp();

    // In the open pass, and no further. Each buffer has a counter, which the end writes.
    void begin_capture(std::span<const hal::CaptureBuffer, hal::kMaxCaptureBuffers> targets);
    void end_capture();

    // Around a dispatch, once its resources have been named.
    void begin_dispatch();
    void end_dispatch();

    // Gives the encoder for one transfer from `from`, which may be null. The open pass ends, unless the
    // transfer can run ahead of the whole batch.
    hal::Encoder& transfer(Resource& to, Resource* from);
    void blit(ImageStorage& to, ImageStorage& from, const meta::Blit& blit);

    // The one that the next command belongs to.
    Step step() const { return step_; }
    // The last that has any commands.
    Step last_step() const { return in_pass_ ? step_ : step_ - 1 > early_step() ? step_ - 1 : submitted_; }
    Step last_external_use() const { return last_external_use_; }
    hal::TimelinePoint submitted() const { return {timeline_.get(), submitted_}; }
    bool is_lost() const { return is_lost_; }
    bool is_done(Step step);
    // Submits the step if need be. Returns whether it was done in time.
    bool wait(Step step, uint64_t timeout_ns = hal::kForever);

    void submit();
    // Between commands, to bound the memory that a batch holds and to give the device work.
    void submit_if_full() {
        if (buffers.recent_bytes > (in_pass_ ? kMaxBatchBytes : kMaxBytesOutsidePass) ||
            encoder().wants_submit()) [[unlikely]]
            submit();
    }
    void finish();
    // Drops what has not been submitted, since an encoder that ran out of memory is of no more use.
    void abandon_batch() noexcept;

    BufferPool buffers;

private:
    static constexpr uint64_t kMaxBatchBytes = 16 << 20;
    // A submit then breaks no pass, and the device reads the uploads while they are still in the cache.
    static constexpr uint64_t kMaxBytesOutsidePass = 2 << 20;

    struct Batch {
        Ref<hal::Encoder> encoder;
        meta::KeepAlive kept;
        Step last_step = 0;
        Ref<hal::Encoder> early_encoder; // of the early step; null until a batch needs it
        bool has_early_step = false;
        hal::PipelineStages early_readers; // that wait for it
    };

    // The first of each batch is kept for the transfers that run ahead of the others.
    Step early_step() const { return submitted_ + 1; }
    hal::Encoder& transfer_early(Resource& to, Resource* from);
    void begin_reading(Resource& resource, hal::PipelineStage stage);

    void depend_on(Step earlier, hal::PipelineStages before, hal::PipelineStage after);
    void note_use(Resource& resource);
    void write(Resource& resource, hal::PipelineStage stage);
    void note_write(Resource& resource, hal::PipelineStages stages);
    void begin_step();
    void end_step();
    void record_outside_pass(Resource& to, Resource* from, hal::PipelineStage stage);
    Counter allocate_counter(hal::QueryType type);
    void retire_batches();

    const Ref<hal::Device> device_;
    const Ref<hal::Timeline> timeline_;
    meta::Blitter blitter_;
    Batch batch_;
    std::deque<Batch> in_flight_;
    std::vector<Batch> idle_;
    const Ref<hal::Queue> queue_; // after the batches, so that it is destroyed first and waits for them

    DirtyFlags no_owner_;
    DirtyFlags* owner_ = &no_owner_;

    Step step_ = 2;
    Step submitted_ = 0;
    Step completed_ = 0;
    Step last_external_use_ = 0;

    // [before][after]: the steps below this are ordered by a barrier.
    std::array<std::array<Step, kDeviceStageCount>, kDeviceStageCount> ordered_{};
    // [after]: the stages that the next step must wait for.
    std::array<hal::PipelineStages, kDeviceStageCount> needed_;
    std::array<Step, kDeviceStageCount> last_texture_writes_{};

    bool in_pass_ = false;
    hal::PassDesc pass_;
    std::optional<std::array<hal::BufferRange, hal::kMaxCaptureBuffers>> capture_counters_;

    struct OpenCounter {
        hal::QueryType type;
        uint32_t vertex_stream;
        Counter counter;
    };
    std::vector<OpenCounter> open_counters_;
    std::array<Counter, static_cast<size_t>(hal::QueryType::Timestamp) + 1> next_counters_;
    bool is_lost_ = false;
};

} // namespace tepui::gl
