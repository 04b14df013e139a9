#pragma once

#include "tepui/state.h"

namespace tepui::hal {

class Program;

enum class LoadOp : uint8_t { Load, Clear, DontCare };

struct ClearValue {
    Color color; // linear, for an sRGB view
    float depth = 1;
    uint8_t stencil = 0;
};

struct ColorAttachment {
    View* view = nullptr;
    LoadOp load = LoadOp::Load;
    Color clear;
    View* resolve = nullptr; // gets the average of the samples, or sample 0 of an integer format
};

struct DepthStencilAttachment {
    View* view = nullptr;
    LoadOp depth_load = LoadOp::Load;
    LoadOp stencil_load = LoadOp::Load;
    float clear_depth = 1;
    uint8_t clear_stencil = 0;
};

// Everything acts on the first `layers` layers of each view. A primitive goes to layer 0, unless a shader
// names another of those.
struct PassDesc {
    std::array<ColorAttachment, kMaxColorAttachments> colors; // by output location
    DepthStencilAttachment depth_stencil;
    Rect area; // inside every view; nothing outside it changes
    uint32_t layers = 1;
    uint32_t samples = 1;
    // Row y of the framebuffer is the view's row (height - 1 - y). Nothing else changes, shaders included:
    // GL draws its bottom-up windows into top-down memory with it.
    bool flip_y = false;
};

// A choice among a pass's attachments.
struct AttachmentMask {
    uint8_t colors = 0;
    bool depth = false;
    bool stencil = false;
};

struct Clear {
    AttachmentMask attachments;
    ClearValue value;
    Rect rect;
    uint32_t first_layer = 0;
    uint32_t layer_count = 1;
    uint8_t color_write_mask = 0xf;
    uint8_t stencil_write_mask = 0xff;
};

struct Draw {
    Topology topology = Topology::Triangles;
    bool indexed = false;
    uint32_t first = 0; // vertex or index
    uint32_t count = 0;
    int32_t base_vertex = 0; // added to each index
    uint32_t first_instance = 0;
    uint32_t instance_count = 1;
    uint32_t draw_index = 0; // for shaders to read
};

// Draws as many vertices as a counter of end_capture says there are: (counter - offset) / stride.
struct CapturedDraw {
    Topology topology = Topology::Triangles;
    BufferRange counter;
    uint32_t offset = 0;
    uint32_t stride = 1;
    uint32_t first_instance = 0;
    uint32_t instance_count = 1;
};

// A counter is a word in memory: how many bytes of the range are taken.
struct CaptureBuffer {
    BufferRange range;
    BufferRange counter; // without one, the whole range is free
};

// Draws, dispatches and clears inside passes run only if the word is not zero; or, inverted, only if it is.
struct Predicate {
    BufferRange word; // without one, everything runs
    bool inverted = false;
};

// Commands in the layout that both APIs share, read when the draw runs.
struct IndirectDraw {
    Topology topology = Topology::Triangles;
    bool indexed = false;
    BufferRange commands;
    uint32_t count = 1;
    uint32_t stride = 0;
    BufferRange count_word; // if there is one, no more commands run than it says
};

// In texels. z and depth count array layers, or the slices of a 3D image.
struct ImageRegion {
    Image* image = nullptr;
    uint32_t level = 0;
    Aspects aspects = Aspect::Color;
    Offset3D offset;
    Extent3D extent;
};

// Texels in a buffer. One aspect of a depth-stencil image is packed as Vulkan packs it: 2 or 4 bytes of depth
// (24 bits in the low end), or 1 of stencil. A negative pitch goes down from `offset`.
struct BufferTexels {
    Memory* memory = nullptr;
    uint64_t offset = 0;
    int64_t row_pitch = 0; // bytes between rows of blocks
    int64_t layer_pitch = 0;
};

enum class PipelineStage : uint8_t {
    Geometry, // indirect draws, their predicate, indices, vertices, the shaders before rasterisation, capture
    Fragment, // the fragment shader and the attachments
    Compute,
    Transfer,
    Host,
};
using PipelineStages = Flags<PipelineStage, uint8_t>;

// Later work in the stages `after` waits for earlier work in the stages `before`, and sees what it wrote.
struct Barrier {
    PipelineStages before = PipelineStages::all();
    PipelineStages after = PipelineStages::all();
};

enum class BindPoint : uint8_t { Graphics, Compute };

// Records commands, on one thread at a time. Commands may overlap unless a barrier orders them, also across
// submits; within a pass, attachments are written in primitive order. A recording can be submitted any number
// of times. State lasts until reset(), across passes. Arguments are copied, and are valid: checks live above.
// What has an empty body here needs a Feature, and is not called on a driver that lacks it.
// Recording throws std::bad_alloc when memory runs out, after which only reset() is allowed.
class Encoder : public RefCounted {
public:
    // Drops the commands and restores the default state, once no submit of them is unfinished.
    virtual void reset() = 0;
    // Whether a caller that streams commands should now end its pass and submit, to bound memory and to give
    // the device work.
    virtual bool wants_submit() const = 0;

