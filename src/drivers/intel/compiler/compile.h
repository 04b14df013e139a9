#pragma once

#include "drivers/gpu_base/compile_error.h"
#include "drivers/intel/hardware/commands.h"
#include "drivers/intel/hardware/instruction.h"
#include "drivers/vulkan_tier/program.h"
#include "format/format.h"
#include "util/bits.h"

namespace tepui::intel {

// A program that exceeds the hardware.
using gpu_base::CompileError;

constexpr unsigned kMostBindings = 240, kMostSamplers = 128, kMostPushedRanges = 3, kMostLayers = 2048;

constexpr bool is_buffer(ir::ResourceKind kind) {
    return kind == ir::ResourceKind::UniformBuffer || kind == ir::ResourceKind::StorageBuffer;
}

// An entry of a stage's binding table, or of its samplers.
struct Binding {
    enum Source : uint8_t {
        Resource,
        StoredImage, // for typed stores and atomics: each sample is a layer
        LoadedImage, // the same, in words if typed loads do not know the format
        Parameters,  // of an image, its four ChannelLayouts; of a sampler, its bias
        InTexels,    // a sampler for a rectangle texture, whose coordinates are not normalised
        Target,
        Constants,
        ConstantData,
        GroupCounts,
        Height, // of the attachments, as a float; it is only ever pushed
    };

    Source source = Resource;
    ir::ResourceKind kind = ir::ResourceKind::UniformBuffer;
    uint32_t set = 0;
    uint32_t binding = 0; // or the target's number
    uint32_t element = 0;

    auto operator<=>(const Binding&) const = default;
};

// Zeros, if the hardware unpacks the texel itself.
struct ChannelLayout {
    uint8_t first_bit = 0, bits = 0;
    ChannelType type = ChannelType::None;
    bool is_absent = false; // only of alpha, and for any format
};

// Bytes of a buffer that a thread finds in its registers. They start at a whole register.
struct PushedRange {
    Binding buffer;
    uint32_t start = 0, end = 0;

    uint32_t registers() const { return divide_up(end - start, kRegisterBytes); }
};

// Those that reach a fragment shader as flat attributes.
constexpr ir::Builtin kFlatBuiltins[] = {ir::Builtin::PrimitiveId, ir::Builtin::Layer,
                                         ir::Builtin::ViewportIndex};

// Which vector of a vertex in the URB holds each location.
class VertexMap {
public:
    VertexMap() = default;
    // With room for what the set-up unit gives a fragment shader that comes next.
    VertexMap(const compiler::ShaderUsage& usage, const compiler::ShaderUsage& fragment);

    // The word in the vertex, or nothing if it has no place.
    std::optional<unsigned> word(uint32_t location, unsigned component) const;
    // The same, but only where the fixed stages look. A fragment shader has its own copy of the layer and the
    // viewport.
    std::optional<unsigned> fixed_word(uint32_t location, unsigned component) const;
    unsigned vector_count() const { return first_varying_ + varyings_.size(); }
    uint8_t clip_mask() const { return (1 << clip_count_) - 1; }
    uint8_t cull_mask() const { return ((1 << cull_count_) - 1) << clip_count_; }

private:
    std::vector<uint32_t> varyings_; // their locations
    unsigned clip_count_ = 0, cull_count_ = 0, first_varying_ = 0;
};

// The state that a fragment shader's code depends on.
struct FragmentKey {
    uint8_t targets = 1; // a bit for each attachment of the pass
    uint8_t samples = 1;
    bool flips_y = false;
    bool per_sample = false;
    bool ignores_sample_mask = false;
    bool alpha_to_coverage = false;

    bool operator==(const FragmentKey&) const = default;
};

// The vertex fetcher gives a vertex shader its attributes in the order of their locations. Two vectors follow
// if it reads them: these, and then those.
enum DrawWord : uint8_t {
    BaseVertexWord,
    FirstInstanceWord,
    VertexWord,
    InstanceWord,
    DrawIndexWord,
    IndexedMaskWord
};

// The code for one number of lanes.
struct Kernel {
    unsigned lanes = 0;
    unsigned first_register = 0; // of the constants
    uint32_t scratch_bytes = 0;  // of a thread
    unsigned instructions = 0, spills = 0;
    std::vector<uint8_t> code;
};

// What a stage's state is made from.
struct CompiledStage {
    std::vector<Kernel> kernels; // the narrowest first
    std::vector<Binding> bindings, samplers;
    std::vector<uint8_t> constant_data;
    std::vector<PushedRange> pushed; // the rest is read from memory
    uint32_t pushed_registers = 0;
    bool has_side_effects = false;

    // Of a vertex shader.
    uint32_t attributes = 0; // a bit for each location
    unsigned draw_vectors = 0;
    std::optional<uint32_t> edge_flag_attribute;
    // Of a geometry shader: the bits that each vertex has for its cut or its stream.
    unsigned control_bits = 0;
    bool reads_primitive_id = false;
    // Of a fragment shader.
    FragmentTraits traits;
    uint32_t weights = 0;
    uint8_t written_targets = 0;
    bool has_second_color = false;
};

// A geometry shader's entry in the URB: a count, the control bits, and the vertices. In pairs of vectors.
struct GeometryEntry {
    unsigned control_pairs, vertex_pairs, total_pairs;

    GeometryEntry(const ir::ShaderInfo& info, const VertexMap& outputs, unsigned control_bits);
};

// Compiles the stages of a program, which must outlive it. It throws CompileError.
class Compiler {
public:
    explicit Compiler(const vulkan_tier::LinkedProgram& linked);

    const ir::Shader* shader(ir::Stage stage) const { return linked_[stage].shader.get(); }
    // The last before the rasteriser.
    ir::Stage last_stage() const {
        return shader(ir::Stage::Geometry) ? ir::Stage::Geometry : ir::Stage::Vertex;
    }
    const VertexMap& outputs(ir::Stage stage) const {
        return stage == ir::Stage::Vertex ? vertex_outputs_ : geometry_outputs_;
    }

    CompiledStage compile(ir::Stage stage, const FragmentKey& key = {}) const;
    std::vector<hal::Listing> listings() const;

private:
    unsigned room_for_constants(ir::Stage stage) const;

    const vulkan_tier::LinkedProgram& linked_;
    VertexMap vertex_outputs_, geometry_outputs_;
};

} // namespace tepui::intel
