// The names of built-in types follow patterns, so each table lists one part of a name.
#include "compiler/glsl/availability.h"
#include "compiler/glsl/sema/types.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using ir::Dim;
using ir::Scalar;

struct ScalarName {
    std::string_view name;
    std::string_view prefix; // of its vectors, matrices, samplers and images
    Scalar scalar;
    uint8_t bit_size;
    Availability available;
    Availability reserved;
};

constexpr ScalarName kScalars[] = {
    {"float", "", Scalar::Float, 32, kAlways},
    {"int", "i", Scalar::Int, 32, kAlways},
    {"bool", "b", Scalar::Bool, 1, kAlways},
    {"uint", "u", Scalar::Uint, 32, kGpuShader4},
    {"double", "d", Scalar::Float, 64, kDoubles, kAlways},
    {"int64_t", "i64", Scalar::Int, 64, kInt64},
    {"uint64_t", "u64", Scalar::Uint, 64, kInt64},
};

struct ShapeName {
    std::string_view suffix;
    Dim dim;
    Availability available; // of the float sampler
    Availability reserved;
    Availability available_with_shadow;
    Availability reserved_with_shadow;
};

constexpr Availability kRectangles{140, 0, {ARB_texture_rectangle}};
constexpr Availability kArrays1D{130, 0, {EXT_texture_array, EXT_gpu_shader4}};
constexpr Availability kArrays2D{130, 300, {EXT_texture_array, EXT_gpu_shader4}};
constexpr Availability kCubeArrays{400, 320, {ARB_texture_cube_map_array, OES_texture_cube_map_array}};
constexpr Availability kMultisampleArrays{
    150, 320, {ARB_texture_multisample, OES_texture_storage_multisample_2d_array}};

constexpr ShapeName kShapes[] = {
    {"1D", Dim::D1, kDesktop, kAlways, kDesktop, kAlways},
    {"2D", Dim::D2, kAlways, kAlways, {110, 300, {EXT_shadow_samplers}}, kAlways},
    {"3D", Dim::D3, {110, 300, {OES_texture_3D}}, kAlways},
    {"Cube", Dim::Cube, kAlways, kAlways, kGpuShader4},
    {"2DRect", Dim::Rect, kRectangles, kAlways, kRectangles, kAlways},
    {"1DArray", Dim::D1, kArrays1D, kGlsl130, kArrays1D, kGlsl130},
    {"2DArray", Dim::D2, kArrays2D, kNever, kArrays2D},
    {"CubeArray", Dim::Cube, kCubeArrays, {0, 310}, kCubeArrays, {0, 310}},
    {"Buffer", Dim::Buffer, {140, 320, {OES_texture_buffer, EXT_gpu_shader4}}, kGlsl130},
    {"2DMS", Dim::D2, {150, 310, {ARB_texture_multisample}}, {0, 300}},
    {"2DMSArray", Dim::D2, kMultisampleArrays, {0, 300}},
    {"ExternalOES", Dim::D2, {0, 0, {OES_EGL_image_external, OES_EGL_image_external_essl3}}, kNever},
};

bool remove_prefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

// 0 if the character is no size of a vector.
unsigned vector_size(char digit) {
    return digit >= '2' && digit <= '4' ? digit - '0' : 0;
}

ir::ImageShape make_shape(const ShapeName& row, Scalar texel, bool shadow) {
    return {row.dim,
            texel,
            row.suffix.ends_with("Array"),
            row.suffix.starts_with("2DMS"),
            shadow,
            row.suffix.starts_with("External")};
}

BuiltinType find_matrix(const ScalarName& scalar, std::string_view size) {
    const bool has_rows = size.size() == 3 && size[1] == 'x';
    if (scalar.scalar != Scalar::Float || !(has_rows || size.size() == 1))
        return {};
    const unsigned columns = vector_size(size.front());
    const unsigned rows = vector_size(size.back());
    if (!columns || !rows)
        return {};
    return {ir::matrix_type(ir::vector_type(Scalar::Float, rows, scalar.bit_size), columns),
            has_rows && scalar.bit_size == 32 ? kGlsl120 : scalar.available};
}

// `feature` without the versions before those of `base`.
Availability not_before(Availability feature, const Availability& base) {
    feature.desktop = feature.desktop ? std::max(feature.desktop, base.desktop) : 0;
    feature.es = feature.es ? std::max(feature.es, base.es) : 0;
    return feature;
}

