#include "drivers/cpu/sampler/cube.h"
#include "drivers/cpu/sampler/filter.h"
#include "drivers/cpu/sampler/lod.h"
#include "drivers/cpu/sampler/operations.h"
#include "util/bits.h"

namespace tepui::cpu {
namespace {

using ir::ImageSource;
using simd::Value;

Value choose_layer(const Texture& texture) {
    simd::Builder& b = texture.b;
    const Value coord = texture.source(ImageSource::Coord, texture.shape.dimensions());
    const Value per_element = b.imm_float(texture.shape.dim == ir::Dim::Cube ? kCubeFaces : 1);
    const Value elements = b.ffloor(b.fdiv(b.i2f(texture.first_level().size[2]), per_element));
    const Value element = b.fmin(b.fmax(b.fround(coord), b.imm(0)), b.fsub(elements, b.imm_float(1)));
    return b.f2i(b.fmul(element, per_element));
}

SamplePoint locate(const Texture& texture) {
    const Components& coord = texture.request[ImageSource::Coord];
    SamplePoint point{.coords = {coord[0], coord[1], coord[2]}};
    if (texture.shape.dim == ir::Dim::Cube) {
        const CubeFace face(texture.b, coord);
        point.coords = face.project(coord);
        point.face = face.number();
    }
    if (texture.shape.arrayed)
        point.layer = choose_layer(texture);
    return point;
}

void choose_filter(const Texture& texture, const Lod& lod, SamplePoint& point) {
    const bool min_linear = texture.sampler.min_filter == hal::Filter::Linear;
    const bool mag_linear = texture.sampler.mag_filter == hal::Filter::Linear;
    point.linear = (min_linear || mag_linear) && !texture.is_integer();
    if (min_linear != mag_linear) {
        const Value magnified = is_magnified(texture, lod);
        point.nearest_lanes = min_linear ? magnified : texture.b.mask_not(magnified);
    }
}

// Magnified textures are common. For them a predicted branch also spares the loads their wait for the LOD.
Level describe_level(const Texture& texture, Value numbers) {
    simd::Builder& b = texture.b;
    if (b.is_constant(numbers))
        return texture.level(numbers);
    const auto sizes_of = [](const Level& level) {
        return Words{level.size[0], level.size[1], level.size[2]};
    };
    const auto layout_of = [](const Level& level) {
        return Words{level.row_pitch, level.layer_pitch, level.offset};
    };
    const ComponentVariables sizes(b, sizes_of(texture.first_level()));
    const ComponentVariables layout(b, layout_of(texture.first_level()));
    b.if_(b.any(b.ilt(b.imm(0), numbers)), [&] {
        const Level level = texture.level(numbers);
        sizes.set(sizes_of(level));
        layout.set(layout_of(level));
    });
    const Words size = sizes.get();
    const auto [row_pitch, layer_pitch, offset, unused] = layout.get();
    return {{size[0], size[1], size[2]}, row_pitch, layer_pitch, offset};
}

Level find_level(const Texture& texture, Value numbers) {
    return texture.make_readable(describe_level(texture, numbers), numbers);
}

// One copy of the code runs once, and again for the next level if any lane gives that some weight.
Components blend_levels(const Texture& texture, const SamplePoint& point, Value level) {
    simd::Builder& b = texture.b;
    const Value fraction = b.iand(level, b.imm(low_bits(kLodBits)));
    const Value blends = b.ilt(b.imm(0), fraction);
    const simd::Variable numbers = b.variable(b.shr(level, kLodBits));
    const simd::Variable has_next = b.variable(b.any(blends));
    const ComponentVariables finer(b, texture.zeros());

    const simd::Block header = b.block(simd::Builder::BlockKind::LoopHeader);
    const simd::Block next = b.block();
    const simd::Block done = b.block();
    b.enter(header);
    const Components last = filter_level(texture, find_level(texture, b.get(numbers)), point);
    b.branch(b.get(has_next), next, done);
    b.enter(next);
    finer.set(last);
    b.set(numbers, b.shr(b.iadd(level, b.imm(low_bits(kLodBits))), kLodBits));
    b.set(has_next, b.scalar(0));
    b.jump(header);
    b.close_loop(header);
    b.enter(done);

    const ComponentVariables color(b, last);
    b.if_(b.any(blends), [&] {
        // A lane without a fraction has read the same level twice.
        color.set(blend(texture, finer.get(), last, lod_to_float(b, fraction)));
    });
    return color.get();
}

Components filter_mipmaps(const Texture& texture, const SamplePoint& point, const Lod& lod) {
    const Value level = level_of(texture, lod);
    if (texture.sampler.mip_filter == hal::MipFilter::Linear && !texture.b.is_constant(level) &&
        !texture.is_integer())
        return blend_levels(texture, point, level);
    return filter_level(texture, find_level(texture, texture.b.shr(level, kLodBits)), point);
}

// Keeps a running mean of the probes.
Components filter_anisotropically(const Texture& texture, const SamplePoint& point, const Lod& lod) {
    simd::Builder& b = texture.b;
    const Value one = b.imm_float(1);
    const Value half = b.imm_float(0.5f);
    const Value spacing = b.fdiv(one, lod.probes);
    const simd::Variable done = b.variable(b.imm(0));
    const ComponentVariables mean(b, texture.zeros());
    b.do_while([&] {
        const Value index = b.get(done);
        const Value count = b.fadd(index, one);
        const Value distance = b.fms(b.fadd(index, half), spacing, half);
        SamplePoint probe = point;
        for (unsigned i = 0; i < 2; ++i)
            probe.coords[i] = b.fma(lod.major_axis[i], distance, point.coords[i]);
        const Components color = filter_mipmaps(texture, probe, lod);
        mean.set(select(b, b.flt(index, lod.probes), blend(texture, mean.get(), color, b.fdiv(one, count)),
                        mean.get()));
        b.set(done, count);
        return b.any(b.flt(count, lod.probes));
    });
    return mean.get();
}

} // namespace

Components emit_sample(const Texture& texture) {
    if (!texture.needed_channels())
        return texture.swizzle({});
    SamplePoint point = locate(texture);
    // Nothing uses this if there is one level and one filter, and then it is dropped.
    const Lod lod = compute_lod(texture);
    choose_filter(texture, lod, point);
    const Components color =
        lod.probes ? filter_anisotropically(texture, point, lod) : filter_mipmaps(texture, point, lod);
    return texture.request.is_scalar ? color : texture.swizzle(color);
}

Components emit_gather(const Texture& texture) {
    // Both APIs go anticlockwise from the second row's first texel.
    constexpr unsigned kOrder[] = {2, 3, 1, 0};
    SamplePoint point = locate(texture);
    point.linear = true;
    const std::array<Components, 4> square =
        gather_level(texture, find_level(texture, texture.b.imm(0)), point);
    Components result;
    for (unsigned i = 0; i < 4; ++i) {
        const Components& texel = square[kOrder[i]];
        result[i] = texture.source(ImageSource::Comparator)
                        ? texel[0]
                        : texture.swizzle(texel)[texture.request.image.gather_component];
    }
    return result;
}

Components emit_query_lod(const Texture& texture) {
    const Lod lod = compute_lod(texture);
    return {lod_to_float(texture.b, level_of(texture, lod)), lod_to_float(texture.b, lod.value)};
}

} // namespace tepui::cpu
