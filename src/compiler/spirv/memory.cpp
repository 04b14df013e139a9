#include "compiler/spirv/instructions.h"

namespace tepui::spirv {
namespace {

using ir::Mode;

constexpr ir::Modes kReadOnly = {Mode::shader_in, Mode::system_value, Mode::uniform, Mode::mem_ubo,
                                 Mode::mem_push_const};

ir::Deref* follow(Context& context, ir::Deref* root, const Step* step) {
    if (!step)
        return root;
    context.spend(1);
    ir::Deref* parent = follow(context, root, step->parent);
    return step->index ? context.b.deref_array(parent, context.in_scope(step->index))
                       : context.b.deref_child(parent, step->constant_index);
}

bool is_split(const Place& place) {
    return !place.storage->parts.empty();
}

bool is_part_next(const Place& place) {
    return is_split(place) && (place.path || !place.storage->is_by_vertex);
}

Place append(Context& context, const Place& parent, Value index, uint32_t constant_index) {
    return {.storage = parent.storage,
            .path = context.arena.make<Step>(Step{parent.path, index, constant_index}),
            .type = parent.type->child(constant_index)};
}

Place element(Context& context, const Place& parent, Id index) {
    if (const std::optional<Place> block = choose_descriptor(context, parent, index))
        return *block;
    if (parent.type->is_struct() || is_part_next(parent))
        return child(context, parent, context.constant_integer(index));
    require(parent.type->element, "an index goes past the innermost type");
    return append(context, parent, context.word(index), 0);
}

// What the variable asks of all its accesses.
ir::AccessFlags with_qualifiers(const Place& place, ir::AccessFlags access) {
    return access | place.storage->description.access;
}

void copy(Context& context, const Place& to, const Place& from, ir::AccessFlags access) {
    constexpr ir::AccessFlags kOrdering = {ir::Access::Volatile, ir::Access::Coherent};
    require_storable(to.type);
    if (to.type->scalar_count() == 0)
        return;
    if (to.is_in_any_buffer())
        return for_each_buffer(context, to, [&](const Place& each) { copy(context, each, from, access); });
    if (from.is_in_any_buffer())
        return for_each_buffer(context, from, [&](const Place& each) { copy(context, to, each, access); });
    if (is_split(to) || is_split(from)) {
        for (uint32_t index = 0; index < to.type->length; ++index) {
            context.spend(1);
            copy(context, child(context, to, index), child(context, from, index), access);
        }
        return;
    }
    ir::Deref* source = deref(context, from);
    context.b.copy(deref(context, to), source,
                   with_qualifiers(to, with_qualifiers(from, access)) & kOrdering);
}

ir::Deref* column(Context& context, ir::Deref* whole, unsigned index) {
    return whole->type->is_matrix() ? context.b.deref_child(whole, index) : whole;
}

Place place_of_constant(Context& context, Object& constant) {
    if (!constant.place.storage) {
        context.spend(constant.bits.size());
        Storage* storage = context.add_storage({.type = constant.type,
                                                .mode = Mode::shader_temp,
                                                .initializer = {constant.bits.begin(), constant.bits.end()}});
        constant.place = {.storage = storage, .type = constant.type};
    }
    return constant.place;
}

ir::AccessFlags memory_operands(const Instruction& instruction, size_t index) {
    const uint32_t shared = spv::MemoryAccessMakePointerAvailableMask |
                            spv::MemoryAccessMakePointerVisibleMask | spv::MemoryAccessNonPrivatePointerMask;
    const uint32_t mask = index < instruction.size() ? instruction[index] : 0;
    ir::AccessFlags access;
    access.set(ir::Access::Volatile, mask & spv::MemoryAccessVolatileMask);
    access.set(ir::Access::Coherent, mask & shared);
    return access;
}

void access_chain(Context& context, const Instruction& instruction, bool has_element) {
    Place place =
        has_element ? neighbour(context, instruction[0], instruction[1]) : context.pointer(instruction[0]);
    for (Id index : instruction.operands.subspan(1 + has_element))
        place = element(context, place, index);
    context.define_result(instruction, {.kind = Object::Kind::Pointer, .type = place.type, .place = place});
}

void copy_memory(Context& context, const Instruction& instruction) {
    const Place to = context.pointer(instruction[0]);
    const Place from = context.pointer(instruction[1]);
    require(to.type == from.type, "the pointers have different types");
    require_writable(to);
    copy(context, to, from, memory_operands(instruction, 2));
}

void array_length(Context& context, const Instruction& instruction) {
    const Place block = context.pointer(instruction[0]);
    require(block.type->is_struct(), "the operand does not point to a struct");
    const Place array = child(context, block, instruction[1]);
    require(array.type->is_array() && array.type->length == 0, "the member is not a runtime array");
    context.define_result(instruction, access_scalar(context, array, 32, [&](ir::Deref* whole) {
                              return context.b.intrinsic(ir::Op::array_length, {whole}, {}, 1);
                          }));
}

} // namespace

ir::Variable* variable_of(Context& context, Storage& storage) {
    if (storage.variable)
        return storage.variable;
    const ir::Variable& wanted = storage.description;
    if (wanted.builtin != ir::Builtin::None) {
        ir::Variable* same = context.shader.find_builtin(wanted.mode, wanted.builtin);
        if (same && same->type == wanted.type)
            return storage.variable = same;
    }
    storage.variable = wanted.mode == Mode::function_temp
                           ? context.b.function.add_local(wanted.type)
                           : context.shader.add_variable(wanted.mode, wanted.type);
    *storage.variable = wanted;
    return storage.variable;
}

Place child(Context& context, const Place& parent, uint64_t index) {
    require(parent.type->is_struct() || parent.type->element, "an index goes past the innermost type");
    require(index < parent.type->length, "an index is out of range");
    if (is_part_next(parent))
        return {
            .storage = parent.storage->parts[index], .path = parent.path, .type = parent.type->child(index)};
    return append(context, parent, nullptr, index);
}

ir::Deref* deref(Context& context, const Place& place) {
    require(!is_split(place), "the operand is a whole interface block");
    Storage& storage = *place.storage;
    if (storage.pointer)
        return follow(context, deref_pointer(context, storage), place.path);
    ir::Variable* variable = variable_of(context, storage);
    variable->static_use = true;
    return follow(context, context.b.deref(variable), place.path);
}

Value access_scalar(Context& context, const Place& place, unsigned bit_size,
                    FunctionRef<Value(ir::Deref*)> operation) {
    if (!place.is_in_any_buffer())
        return operation(deref(context, place));
    const Place result = context.add_temporary(ir::vector_type(ir::Scalar::Uint, 1, bit_size));
    for_each_buffer(context, place, [&](const Place& each) {
        const Value value = operation(deref(context, each));
        context.b.store(deref(context, result), value);
    });
    return context.b.load(deref(context, result));
}

Object view(Context& context, const Place& place) {
    if (is_numeric(place.type))
        return load(context, place);
    return {.kind = Object::Kind::Stored, .type = place.type, .place = place};
}

Object load(Context& context, const Place& from, ir::AccessFlags access) {
    if (is_numeric(from.type) && !from.is_in_any_buffer()) {
        ir::Deref* whole = deref(context, from);
        Matrix matrix = {.count = from.type->is_matrix() ? from.type->length : 1};
        for (unsigned index = 0; index < matrix.count; ++index)
            matrix.columns[index] =
                context.b.load(column(context, whole, index), with_qualifiers(from, access));
        return numbers(from.type, matrix);
    }
    if (kReadOnly.has(from.mode()))
        return view(context, from);
    const Place snapshot = context.add_temporary(from.type);
    copy(context, snapshot, from, access);
    return view(context, snapshot);
}

void require_writable(const Place& place) {
    require(!kReadOnly.has(place.mode()), "the variable is read-only");
}

void store(Context& context, const Place& to, Object& value, ir::AccessFlags access) {
    require(value.type == to.type, "the value does not have the type of its destination");
    require_writable(to);
    if (to.is_in_any_buffer())
        return for_each_buffer(context, to, [&](const Place& each) { store(context, each, value, access); });
    if (!is_numeric(to.type)) {
        const bool is_constant = value.kind == Object::Kind::Constant;
        return copy(context, to, is_constant ? place_of_constant(context, value) : value.place, access);
    }
    const Matrix matrix = context.columns(value);
    ir::Deref* whole = deref(context, to);
    for (unsigned index = 0; index < matrix.count; ++index)
        context.b.store(column(context, whole, index), matrix.columns[index], ~0u,
                        with_qualifiers(to, access));
}

void translate_memory(Context& context, const Instruction& instruction) {
    switch (instruction.op) {
    case spv::OpVariable: return declare_local(context, instruction);
    case spv::OpImageTexelPointer: return translate_texel_pointer(context, instruction);
    case spv::OpLoad:
        return context.define_result(
            instruction, load(context, context.pointer(instruction[0]), memory_operands(instruction, 1)));
    case spv::OpStore:
        return store(context, context.pointer(instruction[0]), context.value(instruction[1]),
                     memory_operands(instruction, 2));
    case spv::OpCopyMemory: return copy_memory(context, instruction);
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: return access_chain(context, instruction, false);
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain: return access_chain(context, instruction, true);
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff: return context.define_result(instruction, compare_pointers(context, instruction));
    case spv::OpArrayLength: return array_length(context, instruction);
    default: fail_unsupported();
    }
}

} // namespace tepui::spirv
