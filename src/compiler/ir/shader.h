#pragma once

#include "compiler/ir/instr.h"

#include <memory>

namespace tepui::ir {

enum class Stage : uint8_t { Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute };
constexpr unsigned kStageCount = 6;

// Locations below this are the program's own. Built-ins follow, two locations (8 floats) each.
constexpr uint32_t kGenericLocations = 32;

constexpr uint32_t builtin_location(Builtin builtin) {
    return kGenericLocations + 2 * static_cast<uint32_t>(builtin);
}

// Every parameter is a deref, and a return value is one more parameter. The caller makes the copies that its
// language asks for, so the callee may read and write the parameter in place.
struct Parameter {
    std::string name;
    const Type* type = nullptr;
    Mode mode = Mode::function_temp;
    Precision precision = Precision::None;
};

struct Function {
    std::string name; // GLSL adds the parameter types, so that equal names are one overload
    std::vector<Parameter> parameters;
    std::vector<std::unique_ptr<Variable>> locals;
    Region body; // ends in a return; empty if another shader of the stage defines the function

    bool is_defined() const { return body.first; }
    Variable* add_local(const Type* type, std::string local_name = {});
};

enum class FloatControl : uint8_t { PreserveDenormals, PreserveSpecialValues };

enum class Primitive : uint8_t {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
    LineStrip,
    TriangleStrip,
    Quads,
    Isolines
};
enum class Spacing : uint8_t { Equal, FractionalEven, FractionalOdd };
enum class Winding : uint8_t { CounterClockwise, Clockwise };

// Words of an output that transform feedback records. They run on into later locations, four in each, and a
// 64-bit number is two. A word that the shader has no output for is left as it is.
struct Capture {
    uint32_t location = 0; // or a builtin_location()
    uint8_t component = 0;
    uint8_t count = 1;
    uint8_t stream = 0; // this and the stride are the same for all of a buffer
    uint8_t buffer = 0;
    uint32_t offset = 0; // both in bytes
    uint32_t stride = 0;
};

// In the tessellation and geometry stages, each input that is not `patch` is an array by vertex, around what
// the stage before writes. So are the control stage's outputs. Built-ins are no exception; the tessellation
// levels are `patch`, and PrimitiveId is a system value there unless a geometry shader writes it.
struct ShaderInfo {
    std::array<uint32_t, 3> workgroup_size{1, 1, 1};
    bool early_fragment_tests = false;
    bool post_depth_coverage = false;
    bool interlocked = false; // a pixel's invocations run in the order of their primitives
    // The evaluation shader has the tessellator's settings, with its domain as the input primitive.
    Primitive input_primitive = Primitive::Points;
    Primitive output_primitive = Primitive::Points;
    uint32_t output_vertices = 0; // of a patch, or the most that an invocation emits
    uint32_t invocations = 1;     // for each primitive
    Spacing spacing = Spacing::Equal;
    Winding winding = Winding::CounterClockwise;
    bool point_mode = false;
    Flags<FloatControl> float_controls;
    // Bytes of mem_shared and of each invocation's scratch memory, once variables are lowered.
    uint32_t shared_size = 0;
    uint32_t scratch_size = 0;

    uint32_t workgroup_invocations() const {
        return workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
    }
};

struct Shader {
    explicit Shader(Stage shader_stage) : stage(shader_stage) {}

    Stage stage;
    ShaderInfo info;
    std::vector<std::unique_ptr<Variable>> variables; // of every mode but function_temp
    std::vector<std::unique_ptr<Function>> functions;
    Function* entry = nullptr;          // null for a GLSL shader without main
    std::vector<uint8_t> constant_data; // mem_constant, once variables are lowered
    std::vector<Capture> captures;
    uint32_t value_count = 0;
    Arena arena;

    Variable* add_variable(Mode mode, const Type* type, std::string name = {});
    Function* add_function(std::string name);
    // The first variable of a mode that is this built-in, or null.
    Variable* find_builtin(Mode mode, Builtin builtin) const;
};

// "vertex", "fragment" and so on.
std::string_view stage_name(Stage stage);

} // namespace tepui::ir