    virtual void bind_program(BindPoint point, Program* program) = 0;
    // The bytes of mem_push_const.
    virtual void set_constants(BindPoint point, uint32_t offset, std::span<const uint8_t> bytes) = 0;
    virtual void set_slots(BindPoint point, ir::ResourceKind kind, uint32_t first,
                           std::span<const Descriptor> descriptors) = 0;
    // The set's descriptors are written before a draw or dispatch is recorded with it, and stay so, unless it
    // is among the program's changing sets.
    virtual void bind_set(BindPoint point, uint32_t index, const BufferRange& set) = 0;

    virtual void set_vertex_layout(const VertexLayout& layout) = 0;
    virtual void set_vertex_buffers(uint32_t first, std::span<const VertexBuffer> buffers) = 0;
    virtual void set_index_buffer(const IndexBuffer& buffer) = 0;
    virtual void set_tessellation(const TessellationState& /*state*/) {}
    virtual void set_viewport(const Viewport& viewport, uint32_t index = 0) = 0;
    virtual void set_scissor(const Rect& scissor, uint32_t index = 0) = 0;
    virtual void set_raster(const RasterState& state) = 0;
    virtual void set_multisample(const MultisampleState& state) = 0;
    virtual void set_depth_stencil(const DepthStencilState& state) = 0;
    virtual void set_blend(const BlendState& state) = 0;

    virtual void begin_pass(const PassDesc& pass) = 0;
    // Ignores all drawing state. Clearing the whole area before the first draw is as fast as LoadOp::Clear.
    virtual void clear(const Clear& clear) = 0;
    virtual void draw(const Draw& draw) = 0;
    virtual void draw_indirect(const IndirectDraw& /*draw*/) {}
    virtual void draw_captured(const CapturedDraw& /*draw*/) {}
    // Between these two, within one pass, draws append the Shader::captures of their last stage before
    // rasterisation, as lists of whole primitives. One that does not fit all its stream's buffers is left
    // out.
    virtual void begin_capture(std::span<const CaptureBuffer> /*buffers*/) {}
    // Writes the counter of each buffer that is given one.
    virtual void end_capture(std::span<const BufferRange> /*counters*/) {}
    // What is `discarded` becomes undefined and need not be stored. Resolves still happen.
    virtual void end_pass(AttachmentMask discarded = {}) = 0;

    // Inside or outside a pass; inside, shaders after it see what the pass has drawn so far.
    virtual void barrier(const Barrier& barrier) = 0;
    // Inside or outside a pass. The word is read as an indirect command is.
    virtual void set_predicate(const Predicate& /*predicate*/) {}
    // Inside or outside a pass, and in order with other query commands. One query of each type and stream
    // counts at a time, and it ends in the recording in which it began.
    virtual void begin_query(QueryPool* /*pool*/, uint32_t /*query*/, uint32_t /*stream*/ = 0) {}
    virtual void end_query(QueryPool* /*pool*/, uint32_t /*query*/) {}
    // While it is on, open queries count nothing.
    virtual void pause_queries(bool /*paused*/) {}
    virtual void write_timestamp(QueryPool* /*pool*/, uint32_t /*query*/) {}

    // The rest are outside passes.
    virtual void dispatch(const Extent3D& /*workgroups*/) {}
    virtual void dispatch_indirect(const BufferRange& /*command*/) {}

    virtual void copy_buffer(const BufferRange& to, const BufferRange& from) = 0;
    virtual void write_buffer(const BufferRange& to, std::span<const uint8_t> bytes) = 0;
    virtual void fill_buffer(const BufferRange& to, uint32_t word) = 0;
    // Copies blocks between formats of one block size and sample count. The source gives the extent.
    virtual void copy_image(const ImageRegion& to, const ImageRegion& from) = 0;
    virtual void copy_buffer_to_image(const ImageRegion& to, const BufferTexels& from) = 0;
    virtual void copy_image_to_buffer(const BufferTexels& to, const ImageRegion& from) = 0;
    // Of any uncompressed format, even one that is no attachment.
    virtual void clear_image(const ImageRegion& region, const ClearValue& value) = 0;

    virtual void reset_queries(QueryPool* pool, uint32_t first, uint32_t count) = 0;
    // Each result is a word of `word_size` bytes (4 or 8), followed by its availability if asked for.
    virtual void copy_query_results(QueryPool* pool, uint32_t first, uint32_t count, const BufferRange& to,
                                    uint64_t stride, uint32_t word_size, bool with_availability) = 0;
};

} // namespace tepui::hal
