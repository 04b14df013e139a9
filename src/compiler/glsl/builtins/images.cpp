// The functions of storage images, whose parameters depend on the image's shape.
#include "compiler/glsl/builtins/function_table.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using ir::AtomicOp;
using ir::ImageSource;
using ir::Op;

struct Row {
    std::string_view name;
    Op op;
    Availability available;
    AtomicOp atomic = AtomicOp::Add;
};

constexpr Availability kAtomics{420, 320, {ARB_shader_image_load_store, OES_shader_image_atomic}};

constexpr Row kRows[] = {
    {"imageLoad", Op::image_load, kImages},
    {"imageStore", Op::image_store, kImages},
    {"imageSize", Op::tex_size, {430, 310, {ARB_shader_image_size}}},
    {"imageSamples", Op::tex_samples, {450, 0, {ARB_shader_texture_image_samples}}},
    {"imageAtomicAdd", Op::image_atomic, kAtomics, AtomicOp::Add},
    {"imageAtomicMin", Op::image_atomic, kAtomics, AtomicOp::IMin},
    {"imageAtomicMax", Op::image_atomic, kAtomics, AtomicOp::IMax},
    {"imageAtomicAnd", Op::image_atomic, kAtomics, AtomicOp::And},
    {"imageAtomicOr", Op::image_atomic, kAtomics, AtomicOp::Or},
    {"imageAtomicXor", Op::image_atomic, kAtomics, AtomicOp::Xor},
    {"imageAtomicExchange", Op::image_atomic, kAtomics, AtomicOp::Exchange},
    {"imageAtomicCompSwap", Op::image_atomic, kAtomics, AtomicOp::CompareExchange},
};

const Row* find_row(std::string_view name) {
    const Row* row =
        std::find_if(std::begin(kRows), std::end(kRows), [&](const Row& each) { return each.name == name; });
    return row == std::end(kRows) ? nullptr : row;
}

void check_access(const Context& c, const Row& row, const Operand& image) {
    const bool is_atomic = row.op == Op::image_atomic;
    const char* name = image.symbol->name->c_str();
    if (image.access.has(ir::Access::NoRead) && (is_atomic || row.op == Op::image_load))
        c.fail("the image '%s' is writeonly, and cannot be read", name);
    if (image.access.has(ir::Access::NoWrite) && (is_atomic || row.op == Op::image_store))
        c.fail("the image '%s' is readonly, and cannot be written", name);
    const ImageFormat* format = image.symbol->image_format;
    if (is_atomic && format && !format->is_one_word())
        c.fail("an atomic operation needs the format r32i, r32ui or r32f, but '%s' is %s", name,
               format->name.data());
}

ir::Value emit(BuiltinCall& call) {
    const Row& row = kRows[call.function.variant];
    const Operand& image = call.arguments[0];
    check_access(call.c, row, image);
    const ir::ImageInfo info{
        .shape = image.type->image,
        .access = image.access,
        .atomic = row.op == Op::image_atomic ? atomic_for(row.atomic, image.type->image.texel) : row.atomic};
    ir::ImageSources sources;
    for (unsigned index = 0; index < call.function.parameters.size(); ++index)
        sources[call.function.parameters[index].role] = index ? call[index] : image.place;
    return call.b.image_op(row.op, info, sources, call.function.result->components);
}

bool takes(const Context& c, const Row& row, const ir::ImageShape& shape) {
    if (row.op == Op::image_atomic && shape.texel == ir::Scalar::Float) {
        if (row.atomic == AtomicOp::Add)
            return c.language.is_enabled(NV_shader_atomic_float);
        return row.atomic == AtomicOp::Exchange &&
               c.has({450, 320, {ARB_ES3_1_compatibility, OES_shader_image_atomic, NV_shader_atomic_float}});
    }
    return row.op != Op::tex_samples || shape.multisampled;
}

} // namespace

std::optional<Availability> image_function_availability(std::string_view name) {
    const Row* row = find_row(name);
    return row ? std::optional(row->available) : std::nullopt;
}

Function* image_overload(Context& c, std::string_view name, const Type* image) {
    const Row* row = find_row(name);
    const ir::ImageShape& shape = image->image;
    if (!row || !c.has(row->available) || !takes(c, *row, shape))
        return nullptr;
    Function function{.emit = emit, .variant = static_cast<uint32_t>(row - kRows)};
    std::vector<Parameter> parameters{{.type = image, .role = ImageSource::Image}};
    const bool is_cube = shape.dim == ir::Dim::Cube;
    if (row->op == Op::tex_size || row->op == Op::tex_samples) {
        function.result =
            int_type(row->op == Op::tex_size ? shape.dimensions() + shape.arrayed - is_cube : 1);
        function.precision = ir::Precision::High;
    } else {
        const Type* data = ir::vector_type(shape.texel, row->op == Op::image_atomic ? 1 : 4);
        // One number names the layer and the face of a cube array.
        parameters.push_back(
            {.type = int_type(shape.dimensions() + (shape.arrayed && !is_cube)), .role = ImageSource::Coord});
        if (shape.multisampled)
            parameters.push_back({.type = int_type(), .role = ImageSource::Sample});
        if (row->atomic == AtomicOp::CompareExchange)
            parameters.push_back({.type = data, .role = ImageSource::Compare});
        if (row->op != Op::image_load)
            parameters.push_back({.type = data, .role = ImageSource::Data});
        function.result = row->op == Op::image_store ? ir::void_type() : data;
    }
    function.parameters = c.arena.copy<Parameter>(parameters);
    return c.arena.make<Function>(function);
}

} // namespace tepui::glsl
