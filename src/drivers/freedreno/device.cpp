#include "drivers/freedreno/device.h"

#include "drivers/freedreno/descriptors.h"
#include "drivers/freedreno/encoder.h"
#include "drivers/gpu_base/compile_error.h"
#include "tepui/plugin.h"
#include "util/options.h"

#include <cstring>

namespace tepui::freedreno {

namespace {

constexpr uint64_t kAddressableBytes = uint64_t{4} << 30;
constexpr uint64_t kSecond = 1000000000;

hal::Capabilities describe_gpu() {
    using enum hal::Feature;
    return {
        .name = "Tepui freedreno (Adreno 630)",
        .features = {LayerFromVertexShader, DynamicResourceIndexing, StencilExport, DualSourceBlend,
                     DepthClamp, AnyRestartIndex, SampleShading, CubeArrays, Timestamps},
        .memory_size = std::min(usable_memory() / 2, kAddressableBytes),
        .max_image_size = kLargestImage,
        .max_image_size_3d = 2048,
        .max_image_layers = 2048,
        .max_texel_buffer_elements = 1 << 27,
        .sample_counts = 1 | 2 | 4,
        .max_lod_bias = 15,
        .max_buffer_range = 1 << 27,
        .buffer_alignment = kPitchUnit,
        .max_set_descriptors = 1 << 16,
        .max_vertex_attributes = hal::kMaxVertexAttributes,
        // The rest of a vertex's words are for the built-in outputs.
        .max_varying_locations = 28,
        .max_point_size = kLargestPoint,
        .max_line_width = kWidestLine,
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
    return new Device(node);
}

} // namespace

Device::Device(const Ref<Node>& open_node)
    : DeviceWith(open_node, describe_gpu(), freedreno::format_features), gpu_node(*open_node),
      private_memories_(make_ref<PrivateMemories>(open_node)) {}

Ref<hal::Sampler> Device::create_sampler(const hal::SamplerDesc& desc) {
    return new Sampler(desc);
}

uint32_t Device::descriptor_size() const {
    return sizeof(DescriptorPair);
}

void Device::write_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor, void* bytes) {
    const DescriptorPair pair = descriptor_pair(kind, descriptor);
    std::memcpy(bytes, &pair, sizeof(pair));
}

Ref<hal::Program> Device::create_program(hal::ProgramDesc desc, std::string& error) {
    return gpu_base::try_compile(
        error, [&]() -> Ref<hal::Program> { return new Program(*private_memories_, std::move(desc)); });
}

Ref<hal::Encoder> Device::create_encoder() {
    return new Encoder(*this);
}

uint64_t Device::timestamp() {
    return static_cast<__uint128_t>(gpu_node.parameter(msm::Parameter::Clock).value_or(0)) * kSecond /
           kClockHertz;
}

vulkan_tier::QueryLayout Device::query_layout(hal::QueryType type) const {
    vulkan_tier::QueryLayout layout = {.size = sizeof(QuerySlot), .end = offsetof(QuerySlot, result)};
    if (type == hal::QueryType::Timestamp) {
        layout.scale = kSecond / kClockHertz;
        layout.scale_fraction = (kSecond % kClockHertz << 32) / kClockHertz;
    }
    return layout;
}

} // namespace tepui::freedreno

const tepui::hal::Plugin tepui_plugin = {"msm", tepui::freedreno::open_device};
