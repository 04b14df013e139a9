#pragma once

#include "util/flags.h"

#include <array>
#include <string>

namespace tepui::hal {

// No driver offers more than these, so arrays on both sides of the interface can have a fixed size.
constexpr unsigned kMaxColorAttachments = 8;
constexpr unsigned kMaxVertexAttributes = 32;
constexpr unsigned kMaxVertexBuffers = 32;
constexpr unsigned kMaxSets = 8;
constexpr unsigned kMaxSlots = 128; // of each kind
constexpr unsigned kMaxMipLevels = 15;
constexpr unsigned kMaxViewports = 16;
constexpr unsigned kMaxPatchSize = 32;
constexpr unsigned kMaxCaptureBuffers = 4;
constexpr unsigned kMaxStreams = 4;

enum class FormatFeature : uint8_t {
    Sampled,
    Filtered,
    ColorAttachment,
    Blended,
    DepthStencilAttachment,
    Storage,
    StorageAtomic,
    Vertex,
    TexelBuffer,
    StorageTexelBuffer,
};
using FormatFeatures = Flags<FormatFeature>;

// A driver with none of them is in the tier of GLES 2.
enum class Feature : uint8_t {
    // Integer shaders, attributes and formats, and the rest of the tier of GLES 3: uniform buffers,
    // instancing,
    // list restart, array and shadow textures, every texture function, and layered attachments.
    Integers,
    Derivatives,
    TextureLod, // explicit levels and gradients in fragment shaders
    FragDepth,
    OcclusionQueries,
    Compute,         // with storage buffers, images, atomics and indirect commands
    GeometryShaders, // with adjacency, streams, and the outputs Layer, ViewportIndex and PrimitiveId
    Tessellation,
    Capture,               // transform feedback, and the queries that count primitives
    LayerFromVertexShader, // and from the evaluation shader; ViewportIndex too
    Predication,
    IndirectCount,
    PipelineStatistics,
    DescriptorSets,
    DynamicResourceIndexing,    // of arrays of textures and buffers, by a value that is uniform in the draw
    NonUniformResourceIndexing, // and ProgramDesc::changing_sets
    DeviceAddresses,
    StoresInGraphics, // stores and atomics in every graphics stage
    // Outside its range, a buffer or a view reads zero and takes no write; and VertexLayout::zero_outside.
    RobustAccess,
    Float64,
    Int64,      // with atomics, in buffers and images
    SmallTypes, // 8-bit and 16-bit arithmetic and storage
    FloatAtomics,
    Subgroups,
    ShaderClock,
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
    PolygonModes, // with edge flags
    LineStyles,   // every LineMode, stipple and smooth points
    SampleShading,
    ClipAndCullDistances,
    CubeArrays,
    Anisotropy,
    MinMaxFilters,
    Timestamps,
    SharedMemory,       // Device::allocate_shareable and import_memory
    SharedTimelines,    // Device::open_shared_timeline
    MirrorClamp,        // Wrap::MirrorClamp and Wrap::MirrorClampToBorder
    StreamsOfStrips,    // a geometry shader may give lines and triangles to every stream
    HostMemory,         // Device::import_host_memory
    StippledRectangles, // stipple in LineMode::Rectangular and Smooth is measured along the line
};

// All that GL and Vulkan derive their versions, extensions and limits from.
struct Capabilities {
    std::string name; // "Tepui", the driver, and its vector width or GPU
    bool is_cpu = false;
    Flags<Feature, uint64_t> features;
    uint64_t memory_size = 0;

    uint32_t max_image_size = 0; // 1D, 2D, cube, and attachments
    uint32_t max_image_size_3d = 0;
    uint32_t max_image_layers = 0;
    uint32_t max_texel_buffer_elements = 0;
    uint32_t sample_counts = 1; // the counts, or-ed together
    float max_lod_bias = 0;
    float max_anisotropy = 1;

    uint32_t max_buffer_range = 0;
    uint32_t buffer_alignment = 0;   // of the offsets of uniform, storage and texel buffers
    uint32_t max_constants_size = 0; // bytes, for all stages together
    uint32_t max_slots = 0;
    uint32_t max_vertex_textures = kMaxSlots;
    uint32_t max_set_descriptors = 0;

    uint32_t max_vertex_attributes = 0;
    uint32_t max_varying_locations = 0;
    uint32_t max_color_attachments = 0;
    uint32_t max_viewports = 1;
    uint32_t max_geometry_vertices = 0;
    uint32_t max_geometry_components = 0; // in all the vertices of an invocation
    uint32_t max_geometry_invocations = 0;
    uint32_t max_tessellation_level = 0;
    float max_point_size = 1;
    float max_line_width = 1;
    uint32_t subpixel_bits = 0;
    uint32_t subtexel_bits = 0;

    uint32_t max_shared_size = 0;
    uint32_t max_workgroup_invocations = 0;
    uint32_t max_workgroup_count = 0;
    uint32_t subgroup_size = 0;
    uint32_t min_subgroup_size = 0; // if ProgramDesc::subgroup_size may ask for less
};

} // namespace tepui::hal
