#pragma once

#include "drivers/gpu_base/viewport.h"
#include "drivers/v3d/frame.h"
#include "drivers/v3d/jobs.h"
#include "drivers/v3d/program.h"
#include "drivers/vulkan_tier/encoder.h"

#include <set>

namespace tepui::v3d {

// A draw as the binner takes it.
struct DrawCall {
    Primitive primitive = Primitive::Triangles;
    hal::Draw draw;
    uint32_t command = 0; // the address of an indirect one, which has the counts in its place
    IndexBuffer indices;
    uint8_t index_size = 0;
    bool restarts = false;

    unsigned corners() const {
        return primitive == Primitive::Points ? 1 : primitive <= Primitive::LineStrip ? 2 : 3;
    }
    uint32_t value(DrawValue which) const;
    // In an indirect command. Nothing for one that is 0.
    std::optional<uint32_t> address_of(DrawValue which) const;
};

// Buffers that transform feedback is filling. The host keeps count, as the jobs finish.
struct CaptureState {
    std::array<hal::CaptureBuffer, hal::kMaxCaptureBuffers> buffers;
    std::array<uint32_t, hal::kMaxCaptureBuffers> taken{}; // bytes
};

struct OpenQuery {
    vulkan_tier::QueryPool* pool;
    uint32_t index;

    uint8_t* bytes() const { return pool->range(index).memory->map() + pool->range(index).offset; }
    bool operator==(const OpenQuery&) const = default;
};

// The binner counts primitives only for a whole job, so this is the same for all of a job's draws.
struct Counting {
    std::vector<OpenQuery> queries;
    std::shared_ptr<CaptureState> capture;
    const Program* program = nullptr; // these three while it captures
    unsigned corners = 0;
    bool has_point_size = false;

    bool operator==(const Counting&) const = default;
};

// A rectangle of a slice, by its corner.
struct Piece {
    Slice slice;
    uint32_t x = 0, y = 0;
};

// A pass draws four colour attachments at a time, in a job for each such part.
struct Part {
    uint8_t first_output = 0;
    Frame frame;
    ControlList binning;        // empty until its first draw
    size_t capture_packets = 0; // where its CaptureBuffers start
    bool writes_memory = false;
    bool has_no_early_depth = false; // from here on

    // For the last draw.
    const Program* program = nullptr;
    VertexBinaries vertex;
    Ref<Binary> fragment;
    RasterMode raster_mode; // without what depends on its primitives
};

class Encoder final : public vulkan_tier::Encoder {
public:
    explicit Encoder(Device& owner) : vulkan_tier::Encoder(owner), device_(owner) {}

    // encoder.cpp
    void reset() override;
    bool wants_submit() const override;
    void barrier(const hal::Barrier& barrier) override;
    void dispatch(const hal::Extent3D& workgroups) override;
    void dispatch_indirect(const hal::BufferRange& command) override;
    bool close() override { return !own_.jobs.empty(); }
    int submit(uint32_t sync_object, const vulkan_tier::Gpu::Residents& residents) override;

    // pass.cpp
    void begin_pass(const hal::PassDesc& desc) override;
    void clear(const hal::Clear& clear) override;
    void end_pass(hal::AttachmentMask discarded) override;

    // primitives.cpp
    void draw(const hal::Draw& draw) override;
    void draw_indirect(const hal::IndirectDraw& draw) override;
    void draw_captured(const hal::CapturedDraw& draw) override;

    // counting.cpp
    void begin_capture(std::span<const hal::CaptureBuffer> buffers) override;
    void end_capture(std::span<const hal::BufferRange> counters) override;
    void begin_query(hal::QueryPool* pool, uint32_t query, uint32_t stream) override;
    void end_query(hal::QueryPool* pool, uint32_t query) override;

    // transfers.cpp
    void copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) override;
    void copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) override;
    void copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) override;

