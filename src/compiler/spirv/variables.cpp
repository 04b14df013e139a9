#include "compiler/spirv/bounds.h"
#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

enum { kStorageClass, kInitializer };

constexpr std::pair<spv::Decoration, ir::Access> kAccessDecorations[] = {
    {spv::DecorationNonReadable, ir::Access::NoRead}, {spv::DecorationNonWritable, ir::Access::NoWrite},
    {spv::DecorationVolatile, ir::Access::Volatile},  {spv::DecorationCoherent, ir::Access::Coherent},
    {spv::DecorationRestrict, ir::Access::Restrict},
};

ir::AccessFlags access_of(const Decorations& decorations) {
    ir::AccessFlags access;
    for (const auto& [decoration, flag] : kAccessDecorations)
        access.set(flag, decorations.has(decoration));
    return access;
}

// A block makes a promise if all of its members do, and a demand if any does.
ir::AccessFlags access_of_members(const Context& context, const Instruction& block) {
    constexpr ir::AccessFlags kDemands = {ir::Access::Volatile, ir::Access::Coherent};
    ir::AccessFlags of_all = {ir::Access::NoRead, ir::Access::NoWrite, ir::Access::Restrict};
    ir::AccessFlags of_any;
    for (uint32_t index = 0; index < block.size(); ++index) {
        const ir::AccessFlags access = access_of(context.decorations.of_member(block.result, index));
        of_all = of_all & access;
        of_any |= access;
    }
    return of_all | (of_any & kDemands);
}

const Type& pointee(Context& context, const Instruction& instruction) {
    const Type& pointer = context.type(instruction.type);
    if (!pointer.pointee || pointer.storage_class != instruction[kStorageClass])
        fail("the type of variable %%%u is not a pointer of its storage class", instruction.result);
    return *pointer.pointee;
}

// The arrays around a resource count descriptors, so they have no stride.
const ir::Type* as_descriptor_array(const ir::Type* type, const ir::Type* element) {
    if (!type->is_array())
        return element;
    return ir::array_type(as_descriptor_array(type->element, element), type->length);
}

ir::Variable resource(const Context& context, Id id, const Type& type, ir::Mode mode) {
    const Decorations& decorations = context.decorations.of(id);
    const auto binding = decorations.get(spv::DecorationBinding);
    const uint32_t set = decorations.get(spv::DecorationDescriptorSet).value_or(0);
    if ((!binding && !context.options.opengl) || binding > uint32_t{INT32_MAX} || set >= ir::kSlotSet)
        fail("variable %%%u has no usable descriptor set and binding", id);
    ir::Variable variable = {.mode = mode,
                             .access = access_of(decorations),
                             .set = set,
                             .binding = static_cast<int32_t>(binding.value_or(-1))};
    variable.type = as_descriptor_array(type.laid_out, type.without_arrays().laid_out);
    // Compilers disagree on which id to decorate, so any index of such a module may vary.
    if (variable.type->is_array() && context.capabilities.contains(spv::CapabilityShaderNonUniform))
        variable.access.set(ir::Access::NonUniform);
    return variable;
}

void require_block(Id id, const Type& block, bool may_be_unsized) {
    if (!block.laid_out->is_struct() || block.laid_out->contains_opaque())
        fail("variable %%%u is not a struct of plain data", id);
    if (!block.has_layout)
        fail("variable %%%u lacks an Offset, ArrayStride or MatrixStride", id);
    if (!block.is_sized && !may_be_unsized)
        fail("variable %%%u has a runtime array, and is no storage buffer", id);
}

ir::Variable buffer(const Context& context, const Instruction& instruction, const Type& type) {
    const Type& block = type.without_arrays();
    const bool is_storage = instruction[kStorageClass] == spv::StorageClassStorageBuffer ||
                            context.decorations.of(block.declaration->result).has(spv::DecorationBufferBlock);
    require_block(instruction.result, block, is_storage);
    ir::Variable variable =
        resource(context, instruction.result, type, is_storage ? ir::Mode::mem_ssbo : ir::Mode::mem_ubo);
    variable.access |= access_of_members(context, *block.declaration);
    return variable;
}

ir::Variable plain_variable(const Type& type, ir::Mode mode) {
    require_storable(type.laid_out);
    return {.type = type.laid_out->without_layout(), .mode = mode};
}

ir::Variable initialized(Context& context, const Instruction& instruction, ir::Variable variable) {
    if (instruction.size() > kInitializer) {
        const Object& value = context.value(instruction[kInitializer]);
        if (value.kind != Object::Kind::Constant || value.type != variable.type)
            fail("the initializer of %%%u is not a constant of its type", instruction.result);
        context.spend(value.bits.size());
        variable.initializer.assign(value.bits.begin(), value.bits.end());
    }
    return variable;
}

