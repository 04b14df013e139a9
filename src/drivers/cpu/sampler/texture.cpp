#include "drivers/cpu/sampler/texture.h"

#include "drivers/cpu/shader/lanes.h"
#include "drivers/cpu/texel/memory.h"
#include "util/bits.h"

#include <cstddef>

namespace tepui::cpu {
namespace {

using simd::Load;
using simd::Value;

std::array<Channel, 4> visible_channels(const FormatInfo& format, ViewClass view) {
    if (!format.is_depth_stencil())
        return format.color;
    return {view.reads_stencil || !format.depth.bits ? format.stencil : format.depth};
}

// Permutes, because a trip through scalar registers would triple the wait for the first texel's address.
Value look_up(const Texture& texture, size_t table, Value numbers, Load kind = Load::Constant) {
    simd::Builder& b = texture.b;
    if (uint64_t number = 0; b.is_constant(numbers, &number))
        return b.load_splat({texture.request.view, static_cast<int64_t>(table + 4 * number)}, 4, kind);
    const auto part = [&](size_t first) {
        const simd::Address address(texture.request.view, static_cast<int64_t>(table + 4 * first));
        return b.permute(b.load(address, kind), numbers);
    };
    if (b.lanes() == LevelTable().size())
        return part(0);
    return b.select(b.ilt(numbers, b.imm(b.lanes())), part(0), part(b.lanes()));
}

// What generated code shares with decode_lanes.
struct LateTexels {
    std::array<uint32_t, simd::kMaxLanes> offsets;
    std::array<uint64_t, simd::kMaxLanes> texels;
    uint32_t lanes;
};

void decode_lanes(const ViewData* view, LateTexels* late) {
    for (unsigned lane = 0; lane < late->lanes; ++lane)
        decode_texel(*view, late->offsets[lane], &late->texels[lane]);
}

Words load_decoding(const Texture& texture, Value offsets) {
    simd::Builder& b = texture.b;
    const Value late = b.frame(sizeof(LateTexels));
    b.store({late, offsetof(LateTexels, offsets)}, offsets);
    b.store_scalar({late, offsetof(LateTexels, lanes)}, sizeof(uint32_t), b.scalar(b.lanes()));
    b.call(b.scalar(reinterpret_cast<intptr_t>(&decode_lanes)), texture.request.view, late);
    const Value slots = b.imul(b.lane_index(), b.imm(sizeof(uint64_t)));
    return load_texels(b, texture.format.block_bytes, late,
                       b.iadd(slots, b.imm(offsetof(LateTexels, texels))), Load::Ordered);
}

} // namespace

ComponentVariables::ComponentVariables(simd::Builder& b, const Components& initial) : b_(b) {
    for (unsigned i = 0; i < 4; ++i) {
        if (initial[i])
            variables_[i] = b.variable(initial[i]);
    }
}

Components ComponentVariables::get() const {
    Components values;
    for (unsigned i = 0; i < 4; ++i) {
        if (variables_[i])
            values[i] = b_.get(*variables_[i]);
    }
    return values;
}

void ComponentVariables::set(const Components& values) const {
    for (unsigned i = 0; i < 4; ++i) {
        if (variables_[i])
            b_.set(*variables_[i], values[i]);
    }
}

Texture::Texture(simd::Builder& builder, const ImageRequest& image_request)
    : b(builder), request(image_request), shape(request.image.shape),
      view(std::bit_cast<ViewClass>(request.classes.view)),
      sampler(std::bit_cast<SamplerClass>(request.classes.sampler)), format(describe(view.format)),
      channels(visible_channels(format, view)), axes(shape.dim == ir::Dim::Cube ? 2 : shape.dimensions()) {}

Value Texture::view_field(size_t offset) const {
    return b.load_splat({request.view, static_cast<int64_t>(offset)}, 4, Load::Invariant);
}

Value Texture::sampler_field(size_t offset) const {
    return b.load_splat({request.sampler, static_cast<int64_t>(offset)}, 4, Load::Invariant);
}

Value Texture::last_level() const {
    return view.has_mipmaps ? b.isub(view_field(offsetof(ViewData, level_count)), b.imm(1)) : b.imm(0);
}

Value Texture::texels() const {
    return b.load_scalar({request.view, offsetof(ViewData, texels)}, sizeof(void*), Load::Invariant);
}

unsigned Texture::needed_channels() const {
    if (source(ir::ImageSource::Comparator))
        return 1;
    unsigned needed = 0;
    for (unsigned i = 0; i < 4; ++i) {
        const bool is_used = request.op == ir::Op::tex_gather ? i == request.image.gather_component
                                                              : request.components_used >> i & 1;
        const auto channel = static_cast<unsigned>(view.swizzle(i));
        if (is_used && channel < 4 && channels[channel].bits)
            needed |= 1 << channel;
    }
    return needed;
}

Components Texture::zeros() const {
    Components color;
    for (const unsigned channel : SetBits(needed_channels()))
        color[channel] = b.imm(0);
    return color;
}

Level Texture::first_level() const {
    Level level{.row_pitch = view_field(offsetof(ViewData, row_pitches)),
                .layer_pitch = view_field(offsetof(ViewData, layer_pitches)),
                .offset = b.imm(0)};
    for (unsigned i = 0; i < 3; ++i)
        level.size[i] = view_field(offsetof(ViewData, size) + 4 * i);
    return level;
}

Level Texture::level(Value numbers) const {
    Level level = first_level();
    if (uint64_t constant = 0; b.is_constant(numbers, &constant) && constant == 0)
        return level;
    for (unsigned i = 0; i < 3; ++i) {
        const Value shift = i < 2 ? numbers : b.iand(numbers, view_field(offsetof(ViewData, depth_shrinks)));
        level.size[i] = b.umax(b.shr(level.size[i], shift), b.imm(1));
    }
    level.row_pitch = look_up(*this, offsetof(ViewData, row_pitches), numbers);
    level.layer_pitch = look_up(*this, offsetof(ViewData, layer_pitches), numbers);
    level.offset = look_up(*this, offsetof(ViewData, offsets), numbers);
    return level;
}

// The offset is the flag too, so that no CPU can read the texels before it has seen that they are ready.
Level Texture::make_readable(Level level, Value numbers) const {
    if (!view.has_decoded_copy)
        return level;
    const auto find = [&] {
        return look_up(*this, offsetof(ViewData, decoded_offsets), numbers, Load::Ordered);
    };
    const simd::Variable offsets = b.variable(find());
    const Value is_missing = b.ieq(b.get(offsets), b.imm(kNotDecoded));
    b.if_rarely(b.any(is_missing), [&] {
        const translation::LaneArray levels(b, {numbers});
        translation::for_each_lane(b, is_missing, [&](Value lane) {
            b.call(b.scalar(reinterpret_cast<intptr_t>(&decode_level)), request.view, levels.read(lane));
        });
        b.set(offsets, find());
    });
    level.offset = b.get(offsets);
    return level;
}

Value Texture::column_offset(Value x) const {
    const unsigned bytes = format.block_bytes;
    return std::has_single_bit(bytes) ? b.shl(x, std::countr_zero(bytes)) : b.imul(x, b.imm(bytes));
}

Value Texture::row_offset(const Level& level, Value y) const {
    return y && !view.is_one_row ? b.imul(y, level.row_pitch) : b.imm(0);
}

Value Texture::plane_offset(const Level& level, Value z) const {
    return z ? b.iadd(level.offset, b.imul(z, level.layer_pitch)) : level.offset;
}

Words Texture::load(Value offsets, Load kind) const {
    if (view.decodes_late)
        return load_decoding(*this, offsets);
    return load_texels(b, format.block_bytes, texels(), offsets, kind);
}

Words Texture::load_coherent(Value offsets, Load kind) const {
    if (view.decodes_late)
        return load_decoding(*this, offsets);
    if (request.is_uniform)
        return load_one_texel(b, format.block_bytes, texels(), offsets, kind);
    return load_texel_runs(b, format.block_bytes, texels(), offsets, kind, run_length());
}

std::array<Words, 2> Texture::load_pairs(Value offsets) const {
    return load_texel_pairs(b, format.block_bytes, texels(), offsets);
}

Components Texture::unpack(const Words& words) const {
    if (format.is_depth_stencil())
        return {unpack_channel(b, channels[0], words)};
    return unpack_texel(b, view.format, words);
}

Components Texture::swizzle(const Components& color) const {
    const Value one = is_integer() ? b.imm(1) : b.imm_float(1);
    Components result;
    for (unsigned i = 0; i < 4; ++i) {
        const Swizzle which = view.swizzle(i);
        const auto channel = static_cast<unsigned>(which);
        if (channel < 4 && channels[channel].bits && color[channel])
            result[i] = color[channel];
        else
            result[i] = which == Swizzle::W || which == Swizzle::One ? one : b.imm(0);
    }
    return result;
}

} // namespace tepui::cpu
