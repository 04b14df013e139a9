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
// Every driver that gathers takes offsets up to this, and down to one further from zero.
constexpr int kMaxGatherOffset = 31;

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

enum class Feature : uint8_t {
#define FEATURE(name) name,
#include "tepui/features.def"
#undef FEATURE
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
    int32_t max_texel_offset = 7; // the least is one further from zero

    uint32_t max_buffer_range = 0;
    uint32_t buffer_alignment = 0; // of the offsets of uniform, storage and texel buffers
    // Bytes: for all stages together, and what a vertex shader can read of them.
    uint32_t max_constants_size = 128 << 10, max_vertex_constants_size = 64 << 10;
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
