#include "drivers/cpu/resource/resources.h"
#include "drivers/cpu/sampler/cube.h"
#include "drivers/cpu/sampler/operations.h"
#include "drivers/cpu/shader/lanes.h"
#include "drivers/cpu/texel/memory.h"

#include <algorithm>
#include <cstddef>

// The operations that take integer coordinates and no sampler.
namespace tepui::cpu {
namespace {

using ir::ImageSource;
using simd::Value;
using translation::LaneArray;

struct Location {
    Value offsets; // of some texel of the view, even in lanes that are outside it
    Value inside;
};

Value level_named(const Texture& texture) {
    const Value number = texture.source(ImageSource::Lod);
    return number ? texture.b.umin(number, texture.last_level()) : texture.b.imm(0);
}

Location locate(const Texture& texture) {
    simd::Builder& b = texture.b;
    const Level level = texture.make_readable(texture.level(level_named(texture)), level_named(texture));
    // The layer follows the other coordinates. For a cube it counts faces, in an array too.
    std::array<Value, 3> index;
    for (unsigned i = 0; i < texture.axes; ++i) {
        const Value offset = texture.source(ImageSource::Offset, i);
        index[i] = b.iadd(texture.source(ImageSource::Coord, i), offset ? offset : b.imm(0));
    }
    if (texture.is_layered() && texture.axes < 3)
        index[2] = texture.source(ImageSource::Coord, texture.axes);

    Value inside = b.mask(true);
    for (unsigned i = 0; i < 3; ++i) {
        if (index[i])
            inside = b.mask_and(inside, b.ult(index[i], level.size[i]));
    }
    if (const Value number = texture.source(ImageSource::Lod))
        inside = b.mask_and_not(inside, b.ult(texture.last_level(), number));
    Value offsets = b.iadd(b.iadd(texture.column_offset(index[0]), texture.row_offset(level, index[1])),
                           texture.plane_offset(level, index[2]));
    if (const Value sample = texture.source(ImageSource::Sample)) {
        inside = b.mask_and(inside, b.ult(sample, texture.view_field(offsetof(ViewData, samples))));
        offsets = b.iadd(offsets, b.imul(sample, texture.view_field(offsetof(ViewData, sample_pitch))));
    }
    return {b.select(inside, offsets, b.imm(0)), inside};
}

bool is_storage(const Texture& texture) {
    return format_features(texture.view.format).has(hal::FormatFeature::Storage);
}

} // namespace

Components emit_fetch(const Texture& texture) {
    simd::Builder& b = texture.b;
    const Location location = locate(texture);
    const bool may_change = texture.request.op == ir::Op::image_load;
    Words words =
        texture.load_coherent(location.offsets, may_change ? simd::Load::Ordered : simd::Load::Constant);
    for (unsigned i = 0; i < word_count(texture.format); ++i)
        words[i] = b.select(location.inside, words[i], b.imm(0));
    return texture.swizzle(texture.unpack(words));
}

void emit_store(const Texture& texture) {
    if (!is_storage(texture))
        return;
    simd::Builder& b = texture.b;
    Components color = texture.request[ImageSource::Data];
    std::replace(color.begin(), color.end(), Value{}, b.imm(0));
    const Words words = pack_texel(b, texture.view.format, color);
    const Location location = locate(texture);
    store_texels(b, texture.format.block_bytes, texture.texels(), location.offsets, words,
                 b.mask_and(location.inside, texture.request.active), texture.run_length());
}

Components emit_atomic(const Texture& texture) {
    simd::Builder& b = texture.b;
    const Components& data = texture.request[ImageSource::Data];
    const Components& compare = texture.request[ImageSource::Compare];
    const unsigned bytes = data[1] ? 8 : 4;
    if (!is_storage(texture) || texture.format.block_bytes != bytes)
        return {};
    const translation::Lanes zero{b.imm(0), data[1] ? b.imm(0) : Value{}};
    const Location location = locate(texture);
    const LaneArray offsets(b, {location.offsets});
    const LaneArray values(b, {data[0], data[1]});
    const LaneArray compared(b, compare[0] ? translation::Lanes{compare[0], compare[1]} : zero);
    const LaneArray results(b, zero);
    translation::for_each_lane(b, b.mask_and(location.inside, texture.request.active), [&](Value lane) {
        const simd::Address address(texture.texels(), 0, offsets.read(lane));
        results.write(lane, translation::update_atomically(b, texture.request.image.atomic, address, bytes,
                                                           values.read(lane), compared.read(lane)));
    });
    const translation::Lanes old = results.load();
    return {old.low, old.high};
}

Components emit_size(const Texture& texture) {
    simd::Builder& b = texture.b;
    const Level level = texture.level(level_named(texture));
    Components size;
    std::copy_n(level.size.begin(), texture.axes, size.begin());
    if (texture.shape.arrayed && texture.shape.dim == ir::Dim::Cube)
        size[texture.axes] = b.f2i(b.fdiv(b.i2f(level.size[2]), b.imm_float(kCubeFaces)));
    else if (texture.shape.arrayed)
        size[texture.axes] = level.size[2];
    return size;
}

} // namespace tepui::cpu
