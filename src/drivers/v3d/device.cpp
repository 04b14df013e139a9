#include "drivers/v3d/device.h"

#include "drivers/v3d/encoder.h"
#include "tepui/plugin.h"

#include <cstring>

namespace tepui::v3d {
namespace {

hal::Capabilities describe_gpu() {
    return {
        .name = "Tepui v3d (V3D 4.2)",
        .memory_size = 1 << 30,
        .max_image_size = kLargestFrame,
        .max_image_size_3d = 2048,
        .max_image_layers = 2048,
        .max_texel_buffer_elements = 1 << 27,
        .sample_counts = 1 | kSamples,
        .max_lod_bias = 15,
        .max_buffer_range = 1 << 30,
        .buffer_alignment = 16,
        .max_set_descriptors = 1 << 16,
        .max_vertex_attributes = kMostAttributes,
        .max_varying_locations = kMostVaryings / 4,
        .max_point_size = kLargestPoint,
        .max_line_width = 32,
        .subpixel_bits = 6,
        .subtexel_bits = 8,
        .max_shared_size = 32 << 10,
        .max_workgroup_invocations = 256,
    };
}

Ref<hal::Device> open_device(int fd, std::string& error) {
    using enum kernel::Parameter;
    const auto node = make_ref<Node>(fd);
    const uint64_t major = node->parameter(CoreIdentity0) >> 24 & 0xff,
                   minor = node->parameter(CoreIdentity1) & 0xf;
    if (major != 4 || minor != 2) {
        error = "the GPU is not a V3D 4.2";
        return {};
    }
    if (!node->parameter(HasSyncLists)) {
        error = "the kernel is too old: it needs lists of sync objects, as in Linux 5.16";
        return {};
    }
    const auto device = make_ref<Device>(node);
    if (device->order && device->fallbacks)
        return device;
    error = "the GPU has no memory";
    return {};
}

} // namespace

Device::Device(const Ref<Node>& open_node)
    : DeviceWith(open_node, describe_gpu(), features_of), kernel(*open_node),
      order(drm::SyncObject::create(*node, true)), fallbacks(allocate(sizeof(Fallbacks))),
      code_memory_(make_ref<vulkan_tier::SmallMemory>(node)) {
    if (fallbacks)
        new (fallbacks->map()) Fallbacks;
}

Ref<hal::Sampler> Device::create_sampler(const hal::SamplerDesc& desc) {
    return new Sampler(desc);
}

uint32_t Device::descriptor_size() const {
    return sizeof(Descriptor);
}

void Device::write_descriptor(ir::ResourceKind, const hal::Descriptor& descriptor, void* bytes) {
    const Descriptor own = Descriptor::of(descriptor);
    std::memcpy(bytes, &own, sizeof(own));
}

Ref<hal::Program> Device::create_program(hal::ProgramDesc desc, std::string& error) {
    return gpu_base::try_compile(
        error, [&] { return Ref<hal::Program>(new Program(node, code_memory_, std::move(desc))); });
}

Ref<hal::Encoder> Device::create_encoder() {
    return new Encoder(*this);
}

} // namespace tepui::v3d

const tepui::hal::Plugin tepui_plugin = {"v3d", tepui::v3d::open_device};
