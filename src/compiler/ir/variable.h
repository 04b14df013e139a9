#pragma once

#include "compiler/ir/type.h"
#include "util/flags.h"

namespace tepui::ir {

// `*_temp` is private to an invocation. `mem_*` has an explicit layout, in which a boolean takes 32 bits.
enum class Mode : uint8_t {
    shader_in,
    shader_out,
    shader_temp,
    function_temp,
    uniform, // GL's default block, and every opaque variable
    system_value,
    mem_ubo,
    mem_ssbo,
    mem_shared,
    mem_global,
    mem_push_const,
    mem_constant,
};
using Modes = Flags<Mode>;

enum class Builtin : uint8_t {
    None,
    // Passed between stages, as shader_out and shader_in.
    Position,
    PointSize,
    ClipDistance,
    CullDistance,
    Layer,
    ViewportIndex,
    PrimitiveId,
    TessLevelOuter,
    TessLevelInner,
    EdgeFlag, // a float from the vertex shader: 0 hides the polygon's edge that starts here
    // Outputs of the fragment stage. FragColor goes to every colour attachment.
    FragColor,
    FragDepth,
    FragStencil,
    SampleMask,
    // System values.
    VertexIndex,       // with the base vertex, as both APIs define it
    InstanceIndex,     // with the first instance; GL's gl_InstanceID subtracts BaseInstance
    BaseVertex,        // the first vertex, in a draw without indices
    IndexedBaseVertex, // 0 in such a draw
    BaseInstance,
    DrawIndex,
    ViewIndex,
    InvocationId,
    PatchVertices,
    TessCoord,
    FragCoord,
    FrontFacing,
    PointCoord,
    SampleId,
    SamplePosition,
    SampleMaskIn,
    HelperInvocation,
    LocalInvocationId,
    LocalInvocationIndex,
    GlobalInvocationId,
    WorkgroupId,
    WorkgroupCount,
    SubgroupSize,
    SubgroupInvocation,
    SubgroupId,
    SubgroupCount,
};

enum class Interpolation : uint8_t { Smooth, NoPerspective, Flat };
enum class Sampling : uint8_t { Center, Centroid, Sample };

enum class Access : uint8_t { NoRead, NoWrite, Volatile, Coherent, Restrict, NonUniform };
using AccessFlags = Flags<Access>;

// In place of a descriptor set's number: `binding` is an index into the driver interface's slots.
constexpr uint32_t kSlotSet = 0xff;

struct Variable {
    std::string name; // may be empty, and need not be unique
    const Type* type = nullptr;
    Mode mode = Mode::function_temp;
    Builtin builtin = Builtin::None;
    Precision precision = Precision::None;
    Interpolation interpolation = Interpolation::Smooth;
    Sampling sampling = Sampling::Center;
    AccessFlags access;
    bool invariant = false;
    bool patch = false;
    bool fetched = false;    // a fragment output that starts as its attachment's colour
    bool static_use = false; // the source names it, even if only in dead code

    int32_t location = -1;
    uint8_t component = 0;
    uint8_t blend_index = 0; // 1 for the second source of dual-source blending
    uint32_t set = 0;
    int32_t binding = -1;

    // The bits of each scalar, in declaration order with matrices by column; or empty.
    std::vector<uint64_t> initializer;

    uint32_t scratch = 0; // free for the running pass
};

} // namespace tepui::ir
