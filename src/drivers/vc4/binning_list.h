#pragma once

#include "drivers/vc4/program.h"
#include "drivers/vc4/uniforms.h"

namespace tepui::vc4 {

// The three streams of a submit, which say what to draw. The kernel adds the list that renders the tiles.
class BinningList {
public:
    explicit BinningList(gles2_tier::Device& device) : device_(device) {}

    void start(uint32_t width, uint32_t height, Format color);
    void draw(const gles2_tier::State& state, const gles2_tier::Geometry& geometry);
    void finish();
    // Whether the hardware can take no more draws in this submit.
    bool is_full() const;

    std::vector<uint8_t> packets, records;
    std::vector<uint32_t> uniforms;
    uint32_t record_count = 0;

private:
    template <typename Record>
    void append(std::vector<uint8_t>& stream, const Record& record);
    // Unless the hardware has it already.
    template <typename Packet>
    void set(const Packet& packet);

    void set_fixed_state(const gles2_tier::State& state, const Program& program);
    void append_record(const gles2_tier::State& state, const gles2_tier::Geometry& geometry,
                       const Variant& fragment, const VertexVariants& vertex);
    void append_primitives(const gles2_tier::Geometry& geometry);

    gles2_tier::Device& device_;
    Format color_ = Format::Undefined;
    std::map<const BitLayout*, size_t> last_set_; // where each kind of packet is
};

} // namespace tepui::vc4
