#pragma once

#include "drivers/gpu_base/compile_error.h"
#include "drivers/v3d/hardware/instruction.h"
#include "drivers/v3d/hardware/tiling.h"
#include "drivers/vulkan_tier/program.h"
#include "util/bits.h"

namespace tepui::v3d {

using gpu_base::CompileError;

constexpr unsigned kMostAttributes = 16, kMostVaryings = 64;
constexpr float kLargestPoint = 512;
constexpr compiler::BackendOptions kBackendOptions = {.fuse_fma = false, .wide_multiply = false};

// A shader reads its uniforms as a stream, which the driver writes for each draw. Those that are about a
// resource name its binding.
enum class UniformKind : uint8_t {
    Literal,
    Constant,         // the word at this offset
    ConstantsAddress, // these four with the value added
    TableAddress,
    ScratchAddress,
    SharedAddress,
    ScratchStride,
    LoadAddress,  // of this offset in the buffer; or of zeros, if `detail` bytes do not fit there
    StoreAddress, // the same, or of a word that nothing reads
    LastOffset,   // at which this many bytes fit in the buffer, in steps of `detail`
    BufferSize,
    Texture,       // a LookupTexture with these flags; of the image as one row, if `detail` is set
    Sampler,       // a LookupSampler with these flags; `detail` is the sampler's binding
    ImageProperty, // an ImageProperty
    SamplerValue,  // a SamplerValue
    ViewportScale, // by axis, with the depth as the third
    DepthOffset,
    FlipScale, // from the rows of the target to those of the framebuffer
    FlipOffset,
    PointScale, // from the hardware's t of a point to the shader's
    PointOffset,
    BlendConstant, // by channel
    DrawValue,     // a DrawValue
    DrawValueAddress,
    WorkgroupCount, // by axis
};

// Pitches count texels.
enum class ImageProperty : uint8_t {
    Width,
    Height,
    Depth,
    Layers,
    Levels,
    Samples,
    RowPitch,
    LayerPitch,
    FirstTexel
};
enum class SamplerValue : uint8_t { Bias, MinLod, MaxLod };
enum class DrawValue : uint8_t { BaseVertex, IndexedBaseVertex, BaseInstance, DrawIndex };

struct Uniform {
    UniformKind kind = UniformKind::Literal;
    uint32_t value = 0;
    uint16_t binding = 0;
    uint16_t detail = 0;

    auto operator<=>(const Uniform&) const = default;
};

// One descriptor that a program uses.
struct Binding {
    ir::ResourceKind kind;
    uint32_t set;
    uint32_t index; // in the set, or the slot

    bool operator==(const Binding&) const = default;
};

struct Filters {
    bool minifies_linearly = false, magnifies_linearly = false;
    bool has_levels = false, blends_levels = false;

    bool any() const { return minifies_linearly || magnifies_linearly || blends_levels; }
    bool operator==(const Filters&) const = default;
};

// What the code depends on, of a texture, a sampler or an image that is bound.
struct ImageKey {
    bool is_null = false;
    bool is_raster = false;
    bool is_half = false;         // 16 bits hold its texels
    bool is_unaligned = false;    // of a buffer, whose state then starts some texels early
    bool has_three_words = false; // of a buffer, which is then read as single words
    bool is_unfiltered = false;   // by the texture unit
    bool has_seams = false;       // each face of a cube is filtered alone
    uint8_t clamped_axes = 0;
    Filters filters; // of a sampler that may meet an unfiltered texture
    Format stored = Format::Undefined;

    bool operator==(const ImageKey&) const = default;
};
using ImageKeys = std::vector<ImageKey>; // by binding

struct VertexKey {
    ImageKeys images;
    uint32_t swapped_attributes = 0; // whose red and blue are exchanged
    bool has_point_size = false;
    bool is_indirect = false;
    bool captures = false;

    bool operator==(const VertexKey&) const = default;
};

struct TargetKey {
    uint8_t words = 0; // that the shader writes; 0 without a target
    bool has_halves = false;
    // Where the shader does what the tile buffer cannot: converts to integers, blends, or applies the logic
    // op.
    Format format = Format::Undefined;
    hal::AttachmentBlend blend;

