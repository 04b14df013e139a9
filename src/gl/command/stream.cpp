#include "gl/command/stream.h"

#include "util/bits.h"

#include <algorithm>
#include <cstring>

namespace tepui::gl {
namespace {

using hal::PipelineStage;

constexpr size_t kMaxBatchesInFlight = 6;
constexpr uint32_t kCountersInPool = 64;

// A draw names its resources once in each step.
constexpr DirtyFlags kStateOfOneStep{Dirty::Framebuffer,  Dirty::Textures, Dirty::ShaderBuffers,
                                     Dirty::VertexArrays, Dirty::Capture,  Dirty::Query};

constexpr unsigned index_of(PipelineStage stage) {
    return static_cast<unsigned>(stage);
}

} // namespace

Stream::Stream(hal::Device& device)
    : buffers(device), device_(&device), timeline_(device.create_timeline(0)),
      blitter_(device), batch_{device.create_encoder()}, queue_(device.create_queue()) {}

Stream::~Stream() = default;

void Stream::claim(DirtyFlags& owner) {
    if (owner_ == &owner)
        return;
    end_pass();
    invalidate(DirtyFlags::all());
    owner_ = &owner;
}

void Stream::release(DirtyFlags& owner) {
    if (owner_ == &owner)
        owner_ = &no_owner_;
}

void Stream::depend_on(Step earlier, hal::PipelineStages before, PipelineStage after) {
    if (earlier <= completed_)
        return;
    if (earlier == early_step())
        return batch_.early_readers.set(after);
    for (const unsigned stage : SetBits(before.bits)) {
        if (earlier < ordered_[stage][index_of(after)])
            continue;
        end_pass();
        needed_[index_of(after)].set(static_cast<PipelineStage>(stage));
    }
}

void Stream::note_use(Resource& resource) {
    keep(resource, resource.usage.last_use);
    if (resource.is_external)
        last_external_use_ = step_;
}

void Stream::begin_reading(Resource& resource, PipelineStage stage) {
    depend_on(resource.usage.last_write, resource.usage.write_stages, stage);
    note_use(resource);
    resource.usage.last_reads[index_of(stage)] = step_;
}

hal::BufferRange Stream::upload_geometry(const void* data, uint64_t size) {
    const Staging staging = buffers.stage(size);
    std::memcpy(staging.data(), data, size);
    read(*staging.storage, PipelineStage::Geometry);
    return staging.range;
}

void Stream::write(Resource& resource, PipelineStage stage) {
    Usage& usage = resource.usage;
    depend_on(usage.last_write, usage.write_stages, stage);
    for (unsigned reader = 0; reader < kDeviceStageCount; ++reader)
        depend_on(usage.last_reads[reader], static_cast<PipelineStage>(reader), stage);
    note_write(resource, stage);
}

void Stream::store(Resource& resource, hal::PipelineStages stages) {
    const Usage& usage = resource.usage;
    for (const unsigned index : SetBits(stages.bits)) {
        const auto stage = static_cast<PipelineStage>(index);
        if (usage.last_write != step_)
            depend_on(usage.last_write, usage.write_stages, stage);
        for (unsigned reader = 0; reader < kDeviceStageCount; ++reader) {
            if (usage.last_reads[reader] != step_ || usage.last_write != step_)
                depend_on(usage.last_reads[reader], static_cast<PipelineStage>(reader), stage);
        }
    }
    note_write(resource, stages);
}

void Stream::note_write(Resource& resource, hal::PipelineStages stages) {
    Usage& usage = resource.usage;
    note_use(resource);
    usage.write_stages = usage.last_write == step_ ? usage.write_stages | stages : stages;
    usage.last_write = step_;
    for (const unsigned stage : SetBits(resource.is_texture ? stages.bits : 0))
        last_texture_writes_[stage] = step_;
}

void Stream::begin_step() {
    for (unsigned after = 0; after < kDeviceStageCount; ++after) {
        const hal::PipelineStages stages = std::exchange(needed_[after], {});
        if (stages.empty())
            continue;
        encoder().barrier({stages, static_cast<PipelineStage>(after)});
        for (const unsigned before : SetBits(stages.bits))
            ordered_[before][after] = step_;
    }
}

void Stream::end_step() {
    ++step_;
    invalidate(kStateOfOneStep);
}

bool Stream::is_open(const Pass& pass) const {
    const auto same_views = [](const hal::ColorAttachment& left, const hal::ColorAttachment& right) {
        return left.view == right.view && left.resolve == right.resolve;
    };
    return in_pass_ && pass_.area == pass.desc.area && pass_.layers == pass.desc.layers &&
           pass_.samples == pass.desc.samples && pass_.flip_y == pass.desc.flip_y &&
           pass_.depth_stencil.view == pass.desc.depth_stencil.view &&
           std::equal(pass_.colors.begin(), pass_.colors.end(), pass.desc.colors.begin(), same_views);
}

void Stream::begin_pass(const Pass& pass) {
    // Any of the pass's draws may sample any texture. A barrier now saves breaking the pass for one then.
    for (unsigned writer = 0; writer < kDeviceStageCount; ++writer)
        depend_on(last_texture_writes_[writer], static_cast<PipelineStage>(writer), PipelineStage::Fragment);
    for (ImageStorage* storage : pass.storage) {
        if (storage)
            write(*storage, PipelineStage::Fragment);
    }
    begin_step();
    encoder().begin_pass(pass.desc);
    in_pass_ = true;
    pass_ = pass.desc;
}

void Stream::end_pass(hal::AttachmentMask discarded) {
    if (!in_pass_)
        return;
    end_capture();
    end_counting();
    encoder().end_pass(discarded);
    in_pass_ = false;
    end_step();
}

Stream::Counter Stream::allocate_counter(hal::QueryType type) {
    Counter& next = next_counters_[static_cast<size_t>(type)];
    if (next.index % kCountersInPool == 0)
        next = {device_->create_query_pool(type, kCountersInPool)};
    keep(next.pool);
    return {next.pool, next.index++};
}

Stream::Counter Stream::count(hal::QueryType type, uint32_t vertex_stream) {
    for (const OpenCounter& open : open_counters_) {
        if (open.type == type && open.vertex_stream == vertex_stream)
            return open.counter;
    }
    const Counter counter = allocate_counter(type);
    encoder().begin_query(counter.pool.get(), counter.index, vertex_stream);
    open_counters_.push_back({type, vertex_stream, counter});
    return counter;
}

void Stream::end_counting() {
    for (const OpenCounter& open : open_counters_)
        encoder().end_query(open.counter.pool.get(), open.counter.index);
    open_counters_.clear();
}

Stream::Counter Stream::write_timestamp() {
    const Counter counter = allocate_counter(hal::QueryType::Timestamp);
    encoder().write_timestamp(counter.pool.get(), counter.index);
    if (!in_pass_)
        end_step();
    return counter;
}

void Stream::begin_capture(std::span<const hal::CaptureBuffer, hal::kMaxCaptureBuffers> targets) {
    encoder().begin_capture(targets);
    std::ranges::transform(targets, capture_counters_.emplace().begin(), &hal::CaptureBuffer::counter);
}

void Stream::end_capture() {
    if (capture_counters_)
        encoder().end_capture(*capture_counters_);
    capture_counters_.reset();
}

void Stream::begin_dispatch() {
    begin_step();
}

void Stream::end_dispatch() {
    end_counting();
    end_step();
}

void Stream::record_outside_pass(Resource& to, Resource* from, PipelineStage stage) {
    end_pass();
    if (from)
        read(*from, stage);
    write(to, stage);
    begin_step();
    end_step();
}

hal::Encoder& Stream::transfer_early(Resource& to, Resource* from) {
    constexpr PipelineStage kStage = PipelineStage::Transfer;
    if (!batch_.early_encoder)
        batch_.early_encoder = device_->create_encoder();
    batch_.has_early_step = true;
    if (!is_done(to.usage.last_use) || (from && !is_done(from->usage.last_write)))
        batch_.early_encoder->barrier({.after = kStage});
    if (from) {
        note_use(*from);
        Step& last_read = from->usage.last_reads[index_of(kStage)];
        last_read = std::max(last_read, early_step());
    }
    note_use(to);
    to.usage.last_use = to.usage.last_write = early_step();
    to.usage.write_stages = kStage;
    Step& last_texture_write = last_texture_writes_[index_of(kStage)];
    last_texture_write = std::max(last_texture_write, to.is_texture ? early_step() : 0);
    return *batch_.early_encoder;
}

hal::Encoder& Stream::transfer(Resource& to, Resource* from) {
    if (in_pass_ && to.usage.last_use <= early_step() && (!from || from->usage.last_write <= early_step()))
        return transfer_early(to, from);
    record_outside_pass(to, from, PipelineStage::Transfer);
    return encoder();
}

void Stream::blit(ImageStorage& to, ImageStorage& from, const meta::Blit& blit) {
    record_outside_pass(to, &from, PipelineStage::Fragment);
    invalidate(DirtyFlags::all());
    blitter_.blit(encoder(), blit, batch_.kept);
}

bool Stream::is_done(Step step) {
    if (step > completed_ && step <= submitted_)
        completed_ = timeline_->value();
    return step <= completed_;
}

bool Stream::wait(Step step, uint64_t timeout_ns) {
    if (is_done(step))
        return true;
    if (step > submitted_)
        submit();
    const hal::TimelinePoint point{timeline_.get(), std::min(step, submitted_)};
    const hal::WaitResult result = device_->wait({&point, 1}, false, timeout_ns);
    is_lost_ |= result == hal::WaitResult::DeviceLost;
    retire_batches();
    return result != hal::WaitResult::Timeout;
}

void Stream::retire_batches() {
    while (!in_flight_.empty() && is_done(in_flight_.front().last_step)) {
        Batch& batch = idle_.emplace_back(std::move(in_flight_.front()));
        in_flight_.pop_front();
        batch.encoder->reset();
        if (std::exchange(batch.has_early_step, false))
            batch.early_encoder->reset();
        batch.early_readers = {};
        batch.kept.clear();
    }
}

void Stream::submit() {
    end_pass();
    retire_batches();
    buffers.recent_bytes = 0;
    if (batch_.kept.empty() && step_ == early_step() + 1)
        return;
    if (in_flight_.size() >= kMaxBatchesInFlight)
        wait(in_flight_.front().last_step);
    if (idle_.empty())
        idle_.push_back({device_->create_encoder()});
    if (batch_.has_early_step && !batch_.early_readers.empty())
        batch_.early_encoder->barrier({PipelineStage::Transfer, batch_.early_readers});
    // The spare step covers resources that were named for a draw that did not happen.
    batch_.last_step = step_;
    const Batch& batch = in_flight_.emplace_back(std::move(batch_));
    batch_ = std::move(idle_.back());
    idle_.pop_back();
    submitted_ = step_;
    step_ = early_step() + 1;
    invalidate(DirtyFlags::all());

    hal::Encoder* const encoders[] = {batch.early_encoder.get(), batch.encoder.get()};
    const hal::TimelinePoint signal = submitted();
    queue_->submit({.encoders = std::span(encoders).subspan(!batch.has_early_step), .signals = {&signal, 1}});
}

void Stream::finish() {
    submit();
    wait(submitted_);
    retire_batches();
}

void Stream::abandon_batch() noexcept {
    encoder().reset();
    batch_.early_encoder = nullptr;
    batch_.has_early_step = false;
    in_pass_ = false;
    open_counters_.clear();
    capture_counters_.reset();
    ordered_ = {};
    ++step_;
    invalidate(DirtyFlags::all());
}

} // namespace tepui::gl
