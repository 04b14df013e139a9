#include "drivers/amd/device.h"

#include "drivers/amd/encoder.h"
#include "drivers/amd/image.h"
#include "tepui/plugin.h"

#include <algorithm>

namespace tepui::amd {

namespace {

hal::Capabilities describe_gpu(const Node& node) {
    using enum hal::Feature;
    return {
        .name = "Tepui amd (RDNA 2, gfx1030)",
        .features = {MirrorClamp,
                     GeometryShaders,
                     LayerFromVertexShader,
                     Predication,
                     IndirectCount,
                     PipelineStatistics,
                     DynamicResourceIndexing,
                     RobustAccess,
                     StencilExport,
                     DualSourceBlend,
                     DepthClamp,
                     DepthBounds,
                     Polygons,
                     AnyRestartIndex,
                     LineStipple,
                     LineStyles,
                     SampleShading,
                     CubeArrays,
                     Timestamps,
                     StreamsOfStrips},
        .memory_size = node.memory_size,
        .max_image_size = 16384,
        .max_image_size_3d = 2048,
        .max_image_layers = 2048,
        .max_texel_buffer_elements = 1 << 26,
        .sample_counts = 1 | 2 | 4 | 8,
        .max_lod_bias = 16,
        .max_buffer_range = 1 << 30,
        .buffer_alignment = 16,
        .max_set_descriptors = 1 << 20,
        .max_vertex_attributes = hal::kMaxVertexAttributes,
        .max_varying_locations = ir::kGenericLocations,
        .max_viewports = hal::kMaxViewports,
        .max_geometry_vertices = 256,
        .max_geometry_components = 1024,
        .max_geometry_invocations = 32,
        .max_point_size = kMaxPointSize,
        .max_line_width = kMaxPointSize,
        .subpixel_bits = 8,
        .subtexel_bits = 8,
        .max_shared_size = 32 << 10,
        .max_workgroup_invocations = 1024,
    };
}

Ref<hal::Device> open_device(int fd, std::string& error) {
    const auto node = make_ref<Node>(fd);
    if (!node->open(error))
        return {};
    if (Ref<drm::Buffer> table = node->allocate(BorderColors::kCount * sizeof(Color)))
        return new Device(node, std::move(table));
    error = "the GPU has no free memory";
    return {};
}

} // namespace

Device::Device(const Ref<Node>& open_node, Ref<drm::Buffer> border_table)
    : DeviceWith(open_node, describe_gpu(*open_node), amd::format_features),
      border_colors(new BorderColors(std::move(border_table))), amdgpu_(*open_node) {}

Ref<hal::Sampler> Device::create_sampler(const hal::SamplerDesc& desc) {
    return new Sampler(*border_colors, desc);
}

uint32_t Device::descriptor_size() const {
    return sizeof(DescriptorBytes);
}

void Device::write_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor, void* bytes) {
    auto& to = *static_cast<DescriptorBytes*>(bytes);
    if (kind == ir::ResourceKind::UniformBuffer || kind == ir::ResourceKind::StorageBuffer) {
        const hal::BufferRange& range = descriptor.buffer;
        const auto words = raw_descriptor(vulkan_tier::address_of(range), range.memory ? range.size : 0);
        to = {{words[0], words[1], words[2], words[3]}};
        return;
    }
    if (descriptor.view && kind != ir::ResourceKind::Sampler)
        to = static_cast<const View*>(descriptor.view)->descriptor(kind);
    else
        to = {};
    if (descriptor.sampler && (kind == ir::ResourceKind::Texture || kind == ir::ResourceKind::Sampler))
        to.sampler = static_cast<const Sampler*>(descriptor.sampler)->descriptor;
}

Ref<drm::Buffer> Device::geometry_ring() {
    const std::lock_guard lock(ring_mutex_);
    if (!geometry_ring_)
        geometry_ring_ = node->allocate(kGeometryRingBytes);
    if (!geometry_ring_)
        throw std::bad_alloc();
    return geometry_ring_;
}

Ref<hal::Program> Device::create_program(hal::ProgramDesc desc, std::string& error) {
    const bool needs_ring = std::ranges::count(desc.shaders, ir::Stage::Geometry, &ir::Shader::stage) > 0;
    return gpu_base::try_compile(error, [&]() -> Ref<hal::Program> {
        return new Program(*node, std::move(desc), needs_ring ? geometry_ring() : Ref<drm::Buffer>{});
    });
}

Ref<hal::Encoder> Device::create_encoder() {
    return new Encoder(*this);
}

vulkan_tier::QueryLayout Device::query_layout(hal::QueryType type) const {
    return layout_of(type, amdgpu_);
}

} // namespace tepui::amd

const tepui::hal::Plugin tepui_plugin = {"amdgpu", tepui::amd::open_device};
