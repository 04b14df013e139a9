// Pointers as values. A physical pointer is its address. A variable pointer is two words: which memory, and a
// byte offset. It is followed through a *view*, a variable that overlays the memory with an array of the
// pointee whose stride is one byte.

#include "compiler/lower/memory_layout.h"
#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

using ir::Mode;

// The first word has the number of a variable, from 1, above the element of its array of descriptors.
constexpr unsigned kElementBits = 22;
constexpr uint32_t kMaxBuffers = (1 << (32 - kElementBits)) - 1;
constexpr uint32_t kWorkgroupMemory = 1;

bool is_packed(const Context& context, const Type& pointer) {
    return pointer.storage_class == spv::StorageClassWorkgroup &&
           !context.capabilities.contains(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR);
}

const Type& pointer_type_of(Context& context, Id id) {
    const Type& type = context.type_of(id);
    if (!type.pointee || !type.laid_out)
        fail("%%%u is not a pointer that can be a value", id);
    return type;
}

uint32_t stride_of(Context& context, const Type& pointer) {
    if (is_packed(context, pointer))
        return compiler::pack(pointer.pointee->laid_out->without_layout()).size;
    const auto stride = context.decorations.of(pointer.declaration->result).get(spv::DecorationArrayStride);
    return stride ? *stride : pointer.pointee->laid_out->explicit_size();
}

// `bytes` is signed. A GPU that has only variable pointers may lack 64 bits.
Value advance(ir::Builder& b, Value pointer, Value bytes) {
    bytes = b.convert(ir::Op::i2i, bytes, pointer->bit_size);
    if (pointer->bit_size == 64)
        return b.iadd(pointer, bytes);
    return b.vec({b.channel(pointer, 0), b.iadd(b.channel(pointer, 1), bytes)});
}

bool counts_descriptors(const ir::Type* type) {
    return type->is_array() && !type->stride;
}

Value next_descriptor(ir::Builder& b, Value pointer, Value distance) {
    return b.iadd(pointer, b.vec({distance, b.imm(0)}));
}

Value pointer_constant(ir::Builder& b, uint32_t memory, uint32_t offset) {
    const uint64_t words[] = {memory, offset};
    return b.constant(words, 32);
}

size_t add_target(std::vector<Id>& targets, Id variable) {
    const size_t index = std::ranges::find(targets, variable) - targets.begin();
    if (index == targets.size())
        targets.push_back(variable);
    if (index >= kMaxBuffers)
        fail("variable pointers reach past the limit of %u variables", kMaxBuffers);
    return index;
}

Value start_of(Context& context, const Storage& storage) {
    if (storage.pointer)
        return context.in_scope(storage.pointer);
    if (storage.description.mode == Mode::mem_ssbo)
        return pointer_constant(context.b,
                                (add_target(context.targets.buffers, storage.id) + 1) << kElementBits, 0);
    require(storage.description.mode == Mode::mem_shared,
            "a pointer of this storage class is used as a value");
    // A block is at the start. Any other variable has its place in the next attempt.
    if (!compiler::overlays_shared_memory(storage.description))
        add_target(context.targets.shared, storage.id);
    return pointer_constant(context.b, kWorkgroupMemory, 0);
}

struct Position {
    Value pointer;
    const ir::Type* type; // with its layout
};

Position follow(Context& context, const Storage& storage, const Step* step) {
    if (!step)
        return {start_of(context, storage), storage.description.type};
    context.spend(kInstructionCost);
    ir::Builder& b = context.b;
    const auto [pointer, parent] = follow(context, storage, step->parent);
    const ir::Type* type = parent->child(step->constant_index);
    if (parent->is_struct())
        return {advance(b, pointer, b.imm(parent->members[step->constant_index].offset)), type};
    const Value index = step->index ? context.in_scope(step->index) : b.imm(step->constant_index);
    if (!step->parent && !storage.pointer && storage.description.mode == Mode::mem_ssbo)
        return {next_descriptor(b, pointer, index), type};
    const bool is_dense = parent->is_vector() || parent->row_major;
    const unsigned bits = pointer->bit_size;
    const Value stride = b.imm(is_dense ? compiler::component_bytes(*parent) : parent->stride, bits);
    return {advance(b, pointer, b.imul(b.convert(ir::Op::u2u, index, bits), stride)), type};
}

ir::Deref* view_of(Context& context, const Storage* buffer, const ir::Type* pointee) {
    Storage*& view = context.views[{buffer, pointee}];
    if (!view) {
        ir::Variable variable = buffer ? buffer->description : ir::Variable{.mode = Mode::mem_shared};
        const ir::Type* whole = variable.type;
        variable.type = ir::struct_type({}, {{.type = ir::array_type(pointee, 0, 1), .offset = 0}});
        if (whole && whole->is_array())
            variable.type = ir::array_type(variable.type, whole->length);
        view = context.add_storage(std::move(variable));
    }
    return context.b.deref(variable_of(context, *view));
}

// Several variables may name one byte, so no pass may assume that it stays as a store left it.
Place at_pointer(Context& context, Value pointer, Mode mode, const ir::Type* laid_out) {
    Storage* storage = context.add_storage({.type = laid_out, .mode = mode});
    storage->description.access.set(ir::Access::Coherent, mode == Mode::mem_shared);
    storage->pointer = pointer;
    return {.storage = storage, .type = laid_out->without_layout()};
}

