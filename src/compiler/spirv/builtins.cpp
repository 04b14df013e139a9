// Built-in inputs and outputs.

#include "compiler/ir/subgroups.h"
#include "compiler/spirv/instructions.h"

namespace tepui::spirv {
namespace {

using ir::Builtin;
using ir::Mode;
using ir::Stage;
using Stages = Flags<Stage>;

struct BuiltinRule {
    spv::BuiltIn decoration;
    Stages stages;
    Mode mode;
    Builtin builtin; // None for one that is derived from others
    ir::Scalar scalar = ir::Scalar::Int;
    uint8_t components = 1;
    uint8_t max_array_length = 0;
};

constexpr Mode kIn = Mode::shader_in;
constexpr Mode kOut = Mode::shader_out;
constexpr Mode kSystem = Mode::system_value;
constexpr Mode kDerived = Mode::shader_temp;
constexpr ir::Scalar kFloat = ir::Scalar::Float;
constexpr ir::Scalar kInt = ir::Scalar::Int;
constexpr ir::Scalar kBool = ir::Scalar::Bool;
constexpr uint8_t kMaxDistances = 8;
constexpr uint8_t kMaskWords = 4;

constexpr Stages kTessellation = {Stage::TessControl, Stage::TessEvaluation};
constexpr Stages kReadsVertices = kTessellation | Stage::Geometry;
constexpr Stages kWritesVertices = kReadsVertices | Stage::Vertex;
constexpr Stages kBeforeRaster = {Stage::Vertex, Stage::TessEvaluation, Stage::Geometry};
constexpr Stages kAfterVertex = kReadsVertices | Stage::Fragment;
constexpr Stages kGraphics = kWritesVertices | Stage::Fragment;
constexpr Stages kAll = kGraphics | Stage::Compute;

constexpr BuiltinRule kBuiltins[] = {
    {spv::BuiltInVertexIndex, Stage::Vertex, kSystem, Builtin::VertexIndex},
    {spv::BuiltInVertexId, Stage::Vertex, kSystem, Builtin::VertexIndex},
    {spv::BuiltInInstanceIndex, Stage::Vertex, kSystem, Builtin::InstanceIndex},
    {spv::BuiltInInstanceId, Stage::Vertex, kDerived, Builtin::None},
    {spv::BuiltInBaseVertex, Stage::Vertex, kSystem, Builtin::BaseVertex},
    {spv::BuiltInBaseInstance, Stage::Vertex, kSystem, Builtin::BaseInstance},
    {spv::BuiltInDrawIndex, Stage::Vertex, kSystem, Builtin::DrawIndex},
    {spv::BuiltInViewIndex, kGraphics, kSystem, Builtin::ViewIndex},
    {spv::BuiltInDeviceIndex, kAll, kDerived, Builtin::None},

    {spv::BuiltInPosition, kReadsVertices, kIn, Builtin::Position, kFloat, 4},
    {spv::BuiltInPosition, kWritesVertices, kOut, Builtin::Position, kFloat, 4},
    {spv::BuiltInPointSize, kReadsVertices, kIn, Builtin::PointSize, kFloat},
    {spv::BuiltInPointSize, kWritesVertices, kOut, Builtin::PointSize, kFloat},
    {spv::BuiltInClipDistance, kAfterVertex, kIn, Builtin::ClipDistance, kFloat, 1, kMaxDistances},
    {spv::BuiltInClipDistance, kWritesVertices, kOut, Builtin::ClipDistance, kFloat, 1, kMaxDistances},
    {spv::BuiltInCullDistance, kAfterVertex, kIn, Builtin::CullDistance, kFloat, 1, kMaxDistances},
    {spv::BuiltInCullDistance, kWritesVertices, kOut, Builtin::CullDistance, kFloat, 1, kMaxDistances},
    {spv::BuiltInLayer, kBeforeRaster, kOut, Builtin::Layer},
    {spv::BuiltInLayer, Stage::Fragment, kIn, Builtin::Layer},
    {spv::BuiltInViewportIndex, kBeforeRaster, kOut, Builtin::ViewportIndex},
    {spv::BuiltInViewportIndex, Stage::Fragment, kIn, Builtin::ViewportIndex},
    {spv::BuiltInPrimitiveId, kReadsVertices, kSystem, Builtin::PrimitiveId},
    {spv::BuiltInPrimitiveId, Stage::Geometry, kOut, Builtin::PrimitiveId},
    {spv::BuiltInPrimitiveId, Stage::Fragment, kIn, Builtin::PrimitiveId},

    {spv::BuiltInInvocationId, {Stage::TessControl, Stage::Geometry}, kSystem, Builtin::InvocationId},
    {spv::BuiltInPatchVertices, kTessellation, kSystem, Builtin::PatchVertices},
    {spv::BuiltInTessCoord, Stage::TessEvaluation, kSystem, Builtin::TessCoord, kFloat, 3},
    {spv::BuiltInTessLevelOuter, Stage::TessControl, kOut, Builtin::TessLevelOuter, kFloat, 1, 4},
    {spv::BuiltInTessLevelOuter, Stage::TessEvaluation, kIn, Builtin::TessLevelOuter, kFloat, 1, 4},
    {spv::BuiltInTessLevelInner, Stage::TessControl, kOut, Builtin::TessLevelInner, kFloat, 1, 2},
    {spv::BuiltInTessLevelInner, Stage::TessEvaluation, kIn, Builtin::TessLevelInner, kFloat, 1, 2},

    {spv::BuiltInFragCoord, Stage::Fragment, kSystem, Builtin::FragCoord, kFloat, 4},
    {spv::BuiltInFrontFacing, Stage::Fragment, kSystem, Builtin::FrontFacing, kBool},
    {spv::BuiltInPointCoord, Stage::Fragment, kSystem, Builtin::PointCoord, kFloat, 2},
    {spv::BuiltInSampleId, Stage::Fragment, kSystem, Builtin::SampleId},
    {spv::BuiltInSamplePosition, Stage::Fragment, kSystem, Builtin::SamplePosition, kFloat, 2},
    {spv::BuiltInSampleMask, Stage::Fragment, kSystem, Builtin::SampleMaskIn, kInt, 1, 1},
    {spv::BuiltInHelperInvocation, Stage::Fragment, kSystem, Builtin::HelperInvocation, kBool},
    {spv::BuiltInSampleMask, Stage::Fragment, kOut, Builtin::SampleMask, kInt, 1, 1},
    {spv::BuiltInFragDepth, Stage::Fragment, kOut, Builtin::FragDepth, kFloat},
    {spv::BuiltInFragStencilRefEXT, Stage::Fragment, kOut, Builtin::FragStencil},

    {spv::BuiltInLocalInvocationId, Stage::Compute, kSystem, Builtin::LocalInvocationId, kInt, 3},
    {spv::BuiltInLocalInvocationIndex, Stage::Compute, kSystem, Builtin::LocalInvocationIndex},
    {spv::BuiltInGlobalInvocationId, Stage::Compute, kSystem, Builtin::GlobalInvocationId, kInt, 3},
    {spv::BuiltInWorkgroupId, Stage::Compute, kSystem, Builtin::WorkgroupId, kInt, 3},
    {spv::BuiltInNumWorkgroups, Stage::Compute, kSystem, Builtin::WorkgroupCount, kInt, 3},

    {spv::BuiltInSubgroupId, Stage::Compute, kSystem, Builtin::SubgroupId},
    {spv::BuiltInNumSubgroups, Stage::Compute, kSystem, Builtin::SubgroupCount},
    {spv::BuiltInSubgroupSize, kAll, kSystem, Builtin::SubgroupSize},
    {spv::BuiltInSubgroupLocalInvocationId, kAll, kSystem, Builtin::SubgroupInvocation},
    {spv::BuiltInSubgroupEqMask, kAll, kDerived, Builtin::None, kInt, kMaskWords},
    {spv::BuiltInSubgroupGeMask, kAll, kDerived, Builtin::None, kInt, kMaskWords},
    {spv::BuiltInSubgroupGtMask, kAll, kDerived, Builtin::None, kInt, kMaskWords},
    {spv::BuiltInSubgroupLeMask, kAll, kDerived, Builtin::None, kInt, kMaskWords},
    {spv::BuiltInSubgroupLtMask, kAll, kDerived, Builtin::None, kInt, kMaskWords},
};

const BuiltinRule& find_builtin(const Context& context, uint32_t decoration, bool is_input) {
    for (const BuiltinRule& rule : kBuiltins) {
        if (rule.decoration == decoration && rule.stages.has(context.shader.stage) &&
            (rule.mode != kOut) == is_input)
            return rule;
    }
    fail("built-in %s is not supported as an %s of this stage", builtin_name(decoration),
         is_input ? "input" : "output");
}

const ir::Type* element_type(const BuiltinRule& rule) {
    return ir::vector_type(rule.scalar, rule.components);
}

bool suits(const BuiltinRule& rule, const ir::Type* type) {
    if (rule.max_array_length) {
        if (!type->is_array() || type->length > rule.max_array_length)
            return false;
        type = type->element;
    }
    const ir::Type* wanted = element_type(rule);
    return type->is_vector() && class_of(type) == class_of(wanted) &&
           type->components == wanted->components && type->bit_size == wanted->bit_size;
}

Value derive(Context& context, uint32_t decoration) {
    ir::Builder& b = context.b;
    if (decoration == spv::BuiltInDeviceIndex)
        return b.imm(0);
    if (decoration == spv::BuiltInInstanceId) {
        const Value index = load_builtin(context, spv::BuiltInInstanceIndex);
        return b.isub(index, load_builtin(context, spv::BuiltInBaseInstance));
    }
    const auto relation = static_cast<ir::subgroup::Relation>(decoration - spv::BuiltInSubgroupEqMask);
    return ir::subgroup::to_words(b, ir::subgroup::relative_mask(b, relation));
}

} // namespace

bool is_builtin_of_vertex(uint32_t decoration) {
    return decoration == spv::BuiltInPosition || decoration == spv::BuiltInPointSize ||
           decoration == spv::BuiltInClipDistance || decoration == spv::BuiltInCullDistance;
}

Storage* make_builtin(Context& context, ir::Variable variable, uint32_t decoration) {
    const BuiltinRule& rule = find_builtin(context, decoration, variable.mode == kIn);
    if (!suits(rule, variable.type))
        fail("built-in %s has the wrong type", builtin_name(decoration));
    variable.mode = rule.mode;
    variable.builtin = rule.builtin;
    variable.patch = rule.builtin == Builtin::TessLevelOuter || rule.builtin == Builtin::TessLevelInner;
    if (rule.mode == kIn && rule.scalar == kInt)
        variable.interpolation = ir::Interpolation::Flat;
    if (rule.builtin == Builtin::BaseVertex && context.options.opengl)
        variable.builtin = Builtin::IndexedBaseVertex;
    Storage* storage = context.add_storage(std::move(variable));
    if (rule.mode == kDerived)
        context.derived_inputs.emplace_back(storage, decoration);
    return storage;
}

Value load_builtin(Context& context, spv::BuiltIn builtin) {
    const ir::Type* type = element_type(find_builtin(context, builtin, true));
    const Place place = {.storage = make_builtin(context, {.type = type, .mode = kIn}, builtin),
                         .type = type};
    return context.b.load(deref(context, place));
}

void derive_inputs(Context& context) {
    context.b.move_to_start(context.b.function.body);
    for (const auto& [storage, decoration] : context.derived_inputs) {
        const Value value = derive(context, decoration);
        context.b.store(deref(context, {.storage = storage}), value);
    }
}

} // namespace tepui::spirv
