#pragma once

#include "compiler/ir/shader.h"

#include <map>
#include <optional>

// What a shader declares for GL's linker and queries, beyond what its IR holds.
namespace tepui::glsl {

// Shared and packed blocks are laid out as std140.
enum class Packing : uint8_t { Shared, Packed, Std140, Std430 };

struct Block {
    std::string name;
    std::string instance_name; // may be empty
    ir::Mode mode = ir::Mode::mem_ubo;
    Packing packing = Packing::Shared;
    const ir::Type* type = nullptr; // a struct of the members, inside any arrays of the instance
    // A uniform or buffer block is one variable, named as the block.
    ir::Variable* variable = nullptr;
    std::vector<ir::AccessFlags> member_access;
    // An input or output block is a variable for each member, "Block.member" or the built-in's own name,
    // inside any arrays of the instance.
    std::vector<ir::Variable*> members;
};

// The layout qualifiers of a variable that ir::Variable has no field for.
struct VariableLayout {
    ir::Variable* variable = nullptr;
    int32_t counter_offset = -1; // of an atomic counter, in bytes
    int32_t xfb_offset = -1;     // -1 unless the shader asks for it to be captured
    uint32_t xfb_buffer = 0;
    uint32_t stream = 0;
    std::string_view image_format; // as in the source: "rgba8"
};

using ir::Primitive;
using ir::Spacing;
using ir::Winding;
enum class DepthLayout : uint8_t { Any, Greater, Less, Unchanged };

struct FragCoordLayout {
    bool origin_upper_left = false;
    bool pixel_center_integer = false;

    bool operator==(const FragCoordLayout&) const = default;
};

// Another shader of the stage may declare what this one leaves out.
struct StageLayout {
    std::optional<Primitive> input_primitive;
    std::optional<Primitive> output_primitive;
    std::optional<uint32_t> output_vertices; // max_vertices, or those of a patch
    std::optional<uint32_t> invocations;
    std::optional<Spacing> spacing;
    std::optional<Winding> winding;
    bool point_mode = false;
    std::optional<std::array<uint32_t, 3>> workgroup_size;
    std::optional<FragCoordLayout> frag_coord;
    std::optional<DepthLayout> depth;
    uint32_t advanced_blending = 0; // a bit for each equation of KHR_blend_equation_advanced, in its order
    std::map<uint32_t, uint32_t> xfb_strides; // by buffer
};

// A subroutine uniform is a struct that holds the index of a function. A call through it calls `dispatcher`
// with that index and then the arguments. The linker defines it, as only it knows all of the functions.
struct SubroutineType {
    const ir::Type* uniform_type = nullptr;
    ir::Function* dispatcher = nullptr;
    std::vector<ir::Function*> functions;
};

struct Subroutine {
    std::string name;
    ir::Function* function = nullptr;
    int32_t index = -1; // unless the source gives it
};

} // namespace tepui::glsl