BuiltinType find_opaque(Type::Kind kind, Scalar texel, std::string_view suffix) {
    const bool shadow = suffix.ends_with("Shadow");
    suffix.remove_suffix(shadow ? std::string_view("Shadow").size() : 0);
    const auto row = std::find_if(std::begin(kShapes), std::end(kShapes),
                                  [&](const ShapeName& shape) { return shape.suffix == suffix; });
    const bool is_image = kind == Type::Kind::Image;
    if (row == std::end(kShapes) || (shadow && (is_image || texel != Scalar::Float)))
        return {};
    const Type* type = ir::opaque_type(kind, make_shape(*row, texel, shadow));
    if (type->image.external && (shadow || is_image || texel != Scalar::Float))
        return {};
    if (shadow)
        return {type, row->available_with_shadow, row->reserved_with_shadow};
    if (!is_image && texel == Scalar::Float)
        return {type, row->available, row->reserved};
    if (!is_image) {
        // Of the extensions that add a shape to the oldest versions, one adds its integer samplers.
        Availability available = not_before(row->available, kGlsl130);
        if (row->available.desktop <= 130 || row->dim == Dim::Rect)
            available.extensions = {EXT_gpu_shader4};
        return {type, available, not_before(row->reserved, {140, 300})};
    }
    Availability available = kImages;
    available.es =
        row->available.es && !type->image.multisampled ? std::max(row->available.es, kImages.es) : 0;
    if (available.es > kImages.es)
        available.extensions[1] = row->dim == Dim::Buffer ? OES_texture_buffer : OES_texture_cube_map_array;
    return {type, available, kGlsl130};
}

BuiltinType find_with_prefix(const ScalarName& scalar, std::string_view rest) {
    if (remove_prefix(rest, "vec")) {
        const unsigned size = rest.size() == 1 ? vector_size(rest[0]) : 0;
        return {size ? ir::vector_type(scalar.scalar, size, scalar.bit_size) : nullptr, scalar.available,
                scalar.reserved};
    }
    if (remove_prefix(rest, "mat"))
        return find_matrix(scalar, rest);
    if (scalar.bit_size == 32 && remove_prefix(rest, "sampler"))
        return find_opaque(Type::Kind::SampledTexture, scalar.scalar, rest);
    if (scalar.bit_size == 32 && remove_prefix(rest, "image"))
        return find_opaque(Type::Kind::Image, scalar.scalar, rest);
    return {};
}

const ScalarName& scalar_name(Scalar scalar, unsigned bit_size) {
    return *std::find_if(std::begin(kScalars), std::end(kScalars), [&](const ScalarName& row) {
        return row.scalar == scalar && row.bit_size == bit_size;
    });
}

std::string basic_name(const Type* type) {
    const ScalarName& scalar = scalar_name(type->scalar, type->bit_size);
    std::string name(type->is_scalar() ? scalar.name : scalar.prefix);
    if (type->is_matrix() && type->length != type->components)
        return name + strprintf("mat%ux%u", type->length, type->components);
    if (!type->is_scalar())
        name.append(type->is_matrix() ? "mat" : "vec").push_back(static_cast<char>('0' + type->components));
    return name;
}

std::string opaque_name(const Type* type) {
    const ir::ImageShape& shape = type->image;
    const auto row = std::find_if(std::begin(kShapes), std::end(kShapes), [&](const ShapeName& candidate) {
        return make_shape(candidate, shape.texel, shape.shadow) == shape;
    });
    return std::string(scalar_name(shape.texel, 32).prefix)
        .append(type->kind == Type::Kind::Image ? "image" : "sampler")
        .append(row->suffix)
        .append(shape.shadow ? "Shadow" : "");
}

} // namespace

BuiltinType find_builtin_type(std::string_view name) {
    if (name == "void")
        return {ir::void_type(), kAlways};
    if (name == "atomic_uint")
        return {ir::opaque_type(Type::Kind::AtomicCounter), kAtomicCounters, {0, 300}};
    for (const ScalarName& scalar : kScalars) {
        if (name == scalar.name)
            return {ir::vector_type(scalar.scalar, 1, scalar.bit_size), scalar.available, scalar.reserved};
        std::string_view rest = name;
        if (!remove_prefix(rest, scalar.prefix))
            continue;
        if (const BuiltinType found = find_with_prefix(scalar, rest); found.type)
            return found;
    }
    return {};
}

std::string type_name(const Type* type) {
    switch (type->kind) {
    case Type::Kind::Void: return "void";
    case Type::Kind::AtomicCounter: return "atomic_uint";
    case Type::Kind::Vector:
    case Type::Kind::Matrix: return basic_name(type);
    case Type::Kind::Struct: return type->name.empty() ? "struct" : type->name;
    case Type::Kind::Array: {
        std::string name = type_name(type->without_arrays());
        for (; type->is_array(); type = type->element)
            name += type->length ? strprintf("[%u]", type->length) : "[]";
        return name;
    }
    default: return opaque_name(type);
    }
}

} // namespace tepui::glsl
