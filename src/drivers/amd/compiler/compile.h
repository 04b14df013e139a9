#pragma once

#include "drivers/amd/compiler/abi.h"
#include "drivers/gpu_base/compile_error.h"
#include "drivers/vulkan_tier/program.h"

namespace tepui::amd {

using gpu_base::CompileError;

// Each mask has a bit for each location.
struct AttributeKey {
    uint32_t per_instance = 0;
    uint32_t divided = 0; // those of them whose divisor is more than 1
    uint32_t rebased = 0; // whose buffer does not start at vertex 0
    // The formats of those that the hardware cannot fetch whole.
    std::array<Format, hal::kMaxVertexAttributes> by_bytes{};

    bool operator==(const AttributeKey&) const = default;
};

struct VertexKey {
    AttributeKey attributes;
    bool exports_point_size = false;
    bool captures = false;
    uint8_t drawn_stream = 0;

    bool operator==(const VertexKey&) const = default;
};

// A smooth line is rasterised with these, although its pass has one.
constexpr unsigned kSmoothingSamples = 8;

struct PixelKey {
    std::array<ExportFormat, hal::kMaxColorAttachments> formats{}; // by attachment
    // For attachments of integers that are narrower than their export, the bits of a colour.
    std::array<uint8_t, hal::kMaxColorAttachments> clamped_bits{};
    uint8_t samples = 1;
    bool dual_source = false;
    bool flips_y = false;
    bool per_sample = false;
    bool alpha_to_one = false;
    bool exports_mask = false;
    // These two multiply alpha by the part of the pixel that is covered.
    bool smooths_lines = false;
    bool smooths_points = false;
    uint8_t integer_colors = 0; // the attachments whose alpha is left alone, if any is changed

    unsigned color_count() const { return formats.size() - std::ranges::count(formats, ExportFormat::None); }
    bool operator==(const PixelKey&) const = default;
};

struct ShaderKey {
    VertexKey vertex;
    PixelKey pixel;

    bool operator==(const ShaderKey&) const = default;
};

// One of a pixel shader's inputs: a location, taken flat or interpolated.
struct Varying {
    uint32_t location = 0;
    bool is_flat = false;

    bool operator==(const Varying&) const = default;
};
constexpr uint32_t kPointCoordLocation = ir::builtin_location(ir::Builtin::PointCoord);
constexpr uint32_t kPrimitiveIdLocation = ir::builtin_location(ir::Builtin::PrimitiveId);

// The geometry shader, or else the vertex shader.
const vulkan_tier::LinkedStage& last_vertex_stage(const vulkan_tier::LinkedProgram& program);
// Whether the fragment shader reads the number of a primitive that no geometry shader has made.
bool numbers_primitives(const vulkan_tier::LinkedProgram& program);
// The fragment shader's inputs, and the locations that the vertex stage exports for them, in order.
std::vector<Varying> varyings_of(const vulkan_tier::LinkedProgram& program, const PixelKey& key = {});
std::vector<uint32_t> parameters_of(const vulkan_tier::LinkedProgram& program);
// The locations that the vertex shader reads.
uint32_t attribute_mask(const vulkan_tier::LinkedProgram& program);
// The second and later positions, as the vertex stage exports them.
PaClVsOutCntl position_outputs(const vulkan_tier::LinkedProgram& program, const VertexKey& key);
bool writes(const compiler::ShaderUsage& usage, ir::Builtin builtin);
// The buffers that a shader captures to.
unsigned capture_mask(const ir::Shader& shader);
// The components of the depth export.
unsigned depth_export_mask(const compiler::ShaderUsage& usage, const PixelKey& key);
bool discards(const compiler::ShaderUsage& usage, const PixelKey& key);
// Whether the shader must have room for a colour that it does not export: the hardware discards nothing
// without some export.
bool needs_empty_export(const compiler::ShaderUsage& usage, const PixelKey& key);

struct Binary {
    std::vector<uint8_t> bytes; // the code, and then its constants
    ShaderResources1 resources;
    uint32_t scratch_bytes = 0; // for each wave
    uint32_t enabled_inputs = 0, placed_inputs = 0;
    // Where the two words of the scratch memory's descriptor go.
    std::array<std::vector<uint32_t>, 2> scratch_words;
    std::string assembly; // if it was asked for
};

constexpr compiler::BackendOptions kBackendOptions{};

// The hardware always has a pixel shader, so this adds an empty one.
hal::ProgramDesc with_pixel_shader(hal::ProgramDesc desc);

// Code for one of the hardware's stages. With a geometry shader, the geometry stage also runs the vertex
// shader, and the vertex stage copies from the ring. Throws CompileError.
Binary compile(const vulkan_tier::LinkedProgram& program, ir::Stage stage, const ShaderKey& key,
               bool with_assembly);

// With usual state.
std::vector<hal::Listing> list(const vulkan_tier::LinkedProgram& program);

} // namespace tepui::amd
