#include "compiler/lower/memory_layout.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::compiler {

using namespace ir;

namespace {

// Takes the scalars of a packed type from the front of `scalars`.
void write_constant(const Type& type, std::span<const uint64_t>& scalars, uint8_t* bytes) {
    if (type.is_vector()) {
        const uint32_t size = component_bytes(type);
        for (unsigned lane = 0; lane < type.components; ++lane)
            std::memcpy(bytes + lane * size, &scalars[lane], size);
        scalars = scalars.subspan(type.components);
        return;
    }
    for (uint32_t index = 0; index < type.length; ++index) {
        const uint32_t offset = type.is_struct() ? type.members[index].offset : index * type.stride;
        write_constant(*type.child(index), scalars, bytes + offset);
    }
}

} // namespace

Packed pack(const Type* type) {
    if (type->is_vector())
        return {type, type->components * component_bytes(*type), component_bytes(*type)};
    if (type->is_array() || type->is_matrix()) {
        const Packed element = pack(type->element);
        const Type* packed = type->is_array() ? array_type(element.type, type->length, element.size)
                                              : matrix_type(element.type, type->length, element.size);
        return {packed, element.size * type->length, element.alignment};
    }
    if (!type->is_struct())
        return {type, 0, 1};
    std::vector<Member> members = type->members;
    uint32_t size = 0;
    uint32_t alignment = 1;
    for (Member& member : members) {
        const Packed packed = pack(member.type);
        member.type = packed.type;
        member.offset = static_cast<int32_t>(align_up(size, packed.alignment));
        size = member.offset + packed.size;
        alignment = std::max(alignment, packed.alignment);
    }
    return {struct_type(type->name, std::move(members)), align_up(size, alignment), alignment};
}

uint32_t append(uint32_t& size, const Packed& packed) {
    const uint32_t offset = align_up(size, packed.alignment);
    size = offset + packed.size;
    return offset;
}

MemoryLayout::Place MemoryLayout::place(const Variable& variable) {
    constexpr Modes kPlaced = {Mode::function_temp, Mode::mem_shared, Mode::mem_constant};
    if (!kPlaced.has(variable.mode) || overlays_shared_memory(variable))
        return {variable.type, 0};
    Place& known = places_[&variable];
    if (!known.type)
        known = allocate(variable);
    return known;
}

MemoryLayout::Place MemoryLayout::allocate(const Variable& variable) {
    const Packed packed = pack(variable.type);
    if (variable.mode == Mode::mem_constant) {
        const auto offset = static_cast<uint32_t>(align_up(shader_.constant_data.size(), packed.alignment));
        shader_.constant_data.resize(offset + packed.size);
        std::span<const uint64_t> scalars = variable.initializer;
        if (!scalars.empty())
            write_constant(*packed.type, scalars, shader_.constant_data.data() + offset);
        return {packed.type, offset};
    }
    uint32_t& size = variable.mode == Mode::mem_shared ? shader_.info.shared_size : shader_.info.scratch_size;
    return {packed.type, append(size, packed)};
}

} // namespace tepui::compiler
