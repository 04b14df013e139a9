#pragma once

#include "drivers/lima/render_state.h"

namespace tepui::lima {

// The two streams of a geometry job.
struct GeometryStreams {
    Stream vertices;
    Stream lists;
};

// Adds draws to a job's streams, with the descriptors that they name.
class DrawWriter {
public:
    DrawWriter(JobMemory& memory, drm::Node& node)
        : texel_shader(load(node, lima::texel_shader())), white_shader(load(node, lima::white_shader())),
          memory_(memory), constants_(static_cast<size_t>(DriverWord::End)) {}

    void draw(GeometryStreams& streams, const gles2_tier::State& state, const gles2_tier::Geometry& geometry,
              const FragmentBinary& fragment, const gles2_tier::Pass& pass);
    // Tiles start as the clear values, so what an attachment holds is drawn into them.
    void reload(Stream& lists, const gles2_tier::View& view, uint32_t width, uint32_t height);

    const FragmentBinary texel_shader, white_shader;

private:
    // The addresses of what the vertex shader writes.
    struct Outputs {
        uint32_t positions = 0;
        uint32_t varyings = 0;
        uint32_t point_sizes = 0;
    };

    void set(DriverWord first, std::initializer_list<float> values);
    void gather_constants(const gles2_tier::State& state, uint32_t frame_height);
    void gather_logic_op(hal::LogicOp op, Format format);
    uint32_t upload_attributes(const VertexCode& code, const gles2_tier::Geometry& geometry);
    Outputs reserve_outputs(const VertexCode& code, const gles2_tier::Geometry& geometry);
    void shade_vertices(Stream& stream, const Program& program, const gles2_tier::Geometry& geometry,
                        const Outputs& outputs, uint32_t flat_varyings);
    void shade_provoking_vertices(GeometryStreams& streams, gles2_tier::State state,
                                  const gles2_tier::Geometry& geometry, const Outputs& spare,
                                  uint32_t varyings);
    void add_resources(RenderState& out, const gles2_tier::State& state, const FragmentCode& code,
                       const gles2_tier::View* color);
    void list_primitives(Stream& stream, const gles2_tier::State& state, const gles2_tier::Geometry& geometry,
                         const Outputs& outputs, uint32_t render_state);

    JobMemory& memory_;
    std::vector<uint32_t> constants_;
};

} // namespace tepui::lima
