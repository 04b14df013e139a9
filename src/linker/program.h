#pragma once

#include "compiler/ir/shader.h"
#include "util/bits.h"

// What linking yields: prepared shaders, and the tables that GL's queries and draws read.
namespace tepui::linker {

constexpr unsigned kResourceKindCount = static_cast<unsigned>(ir::ResourceKind::Image) + 1;

using StageSet = Flags<ir::Stage>;

inline bool is_builtin_name(std::string_view name) {
    return name.starts_with("gl_");
}

// The words of the default block, or the slots, that one scalar, vector, matrix or opaque value takes.
inline uint32_t element_size(const ir::Type& type) {
    return type.scalar_count() * (type.bit_size == 64 ? 2 : 1);
}

inline ir::ResourceKind slot_kind(const ir::Type& opaque) {
    return opaque.kind == ir::Type::Kind::Image ? ir::ResourceKind::Image : ir::ResourceKind::Texture;
}

// The program interfaces of OpenGL 4.6, section 7.3.1. The last two stand for one of each stage.
enum class Interface : uint8_t {
    Uniform,
    UniformBlock,
    CounterBuffer,
    Input,
    Output,
    BufferVariable,
    StorageBlock,
    CapturedVarying,
    CaptureBuffer,
    HiddenUniform, // state that the linker's own code reads; no query shows it
    Subroutine,
    SubroutineUniform = Subroutine + ir::kStageCount,
};
constexpr unsigned kInterfaceCount = static_cast<unsigned>(Interface::SubroutineUniform) + ir::kStageCount;

constexpr Interface of_stage(Interface first, ir::Stage stage) {
    return static_cast<Interface>(static_cast<unsigned>(first) + static_cast<unsigned>(stage));
}

// A variable, a buffer or a subroutine. A variable is a scalar, a vector, a matrix or an opaque value, or an
// array of them.
struct Resource {
    std::string name;               // "lights[1].colors[0]"
    const ir::Type* type = nullptr; // of one element; only variables have one
    StageSet stages;                // that use it
    bool is_array = false;
    bool patch = false;
    bool written = false; // an image or a storage block that is not readonly
    uint8_t component = 0;
    uint8_t blend_index = 0;
    uint32_t count = 1;    // up to the last element in use; 0 if the buffer's size decides
    int32_t location = -1; // of the first element; a subroutine's index; a capture buffer's binding
    uint32_t location_step = 1;
    // A slot of the driver, a capture buffer's stream, or a word of the default block. There, matrices go by
    // column and a uniform has no gaps.
    uint32_t storage = 0;

    // Of a variable in a buffer, in bytes.
    int32_t buffer = -1; // an index among the blocks, the counter buffers or the capture buffers
    int32_t offset = -1;
    int32_t array_stride = -1;
    uint32_t top_level_count = 1;
    uint32_t top_level_stride = 0;

    uint32_t size = 0;             // of a buffer; a capture buffer's stride
    std::vector<uint32_t> members; // a buffer's variables, or the subroutines that a uniform may hold
};

struct UniformLocation {
    static constexpr uint32_t kFree = ~0u;
    static constexpr uint32_t kInactive = kFree - 1; // the source gives it to a uniform that is not read

    uint32_t uniform = kFree; // an index among the uniforms
    uint32_t element = 0;
};

// Scalars of an output of the last stage before rasterisation, and where transform feedback puts them.
struct CapturedRange {
    std::string output;
    uint32_t first_scalar = 0;
    uint32_t scalar_count = 0;
    uint32_t offset = 0;
    uint32_t stride = 0;
    uint8_t buffer = 0;
    uint8_t stream = 0;
};

// The input location that reads bytes 16 to 31 of an attribute.
struct UpperHalf {
    uint8_t location = 0;
    uint8_t attribute = 0;
};

struct Program {
    // In the order of the pipeline. Varyings have a location only if the source gives one; an output's
    // `static_use` says that it is written.
    std::vector<std::unique_ptr<ir::Shader>> shaders;
    bool separable = false;
    bool interleaved_capture = true;
    uint8_t smooth_colors = 0;      // a bit each for the primary and the secondary, if they are declared so
    uint32_t advanced_blending = 0; // as in glsl::StageLayout

    std::array<std::vector<Resource>, kInterfaceCount> resources;
    std::vector<UniformLocation> locations;
    std::array<uint32_t, ir::kStageCount> subroutine_locations{}; // how many each stage has
    std::vector<CapturedRange> captures;
    std::vector<UpperHalf> upper_halves;

    // As initialisers and layout qualifiers leave them.
    std::vector<uint32_t> default_block;
    std::array<std::vector<uint8_t>, kResourceKindCount> units; // the unit or binding point of each slot

    std::vector<Resource>& list(Interface which) { return resources[static_cast<unsigned>(which)]; }
    const std::vector<Resource>& list(Interface which) const {
        return resources[static_cast<unsigned>(which)];
    }
    std::vector<uint8_t>& units_of(ir::ResourceKind kind) { return units[static_cast<unsigned>(kind)]; }

    // Null if the program lacks the stage.
    ir::Shader* shader(ir::Stage stage) const {
        for (const auto& candidate : shaders) {
            if (candidate->stage == stage)
                return candidate.get();
        }
        return nullptr;
    }
};

} // namespace tepui::linker
