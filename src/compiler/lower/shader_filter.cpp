// Linear filters for formats of which the texture unit takes only the nearest texel.

#include "compiler/ir/library.h"
#include "compiler/ir/rewrite.h"
#include "compiler/lower/lookups.h"

namespace tepui::compiler {

using namespace ir;
using enum ImageSource;

namespace {

class Filter {
public:
    Filter(Builder& builder, const ImageOp& lookup, Value is_linear)
        : b(builder), lookup_(lookup), shape_(lookup.image.shape), is_linear_(is_linear) {}

    Value at_level(Value level) {
        const Value half = b.imm_float(0.5);
        const Value scale =
            b.fmax(b.ffloor(b.fmul(texel_scale(b, lookup_), b.fexp2(b.fneg(level)))), b.imm_float(1));
        Value texels = b.fmul(place(), scale);
        if (const Value offset = lookup_.get(Offset))
            texels = b.fadd(texels, b.i2f(offset));
        // The nearest texel is the first of the two, and has all the weight.
        const Value start = b.bcsel(is_linear_, b.fsub(texels, half), b.ffloor(texels));
        const Value first = b.fadd(b.ffloor(start), half), weights = b.ffract(start);

        std::vector<Value> values;
        for (unsigned corner = 0; corner < 1u << scale->components; ++corner) {
            std::vector<Value> steps;
            for (unsigned axis = 0; axis < scale->components; ++axis)
                steps.push_back(b.imm_float(corner >> axis & 1));
            values.push_back(nearest(b.fdiv(b.fadd(first, b.vec(steps)), scale), level));
        }
        for (unsigned axis = 0; axis < scale->components; ++axis) {
            for (size_t pair = 0; pair < values.size() >> (axis + 1); ++pair)
                values[pair] = blend(values[2 * pair], values[2 * pair + 1], b.channel(weights, axis));
        }
        return values[0];
    }

    // A texel without weight may be infinite.
    Value blend(Value x, Value y, Value weight) {
        return b.bcsel(b.feq(weight, b.imm_float(0)), x, library::mix(b, x, y, weight));
    }

private:
    Value coordinate(unsigned axis) { return b.channel(lookup_.get(Coord), axis); }

    Value by_major_axis(Value for_x, Value for_y, Value for_z) {
        const Value x = b.fabs(coordinate(0)), y = b.fabs(coordinate(1)), z = b.fabs(coordinate(2));
        return b.bcsel(b.fge(z, b.fmax(x, y)), for_z, b.bcsel(b.fge(y, x), for_y, for_x));
    }

    // In a cube it is the direction's two minor components, from 0 to 1 across the face.
    Value place() {
        if (shape_.dim != Dim::Cube)
            return b.channels(lookup_.get(Coord), 0, shape_.dimensions());
        const Value x = coordinate(0), y = coordinate(1), z = coordinate(2), half = b.imm_float(0.5);
        const Value minor = by_major_axis(b.vec({y, z}), b.vec({x, z}), b.vec({x, y}));
        return b.fadd(b.fmul(minor, b.fdiv(half, b.fabs(by_major_axis(x, y, z)))), half);
    }

    // A place just beyond a face's edge leads to the texel on the next face.
    Value direction_through(Value at) {
        const Value minor = b.fsub(b.fadd(at, at), b.imm_float(1));
        const Value u = b.channel(minor, 0), v = b.channel(minor, 1);
        const Value major = b.fsign(by_major_axis(coordinate(0), coordinate(1), coordinate(2)));
        return by_major_axis(b.vec({major, u, v}), b.vec({u, major, v}), b.vec({u, v, major}));
    }

    Value nearest(Value at, Value level) {
        at = shape_.dim == Dim::Cube ? direction_through(at) : at;
        ImageSources sources;
        sources[Image] = lookup_.get(Image);
        sources[Sampler] = lookup_.get(Sampler);
        sources[Coord] = shape_.arrayed ? b.vec({at, coordinate(at->components)}) : at;
        sources[Lod] = level;
        return b.image_op(Op::tex_sample, lookup_.image, sources, lookup_.components);
    }

    Builder& b;
    const ImageOp& lookup_;
    const ImageShape& shape_;
    const Value is_linear_;
};

} // namespace

void filter_in_shader(Builder& b, ImageOp& lookup, const ShaderFilter& filter) {
    fold_into_level(b, lookup, filter.bias);
    const Value zero = b.imm_float(0);
    const Value lod = library::clamp(b, b.fadd(lookup.get(Lod), filter.bias), filter.min_lod, filter.max_lod);
    Filter texels(b, lookup,
                  b.bcsel(b.flt(zero, lod), b.imm_bool(filter.minifies_linearly),
                          b.imm_bool(filter.magnifies_linearly)));
    if (!filter.has_levels)
        return replace(&lookup, texels.at_level(zero));

    ImageSources sources;
    sources[Image] = lookup.get(Image);
    const Value last = b.fsub(b.u2f(b.image_op(Op::tex_levels, lookup.image, sources, 1)), b.imm_float(1));
    const Value level = library::clamp(b, lod, zero, last);
    if (!filter.blends_levels)
        return replace(&lookup, texels.at_level(b.fmax(b.fceil(b.fsub(level, b.imm_float(0.5))), zero)));
    const Value sharper = texels.at_level(b.ffloor(level));
    replace(&lookup, texels.blend(sharper, texels.at_level(b.fceil(level)), b.ffract(level)));
}

} // namespace tepui::compiler
