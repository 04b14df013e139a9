#pragma once

#include "drivers/lima/draw.h"
#include "drivers/lima/node.h"

namespace tepui::lima {

// What the kernel has given one device.
struct Engine {
    Ref<Node> node;
    uint32_t context = 0;
    uint32_t fragment_processors = 0;
    Node::Heap heap;
};

// Makes each pass a geometry job, which sorts primitives into blocks of tiles, and a fragment job.
class Renderer final : public gles2_tier::Renderer {
public:
    Renderer(Engine engine, gpu_base::Jobs& jobs);

    void begin_pass(const gles2_tier::Pass& pass) override;
    void draw(const gles2_tier::State& state, const gles2_tier::Geometry& geometry) override;
    void end_pass(bool stores_color, bool stores_depth_stencil) override;

private:
    struct Blocks;
    // In tiles.
    struct Bounds {
        uint32_t left = ~0u, top = ~0u, right = 0, bottom = 0;
    };

    void include(const hal::Rect& pixels);
    void clear_if_larger(gles2_tier::Pass& pass, bool is_color);
    GeometryFrame geometry_frame(const Blocks& blocks);
    FragmentFrame fragment_frame(const Blocks& blocks);
    kernel::FragmentRegisters fragment_registers(const Blocks& blocks,
                                                 std::span<gles2_tier::View* const> stored);
    void submit(const GeometryFrame& geometry, const kernel::FragmentRegisters& fragment);

    const Engine engine_;
    gpu_base::Jobs& jobs_;
    JobMemory memory_;
    DrawWriter writer_;

    gles2_tier::Pass pass_;
    GeometryStreams streams_;
    Bounds drawn_;
    uint32_t draw_count_ = 0;
    uint32_t stack_vectors_ = 0;
    bool uses_depth_stencil_ = false;
};

} // namespace tepui::lima
