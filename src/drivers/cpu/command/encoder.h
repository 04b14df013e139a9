#pragma once

#include "drivers/cpu/command/binding_state.h"
#include "drivers/cpu/command/draw_joiner.h"
#include "drivers/cpu/command/graphics_state.h"
#include "drivers/cpu/command/recent_variants.h"

namespace tepui::cpu {

class Encoder final : public hal::Encoder {
public:
    const Command* commands() const { return recording_.commands.first; }

    void reset() override;
    bool wants_submit() const override;

    void bind_program(hal::BindPoint point, hal::Program* program) override;
    void set_constants(hal::BindPoint point, uint32_t offset, std::span<const uint8_t> bytes) override;
    void set_slots(hal::BindPoint point, ir::ResourceKind kind, uint32_t first,
                   std::span<const hal::Descriptor> descriptors) override;
    void bind_set(hal::BindPoint point, uint32_t index, const hal::BufferRange& set) override;

    void set_vertex_layout(const hal::VertexLayout& layout) override;
    void set_vertex_buffers(uint32_t first, std::span<const hal::VertexBuffer> buffers) override;
    void set_index_buffer(const hal::IndexBuffer& buffer) override;
    void set_tessellation(const hal::TessellationState& state) override;
    void set_viewport(const hal::Viewport& viewport, uint32_t index) override;
    void set_scissor(const hal::Rect& scissor, uint32_t index) override;
    void set_raster(const hal::RasterState& state) override;
    void set_multisample(const hal::MultisampleState& state) override;
    void set_depth_stencil(const hal::DepthStencilState& state) override;
    void set_blend(const hal::BlendState& state) override;

    void begin_pass(const hal::PassDesc& desc) override;
    void clear(const hal::Clear& clear) override;
    void draw(const hal::Draw& draw) override;
    void draw_indirect(const hal::IndirectDraw& draw) override;
    void draw_captured(const hal::CapturedDraw& draw) override;
    void begin_capture(std::span<const hal::CaptureBuffer> buffers) override;
    void end_capture(std::span<const hal::BufferRange> counters) override;
    void end_pass(hal::AttachmentMask discarded) override;

    void barrier(const hal::Barrier& barrier) override;
    void set_predicate(const hal::Predicate& predicate) override;
    void dispatch(const hal::Extent3D& workgroups) override;
    void dispatch_indirect(const hal::BufferRange& command) override;

    void copy_buffer(const hal::BufferRange& to, const hal::BufferRange& from) override;
    void write_buffer(const hal::BufferRange& to, std::span<const uint8_t> bytes) override;
    void fill_buffer(const hal::BufferRange& to, uint32_t word) override;
    void copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) override;
    void copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) override;
    void copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) override;
    void clear_image(const hal::ImageRegion& region, const hal::ClearValue& value) override;

    void begin_query(hal::QueryPool* pool, uint32_t query, uint32_t stream) override;
    void end_query(hal::QueryPool* pool, uint32_t query) override;
    void pause_queries(bool paused) override;
    void write_timestamp(hal::QueryPool* pool, uint32_t query) override;
    void reset_queries(hal::QueryPool* pool, uint32_t first, uint32_t count) override;
    void copy_query_results(hal::QueryPool* pool, uint32_t first, uint32_t count, const hal::BufferRange& to,
                            uint64_t stride, uint32_t word_size, bool with_availability) override;

private:
    // What must be derived again before the next draw.
    enum class Stale : uint8_t { VertexVariant, FragmentVariant, DrawState, VertexInputs };

    // Everything that reset() restores.
    struct Recording {
        struct {
            Command* first = nullptr;
            Command* last = nullptr;
        } commands;
        std::array<BindingState, 2> bindings; // by hal::BindPoint
        GraphicsState graphics;
        Flags<Stale> stale = Flags<Stale>::all();
        PassCommand* pass = nullptr;
        PassItem* last_item = nullptr;
        DrawJoiner joiner;
        const Counters* counters = nullptr;
        const Counters* paused_counters = nullptr;
        Predicate predicate;
        bool is_capturing = false;
        RecentVariants<VertexVariant> recent_vertex_variants;
        RecentVariants<FragmentVariant> recent_fragment_variants;
        const VertexVariant* vertex = nullptr;
        const FragmentVariant* fragment = nullptr;
        const DrawState* draw_state = nullptr; // one for each viewport that the program can name
        const VertexInputs* inputs = nullptr;
    };

    BindingState& bindings(hal::BindPoint point) { return recording_.bindings[static_cast<unsigned>(point)]; }

    template <typename State>
    void update(State& current, const State& value, Flags<Stale> stale) {
        if (current != value) {
            current = value;
            recording_.stale |= stale;
        }
    }

    template <typename T, typename... Args>
    T& append(Args&&... args) {
        T* command = arena_.make<T>(std::forward<Args>(args)...);
        if (Command* last = std::exchange(recording_.commands.last, command))
            last->next = command;
        else
            recording_.commands.first = command;
        return *command;
    }

    // Inside a pass, the work follows the whole pass.
    template <typename Work>
    void append_parts(uint32_t parts, const Work& work) {
        struct Closure : HostCommand {
            explicit Closure(const Work& captured) : work(captured) {}
            Work work;
        };
        Closure& command = append<Closure>(work);
        command.parts = parts;
        command.run = [](const HostCommand& self, uint32_t part) {
            static_cast<const Closure&>(self).work(part);
        };
    }

    template <typename Work>
    void append_host(const Work& work) {
        append_parts(1, [work](uint32_t) { work(); });
    }

    template <typename Work>
    void append_bands(const hal::ImageRegion& region, const Work& work);

    template <typename Work>
    void append_query_work(const Work& work) {
        append<BarrierCommand>(hal::Barrier{.after = hal::PipelineStage::Transfer});
        append_host(work);
        append<BarrierCommand>(hal::Barrier{hal::PipelineStage::Transfer, hal::PipelineStage::Fragment});
    }

    template <typename V, typename Key>
    const V* find_variant(RecentVariants<V>& recent, VariantCache<V>& cache, const Key& key,
                          const ImageList& images);

    PassItem& append_item();
    PassItem& append_draw(hal::Topology topology);
    void append_direct_draw(const hal::Draw& draw);
    DispatchCommand& append_dispatch(uint32_t known_width);
    void refresh_draw_state();
    void set_counters(const Counters& counters);

    Arena arena_;
    std::vector<Ref<Variant>> variants_;
    Recording recording_;
};

} // namespace tepui::cpu
