#include "compiler/glsl/sema/memory_layout.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

// std140 aligns every array, matrix and structure like a vec4.
uint32_t aggregate_alignment(uint32_t alignment, Packing packing) {
    constexpr uint32_t kVec4Bytes = 16;
    return packing == Packing::Std430 ? alignment : std::max(alignment, kVec4Bytes);
}

uint32_t scalar_bytes(const Type* basic) {
    return is_wide(basic) ? 8 : 4;
}

uint32_t vector_alignment(const Type* basic, unsigned components) {
    return scalar_bytes(basic) * std::bit_ceil(components);
}

LaidOutType lay_out_matrix(const Type* type, Packing packing, bool row_major) {
    const unsigned vector_size = row_major ? type->length : type->components;
    const unsigned vector_count = row_major ? type->components : type->length;
    const uint32_t stride = aggregate_alignment(vector_alignment(type, vector_size), packing);
    return {ir::matrix_type(type->element, type->length, stride, row_major), stride * vector_count, stride};
}

LaidOutType lay_out_struct(const Context& c, const Type* type, Packing packing, bool row_major) {
    std::vector<ir::Member> members = type->members;
    uint32_t alignment = aggregate_alignment(1, packing);
    uint64_t end = 0;
    for (ir::Member& member : members) {
        const LaidOutType part = lay_out(c, member.type, packing, row_major);
        member.type = part.type;
        member.offset = static_cast<int32_t>(checked_size(c, align_up(end, part.alignment)));
        end = uint64_t{part.size} + member.offset;
        alignment = std::max(alignment, part.alignment);
    }
    return {ir::struct_type(type->name, std::move(members)), checked_size(c, align_up(end, alignment)),
            alignment};
}

} // namespace

uint32_t checked_size(const Context& c, uint64_t bytes) {
    if (bytes > INT32_MAX)
        c.fail("the type is larger than the limit of %d bytes", INT32_MAX);
    return static_cast<uint32_t>(bytes);
}

LaidOutType lay_out(const Context& c, const Type* type, Packing packing, bool row_major) {
    if (type->is_vector())
        return {type, scalar_bytes(type) * type->components, vector_alignment(type, type->components)};
    if (type->is_matrix())
        return lay_out_matrix(type, packing, row_major);
    if (type->is_struct())
        return lay_out_struct(c, type, packing, row_major);
    const LaidOutType element = lay_out(c, type->element, packing, row_major);
    const uint32_t alignment = aggregate_alignment(element.alignment, packing);
    const uint32_t stride = align_up(element.size, alignment);
    return {ir::array_type(element.type, type->length, stride),
            checked_size(c, uint64_t{stride} * type->length), alignment};
}

} // namespace tepui::glsl
