#include "drivers/gles2_tier/device.h"
#include "drivers/lima/image.h"
#include "drivers/lima/renderer.h"
#include "tepui/plugin.h"

#include <unistd.h>

namespace tepui::lima {

namespace {

constexpr gles2_tier::GeometryLimits kGeometryLimits{
    .max_stride = UINT16_MAX, .needs_index_bounds = true, .shades_flat = false, .has_logic_ops = false};

// The GPU has no memory of its own.
hal::Capabilities list_capabilities() {
    return {.name = "Tepui lima (Mali-400)",
            .features = {hal::Feature::Derivatives, hal::Feature::FragDepth, hal::Feature::AnyRestartIndex},
            .memory_size = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
            .max_image_size = kMaxImageSize,
            .max_image_size_3d = 256,
            .max_image_layers = 6,
            .max_lod_bias = 15,
            .max_buffer_range = 1 << 30,
            .buffer_alignment = kVectorBytes,
            .max_constants_size = kMaxConstantWords * sizeof(uint32_t),
            .max_vertex_constants_size = kMaxVertexConstantWords * sizeof(uint32_t),
            .max_slots = kMaxTextures,
            .max_vertex_textures = 0,
            .max_vertex_attributes = kMaxAttributes,
            .max_varying_locations = kMaxVaryings,
            .max_color_attachments = 1,
            .max_point_size = kMaxPointSize,
            .max_line_width = kMaxPointSize,
            .subpixel_bits = kSubpixelBits,
            .subtexel_bits = 4};
}

class Device final : public gles2_tier::Device {
public:
    explicit Device(const Engine& engine)
        : gles2_tier::Device(engine.node, kGeometryLimits), renderer_(engine, jobs) {}

    const hal::Capabilities& capabilities() const override { return capabilities_; }
    gles2_tier::Renderer& renderer() override { return renderer_; }
    Ref<hal::Image> create_image(const hal::ImageDesc& desc) override { return make_ref<Image>(desc); }

    hal::FormatFeatures format_features(Format format) const override {
        using enum hal::FormatFeature;
        hal::FormatFeatures features;
        features.set(Vertex, find_attribute_format(format).has_value());
        const ImageFormat* image = find_image_format(format);
        if (image)
            features |= {Sampled, Filtered};
        if (image && image->pixel)
            features |= describe(format).is_depth_stencil() ? DepthStencilAttachment
                                                            : hal::FormatFeatures{ColorAttachment, Blended};
        return features;
    }

    Ref<hal::Program> create_program(hal::ProgramDesc desc, std::string& error) override {
        try {
            return make_ref<Program>(*node, std::move(desc));
        } catch (const Unsupported& unsupported) {
            error = unsupported.reason;
            return {};
        }
    }

private:
    const hal::Capabilities capabilities_ = list_capabilities();
    Renderer renderer_;
};

// The context goes when the node is closed.
Ref<hal::Device> open_device(int fd, std::string& error) {
    const auto node = make_ref<Node>(fd);
    const uint64_t processors = node->parameter(kernel::Parameter::FragmentProcessors).value_or(0);
    if (node->parameter(kernel::Parameter::Gpu) != kernel::kMali400 || !processors ||
        processors > kernel::kMaxFragmentProcessors) {
        error = "the GPU is not a Mali-400";
        return {};
    }
    kernel::Context context{};
    const std::optional<Node::Heap> heap = node->create_heap();
    if (!heap || node->call(kernel::Command::CreateContext, context) != 0) {
        error = "the kernel gave no context, or no heap that grows (which needs Linux 5.7)";
        return {};
    }
    return make_ref<Device>(Engine{node, context.id, static_cast<uint32_t>(processors), *heap});
}

} // namespace

} // namespace tepui::lima

const tepui::hal::Plugin tepui_plugin = {"lima", tepui::lima::open_device};
