#pragma once

#include "drivers/amd/device.h"
#include "drivers/amd/hardware/words.h"
#include "drivers/amd/program.h"
#include "drivers/vulkan_tier/stream_encoder.h"

#include <algorithm>

namespace tepui::amd {

constexpr float kMaxPointSize = 2048;

vulkan_tier::QueryLayout layout_of(hal::QueryType type, const Node& node);
// For TEPUI_DEBUG=commands.
std::string print_commands(std::span<const uint32_t> words);

// Writes PM4, and leaves out a register that already has its value.
class Encoder final : public vulkan_tier::StreamEncoder {
public:
    explicit Encoder(Device& owner)
        : vulkan_tier::StreamEncoder(owner), border_colors_(owner.border_colors->table->address()) {}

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

    // encoder.cpp
    void barrier(const hal::Barrier& barrier) override;

private:
    using Dirty = vulkan_tier::Dirty;
    static constexpr uint32_t kSpaceWords = kRegisterSpaceBytes / sizeof(uint32_t);
    static constexpr uint64_t kKnown = uint64_t{1} << 32;

    struct OpenQuery {
        const vulkan_tier::QueryPool* pool;
        uint32_t query, stream;
    };

    template <typename... Records>
    [[gnu::always_inline]] static uint32_t* put(uint32_t* at, Header header, const Records&... records) {
        header.words = ((Records::kBits / 32) + ...);
        *at++ = word_of(header);
        ((at = std::ranges::copy(words_of(records), at).out), ...);
        return at;
    }
    template <typename... Records>
    [[gnu::always_inline]] void packet(Header header, const Records&... records) {
        put(emit(1 + ((Records::kBits / 32) + ...)), header, records...);
    }
    template <typename... Records>
    [[gnu::always_inline]] void packet(Opcode opcode, const Records&... records) {
        packet(Header{.opcode = opcode}, records...);
    }

    static size_t place_of(uint32_t address) {
        return (address >= kContextRegisters) * kSpaceWords + (address >= kConfigRegisters) * kSpaceWords +
               address % kRegisterSpaceBytes / sizeof(uint32_t);
    }
    [[gnu::always_inline]] void set(uint32_t address, uint32_t value) {
        if (values_[place_of(address)] != (kKnown | value))
            write(address, value);
    }
    template <typename Record>
    [[gnu::always_inline]] void set(Register<Record> which, const Record& value) {
        set(which.address, word_of(value));
    }
    void set_address(Register<Word> low, Register<Word> high, uint64_t address);

    // encoder.cpp
    void write(uint32_t address, uint32_t value);
    void event(Event event);
    void write_at_end(Event event, uint64_t address, ReleaseValue value);
    void forget_state() override;
    void start() override;
    uint32_t link(std::span<uint32_t> used, uint64_t next) override;
    uint32_t finish(std::span<uint32_t> used) override;
    int submit_stream(const vulkan_tier::Commands& commands, uint32_t sync_object,
                      const vulkan_tier::Gpu::Residents& residents) override;
    uint32_t close(uint32_t* first, uint32_t* end);

    // draws.cpp
    bool prepare_draw(hal::Topology topology, bool is_indexed);
    void prepare_dispatch(uint64_t counts);
    void set_draw_parameters(uint32_t base_vertex, uint32_t first_instance, uint32_t instances,
                             uint32_t draw_index);
    void use_pipeline(hal::BindPoint point, Ref<Pipeline> pipeline);
    void write_bindings(hal::BindPoint point, std::initializer_list<Register<Word>> user_data);
    void write_vertex_inputs();
    void write_predicate();
    const Program& program() { return *static_cast<Program*>(bindings(hal::BindPoint::Graphics).program); }
    Header work(Opcode opcode) const {
        return {.predicated = state.predicate.word.memory != nullptr, .opcode = opcode};
    }

    // counters.cpp
    void write_counting();
    void flush_capture();
    void sample(const OpenQuery& open, bool is_end);

    // graphics_state.cpp
    void write_state(Flags<Dirty> changed);
    hal::Topology drawn_topology();
    hal::PolygonMode drawn_mode();
    AttributeKey attribute_key();
    ShaderKey shader_key();
    void write_raster();
    void write_multisample();
    void write_sample_positions(unsigned count);
    void write_depth_stencil();
    void write_blend();

    // viewports.cpp
    void write_viewports();
    // Returns the guard band that it allows in x and y.
    std::array<float, 2> write_viewport(unsigned index);
    void write_scissor(unsigned index);

    // targets.cpp
    void write_targets();
    void write_depth_target();

    const uint64_t border_colors_;
    std::array<uint64_t, 3 * kSpaceWords> values_{}; // with kKnown, or else 0
    std::array<Pipeline*, 2> pipelines_{};           // by hal::BindPoint
    ShaderKey key_;                                  // of the graphics pipeline
    hal::Topology topology_ = hal::Topology::Points; // of the last draw
    std::optional<uint32_t> instances_;
    uint32_t* open_link_ = nullptr; // whose size is that of the buffer being written
    bool has_unfinished_work_ = true, is_predicated_ = false;
    bool is_capturing_ = false, counts_statistics_ = false;
    std::vector<OpenQuery> open_queries_;
    Register<Word> vertex_data_ = reg::kSpiShaderUserDataVs; // of the stage that runs the vertex shader
    uint32_t flipped_height_ = 0;                            // of the pass's views, if it flips them
};

} // namespace tepui::amd
