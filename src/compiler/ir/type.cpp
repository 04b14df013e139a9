#include "compiler/ir/type.h"
#include "util/fork.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cassert>
#include <mutex>
#include <unordered_set>

namespace tepui::ir {

namespace {

struct TypeHash {
    size_t operator()(const Type& type) const {
        size_t hash = std::hash<std::string>()(type.name);
        const auto mix = [&](size_t word) { hash = (hash ^ word) * 0x9e3779b97f4a7c15 + (hash >> 32); };
        mix(static_cast<size_t>(type.kind));
        mix(reinterpret_cast<uintptr_t>(type.element));
        mix(type.length);
        mix(type.stride);
        for (const Member& member : type.members) {
            mix(reinterpret_cast<uintptr_t>(member.type) + member.offset);
            mix(std::hash<std::string>()(member.name));
        }
        return hash;
    }
};

uint32_t saturate(uint64_t count) {
    return std::min<uint64_t>(count, UINT32_MAX);
}

// Sizes stop growing here, far past any buffer, so that sums of them cannot wrap.
constexpr uint64_t kLargestSize = uint64_t{1} << 60;

uint64_t strided_size(uint32_t count, uint32_t stride, uint64_t last_size) {
    if (count == 0)
        return 0;
    return std::min(std::min(uint64_t{count - 1} * stride, kLargestSize) + last_size, kLargestSize);
}

unsigned component_bytes(const Type& type) {
    return type.scalar == Scalar::Bool ? 4 : type.bit_size / 8;
}

Type::Summary summarize_vector(const Type& type) {
    return {.explicit_size = uint64_t{type.components} * component_bytes(type),
            .scalars = type.components,
            .locations = type.components * type.bit_size > 128 ? 2u : 1u};
}

Type::Summary summarize_sequence(const Type& type) {
    const Type& element = *type.element;
    Type::Summary summary = {.explicit_size = strided_size(type.length, type.stride, element.explicit_size()),
                             .scalars = saturate(uint64_t{type.length} * element.scalar_count()),
                             .locations = saturate(uint64_t{type.length} * element.location_count()),
                             .depth = element.depth() + type.is_array(),
                             .has_opaque = element.contains_opaque()};
    if (type.row_major)
        summary.explicit_size =
            strided_size(type.components, type.stride, type.length * component_bytes(type));
    if (type.stride || type.row_major || element.summary.plain) {
        summary.plain = type.is_array() ? array_type(element.without_layout(), type.length)
                                        : matrix_type(&element, type.length);
    }
    return summary;
}

Type::Summary summarize_struct(const Type& type) {
    Type::Summary summary = {.depth = 1};
    bool has_layout = false;
    for (const Member& member : type.members) {
        const Type& child = *member.type;
        const uint64_t end = std::min(std::max(member.offset, 0) + child.explicit_size(), kLargestSize);
        summary.explicit_size = std::max(summary.explicit_size, end);
        summary.scalars = saturate(uint64_t{summary.scalars} + child.scalar_count());
        summary.locations = saturate(uint64_t{summary.locations} + child.location_count());
        summary.depth = std::max(summary.depth, child.depth() + 1);
        summary.has_opaque |= child.contains_opaque();
        has_layout |= member.offset != -1 || child.summary.plain;
    }
    if (has_layout) {
        std::vector<Member> members = type.members;
        for (Member& member : members) {
            member.type = member.type->without_layout();
            member.offset = -1;
        }
        summary.plain = struct_type(type.name, std::move(members));
    }
    return summary;
}

Type::Summary summarize(const Type& type) {
    switch (type.kind) {
    case Type::Kind::Void: return {};
    case Type::Kind::Vector: return summarize_vector(type);
    case Type::Kind::Matrix:
    case Type::Kind::Array: return summarize_sequence(type);
    case Type::Kind::Struct: return summarize_struct(type);
    default: return {.scalars = 1, .locations = 1, .has_opaque = true};
    }
}

const Type* intern(Type type) {
    static constinit ProcessMutex mutex(ForkRank::Leaf);
    static auto* const types = new std::unordered_set<Type, TypeHash>;
    type.summary = summarize(type);
    const std::lock_guard lock(mutex);
    return &*types->insert(std::move(type)).first;
}

} // namespace

unsigned ImageShape::dimensions() const {
    switch (dim) {
    case Dim::D1:
    case Dim::Buffer: return 1;
    case Dim::D3:
    case Dim::Cube: return 3;
    default: return 2;
    }
}

const Type* Type::without_arrays() const {
    const Type* type = this;
    while (type->is_array())
        type = type->element;
    return type;
}

const Type* void_type() {
    static const Type* const type = intern({});
    return type;
}

const Type* vector_type(Scalar scalar, unsigned components, unsigned bit_size) {
    if (scalar == Scalar::Bool)
        bit_size = 1;
    assert(components >= 1 && components <= 4 && std::has_single_bit(bit_size) && bit_size <= 64);
    // Front ends ask for these all the time, so they skip the lock. By scalar, components and log2 of the
    // size.
    static std::atomic<const Type*> known[4][4][7];
    auto& entry = known[static_cast<unsigned>(scalar)][components - 1][std::countr_zero(bit_size)];
    if (const Type* type = entry.load(std::memory_order_acquire))
        return type;
    const Type* type = intern({.kind = Type::Kind::Vector,
                               .scalar = scalar,
                               .bit_size = static_cast<uint8_t>(bit_size),
                               .components = static_cast<uint8_t>(components),
                               .element = components > 1 ? vector_type(scalar, 1, bit_size) : nullptr,
                               .length = components});
    entry.store(type, std::memory_order_release);
    return type;
}

const Type* matrix_type(const Type* column, unsigned columns, uint32_t stride, bool row_major) {
    return intern({.kind = Type::Kind::Matrix,
                   .scalar = column->scalar,
                   .bit_size = column->bit_size,
                   .components = column->components,
                   .row_major = row_major,
                   .element = column,
                   .length = columns,
                   .stride = stride});
}

const Type* array_type(const Type* element, uint32_t length, uint32_t stride) {
    return intern({.kind = Type::Kind::Array, .element = element, .length = length, .stride = stride});
}

const Type* struct_type(std::string name, std::vector<Member> members) {
    const auto count = static_cast<uint32_t>(members.size());
    return intern({.kind = Type::Kind::Struct,
                   .length = count,
                   .name = std::move(name),
                   .members = std::move(members)});
}

const Type* opaque_type(Type::Kind kind, ImageShape image) {
    return intern({.kind = kind, .image = image});
}

} // namespace tepui::ir
