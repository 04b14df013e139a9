#pragma once

#include "drivers/intel/image.h"
#include "drivers/intel/program.h"
#include "drivers/vulkan_tier/stream_encoder.h"

#include <cstring>

namespace tepui::intel {

// A query is its availability, and a count from its beginning and from its end.
constexpr vulkan_tier::QueryLayout kQueryLayout{.size = 32, .begin = 8, .end = 16};

constexpr PipeControl kStall{.stall_at_pixels = true, .stall = true};
constexpr PipeControl kFlush{.flush_depth = true, .flush_data = true, .flush_targets = true, .stall = true};

// Remembers the new value.
template <typename Value>
bool changes(Value& known, const std::type_identity_t<Value>& value) {
    return std::exchange(known, value) != value;
}

class Encoder final : public vulkan_tier::StreamEncoder {
public:
    explicit Encoder(vulkan_tier::Device& owner) : vulkan_tier::StreamEncoder(owner) {}

    void draw(const hal::Draw& draw) override;
    void draw_indirect(const hal::IndirectDraw& draw) override;
    void draw_captured(const hal::CapturedDraw& draw) override;
    void begin_capture(std::span<const hal::CaptureBuffer> buffers) override;
    void end_capture(std::span<const hal::BufferRange> counters) override;
    void dispatch(const hal::Extent3D& workgroups) override;
    void dispatch_indirect(const hal::BufferRange& command) override;
    void barrier(const hal::Barrier& barrier) override;
    void begin_query(hal::QueryPool* pool, uint32_t query, uint32_t stream) override;
    void end_query(hal::QueryPool* pool, uint32_t query) override;
    void write_timestamp(hal::QueryPool* pool, uint32_t query) override;

private:
    // Dynamic and surface state are offsets from its start. Binding tables must be in its first 64 KiB, so
    // they go up from there and the rest comes down from the end.
    struct Heap {
        Upload memory{};
        uint32_t low = 0, high = 0;
    };
    // A view's state by its place in the host's memory, or a buffer by its address and size.
    struct PlacedSurface {
        uint64_t identity = 0;
        uint32_t size = 0;
        uint32_t offset = 0; // in the heap; 0 for none
    };
    static constexpr unsigned kLog2PlacedSurfaces = 8;
    struct StageTables {
        uint32_t bindings = 0, samplers = 0;
    };
    struct BoundBuffer {
        uint64_t address;
        uint32_t size;
    };
    // What the hardware has been told in this recording.
    struct Emitted {
        Heap heap;
        std::optional<Pipeline> pipeline;
        const LoadedStage* fragment = nullptr; // which the recording keeps
        std::array<PlacedSurface, 1 << kLog2PlacedSurfaces> surfaces;
        std::array<StageTables, kStageCount> tables;
        std::array<const hal::View*, hal::kMaxColorAttachments + 1> attachments{};
        // Groups of packets are written again only if these change, beside their own state.
        FragmentKey fragment_key;
        std::tuple<uint32_t, unsigned, std::optional<uint32_t>> vertex_inputs;
        uint32_t viewport_count = 0;
        bool depth_zero_to_one = false;
        std::pair<bool, bool> depth_clamping;
        std::tuple<bool, bool, uint8_t, bool> blend_inputs;
        std::array<std::optional<uint32_t>, hal::kMaxVertexAttributes + 3> divisors; // by element
        std::optional<hal::Topology> topology;
        std::optional<std::array<uint32_t, 4>> draw_values;
        std::map<std::pair<const hal::QueryPool*, uint32_t>, uint32_t> query_streams;
        bool is_capturing = false;
        bool has_work = false; // since the last barrier
    };

    // In encoder.cpp.
    void forget_state() override { emitted_ = {}; }
    // The kernel flushes and invalidates the caches around each batch.
    void start() override {}
    uint32_t link(std::span<uint32_t> used, uint64_t next) override;
    uint32_t finish(std::span<uint32_t> used) override;
    int submit_stream(const vulkan_tier::Commands& commands, uint32_t sync_object,
                      const vulkan_tier::Gpu::Residents& residents) override;
    void flush_and_invalidate();
    void select_pipeline(Pipeline pipeline, hal::BindPoint point);
    void start_work(Pipeline pipeline, hal::BindPoint point);
    void set_register(Register which, unsigned word, uint32_t value);
    void load_register(Register which, unsigned word, uint64_t address);
    void write_count(hal::QueryType type, uint32_t stream, uint64_t address);
    void run_groups(Dispatch packet, uint64_t counts);

    template <typename Record>
    [[gnu::always_inline]] void add(const Record& record) {
        store_words(emit(Record::kBytes / sizeof(uint32_t)), packed(record));
    }
    void add_words(std::span<const uint32_t> words) {
        std::memcpy(emit(words.size()), words.data(), words.size_bytes());
    }

    // In bindings.cpp. These return offsets in the heap.
    void reserve_heap(const Program& program);
    uint32_t place(const void* bytes, uint32_t size);
    template <typename Record>
    uint32_t place(const Record& record) {
        return place(packed(record).data(), Record::kBytes);
    }
    static BoundBuffer bound_buffer(const vulkan_tier::Bindings& bound, const Binding& binding);
    uint32_t place_surface(const Packed<SurfaceState>& surface);
    template <typename Make>
    uint32_t place_surface(uint64_t identity, uint32_t size, const Make& make);
    uint32_t place_view(const Packed<SurfaceState>& surface);
    uint32_t place_resource(const vulkan_tier::Bindings& bound, const Binding& binding);
    Packed<SurfaceState> derive_surface(const Descriptor& resource, const Binding& binding);
    uint32_t place_binding(hal::BindPoint point, const LoadedStage& code, const Binding& binding,
                           uint64_t group_counts);
    uint32_t place_bindings(hal::BindPoint point, const LoadedStage& code, uint64_t group_counts = 0);
    // The last table serves again if it is the same.
    uint32_t place_samplers(hal::BindPoint point, const LoadedStage& code, uint32_t last_table = 0);
    void bind_stage(Stage stage, const LoadedStage* code, bool is_new);

    // In constants.cpp.
    uint64_t copy_with_zeros(const BoundBuffer& buffer, const PushedRange& range);
    uint64_t pushed_address(const PushedRange& range);
    void push_constants(Stage stage, std::span<const PushedRange> ranges);
    void push_compute_constants(const LoadedStage& code, uint32_t threads, uint32_t registers);

    // In draw.cpp.
    Program& program(hal::BindPoint point = hal::BindPoint::Graphics) {
        return *static_cast<Program*>(bindings(point).program);
    }
    void prepare_draw(hal::Topology topology);
    void emit_changes(hal::Topology topology);
    void set_divisor(uint32_t element, uint32_t divisor);
    void emit_vertex_buffers();
    void emit_vertex_elements();
    void emit_draw_values(const std::array<uint32_t, 4>& values, uint64_t bases_address = 0);
    void add_draw(Draw packet);

    // In pipeline_state.cpp.
    uint32_t pass_height() const;
    bool choose_fragment_code(bool has_new_program);
    void emit_pass();
    void emit_viewports();
    void emit_depth_ranges();
    void emit_scissors();
    void emit_raster();
    void emit_fragment_shader();
    void emit_depth_stencil();
    void emit_blend();
    void emit_pipeline_state();

    Emitted emitted_;
    std::array<hal::BufferRange, 2> constants_; // by bind point
};

} // namespace tepui::intel
