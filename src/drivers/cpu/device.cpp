#include "drivers/cpu/device.h"
#include "drivers/cpu/command/encoder.h"
#include "drivers/cpu/geometry/tessellator.h"
#include "drivers/cpu/queue/queue.h"
#include "drivers/cpu/queue/shared_timeline.h"
#include "drivers/cpu/resource/dma_buf.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

// Programs wait in loops with a timeout of a microsecond, and each time that one wakes it takes a worker's
// CPU. Both APIs let a timeout be rounded up.
constexpr uint64_t kShortestWait = 4'000'000;

hal::Capabilities describe_capabilities() {
    using enum hal::Feature;
    return {
        .name = strprintf("Tepui CPU (%u lanes)", vector_lanes()),
        .is_cpu = true,
        .features = {Integers,
                     Derivatives,
                     TextureLod,
                     FragDepth,
                     OcclusionQueries,
                     Compute,
                     GeometryShaders,
                     Tessellation,
                     Capture,
                     LayerFromVertexShader,
                     Predication,
                     IndirectCount,
                     PipelineStatistics,
                     DescriptorSets,
                     DynamicResourceIndexing,
                     NonUniformResourceIndexing,
                     DeviceAddresses,
                     StoresInGraphics,
                     Float64,
                     Int64,
                     SmallTypes,
                     FloatAtomics,
                     Subgroups,
                     ShaderClock,
                     RobustAccess,
                     FramebufferFetch,
                     PixelInterlock,
                     StencilExport,
                     IndependentBlend,
                     DualSourceBlend,
                     AdvancedBlend,
                     LogicOp,
                     DepthClamp,
                     DepthBiasClamp,
                     DepthBounds,
                     PolygonModes,
                     Polygons,
                     AnyRestartIndex,
                     LineStipple,
                     LineStyles,
                     SampleShading,
                     ClipAndCullDistances,
                     CubeArrays,
                     Anisotropy,
                     MinMaxFilters,
                     Timestamps,
                     SharedMemory,
                     SharedTimelines,
                     MirrorClamp,
                     StreamsOfStrips,
                     HostMemory,
                     StippledRectangles},
        .memory_size = usable_memory(),
        .max_image_size = 1 << (hal::kMaxMipLevels - 1),
        .max_image_size_3d = 2048,
        .max_image_layers = 2048,
        .max_texel_buffer_elements = 1 << 26,
        .sample_counts = 2 * kMaxSamples - 1,
        .max_lod_bias = 16,
        .max_anisotropy = 16,
        .max_texel_offset = 31,
        .max_buffer_range = 1 << 30,
        .buffer_alignment = 16,
        .max_constants_size = Program::kMaxConstantsSize,
        .max_slots = hal::kMaxSlots,
        .max_set_descriptors = 1 << 20,
        .max_vertex_attributes = hal::kMaxVertexAttributes,
        .max_varying_locations = ir::kGenericLocations,
        .max_color_attachments = hal::kMaxColorAttachments,
        .max_viewports = hal::kMaxViewports,
        .max_geometry_vertices = 1024,
        .max_geometry_components = 1024,
        .max_geometry_invocations = kMaxGeometryInvocations,
        .max_tessellation_level = kMaxTessellationLevel,
        .max_point_size = kMaxPointSize,
        .max_line_width = kMaxLineWidth,
        .subpixel_bits = kSubpixelBits,
        .subtexel_bits = 8,
        .max_shared_size = 32 << 10,
        .max_workgroup_invocations = 1024,
        .max_workgroup_count = 65535,
        .subgroup_size = vector_lanes(),
        .min_subgroup_size = std::min(vector_lanes(), simd::kMaxLanes / 2),
    };
}

class Device final : public hal::Device {
public:
    const hal::Capabilities& capabilities() const override { return capabilities_; }
    hal::FormatFeatures format_features(Format format) const override { return cpu::format_features(format); }

    Ref<hal::Memory> allocate(uint64_t size) override { return allocate_memory(size); }
    Ref<hal::Memory> import_host_memory(void* pages, uint64_t size) override {
        return wrap_memory(pages, size);
    }
    Ref<hal::Memory> allocate_shareable(uint64_t size) override { return cpu::allocate_shareable(size); }
    Ref<hal::Memory> import_memory(int fd, uint64_t size) override { return cpu::import_memory(fd, size); }
    bool can_allocate_dma_bufs() const override { return cpu::can_allocate_dma_bufs(); }
    Ref<hal::Memory> allocate_dma_buf(uint64_t size) override { return cpu::allocate_dma_buf(size); }
    Ref<hal::Memory> import_dma_buf(int fd, uint64_t size) override { return cpu::import_dma_buf(fd, size); }
    Ref<hal::Image> create_image(const hal::ImageDesc& desc) override { return cpu::create_image(desc); }
    Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc) override {
        return cpu::create_sampler(desc);
    }

    Ref<hal::View> create_view(hal::Image* image, const hal::ViewDesc& desc) override {
        return cpu::create_view(image, desc);
    }

    Ref<hal::View> create_buffer_view(const hal::BufferRange& range, Format format,
                                      const Swizzle4& swizzle) override {
        return cpu::create_buffer_view(range, format, swizzle);
    }

    uint32_t descriptor_size() const override { return sizeof(Descriptor); }

    void write_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor, void* bytes) override {
        *static_cast<Descriptor*>(bytes) = make_descriptor(kind, descriptor);
    }

    Ref<hal::Program> create_program(hal::ProgramDesc desc, std::string&) override {
        return make_ref<Program>(std::move(desc));
    }

    Ref<hal::QueryPool> create_query_pool(hal::QueryType type, uint32_t count) override {
        return make_ref<QueryPool>(type, count);
    }

    Ref<hal::Encoder> create_encoder() override { return make_ref<Encoder>(); }
    Ref<hal::Queue> create_queue() override { return make_ref<Queue>(*scheduler_); }
    Ref<hal::Timeline> create_timeline(uint64_t value) override {
        return make_ref<Timeline>(*scheduler_, value);
    }
    Ref<hal::Timeline> open_shared_timeline(int fd) override {
        return cpu::open_shared_timeline(*scheduler_, fd);
    }
    uint64_t timestamp() override { return cpu::timestamp(); }

    hal::WaitResult wait(std::span<const hal::TimelinePoint> points, bool any, uint64_t timeout_ns) override {
        const auto is_reached = [](const hal::TimelinePoint& point) {
            return point.timeline->value() >= point.value;
        };
        const auto is_over = [&] {
            return any ? std::ranges::any_of(points, is_reached) : std::ranges::all_of(points, is_reached);
        };
        if (!is_over() &&
            (timeout_ns == 0 || !workers::wait_until(is_over, std::max(timeout_ns, kShortestWait))))
            return hal::WaitResult::Timeout;
        return scheduler_->lost ? hal::WaitResult::DeviceLost : hal::WaitResult::Reached;
    }

private:
    const hal::Capabilities capabilities_ = describe_capabilities();
    const Ref<Scheduler> scheduler_ = make_ref<Scheduler>();
};

} // namespace

Ref<hal::Device> create_device() {
    return make_ref<Device>();
}

} // namespace tepui::cpu