private:
    // A bit for each colour attachment, and these two.
    using Attachments = uint16_t;
    static constexpr Attachments kDepth = 1 << hal::kMaxColorAttachments, kStencil = kDepth << 1;

    // What a bound program reads.
    struct Resources {
        std::vector<Descriptor> descriptors; // by its bindings
        ImageKeys images;
        std::optional<uint32_t> constants; // their address, once a shader has needed it
    };

    // The jobs that are being recorded for a pass.
    struct OpenJobs {
        std::vector<Part> parts; // the one with the first attachments last
        uint32_t layer = 0;
        uint32_t flipped_height = 0;
        bool fits = false; // its tiles store nothing outside its area
        Attachments present = 0, cleared = 0, undefined = 0, read = 0, written = 0;
        Counting counting;
        std::optional<Primitive> last_primitive;
        bool was_indirect = false;

        bool has_draws() const { return !parts.empty() && !parts[0].binning.bytes.empty(); }
    };

    // What reset() drops.
    struct Recording {
        std::deque<Job> jobs;
        bool binner_must_wait = true;
        OpenJobs open;
        std::array<Resources, 2> resources;                              // by hal::BindPoint
        std::map<std::pair<const View*, bool>, uint32_t> texture_states; // their addresses
        std::map<std::pair<const View*, const Sampler*>, uint32_t> sampler_states;
        std::set<const View*> copied_views; // whose tiled copies are good for the next job
        hal::BufferRange scratch, shared;
        std::shared_ptr<CaptureState> capture;
        std::vector<OpenQuery> primitive_queries, finished_queries;
        uint32_t occlusion_counter = 0;
    };

    // encoder.cpp
    uint32_t upload_list(const ControlList& list);
    // Returns where the binning list is.
    uint8_t* add_job(const Frame& frame, ControlList binning, bool writes_memory = false);
    void dispatch_counted(const hal::BufferRange& command, const hal::Extent3D& given);
    Program& program(hal::BindPoint point) { return *static_cast<Program*>(bindings(point).program); }

    // pass.cpp
    Frame frame_of(uint8_t first_output) const;
    void select_layer(uint32_t layer);
    void clear_layer(hal::Clear clear);
    void defer_clear(hal::Clear& clear);
    void add_colors(Part& part, Attachments discarded, bool resolves);
    void add_depth_stencil(Part& part, Attachments discarded);
    void end_jobs(Attachments discarded = 0, bool resolves = false);

    // primitives.cpp
    DrawCall call_for(const hal::Draw& draw) const;

    // draw.cpp
    void add_draw(const DrawCall& call);
    bool choose_shaders(Part& part, const DrawCall& call);
    bool has_point_size(const DrawCall& call);
    TargetKey target_key(unsigned attachment) const;
    void add_shader_record(Part& part, const DrawCall& call);
    AttributeRecord attribute_record(uint32_t location) const;
    void add_primitives(Part& part, const DrawCall& call);

    // draw_state.cpp
    gpu_base::ViewportTransform viewport_transform() const;
    void set_viewport_state(ControlList& list) const;
    void set_tests(Part& part);
    void choose_early_depth(Part& part) const;
    void set_blending(Part& part);
    void set_varyings(ControlList& list);
    void set_state(Part& part);

    // uniforms.cpp
    Resources& resources(hal::BindPoint point) { return own_.resources[static_cast<size_t>(point)]; }
    void read_descriptors(hal::BindPoint point);
    Upload write_uniforms(hal::BindPoint point, const Binary& binary, const DrawCall* call);
    uint32_t uniform_value(hal::BindPoint point, const Binary& binary, const Uniform& uniform,
                           const DrawCall* call);
    uint32_t resource_value(hal::BindPoint point, const Uniform& uniform);
    uint32_t texture_state(const View& view, bool is_row);
    uint32_t sampler_state(const View& view, const Sampler* sampler);

    // counting.cpp
    Counting counting_for(const DrawCall& call);
    void start_counting(Part& part);
    void add_counted_job(Part& part);
    void mark_queries_available();

    // transfers.cpp
    bool copy_piece(const Piece& to, const Piece& from, Size size);
    bool copy_by_formatting(const Piece& to, const Piece& from, Size size);
    bool copy_by_tiles(const Piece& to, const Piece& from, Size size);
    const Image& refresh_tiled_copy(const View& view);
    hal::ImageRegion stencil_as_color(const hal::ImageRegion& region);

    Device& device_;
    Recording own_;
};

} // namespace tepui::v3d