Place pointee_at(Context& context, Value pointer, const Type& type) {
    const ir::Type* laid_out = type.pointee->laid_out;
    require(!laid_out->contains_opaque(), "a pointer to an image or sampler is used as a value");
    if (is_packed(context, type) || laid_out->is_matrix()) {
        require_storable(laid_out);
        laid_out = compiler::pack(laid_out->without_layout()).type;
    } else {
        const bool is_of_descriptors =
            type.storage_class == spv::StorageClassStorageBuffer && counts_descriptors(laid_out);
        require((is_of_descriptors ? type.pointee->element : type.pointee)->has_layout,
                "the pointee lacks an Offset, ArrayStride or MatrixStride");
    }
    const Mode mode = type.storage_class == spv::StorageClassPhysicalStorageBuffer ? Mode::mem_global
                      : type.storage_class == spv::StorageClassWorkgroup           ? Mode::mem_shared
                                                                                   : Mode::mem_ssbo;
    return at_pointer(context, pointer, mode, laid_out);
}

Value pointer_operand(Context& context, Id id) {
    const ir::Type* wanted = pointer_type_of(context, id).laid_out;
    require(context.value(id).type == wanted, "a pointer does not have its type");
    return context.vector(id);
}

} // namespace

Object pointer_value(Context& context, const Place& place) {
    const Value pointer = follow(context, *place.storage, place.path).pointer;
    return numbers(ir::vector_type(ir::Scalar::Uint, pointer->components, pointer->bit_size), {{pointer}, 1});
}

Place dereference(Context& context, Id id) {
    return pointee_at(context, pointer_operand(context, id), pointer_type_of(context, id));
}

Place place_in_workgroup_memory(Context& context, const ir::Type* type) {
    const compiler::Packed packed = compiler::pack(type);
    const uint32_t offset = compiler::append(context.shader.info.shared_size, packed);
    return at_pointer(context, pointer_constant(context.b, kWorkgroupMemory, offset), Mode::mem_shared,
                      packed.type);
}

std::optional<Place> choose_descriptor(Context& context, const Place& array, Id index) {
    const Storage& storage = *array.storage;
    if (!array.is_in_any_buffer() || !counts_descriptors(storage.description.type))
        return std::nullopt;
    const Value first = context.in_scope(storage.pointer);
    return at_pointer(context, next_descriptor(context.b, first, context.word(index)), Mode::mem_ssbo,
                      storage.description.type->element);
}

Place neighbour(Context& context, Id base, Id element) {
    ir::Builder& b = context.b;
    const Value given = context.scalar(element, Class::Integer);
    if (ir::constant_bits(given) == 0)
        return context.pointer(base);
    const Type& type = pointer_type_of(context, base);
    const Value pointer = pointer_operand(context, base);
    const Value distance = b.convert(ir::Op::i2i, given, pointer->bit_size);
    if (type.storage_class == spv::StorageClassStorageBuffer &&
        context.decorations.of(type.pointee->declaration->result).has(spv::DecorationBlock))
        return pointee_at(context, next_descriptor(b, pointer, distance), type);
    const Value stride = b.imm(stride_of(context, type), pointer->bit_size);
    return pointee_at(context, advance(b, pointer, b.imul(distance, stride)), type);
}

Value compare_pointers(Context& context, const Instruction& instruction) {
    ir::Builder& b = context.b;
    const Value pointers[] = {pointer_operand(context, instruction[0]),
                              pointer_operand(context, instruction[1])};
    require_same_shape(pointers);
    if (instruction.op != spv::OpPtrDiff) {
        const Value is_equal = ir::library::all(b, b.alu(ir::Op::ieq, pointers));
        return instruction.op == spv::OpPtrEqual ? is_equal : b.inot(is_equal);
    }
    const Value bytes = b.channel(b.alu(ir::Op::isub, pointers), pointers[0]->components - 1);
    const Value stride = b.imm(stride_of(context, pointer_type_of(context, instruction[0])), bytes->bit_size);
    return b.convert(ir::Op::i2i, b.idiv(bytes, stride),
                     context.result_vector(instruction, Class::Integer)->bit_size);
}

ir::Deref* deref_pointer(Context& context, const Storage& storage) {
    ir::Builder& b = context.b;
    const Value pointer = context.in_scope(storage.pointer);
    if (storage.description.mode == Mode::mem_global)
        return b.deref_cast(pointer, storage.description.type);
    ir::Deref* view = view_of(context, storage.buffer, storage.description.type);
    if (view->type->is_array())
        view = b.deref_array(view, b.iand(b.channel(pointer, 0), b.imm((1 << kElementBits) - 1)));
    return b.deref_array(b.deref_member(view, 0), b.channel(pointer, 1));
}

void for_each_buffer(Context& context, const Place& place, FunctionRef<void(const Place&)> access) {
    ir::Builder& b = context.b;
    const size_t count = context.targets.buffers.size();
    for (size_t index = 0; index < count; ++index) {
        context.spend(kInstructionCost);
        Place chosen = place;
        const Storage* buffer = context.pointer(context.targets.buffers[index]).storage;
        chosen.storage = context.add_storage(place.storage->description);
        chosen.storage->pointer = place.storage->pointer;
        chosen.storage->buffer = buffer;
        if (count == 1)
            return access(chosen);
        const Value number =
            b.ushr(b.channel(context.in_scope(place.storage->pointer), 0), b.imm(kElementBits));
        ir::Construct* choice = b.begin_if(b.ieq(number, b.imm(index + 1)));
        access(chosen);
        b.end(choice);
    }
}

} // namespace tepui::spirv
