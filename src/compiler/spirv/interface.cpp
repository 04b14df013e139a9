// Inputs and outputs. The IR decorates whole variables, so a block becomes a variable for each member.

#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

using ir::Builtin;
using ir::Mode;
using ir::Stage;

struct BuiltinRule {
    spv::BuiltIn decoration;
    Stage stage;
    Mode mode;
    Builtin builtin;
    ir::Scalar scalar;
    uint8_t components = 1;
    uint8_t max_array_length = 0;
};

constexpr Mode kIn = Mode::shader_in;
constexpr Mode kOut = Mode::shader_out;
constexpr Mode kSystem = Mode::system_value;
constexpr ir::Scalar kFloat = ir::Scalar::Float;
constexpr ir::Scalar kInt = ir::Scalar::Int;
constexpr ir::Scalar kBool = ir::Scalar::Bool;
constexpr uint8_t kMaxDistances = 8;

constexpr BuiltinRule kBuiltins[] = {
    {spv::BuiltInVertexIndex, Stage::Vertex, kSystem, Builtin::VertexIndex, kInt},
    {spv::BuiltInInstanceIndex, Stage::Vertex, kSystem, Builtin::InstanceIndex, kInt},
    {spv::BuiltInBaseVertex, Stage::Vertex, kSystem, Builtin::BaseVertex, kInt},
    {spv::BuiltInBaseInstance, Stage::Vertex, kSystem, Builtin::BaseInstance, kInt},
    {spv::BuiltInDrawIndex, Stage::Vertex, kSystem, Builtin::DrawIndex, kInt},
    {spv::BuiltInViewIndex, Stage::Vertex, kSystem, Builtin::ViewIndex, kInt},
    {spv::BuiltInPosition, Stage::Vertex, kOut, Builtin::Position, kFloat, 4},
    {spv::BuiltInPointSize, Stage::Vertex, kOut, Builtin::PointSize, kFloat},
    {spv::BuiltInClipDistance, Stage::Vertex, kOut, Builtin::ClipDistance, kFloat, 1, kMaxDistances},
    {spv::BuiltInCullDistance, Stage::Vertex, kOut, Builtin::CullDistance, kFloat, 1, kMaxDistances},

    {spv::BuiltInClipDistance, Stage::Fragment, kIn, Builtin::ClipDistance, kFloat, 1, kMaxDistances},
    {spv::BuiltInCullDistance, Stage::Fragment, kIn, Builtin::CullDistance, kFloat, 1, kMaxDistances},
    {spv::BuiltInFragCoord, Stage::Fragment, kSystem, Builtin::FragCoord, kFloat, 4},
    {spv::BuiltInViewIndex, Stage::Fragment, kSystem, Builtin::ViewIndex, kInt},
    {spv::BuiltInFrontFacing, Stage::Fragment, kSystem, Builtin::FrontFacing, kBool},
    {spv::BuiltInPointCoord, Stage::Fragment, kSystem, Builtin::PointCoord, kFloat, 2},
    {spv::BuiltInSampleId, Stage::Fragment, kSystem, Builtin::SampleId, kInt},
    {spv::BuiltInSamplePosition, Stage::Fragment, kSystem, Builtin::SamplePosition, kFloat, 2},
    {spv::BuiltInSampleMask, Stage::Fragment, kSystem, Builtin::SampleMaskIn, kInt, 1, 1},
    {spv::BuiltInHelperInvocation, Stage::Fragment, kSystem, Builtin::HelperInvocation, kBool},
    {spv::BuiltInSampleMask, Stage::Fragment, kOut, Builtin::SampleMask, kInt, 1, 1},
    {spv::BuiltInFragDepth, Stage::Fragment, kOut, Builtin::FragDepth, kFloat},

    {spv::BuiltInLocalInvocationId, Stage::Compute, kSystem, Builtin::LocalInvocationId, kInt, 3},
    {spv::BuiltInLocalInvocationIndex, Stage::Compute, kSystem, Builtin::LocalInvocationIndex, kInt},
    {spv::BuiltInSubgroupId, Stage::Compute, kSystem, Builtin::LocalInvocationIndex, kInt},
    {spv::BuiltInGlobalInvocationId, Stage::Compute, kSystem, Builtin::GlobalInvocationId, kInt, 3},
    {spv::BuiltInWorkgroupId, Stage::Compute, kSystem, Builtin::WorkgroupId, kInt, 3},
    {spv::BuiltInNumWorkgroups, Stage::Compute, kSystem, Builtin::WorkgroupCount, kInt, 3},
};

const BuiltinRule& find_builtin(const Context& context, uint32_t decoration, bool is_input) {
    for (const BuiltinRule& rule : kBuiltins) {
        if (rule.decoration == decoration && rule.stage == context.shader.stage &&
            (rule.mode != kOut) == is_input)
            return rule;
    }
    fail("built-in %s is not supported as an %s of this stage", builtin_name(decoration),
         is_input ? "input" : "output");
}