    bool operator==(const TargetKey&) const = default;
};

struct FragmentKey {
    ImageKeys images;
    std::array<TargetKey, kTargets> targets;
    uint8_t first_output = 0; // the location that goes to target 0
    std::optional<hal::LogicOp> logic_op;
    uint8_t clip_distances = 0;
    bool is_multisampled = false;
    bool masks_samples = false; // by the shader's SampleMask
    bool alpha_to_coverage = false;
    bool alpha_to_one = false;
    bool draws_points = false;
    bool skips_stores = false;

    bool operator==(const FragmentKey&) const = default;
};

// The format of integers in which the tile buffer holds one that it lacks; or that format itself.
Format format_of_target(Format format);

// From one workgroup's shared memory to the next one's.
inline uint32_t shared_stride(const ir::Shader& shader) {
    return align_up(shader.info.shared_size, sizeof(Color));
}

struct Kernel {
    std::vector<uint64_t> code;
    std::vector<Uniform> uniforms;
    std::vector<uint8_t> table; // of mem_constant
    bool has_four_threads = true;
    bool never_switches = false;
    bool writes_memory = false;
    uint32_t scratch_bytes = 0; // for each thread
    uint32_t spills = 0;

    // Of a vertex or coordinate shader. Its inputs are the instance, the vertex, and then the attributes.
    bool reads_instance = false, reads_vertex = false;
    std::array<uint8_t, hal::kMaxVertexAttributes> attribute_rows{};
    uint32_t sectors = 0;

    // Of a fragment shader.
    bool writes_depth = false; // so the tests follow it
    bool computes_depth = false;
    bool tests_early = true;
    bool reads_point_coord = false;
    bool shades_each_sample = false;

    std::string listing() const;
};

// A word of an output that transform feedback records.
struct CapturedWord {
    uint8_t buffer;
    uint32_t offset;
    uint32_t location;
    uint8_t component;
};

// The rows that a coordinate shader writes before its captured words.
constexpr unsigned first_captured_row(bool has_point_size) {
    return 6 + has_point_size;
}

// Compiles a program's stages for any state, and holds what their variants have in common. It throws
// CompileError.
class Compiler {
public:
    explicit Compiler(const vulkan_tier::LinkedProgram& linked);

    bool has(ir::Stage stage) const { return shaders_[static_cast<size_t>(stage)] != nullptr; }
    const ir::Shader& shader(ir::Stage stage) const { return *shaders_[static_cast<size_t>(stage)]; }
    // The binner's version of the vertex shader is the coordinate shader.
    Kernel compile_vertex(const VertexKey& key, bool is_for_binner) const;
    Kernel compile_fragment(const FragmentKey& key) const;
    Kernel compile_compute(const ImageKeys& images) const;
    // Of a plain variant of each stage.
    std::vector<hal::Listing> listings() const;
    std::span<const uint16_t> bindings_of(ir::Stage stage) const {
        return used_bindings_[static_cast<size_t>(stage)];
    }
    // Workgroups that share neither memory nor barriers can share threads.
    bool packs_workgroups() const;

    std::vector<Binding> bindings;
    std::vector<compiler::IoUsage> varyings; // in the order in which the fragment shader reads them
    std::vector<CapturedWord> captured;      // by buffer and offset
    std::array<uint32_t, hal::kMaxCaptureBuffers> capture_strides{};
    uint32_t first_attribute = 0; // which both vertex shaders read, as the hardware needs

private:
    void number_resources(const vulkan_tier::LinkedProgram& linked, ir::Shader& shader);
    void list_varyings(const compiler::ShaderUsage& vertex);
    void list_captured(const compiler::ShaderUsage& vertex);

    std::array<std::unique_ptr<ir::Shader>, ir::kStageCount> shaders_;
    std::array<std::vector<uint16_t>, ir::kStageCount> used_bindings_;
    bool has_barrier_ = false;
};

} // namespace tepui::v3d
