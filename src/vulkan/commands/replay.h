#pragma once

#include "vulkan/commands/command_buffer.h"
#include "vulkan/commands/rendering.h"
#include "vulkan/pipeline/pipeline.h"
#include "vulkan/pipeline/runtime_constants.h"

namespace tepui::vk {

struct BoundSet {
    hal::BufferRange memory;
    std::span<const hal::Descriptor> descriptors; // empty for pushed ones
    std::span<const uint32_t> dynamic_offsets;
};

// What graphics and compute each have.
struct BoundPipeline {
    const Pipeline* pipeline = nullptr;
    std::array<BoundSet, hal::kMaxSets> sets;
    std::array<hal::Descriptor, kMaxPushDescriptors * kMaxPlanes> pushed;
    std::array<uint8_t, kMaxPushConstantsSize> constants{};
    RuntimeConstants runtime_constants;
};

// Everything that commands have bound or set.
struct BoundState {
    std::array<BoundPipeline, 2> points; // by hal::BindPoint
    GraphicsState graphics;
    std::array<hal::BufferRange, hal::kMaxVertexBuffers> vertex_buffers;
    hal::IndexBuffer indices;
    std::array<hal::BufferRange, hal::kMaxCaptureBuffers> capture_buffers;
};

// What the encoder has yet to hear of.
enum class Stale : uint8_t { Program, Descriptors, Constants, State, VertexBuffers, Indices };

// Runs recorded commands into an encoder. Commands change `bound`; draws and dispatches pass on what changed.
class Replay {
public:
    Replay(Device& owner, hal::Encoder& target, meta::KeepAlive& alive)
        : device(owner), encoder(target), alive_(alive) {}

    void run(const RecordedCommand* first);

    // Each gives part of the state to change.
    BoundPipeline& change(hal::BindPoint point, Flags<Stale> what);
    BoundState& change(Flags<Stale> what);
    const BoundState& bound() const { return bound_; }
    const GraphicsState& graphics() const { return bound_.graphics; }

    // Both are false if no pipeline is bound.
    bool prepare_draw();
    bool prepare_dispatch() { return flush_bindings(hal::BindPoint::Compute); }

    void barrier(const hal::Barrier& barrier);
    void set_predicate(const hal::Predicate& predicate);
    // Neither the predicate nor queries see it.
    void blit(const meta::Blit& blit);

    // The commands between these two run once for each view. In rendering.cpp.
    void begin_rendering(const Rendering& rendering);
    void end_rendering();
    void clear(hal::Clear clear);
    void match_samples();
    // How many views have been drawn before this one: each has a query of its own.
    uint32_t view_ordinal() const;

    Device& device;
    hal::Encoder& encoder;

private:
    bool flush_bindings(hal::BindPoint point);
    void flush_descriptors(hal::BindPoint point, const BoundPipeline& bound);
    hal::Descriptor slot_descriptor(const BoundPipeline& bound, const SlotRange& range, uint32_t index);
    void flush_state();
    void flush_vertex_buffers();
    void forget_graphics();

    void begin_view();
    void end_view();
    void resolve_aspect(const Rendering::Target& target, hal::Aspect aspect);
    // The view itself, or under multiview its layer for the view that is being drawn.
    hal::View* layer_of(hal::View* view);

    // In transient_samples.cpp.
    Rendering with_transient_samples(Rendering rendering);
    hal::View* stand_in(size_t attachment, Format format, const Rendering& rendering);
    void redirect(Rendering::Target& target, hal::View* stand_in, hal::Aspect aspect,
                  const Rendering& rendering);

    meta::KeepAlive& alive_;
    const RecordedCommand* next_ = nullptr;
    BoundState bound_;
    std::array<Flags<Stale>, 2> stale_ = {Flags<Stale>::all(), Flags<Stale>::all()};

    hal::Predicate predicate_;

    const Rendering* rendering_ = nullptr;
    std::optional<Rendering> redirected_;
    std::array<hal::View*, hal::kMaxColorAttachments + 1> stand_ins_{}; // the last is for depth and stencil
    hal::PassDesc pass_;
    bool has_attachments_ = false;
    uint32_t view_index_ = 0;
    // Where the next view starts from.
    const RecordedCommand* first_of_rendering_ = nullptr;
    std::unique_ptr<BoundState> state_at_first_;
};

inline hal::BindPoint to_bind_point(VkPipelineBindPoint point) {
    return point == VK_PIPELINE_BIND_POINT_COMPUTE ? hal::BindPoint::Compute : hal::BindPoint::Graphics;
}

} // namespace tepui::vk