std::optional<uint32_t> constant_builtin(const Context& context, uint32_t decoration) {
    switch (decoration) {
    case spv::BuiltInDeviceIndex:
    case spv::BuiltInSubgroupLocalInvocationId: return 0;
    case spv::BuiltInSubgroupSize: return kSubgroupSize;
    case spv::BuiltInNumSubgroups: return context.invocation_count();
    default: return std::nullopt;
    }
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

bool has_booleans(const ir::Type* type) {
    type = type->without_arrays();
    if (!type->is_struct())
        return type->scalar == ir::Scalar::Bool;
    return std::ranges::any_of(type->members, [](const ir::Member& member) {
        return member.type->scalar_count() && has_booleans(member.type);
    });
}

class InterfaceBuilder {
public:
    InterfaceBuilder(Context& context, const Decorations& decorations, bool is_input)
        : context_(context), is_input_(is_input), location_(decorations.get(spv::DecorationLocation)) {}

    Storage* make(const Type& type, const Decorations& decorations) {
        context_.spend(kStorageCost);
        const ir::Type* plain = type.laid_out->without_layout();
        if (has_decorated_members(type.without_arrays()))
            return make_parts(type, decorations);
        ir::Variable variable = {.type = plain, .mode = is_input_ ? kIn : kOut};
        qualify(variable, decorations);
        if (const auto builtin = decorations.get(spv::DecorationBuiltIn))
            make_builtin(variable, *builtin);
        else
            assign_location(variable, decorations);
        return context_.add_storage(std::move(variable));
    }

private:
    static constexpr unsigned kStorageCost = 64;

    bool has_decorated_members(const Type& type) const {
        const Instruction& declaration = *type.declaration;
        for (uint32_t index = 0; type.laid_out->is_struct() && index < declaration.size(); ++index) {
            const Decorations& member = context_.decorations.of_member(declaration.result, index);
            for (spv::Decoration decoration :
                 {spv::DecorationBuiltIn, spv::DecorationLocation, spv::DecorationComponent,
                  spv::DecorationFlat, spv::DecorationNoPerspective, spv::DecorationCentroid,
                  spv::DecorationSample, spv::DecorationInvariant}) {
                if (member.has(decoration))
                    return true;
            }
        }
        return false;
    }

    Storage* make_parts(const Type& type, const Decorations& decorations) {
        Storage* whole = context_.add_storage({.mode = is_input_ ? kIn : kOut});
        for (uint32_t index = 0; index < type.laid_out->length; ++index) {
            if (type.element) {
                whole->parts.push_back(make(*type.element, decorations));
                continue;
            }
            const Decorations& own = context_.decorations.of_member(type.declaration->result, index);
            if (own.has(spv::DecorationLocation))
                location_ = own.get(spv::DecorationLocation);
            Decorations all = decorations;
            all.merge(own);
            whole->parts.push_back(make(context_.type((*type.declaration)[index]), all));
        }
        return whole;
    }

    static void qualify(ir::Variable& variable, const Decorations& decorations) {
        variable.invariant = decorations.has(spv::DecorationInvariant);
        if (decorations.has(spv::DecorationNoPerspective))
            variable.interpolation = ir::Interpolation::NoPerspective;
        if (decorations.has(spv::DecorationFlat))
            variable.interpolation = ir::Interpolation::Flat;
        if (decorations.has(spv::DecorationCentroid))
            variable.sampling = ir::Sampling::Centroid;
        if (decorations.has(spv::DecorationSample))
            variable.sampling = ir::Sampling::Sample;
    }

    void make_builtin(ir::Variable& variable, uint32_t decoration) const {
        if (const auto value = constant_builtin(context_, decoration); value && is_input_) {
            require(suits({.scalar = kInt}, variable.type), "a built-in is not a 32-bit integer");
            variable = {.type = variable.type, .mode = Mode::shader_temp, .initializer = {*value}};
            return;
        }
        const BuiltinRule& rule = find_builtin(context_, decoration, is_input_);
        if (!suits(rule, variable.type))
            fail("built-in %s has the wrong type", builtin_name(decoration));
        variable.mode = rule.mode;
        variable.builtin = rule.builtin;
    }

    void assign_location(ir::Variable& variable, const Decorations& decorations) {
        require(context_.shader.stage != Stage::Compute, "a compute shader's inputs are all built in");
        require(location_.has_value(), "an input or output has no location");
        const uint64_t end = uint64_t{*location_} + variable.type->location_count();
        if (end > ir::kGenericLocations)
            fail("an input or output is past the limit of %u locations", ir::kGenericLocations);
        require(!has_booleans(variable.type), "an input or output holds booleans");

        const uint32_t component = decorations.get(spv::DecorationComponent).value_or(0);
        const ir::Type* element = variable.type->without_arrays();
        const uint64_t last = uint64_t{component} + element->components * (element->bit_size == 64 ? 2 : 1);
        require(component == 0 || (element->is_vector() && last <= ir::kMaxComponents),
                "an input or output does not fit after its Component");
        const uint32_t blend_index = decorations.get(spv::DecorationIndex).value_or(0);
        require(blend_index <= 1, "an output's Index is neither 0 nor 1");

        variable.location = static_cast<int32_t>(*location_);
        variable.component = component;
        variable.blend_index = blend_index;
        location_ = end;
    }

    Context& context_;
    bool is_input_;
    std::optional<uint32_t> location_; // of the next variable
};

} // namespace

Storage* make_interface(Context& context, const Type& type, const Decorations& decorations, bool is_input) {
    require_storable(type.laid_out);
    return InterfaceBuilder(context, decorations, is_input).make(type, decorations);
}

Place builtin_input(Context& context, spv::BuiltIn builtin) {
    const BuiltinRule& rule = find_builtin(context, builtin, true);
    const ir::Type* type = element_type(rule);
    return {.storage = context.add_storage({.type = type, .mode = rule.mode, .builtin = rule.builtin}),
            .type = type};
}

} // namespace tepui::spirv
