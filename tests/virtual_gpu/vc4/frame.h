#pragma once

#include "drivers/vc4/tiling.h"
#include "tepui/resources.h"
#include "virtual_gpu/host/kernel.h"
#include "virtual_gpu/vc4/shader.h"

struct drm_vc4_submit_cl;

// A submit as the hardware gets it from the kernel: checked, and with addresses in place of offsets.
namespace tepui::vc4 {

using virtual_gpu::fault;

// The address that the kernel gives a stream of uniforms.
constexpr uint32_t kUniformsAddress = 0x1000;

struct BoundShader {
    std::shared_ptr<const Shader> shader;
    std::vector<uint32_t> uniforms;
};

struct Pipeline {
    FragmentShaderRecord header;
    VertexShaderRecord vertex_record, coordinate_record;
    BoundShader fragment, vertex, coordinate;
    std::vector<AttributeRecord> attributes;
    uint64_t vertex_limit = ~uint64_t{0}; // how many the attributes' buffers hold
};

struct DrawState {
    Configuration configuration;
    FlatVaryings flat;
    PointSize point;
    LineWidth line;
    DepthOffset depth_offset;
    ClipWindow window;
    ViewportCenter center;
    ClipperScale scale;
    ClipperDepth depth;
};

struct Draw {
    DrawState state;
    std::shared_ptr<const Pipeline> pipeline;
    Primitive primitive{};
    uint32_t count = 0;
    uint32_t first = 0;      // vertex, or the address of the indices
    uint32_t index_size = 0; // 0 without indices
    uint32_t highest_index = 0;
};

struct Attachment {
    uint32_t address = 0;
    Surface surface;
};

struct Frame {
    hal::Rect area; // of the tiles that are rendered, less what is outside the framebuffer
    uint32_t clear_color = virtual_gpu::kPoison, clear_depth_stencil = virtual_gpu::kPoison;
    std::optional<Attachment> color_load, color_store, depth_stencil_load, depth_stencil_store;
    std::vector<Draw> draws;
};

// One of a submit's buffer objects.
struct Listed {
    Ref<virtual_gpu::Buffer> buffer;
    std::shared_ptr<const Shader> shader; // if it holds one
};

class BufferList {
public:
    const virtual_gpu::Buffer& data(uint32_t index) const;
    std::shared_ptr<const Shader> shader(uint32_t index) const;

    std::vector<Listed> entries;
};

// Takes a submit's shader records and uniforms, in order.
class RecordReader {
public:
    RecordReader(const drm_vc4_submit_cl& submit, const BufferList& buffers, virtual_gpu::Kernel& kernel);

    Pipeline next(unsigned attribute_count);

private:
    BoundShader bind_shader(uint32_t index);
    void relocate(const Lookup& lookup, const virtual_gpu::Buffer& buffer, std::vector<uint32_t>& uniforms);

    const BufferList& buffers_;
    virtual_gpu::Usage& usage_;
    std::vector<uint8_t> records_, uniforms_;
    std::span<const uint8_t> records_left_, uniforms_left_;
    uint32_t count_left_;
};

Frame validate_submit(const drm_vc4_submit_cl& submit, const BufferList& buffers,
                      virtual_gpu::Kernel& kernel);

// Bins, renders and stores the frame.
void render(const Frame& frame, const virtual_gpu::Memory& memory, virtual_gpu::Usage& usage);

} // namespace tepui::vc4
