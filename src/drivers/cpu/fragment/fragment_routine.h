#pragma once

#include "drivers/cpu/geometry/vertex_routine.h"
#include "drivers/cpu/raster/tile_layout.h"
#include "tepui/state.h"

namespace tepui::cpu {

// An entry of a quad list: the quad's offset in a plane, and above it four bits of coverage for each sample.
// The samples that it has no room for are in the same bits of a second list.
constexpr unsigned kQuadCoverageShift = 16;
constexpr unsigned kEntrySamples = 4;

// Whole quads of one row, by their offsets in a plane. The length is a multiple of the widest vector.
struct Span {
    uint16_t begin;
    uint16_t end;
};

// The state that generated code reads and is not specialised for.
struct FragmentConstants {
    struct Stencil {
        uint32_t reference;
        uint32_t compare_mask;
        uint32_t write_mask;
    };

    std::array<float, 4> blend;
    std::array<Stencil, 2> stencil; // by hal::Face
    float min_depth;
    float max_depth;
    float min_depth_bound;
    float max_depth_bound;
};

// One batch of one tile. No two quads of a vector are at the same position.
struct FragmentJob {
    const Bindings* bindings;
    const FragmentConstants* constants;
    uint8_t* planes;
    const void* batch; // quad entries, padded to a whole vector; or Spans
    const uint32_t* later_samples;
    const Primitive* const* primitives; // one for each quad; or the one that all spans belong to
    uint64_t* samples_passed;
    uint32_t count;
    uint32_t sample; // the one to shade, if the shader runs per sample
    float tile_x;
    float tile_y;
    float sample_x; // its position in the pixel
    float sample_y;
};

enum class Batch : uint8_t { Quads, Spans };

struct StencilKey {
    hal::CompareOp compare = hal::CompareOp::Always;
    hal::StencilOp fail = hal::StencilOp::Keep;
    hal::StencilOp depth_fail = hal::StencilOp::Keep;
    hal::StencilOp pass = hal::StencilOp::Keep;

    bool writes() const {
        return fail != hal::StencilOp::Keep || depth_fail != hal::StencilOp::Keep ||
               pass != hal::StencilOp::Keep;
    }
    bool operator==(const StencilKey&) const = default;
};

// What a fragment shader does to the tests around it.
struct FragmentEffects {
    FragmentEffects() = default;
    FragmentEffects(const ir::Shader& shader, const compiler::ShaderUsage& usage);

    bool forces_early_tests = false;
    bool needs_late_tests = false; // it gives a depth or a stencil reference, or can be observed
    bool changes_coverage = false;
    bool runs_per_sample = false;
    bool is_interlocked = false;
    uint8_t colors_written = 0;
    uint8_t colors_read = 0;
};

// Of what the shader wrote.
enum class Override : uint8_t { AlphaToOne, NoSampleMask };

// State that has no effect holds its default here, so that it makes no variant.
struct FragmentKey {
    TileLayout layout;
    std::array<hal::AttachmentBlend, hal::kMaxColorAttachments> blend;
    hal::LogicOp logic_op = hal::LogicOp::Copy;
    hal::CompareOp depth_compare = hal::CompareOp::Always;
    bool depth_write = false;
    bool depth_bounds = false;
    std::array<StencilKey, 2> stencil; // by hal::Face
    uint8_t sample_mask = 0;
    bool per_sample = false;
    bool alpha_to_coverage = false;
    Flags<Override, uint8_t> overrides;
    bool counts_samples = false;
    bool smooth = false; // primitives have a Smoothing

    bool uses_depth() const { return depth_compare != hal::CompareOp::Always || depth_write || depth_bounds; }
    bool uses_stencil() const { return stencil != std::array<StencilKey, 2>{}; }
    bool writes_stencil() const { return stencil[0].writes() || stencil[1].writes(); }
    uint8_t fetched_attachments(const FragmentEffects& effects) const;
    bool operator==(const FragmentKey&) const = default;
};

struct FragmentShader {
    const ir::Shader* shader; // null for a program without one
    const ShaderEnvironment& environment;
    const FragmentEffects& effects;
    const VertexFormat& vertex_format;
};

// One loop over a FragmentJob: interpolation, the depth and stencil tests, the shader and blending. Both
// kinds of batch give the same bits.
void build_fragment_routine(simd::Builder& b, const FragmentShader& shader, const FragmentKey& key,
                            Batch batch);

} // namespace tepui::cpu
