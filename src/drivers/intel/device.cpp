#include "drivers/intel/encoder.h"
#include "drm/sync_object.h"
#include "tepui/plugin.h"

#include <i915_drm.h>

namespace tepui::intel {

namespace {

// Shaders and scratch are 32-bit offsets from a base of zero, and the vertex cache tells only such addresses
// apart.
constexpr uint64_t kFirstAddress = 1 << 20, kEndAddress = 0xffff0000;
constexpr uint64_t kTicksPerMicrosecond = 12, kNanosecondsPerMicrosecond = 1000;
// The GT2 parts of Skylake, Kaby Lake, Coffee Lake and Comet Lake, whose threads and caches are alike.
constexpr int kDevices[] = {0x1912, 0x1916, 0x191b, 0x191d, 0x191e, 0x5912, 0x5916, 0x5917, 0x591b, 0x591d,
                            0x591e, 0x3e91, 0x3e92, 0x3e98, 0x3e9b, 0x3ea0, 0x9b41, 0x9bc4, 0x9bc5};

class Gpu final : public vulkan_tier::Gpu {
public:
    explicit Gpu(int fd) : vulkan_tier::Gpu(fd, kFirstAddress, kEndAddress) {}

    int parameter(int which) const {
        int value = 0;
        drm_i915_getparam request = {which, &value};
        return ioctl(DRM_IOCTL_I915_GETPARAM, &request) == 0 ? value : 0;
    }

private:
    uint32_t create_object(uint64_t size) override {
        drm_i915_gem_create request = {.size = size};
        return ioctl(DRM_IOCTL_I915_GEM_CREATE, &request) == 0 ? request.handle : 0;
    }

    // The GPU shares the last cache with the CPU, so a cached mapping is coherent.
    std::optional<drm::Placement> locate(uint32_t handle) override {
        drm_i915_gem_mmap_offset request = {.handle = handle, .flags = I915_MMAP_OFFSET_WB};
        if (ioctl(DRM_IOCTL_I915_GEM_MMAP_OFFSET, &request) != 0)
            return std::nullopt;
        return drm::Placement{request.offset};
    }
};

hal::Capabilities describe_gpu() {
    using enum hal::Feature;
    return {
        .name = "Tepui intel (Gen9)",
        .features = {GeometryShaders, LayerFromVertexShader, Predication, DynamicResourceIndexing,
                     RobustAccess, StencilExport, DualSourceBlend, DepthClamp, Polygons, AnyRestartIndex,
                     LineStipple, SampleShading, Timestamps},
        .memory_size = uint64_t{2} << 30,
        .max_image_size = 16384,
        .max_image_size_3d = 2048,
        .max_image_layers = kMostLayers,
        .max_texel_buffer_elements = 1 << 27,
        .sample_counts = 1 | 2 | 4 | 8,
        .max_lod_bias = 15,
        .max_buffer_range = 1 << 30,
        .buffer_alignment = kRegisterBytes, // as pushed ranges need
        .max_set_descriptors = 1 << 16,
        .max_vertex_attributes = 16,
        .max_varying_locations = 28,
        .max_viewports = hal::kMaxViewports,
        .max_geometry_vertices = 256,
        .max_geometry_components = 1024,
        .max_geometry_invocations = 32,
        .max_point_size = 255,
        .max_line_width = 7,
        .subpixel_bits = 8,
        .subtexel_bits = 8,
        .max_shared_size = 64 << 10,
        .max_workgroup_invocations = 256,
    };
}

class Device final : public vulkan_tier::DeviceWith<Image, View> {
public:
    explicit Device(const Ref<Gpu>& open_gpu) : DeviceWith(open_gpu, describe_gpu(), features_of) {}

    Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc) override { return new Sampler(desc); }
    Ref<hal::Encoder> create_encoder() override { return new Encoder(*this); }

    uint32_t descriptor_size() const override { return sizeof(Descriptor); }
    void write_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor, void* bytes) override {
        *static_cast<Descriptor*>(bytes) = describe_resource(kind, descriptor);
    }

    Ref<hal::Program> create_program(hal::ProgramDesc desc, std::string& error) override {
        return gpu_base::try_compile(
            error, [&]() -> Ref<hal::Program> { return new Program(gpu, std::move(desc)); });
    }

    uint64_t timestamp() override {
        drm_i915_reg_read request = {.offset =
                                         static_cast<uint32_t>(Register::Timestamp) | I915_REG_READ_8B_WA};
        gpu.ioctl(DRM_IOCTL_I915_REG_READ, &request);
        return request.val * kNanosecondsPerMicrosecond / kTicksPerMicrosecond;
    }

private:
    vulkan_tier::QueryLayout query_layout(hal::QueryType type) const override {
        if (type != hal::QueryType::Timestamp)
            return kQueryLayout;
        constexpr uint64_t kTick = (kNanosecondsPerMicrosecond << 32) / kTicksPerMicrosecond;
        return {.size = kQueryLayout.size,
                .end = kQueryLayout.end,
                .scale = kTick >> 32,
                .scale_fraction = static_cast<uint32_t>(kTick)};
    }
};

Ref<hal::Device> open_device(int fd, std::string& error) {
    constexpr int kMapsByOffset = 4;
    const auto gpu = make_ref<Gpu>(fd);
    if (!std::ranges::count(kDevices, gpu->parameter(I915_PARAM_CHIPSET_ID)))
        error = "the GPU is not a GT2 of Gen9";
    else if (gpu->parameter(I915_PARAM_MMAP_GTT_VERSION) < kMapsByOffset ||
             !gpu->parameter(I915_PARAM_HAS_EXEC_FENCE_ARRAY))
        error = "the kernel is too old: it needs mappings by offset, as in Linux 5.6";
    else
        return new Device(gpu);
    return {};
}

} // namespace

} // namespace tepui::intel

const tepui::hal::Plugin tepui_plugin = {"i915", tepui::intel::open_device};
