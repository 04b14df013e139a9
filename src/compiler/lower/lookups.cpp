#include "compiler/lower/lookups.h"

#include "compiler/ir/library.h"
#include "util/bits.h"

namespace tepui::compiler {

using namespace ir;
using enum ImageSource;

namespace {

// On the face, a direction lands at its other two components over the major one, from -1 to 1.
Value change_on_face(Builder& b, Value direction, Value gradient) {
    const auto size = [&](unsigned axis) { return b.fabs(b.channel(direction, axis)); };
    const Value size_x = size(0), size_y = size(1), size_z = size(2);
    const Value is_z = b.fge(size_z, b.fmax(size_x, size_y)), is_y = b.fge(size_y, size_x);
    const auto major = [&](Value vector) {
        const Value x = b.channel(vector, 0), y = b.channel(vector, 1), z = b.channel(vector, 2);
        return b.bcsel(is_z, z, b.bcsel(is_y, y, x));
    };
    const Value depth = major(direction);
    const Value across = b.fsub(gradient, b.fmul(direction, b.fdiv(major(gradient), depth)));
    return b.fdiv(across, b.fadd(depth, depth));
}

Value level_of_gradients(Builder& b, const ImageOp& lookup) {
    const Value scale = texel_scale(b, lookup);
    const auto squared_length = [&](ImageSource which) {
        const bool is_cube = lookup.image.shape.dim == Dim::Cube;
        Value change = lookup.get(which);
        if (is_cube)
            change = change_on_face(b, b.channels(lookup.get(Coord), 0, 3), change);
        const Value texels = b.fmul(change, is_cube ? b.channel(scale, 0) : scale);
        return library::dot(b, texels, texels);
    };
    const Value along_x = squared_length(Ddx), along_y = squared_length(Ddy);
    const Value logarithm = b.flog2(b.fmax(along_x, along_y));
    return b.fmul(logarithm, b.imm_float(0.5));
}

Value size_of(Builder& b, const ImageOp& lookup) {
    const ImageShape& shape = lookup.image.shape;
    const unsigned axes = shape.dim == Dim::Cube ? 2 : shape.dimensions();
    ImageSources sources;
    sources[Image] = lookup.get(Image);
    sources[Lod] = shape.dim == Dim::Rect ? nullptr : b.imm(0);
    return b.u2f(b.channels(b.image_op(Op::tex_size, lookup.image, sources, axes + shape.arrayed), 0, axes));
}

} // namespace

Value texel_scale(Builder& b, const ImageOp& lookup) {
    return lookup.image.shape.dim == Dim::Rect ? b.vec({b.imm_float(1), b.imm_float(1)}) : size_of(b, lookup);
}

void make_implicit_level_explicit(Builder& b, ImageOp& lookup) {
    if (lookup.op != Op::tex_sample || lookup.get(Lod) || lookup.get(Ddx))
        return;
    if (b.shader.stage != Stage::Fragment)
        return lookup.set(b.shader.arena, Lod, b.imm_float(0));
    const unsigned axes = lookup.image.shape.dimensions();
    const Value place = b.channels(lookup.get(Coord), 0, axes);
    lookup.set(b.shader.arena, Ddx, b.intrinsic(Op::ddx, {place}, {}, axes));
    lookup.set(b.shader.arena, Ddy, b.intrinsic(Op::ddy, {place}, {}, axes));
}

void fold_into_level(Builder& b, ImageOp& lookup, Value later_bias) {
    make_implicit_level_explicit(b, lookup);
    Value level = lookup.get(Ddx) ? level_of_gradients(b, lookup) : lookup.get(Lod);
    if (const Value bias = lookup.get(Bias))
        level = b.fadd(level, bias);
    if (const Value least = lookup.get(MinLod))
        level = b.fmax(level, b.fsub(least, later_bias));
    for (const ImageSource used : {MinLod, Bias, Ddx, Ddy})
        lookup.set(b.shader.arena, used, nullptr);
    lookup.set(b.shader.arena, Lod, level);
}

void clamp_coordinates(Builder& b, ImageOp& lookup, unsigned axes) {
    const ImageShape& shape = lookup.image.shape;
    Value coord = lookup.get(Coord);
    for (const unsigned axis : SetBits(shape.dim == Dim::Cube ? 0 : axes & low_bits(shape.dimensions()))) {
        const Value end = shape.dim == Dim::Rect ? b.channel(size_of(b, lookup), axis) : b.imm_float(1);
        const Value inside = library::clamp(b, b.channel(coord, axis), b.imm_float(0), end);
        coord = library::insert(b, coord, b.imm(axis), inside);
    }
    lookup.set(b.shader.arena, Coord, coord);
}

} // namespace tepui::compiler
