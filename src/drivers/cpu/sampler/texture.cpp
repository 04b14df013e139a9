#include "drivers/cpu/sampler/texture.h"

#include <cstddef>

namespace tepui::cpu {
namespace {

using simd::Load;
using simd::Value;

constexpr unsigned kHalfBytes = sizeof(LevelData) / 2;

std::array<Channel, 4> visible_channels(const FormatInfo& format, ViewClass view) {
    if (!format.is_depth_stencil())
        return format.color;
    return {view.reads_stencil || !format.depth.bits ? format.stencil : format.depth};
}

// The four members of one half of each lane's LevelData.
Words load_half(const Texture& texture, const LevelChoice& choice, unsigned half) {
    simd::Builder& b = texture.b;
    const size_t start = offsetof(ViewData, levels) + half * kHalfBytes;
    Words words;
    if (!choice.number) {
        for (unsigned i = 0; i < 4; ++i)
            words[i] = texture.view_field(start + 4 * i);
        return words;
    }
    const Value view = texture.request.view;
    const Value offsets = b.shl(choice.number, std::countr_zero(sizeof(LevelData)));
    if (!choice.per_quad)
        return load_texels(b, kHalfBytes, b.s_add(view, b.scalar(start)), offsets, Load::Constant);

    const auto lanes = b.lanes_of(offsets);
    Value data = b.load_splat({view, int64_t(start), lanes[0]}, kHalfBytes, Load::Constant);
    for (unsigned quad = 1; quad < b.quads(); ++quad)
        data = b.load_piece(data, {view, int64_t(start), lanes[quad * simd::kQuadLanes]}, kHalfBytes, quad,
                            Load::Constant);
    for (unsigned i = 0; i < 4; ++i)
        words[i] = b.quad_swizzle(data, i, i, i, i);
    return words;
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

Level Texture::level(const LevelChoice& choice) const {
    const auto [fixed_width, fixed_height, row_pitch, offset] = load_half(*this, choice, 0);
    Level level{.fixed_size = {fixed_width, fixed_height},
                .row_pitch = row_pitch,
                .offset = view.has_mipmaps ? offset : b.imm(0)};
    if (choice.number && !is_layered()) {
        for (unsigned i = 0; i < 2; ++i)
            level.size[i] = b.shr(b.f2i(level.fixed_size[i]), kSubtexelBits);
        return level;
    }
    const auto [width, height, depth, layer_pitch] = load_half(*this, choice, 1);
    level.size = {width, height, depth};
    level.fixed_size[2] = b.i2f(b.shl(depth, kSubtexelBits));
    level.layer_pitch = layer_pitch;
    return level;
}

Value Texture::column_offset(Value x) const {
    const unsigned bytes = format.block_bytes;
    return std::has_single_bit(bytes) ? b.shl(x, std::countr_zero(bytes)) : b.imul(x, b.imm(bytes));
}

Value Texture::row_offset(const Level& level, Value y) const {
    return y ? b.imul(y, level.row_pitch) : b.imm(0);
}

Value Texture::plane_offset(const Level& level, Value z) const {
    return z ? b.iadd(level.offset, b.imul(z, level.layer_pitch)) : level.offset;
}

Words Texture::load(Value offsets, Load kind) const {
    return load_texels(b, format.block_bytes, texels(), offsets, kind);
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
