#pragma once

#include "drivers/freedreno/device.h"
#include "drivers/freedreno/tiles.h"
#include "drivers/vulkan_tier/encoder.h"

namespace tepui::freedreno {

// A count is the sum of its stretches: of each pass, and of each tile.
struct QuerySlot {
    uint64_t is_available, result;
    alignas(32) std::array<uint64_t, 8> begin, end;
};

// A pass's draws are recorded apart from the submit's own commands. At the end of the pass those call them,
// once for direct rendering or once for each tile.
class Encoder final : public vulkan_tier::Encoder {
public:
    explicit Encoder(Device& owner) : vulkan_tier::Encoder(owner), device_(owner) {}

    // encoder.cpp
    void reset() override;
    bool close() override;
    int submit(uint32_t sync_object, const vulkan_tier::Gpu::Residents& residents) override;
    void barrier(const hal::Barrier& barrier) override;

    // passes.cpp
    void begin_pass(const hal::PassDesc& desc) override;
    void clear(const hal::Clear& clear) override;
    void end_pass(hal::AttachmentMask discarded) override;

    // draws.cpp
    void draw(const hal::Draw& draw) override;
    void draw_indirect(const hal::IndirectDraw& draw) override;
    void draw_captured(const hal::CapturedDraw& draw) override;
    void dispatch(const hal::Extent3D& workgroups) override;
    void dispatch_indirect(const hal::BufferRange& command) override;

    // counters.cpp
    void begin_capture(std::span<const hal::CaptureBuffer> buffers) override;
    void end_capture(std::span<const hal::BufferRange> counters) override;
    void begin_query(hal::QueryPool* pool, uint32_t query, uint32_t stream) override;
    void end_query(hal::QueryPool* pool, uint32_t query) override;
    void write_timestamp(hal::QueryPool* pool, uint32_t query) override;

    // transfers.cpp
    void copy_buffer(const hal::BufferRange& to, const hal::BufferRange& from) override;
    void fill_buffer(const hal::BufferRange& to, uint32_t word) override;
    void copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) override;
    void copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) override;
    void copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) override;

private:
    // In the order in which a draw runs them. The first forgets the constants.
    enum class Group : uint8_t {
        Program,
        Constants,
        Parameters,
        Descriptors,
        Vertices,
        Raster,
        Viewport,
        Tests,
        Blending,
        Capture
    };
    struct OpenQuery {
        hal::QueryType type;
        uint64_t address;
    };
    // Commands, with those that have already been copied out.
    struct Stream {
        Commands commands;
        std::vector<CallCommand> sealed;
    };
    using Parameters = std::array<uint32_t, kDriverConstants>;

    // encoder.cpp
    Commands& main();
    Commands& current() { return is_in_pass_ ? draws_.commands : main(); }
    CallCommand copy_out(const Commands& commands);
    void seal(Stream& stream);
    void seal_if_long(Stream& stream);
    uint64_t word_in_memory(uint32_t value);
    // Where events that must write something write it.
    uint64_t scratch();
    void flush_attachment_caches(Commands& commands);
    void flush_all(Commands& commands);
    void place_caches(bool for_tiles);

    // passes.cpp
    bool take_as_load(const hal::Clear& clear);
    void set_up_attachments(const TileLayout* tiles);
    void call_draws();
    void render_directly();
    void render_in_tiles(const TileLayout& tiles);

    // draws.cpp
    Program& program() { return static_cast<Program&>(*bindings(hal::BindPoint::Graphics).program); }
    VariantKey variant_key();
    // Returns false if nothing can be drawn.
    bool prepare_draw(const Parameters& parameters);
    void set_group(Group group, CallCommand commands);
    void set_changed_groups(const Parameters& parameters);
    void set_assembly(const hal::IndexBuffer* indices);
    void prepare_dispatch();

    // bindings.cpp
    void write_constants(Commands& commands, hal::BindPoint point, const Pipeline& pipeline);
    void write_descriptors(Commands& commands, hal::BindPoint point, const Pipeline& pipeline);
    void write_vertex_input(Commands& commands);

    // graphics_state.cpp
    void write_raster(Commands& commands);
    void write_viewport(Commands& commands);
    void write_tests(Commands& commands);
    void write_blending(Commands& commands);

    // counters.cpp
    void count(bool is_wanted);
    void sample_counter(const OpenQuery& query, uint64_t address);
    Commands& after_pass() { return is_in_pass_ ? epilogue_ : main(); }

    Device& device_;
    Stream main_, draws_;
    Commands epilogue_, group_;
    bool has_started_ = false, is_closed_ = false, is_in_pass_ = false, caches_suit_tiles_ = false;
    uint64_t scratch_ = 0;

    PassPlan plan_;
    Ref<Pipeline> pipeline_;
    std::vector<uint32_t> changed_groups_;
    Parameters parameters_{};
    std::optional<std::pair<bool, std::optional<uint32_t>>>
        assembly_;                                                    // the provoking vertex, and the restart
    std::array<uint64_t, 2> constants_address_{}, constants_bytes_{}; // by bind point

    std::vector<OpenQuery> open_queries_;
    bool is_counting_ = false, is_capturing_ = false;
    std::array<uint32_t, hal::kMaxCaptureBuffers> capture_skips_{};
};

} // namespace tepui::freedreno
