#include "drivers/vc4/renderer.h"
#include "tepui/plugin.h"

#include <vc4_drm.h>

namespace tepui::vc4 {

namespace {

constexpr uint32_t kMaxStride = 255;
constexpr unsigned kVersionShift = 24, kRevisionMask = 0xf;

class Node final : public drm::Node {
public:
    using drm::Node::Node;

    uint64_t parameter(uint32_t which) const {
        drm_vc4_get_param request = {.param = which};
        return ioctl(DRM_IOCTL_VC4_GET_PARAM, &request) == 0 ? request.value : 0;
    }

private:
    uint32_t create_object(uint64_t size) override {
        drm_vc4_create_bo request = {.size = static_cast<uint32_t>(size)};
        return ioctl(DRM_IOCTL_VC4_CREATE_BO, &request) == 0 ? request.handle : 0;
    }

    std::optional<drm::Placement> locate(uint32_t handle) override {
        drm_vc4_mmap_bo request = {.handle = handle};
        if (ioctl(DRM_IOCTL_VC4_MMAP_BO, &request) != 0)
            return std::nullopt;
        return drm::Placement{request.offset};
    }
};

hal::Capabilities describe_gpu() {
    using enum hal::Feature;
    return {
        .name = "Tepui vc4 (VideoCore IV 2.1)",
        .features = {Derivatives, FragDepth, LogicOp, AnyRestartIndex},
        .memory_size = 256 << 20,
        .max_image_size = kMaxTextureSize,
        .max_image_layers = 1,
        .max_lod_bias = 15,
        .max_buffer_range = 256 << 20,
        .buffer_alignment = 16,
        .max_slots = kMaxTextures,
        .max_vertex_attributes = kMaxAttributes,
        .max_varying_locations = kMaxVaryings / 4,
        .max_color_attachments = 1,
        .max_point_size = 512,
        .max_line_width = 32,
        .subpixel_bits = 4,
        .subtexel_bits = 4,
    };
}

class Device final : public gles2_tier::Device {
public:
    explicit Device(Ref<drm::Node> open_node) : gles2_tier::Device(std::move(open_node), {kMaxStride}) {}

    const hal::Capabilities& capabilities() const override { return capabilities_; }
    hal::FormatFeatures format_features(Format format) const override { return vc4::format_features(format); }
    Ref<hal::Image> create_image(const hal::ImageDesc& desc) override { return new Image(desc); }
    Ref<hal::View> create_view(hal::Image* image, const hal::ViewDesc& desc) override {
        return new View(image, desc);
    }
    gles2_tier::Renderer& renderer() override { return renderer_; }

    Ref<hal::Program> create_program(hal::ProgramDesc desc, std::string& error) override {
        return gpu_base::try_compile(
            error, [&]() -> Ref<hal::Program> { return new Program(*node, std::move(desc)); });
    }

private:
    const hal::Capabilities capabilities_ = describe_gpu();
    Renderer renderer_{*this};
};

Ref<hal::Device> open_device(int fd, std::string& error) {
    const auto node = make_ref<Node>(fd);
    if (node->parameter(DRM_VC4_PARAM_V3D_IDENT0) >> kVersionShift != 2 ||
        (node->parameter(DRM_VC4_PARAM_V3D_IDENT1) & kRevisionMask) != 1)
        error = "the GPU is not a VideoCore IV 2.1";
    else if (!node->parameter(DRM_VC4_PARAM_SUPPORTS_BRANCHES) || !drm::SyncObject::create(*node))
        error = "the kernel is too old: it needs branches in shaders and sync objects, as in Linux 4.18";
    else
        return new Device(node);
    return {};
}

} // namespace

} // namespace tepui::vc4

const tepui::hal::Plugin tepui_plugin = {"vc4", tepui::vc4::open_device};
