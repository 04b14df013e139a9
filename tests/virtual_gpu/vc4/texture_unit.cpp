#include "virtual_gpu/vc4/texture_unit.h"

#include "util/bits.h"
#include "virtual_gpu/core/texture.h"
#include "virtual_gpu/host/fault.h"

#include <algorithm>
#include <cmath>

namespace tepui::vc4 {

namespace {

using namespace virtual_gpu;

constexpr unsigned kQuadSize = 4;
constexpr float kByteScale = 255;
constexpr float kMajorAxisTolerance = 0.01f;
constexpr unsigned kMostLevels = 16;

Rgba to_floats(uint32_t bytes) {
    Rgba color;
    for (unsigned channel = 0; channel < color.size(); ++channel)
        color[channel] = static_cast<float>(bytes >> 8 * channel & 0xff) / kByteScale;
    return color;
}

uint32_t to_bytes(const Rgba& color) {
    uint32_t bytes = 0;
    for (unsigned channel = 0; channel < color.size(); ++channel)
        bytes |= static_cast<uint32_t>(color[channel] * kByteScale + 0.5f) << 8 * channel;
    return bytes;
}

hal::SamplerDesc decode_sampler(const TextureSampling& sampling) {
    using enum hal::Filter;
    using Mip = hal::MipFilter;
    constexpr std::pair<hal::Filter, Mip> kFilters[] = {{Linear, Mip::None},     {Nearest, Mip::None},
                                                        {Nearest, Mip::Nearest}, {Nearest, Mip::Linear},
                                                        {Linear, Mip::Nearest},  {Linear, Mip::Linear}};
    constexpr hal::Wrap kWraps[] = {hal::Wrap::Repeat, hal::Wrap::ClampToEdge, hal::Wrap::MirroredRepeat,
                                    hal::Wrap::ClampToBorder};
    const auto [min_filter, mip_filter] = kFilters[static_cast<size_t>(sampling.min_filter)];
    return {
        .min_filter = min_filter,
        .mag_filter = sampling.magnifies_nearest ? Nearest : Linear,
        .mip_filter = mip_filter,
        .wrap = {kWraps[static_cast<size_t>(sampling.wrap_s)], kWraps[static_cast<size_t>(sampling.wrap_t)]}};
}

class TiledTexture final : public Texture {
public:
    TiledTexture(const TextureSetup& setup, const Memory& memory) : setup_(setup), memory_(memory) {
        dim = setup.base.is_cube ? ir::Dim::Cube : ir::Dim::D2;
        extent = {setup.width(), setup.height()};
        levels = setup.base.last_level + 1;
        sampler = decode_sampler(setup.sampling);
        for (uint32_t level = 0; level < levels; ++level) {
            surfaces_[level] = setup.level(level);
            addresses_[level] = level ? addresses_[level - 1] - surfaces_[level].size() : setup.base.offset;
        }
    }

    Rgba fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t face) const override {
        const Surface& surface = surfaces_[level];
        const uint32_t address = addresses_[level] + face * setup_.cube.face_stride + surface.offset(x, y);
        uint32_t texel = 0;
        std::ranges::copy(memory_.readable(address, surface.texel_size(), "a texture"),
                          reinterpret_cast<uint8_t*>(&texel));
        switch (setup_.base.type) {
        case TexelType::Rgba8888: break;
        case TexelType::Rgba4444: return to_floats(widen_texel(texel, {4, 4, 4, 4}));
        case TexelType::Rgba5551: return to_floats(widen_texel(texel, {5, 5, 5, 1}));
        case TexelType::Rgb565: return to_floats(widen_texel(texel, {5, 6, 5, 0}));
        case TexelType::Alpha: return to_floats(texel << 24);
        case TexelType::LuminanceAlpha: return to_floats((texel & 0xff) * 0x010101 | texel >> 8 << 24);
        }
        return to_floats(texel);
    }

private:
    const TextureSetup& setup_;
    const Memory& memory_;
    std::array<Surface, kMostLevels> surfaces_;
    std::array<uint32_t, kMostLevels> addresses_{};
};

// The shader divides a direction by its largest component. The unit does not, so it misplaces any other.
TexCoord as_cube_coordinates(TexCoord direction) {
    float& major = *std::ranges::max_element(direction, {}, [](float value) { return std::fabs(value); });
    if (std::fabs(std::fabs(major) - 1) > kMajorAxisTolerance)
        major = std::copysign(1.0f, major);
    return direction;
}

} // namespace

uint32_t widen_texel(uint32_t texel, std::array<unsigned, 4> widths) {
    uint32_t bytes = 0;
    unsigned start = 16;
    for (unsigned channel = 0; channel < widths.size(); ++channel) {
        start -= widths[channel];
        const uint32_t most = low_bits(widths[channel]);
        bytes |= (most ? ((texel >> start & most) * 0xff + most / 2) / most : 0xff) << 8 * channel;
    }
    return bytes;
}

TextureSetup::TextureSetup(const LookupWords& words)
    : base(from_word<TextureBase>(words[0])), sampling(from_word<TextureSampling>(words[1])),
      cube(from_word<TextureCube>(words[2])) {}

Vector TextureUnit::sample(const Vector& s) const {
    const TextureSetup setup(words_);
    TiledTexture texture(setup, memory_);
    const Vector t = t_.value_or(splat(0)), r = r_.value_or(splat(setup.base.is_cube ? 0 : kPoison));
    const Vector bias = bias_.value_or(splat(0));
    Vector texels;
    for (unsigned first = 0; first < kLanes; first += kQuadSize) {
        std::array<TexCoord, kQuadSize> quad;
        for (unsigned lane = first; lane < first + kQuadSize; ++lane) {
            const TexCoord coord = {as_float(s[lane]), as_float(t[lane]), as_float(r[lane])};
            quad[lane - first] =
                setup.base.is_cube ? as_cube_coordinates(coord) : TexCoord{coord[0], coord[1]};
        }
        for (unsigned lane = first; lane < first + kQuadSize; ++lane) {
            const float level = setup.cube.bias_is_level ? 0 : texture.level_of_detail(quad, lane - first);
            // Outside a cube, R is the border's colour.
            texture.sampler.border = Color::from_floats(to_floats(r[lane]));
            texels[lane] = to_bytes(texture.sample(quad[lane - first], level + as_float(bias[lane])));
        }
    }
    return texels;
}

void TextureUnit::write(Write target, const Vector& value, uint32_t uniform) {
    if (++slots_ > (is_threaded_ ? kTextureFifoSlots / 2 : kTextureFifoSlots))
        fault("a shader overflows the texture unit's FIFO");
    const bool is_address = is_direct(target);
    words_[writes_++] = uniform;
    if (target != Write::TextureS) {
        (target == Write::TextureT ? t_ : target == Write::TextureR ? r_ : bias_) = value;
        return;
    }
    Vector texels;
    if (is_address) {
        for (unsigned lane = 0; lane < kLanes; ++lane)
            texels[lane] = memory_.read<uint32_t>(value[lane] & ~3u, "a shader's load");
    } else {
        texels = sample(value);
    }
    results_.push_back({texels, writes_});
    t_ = r_ = bias_ = std::nullopt;
    words_ = {};
    writes_ = 0;
}

Vector TextureUnit::load() {
    if (results_.empty() || (is_threaded_ && ready_-- == 0))
        fault("a shader loads a texel that it has not asked for, or has not switched threads since");
    const Result result = results_.front();
    results_.pop_front();
    slots_ -= result.slots;
    return result.texels;
}

} // namespace tepui::vc4