ir::Variable uniform(Context& context, const Instruction& instruction, const Type& type) {
    const Id id = instruction.result;
    ir::Variable variable = resource(context, id, type, ir::Mode::uniform);
    if (!context.options.opengl) {
        if (!type.laid_out->without_arrays()->is_opaque())
            fail("variable %%%u is not an image or sampler", id);
        return variable;
    }
    if (!type.is_sized || type.laid_out->scalar_count() > kMaxScalars)
        fail("uniform %%%u has no size, or is past the limit of %u scalars", id, kMaxScalars);
    variable.type = type.laid_out->without_layout();
    if (const auto location = context.decorations.of(id).get(spv::DecorationLocation))
        variable.location = static_cast<int32_t>(std::min<uint32_t>(*location, INT32_MAX));
    return initialized(context, instruction, std::move(variable));
}

ir::Variable atomic_counter(const Context& context, Id id, const Type& type) {
    require(context.options.opengl, "only OpenGL has atomic counters");
    if (type.laid_out->without_arrays() != ir::vector_type(ir::Scalar::Uint))
        fail("atomic counter %%%u is not a 32-bit unsigned integer", id);
    ir::Variable variable = resource(context, id, type, ir::Mode::uniform);
    variable.type = as_descriptor_array(type.laid_out, ir::opaque_type(ir::Type::Kind::AtomicCounter));
    return variable;
}

ir::Variable workgroup_variable(Context& context, Id id, const Type& type) {
    require(context.shader.stage == ir::Stage::Compute, "only a compute shader has workgroup variables");
    ir::Variable variable = plain_variable(type, ir::Mode::mem_shared);
    if (!context.capabilities.contains(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR) ||
        !context.decorations.of(type.declaration->result).has(spv::DecorationBlock))
        return variable;
    require_block(id, type, false);
    if (type.laid_out->explicit_size() > kMaxScalars)
        fail("block %%%u is past the limit of %u bytes", id, kMaxScalars);
    variable.type = type.laid_out;
    variable.access = ir::Access::Coherent;
    uint32_t& size = context.shader.info.shared_size;
    size = std::max<uint32_t>(size, type.laid_out->explicit_size());
    return variable;
}

ir::Variable describe_global(Context& context, const Instruction& instruction, const Type& type) {
    switch (instruction[kStorageClass]) {
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer: return buffer(context, instruction, type);
    case spv::StorageClassUniformConstant: return uniform(context, instruction, type);
    case spv::StorageClassAtomicCounter: return atomic_counter(context, instruction.result, type);
    case spv::StorageClassPushConstant:
        require_block(instruction.result, type, false);
        return {.type = type.laid_out, .mode = ir::Mode::mem_push_const};
    case spv::StorageClassWorkgroup: return workgroup_variable(context, instruction.result, type);
    case spv::StorageClassPrivate:
        return initialized(context, instruction, plain_variable(type, ir::Mode::shader_temp));
    default: fail("storage class %s is not supported here", storage_class_name(instruction[kStorageClass]));
    }
}

void define_pointer(Context& context, Id id, const Place& place) {
    context.define(id, {.kind = Object::Kind::Pointer, .type = place.type, .place = place});
}

} // namespace

void declare_local(Context& context, const Instruction& instruction) {
    require(instruction[kStorageClass] == spv::StorageClassFunction, "the storage class is not Function");
    const Place place = context.add_temporary(pointee(context, instruction).laid_out->without_layout());
    if (instruction.size() > kInitializer)
        store(context, place, context.value(instruction[kInitializer]));
    define_pointer(context, instruction.result, place);
}

void resolve_variable(Context& context, const Instruction& instruction) {
    const Type& type = pointee(context, instruction);
    const Decorations& decorations = context.decorations.of(instruction.result);
    const bool is_input = instruction[kStorageClass] == spv::StorageClassInput;
    Storage* storage = is_input || instruction[kStorageClass] == spv::StorageClassOutput
                           ? make_interface(context, type, decorations, is_input)
                           : context.add_storage(describe_global(context, instruction, type));
    storage->id = instruction.result;
    Place place = {.storage = storage, .type = type.laid_out->without_layout()};
    if (std::ranges::count(context.targets.shared, instruction.result))
        place = place_in_workgroup_memory(context, place.type);
    if (instruction[kStorageClass] == spv::StorageClassAtomicCounter) {
        const uint32_t offset = decorations.get(spv::DecorationOffset).value_or(0);
        require(offset <= INT32_MAX, "an offset is past 2^31 - 1");
        context.options.opengl->layouts.push_back(
            {.variable = variable_of(context, *storage), .counter_offset = static_cast<int32_t>(offset)});
    }
    // The only initializer that a workgroup variable may have is null.
    if (place.mode() == ir::Mode::mem_shared && instruction.size() > kInitializer)
        context.zeroed_variables.push_back(place);
    define_pointer(context, instruction.result, place);
}

} // namespace tepui::spirv
