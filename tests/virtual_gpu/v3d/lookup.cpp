// The texture unit's samples, fetches and accesses to images.

#include "drivers/v3d/hardware/formats.h"
#include "format/convert.h"
#include "util/bits.h"
#include "util/half.h"
#include "virtual_gpu/core/texture.h"
#include "virtual_gpu/v3d/texture_unit.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr float kLodUnit = 1.0f / 256;
constexpr unsigned kWidthBits = 14;

hal::Wrap wrap_of(WrapMode mode) {
    constexpr hal::Wrap kWraps[] = {hal::Wrap::Repeat, hal::Wrap::ClampToEdge, hal::Wrap::MirroredRepeat,
                                    hal::Wrap::ClampToBorder, hal::Wrap::MirrorClampToEdge};
    return kWraps[static_cast<size_t>(mode)];
}

float as_float(uint32_t bits) {
    return std::bit_cast<float>(bits);
}

} // namespace

// A texture with its sampler, as one kind of lookup sees it. Its level 0 is the state's first level.
class BoundTexture final : public Texture {
public:
    BoundTexture(Machine& machine, uint32_t texture_address, uint32_t sampler_address, ir::Dim lookup_dim)
        : memory_(machine.memory), state_(machine.read<TextureState>(texture_address, "a texture's state")),
          info_(*texel_info(state_.type)),
          format_(state_.is_srgb && info_.srgb_format != Format::Undefined ? info_.srgb_format
                                                                           : info_.format),
          format_info_(describe(format_)) {
        dim = lookup_dim;
        if (state_.top_is_uif && !state_.is_extended)
            fault("a texture's state has fields that only an extended one has");
        MipChain chain{{state_.width, state_.height},
                       dim == ir::Dim::D3 ? state_.depth : 1,
                       std::max(state_.first_level, state_.last_level) + 1,
                       format_info_.block_bytes,
                       {format_info_.block_width, format_info_.block_height},
                       dim == ir::Dim::D1};
        if (chain.is_row)
            chain.size = {state_.width | state_.height << kWidthBits, 1};
        if (state_.top_is_uif)
            chain.top = {state_.top_padding, state_.top_has_xor};
        if (chain.levels > kMostLevels)
            fault("a texture has %u levels", chain.levels);
        layout_ = lay_out(chain);
        const auto first = [&](uint32_t size) { return size ? std::max(size >> state_.first_level, 1u) : 0; };
        extent = {first(chain.size.width), first(chain.size.height), first(chain.depth)};
        levels = chain.levels - state_.first_level;
        if (sampler_address)
            read_sampler(machine.read<SamplerState>(sampler_address, "a sampler's state"));
    }

    uint32_t layers() const { return state_.depth; }
    uint32_t texel_bytes() const { return format_info_.block_bytes; }
    bool is_integer() const { return format_info_.is_integer(); }
    bool has_unorm_depth() const { return format_info_.depth.type == ChannelType::Unorm; }

    bool contains(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const {
        const auto at_level = [&](uint32_t size) { return size ? std::max(size >> level, 1u) : 0; };
        return level < levels && x < at_level(extent.width) && y < at_level(extent.height) &&
               z < (dim == ir::Dim::D3 ? at_level(extent.depth) : layers());
    }

    uint8_t* block_at(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const {
        const Level& layout = layout_[level + state_.first_level];
        const uint64_t slice_pitch =
            dim == ir::Dim::D3 && layout.before ? layout.slice_bytes : state_.layer_pitch;
        if (format_info_.is_compressed()) {
            x /= format_info_.block_width;
            y /= format_info_.block_height;
        }
        const uint64_t address =
            state_.address - layout.before + z * slice_pitch + layout.surface.offset_of(x, y);
        return memory_.writable(address, texel_bytes(), "a texel").data();
    }

    Rgba fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override {
        const uint8_t* block = block_at(level, x, y, z);
        if (format_info_.is_depth_stencil()) {
            uint32_t word = 0;
            std::memcpy(&word, block, texel_bytes());
            word = state_.type == TexelType::Stencil8Depth24 ? word >> 8 : word;
            return {unpack_depth(format_, &word), 0, 0, 1};
        }
        Rgba texel = read_texel(format_, block, x % format_info_.block_width, y % format_info_.block_height);
        if (state_.type == TexelType::Rgb5A1)
            std::swap(texel[0], texel[2]);
        return texel;
    }

    TexelSource source_of(unsigned channel) const {
        return std::array{state_.red, state_.green, state_.blue, state_.alpha}[channel];
    }
    float constant(TexelSource source) const {
        return source == TexelSource::Zero ? 0 : is_integer() ? as_float(1) : 1;
    }
    static unsigned channel_of(TexelSource source) {
        return static_cast<unsigned>(source) - static_cast<unsigned>(TexelSource::Red);
    }
    Rgba swizzled(const Rgba& texel) const {
        Rgba result;
        for (unsigned channel = 0; channel < result.size(); ++channel) {
            const TexelSource source = source_of(channel);
            result[channel] = source < TexelSource::Red ? constant(source) : texel[channel_of(source)];
        }
        return result;
    }

    hal::CompareOp comparison = hal::CompareOp::Never;

private:
    void read_sampler(const SamplerState& state) {
        // Neither integers nor colours of 32 bits are filtered.
        const bool is_filtered = !is_integer() && format_info_.color[0].bits < 32;
        const auto filter = [&](bool is_nearest) {
            return is_nearest || !is_filtered ? hal::Filter::Nearest : hal::Filter::Linear;
        };
        sampler = {.min_filter = filter(state.minifies_nearest),
                   .mag_filter = filter(state.magnifies_nearest),
                   .mip_filter = state.takes_nearest_level || !is_filtered ? hal::MipFilter::Nearest
                                                                           : hal::MipFilter::Linear,
                   .wrap = {wrap_of(state.wrap_s), wrap_of(state.wrap_t), wrap_of(state.wrap_r)},
                   .seamless_cube = true,
                   .lod_bias = static_cast<float>(state.lod_bias) * kLodUnit,
                   .min_lod = static_cast<float>(state.min_lod) * kLodUnit,
                   .max_lod = static_cast<float>(state.max_lod) * kLodUnit,
                   .border = {{state.border_red, state.border_green, state.border_blue, state.border_alpha}}};
        comparison = static_cast<hal::CompareOp>(state.comparison);
        for (unsigned channel = 0; channel < sampler.border.bits.size(); ++channel) {
            uint32_t& bits = sampler.border.bits[channel];
            const bool is_one =
                state.border == BorderColor::White || (state.border == BorderColor::Black && channel == 3);
            if (state.border != BorderColor::Custom)
                bits = std::bit_cast<uint32_t>(constant(is_one ? TexelSource::One : TexelSource::Zero));
            else if (info_.is_half)
                bits = std::bit_cast<uint32_t>(half_to_float(bits));
        }
    }

    const Memory& memory_;
    const TextureState state_;
    const TexelInfo& info_;
    const Format format_;
    const FormatInfo& format_info_;
    std::array<Level, kMostLevels> layout_;
};

namespace {

// One request, for all its lanes.
class Lookups {
public:
    Lookups(Machine& machine, const Request& request)
        : request_(request), texture_word_(machine.usage.decode<LookupTexture>(&request.parameters[0])),
          sampler_word_(request.parameter_count > 1
                            ? machine.usage.decode<LookupSampler>(&request.parameters[1])
                            : LookupSampler{.masks_each_pixel = true}),
          options_(request.parameter_count > 2 ? machine.usage.decode<LookupOptions>(&request.parameters[2])
                                               : LookupOptions{.operation = MemoryOperation::Plain}),
          texture_(bind(machine)) {
        if (request.start != Special::FetchS && (!sampler_word_.address || stores()))
            fault("a sample has no sampler, or has data");
        if (!sampler_word_.returns_32_bits && texture_word_.returned_words > 0b11)
            fault("a lookup in 16 bits returns more than two words");
        texture_.sampler.unnormalized = sampler_word_.is_unnormalized;
        texture_.sampler.compare =
            request.has(Special::Reference) ? std::optional(texture_.comparison) : std::nullopt;
    }

    Reply run() {
        Reply reply{.count = static_cast<unsigned>(std::popcount(texture_word_.returned_words)),
                    .has_stored = stores()};
        reply.words.fill(in_all_lanes(kPoison));
        for (unsigned lane : SetBits(request_.lanes(sampler_word_.masks_each_pixel))) {
            const Color texel =
                Color::from_floats(request_.start == Special::FetchS ? access(lane) : sample(lane));
            unsigned count = 0;
            for (unsigned word : SetBits(texture_word_.returned_words))
                reply.words[count++][lane] =
                    sampler_word_.returns_32_bits
                        ? texel.bits[word]
                        : narrow(texel.bits[2 * word]) | narrow(texel.bits[2 * word + 1]) << 16;
        }
        return reply;
    }

private:
    bool stores() const { return request_.data_count || options_.operation != MemoryOperation::Plain; }

    BoundTexture& bind(Machine& machine) const {
        const ir::Dim dim = request_.start == Special::SampleCubeS ? ir::Dim::Cube
                            : request_.has(Special::CoordinateR)   ? ir::Dim::D3
                            : request_.has(Special::CoordinateT)   ? ir::Dim::D2
                                                                   : ir::Dim::D1;
        auto& bound =
            machine.textures[{texture_word_.address, sampler_word_.address, static_cast<unsigned>(dim)}];
        if (!bound)
            bound =
                std::make_shared<BoundTexture>(machine, texture_word_.address, sampler_word_.address, dim);
        return *bound;
    }

    uint32_t narrow(uint32_t bits) const {
        return texture_.is_integer() && !options_.returns_lod ? bits & 0xffff : float_to_half(as_float(bits));
    }

    uint32_t input(Special which, unsigned lane) const {
        return request_.has(which) ? request_[which][lane] : 0;
    }

    std::array<int32_t, 3> offsets(unsigned lane) const {
        const uint32_t packed = input(Special::Offsets, lane);
        const auto part = [&](unsigned axis) {
            return static_cast<int32_t>(sign_extend(packed >> 4 * axis, 4));
        };
        return {options_.offset_s + part(0), options_.offset_t + part(1), options_.offset_r + part(2)};
    }

    // Outside the image, it reads zeros and writes nothing.
    Rgba access(unsigned lane) const {
        const auto [dx, dy, dz] = offsets(lane);
        const uint32_t level = input(Special::Lod, lane), x = input(Special::FetchS, lane) + dx,
                       y = input(Special::CoordinateT, lane) + dy,
                       z = input(Special::CoordinateR, lane) + dz + input(Special::Layer, lane);
        if (!texture_.contains(level, x, y, z))
            return texture_.swizzled({});
        if (!stores())
            return texture_.swizzled(texture_.fetch(level, x, y, z));
        uint8_t* texel = texture_.block_at(level, x, y, z);
        if (options_.operation != MemoryOperation::Plain)
            return {as_float(combine_in_memory(options_.operation, request_, lane, texel))};
        const uint32_t words[] = {request_.data[0][lane], request_.data[1][lane], request_.data[2][lane],
                                  request_.data[3][lane]};
        std::memcpy(texel, words,
                    std::min<size_t>(texture_.texel_bytes(), request_.data_count * sizeof(uint32_t)));
        return {};
    }

    TexCoord coordinates(unsigned lane) const {
        return {as_float(input(request_.start, lane)), as_float(input(Special::CoordinateT, lane)),
                as_float(input(Special::CoordinateR, lane))};
    }

    float level_of_detail(unsigned lane) {
        const float given = as_float(input(Special::Lod, lane));
        if (request_.start == Special::SampleLodS || options_.has_explicit_lod)
            return given;
        const unsigned first = lane & ~3u;
        if (std::exchange(measured_quad_, first) != first || texture_.dim == ir::Dim::Cube)
            quad_lod_ = texture_.level_of_detail(
                {coordinates(first), coordinates(first + 1), coordinates(first + 2), coordinates(first + 3)},
                lane - first);
        return quad_lod_ + given;
    }

    Rgba query_lod(float lod) const {
        const hal::SamplerDesc& sampler = texture_.sampler;
        lod += sampler.lod_bias;
        const float level = std::fmin(std::fmin(std::fmax(lod, sampler.min_lod), sampler.max_lod),
                                      static_cast<float>(texture_.levels - 1));
        return {sampler.mip_filter == hal::MipFilter::Nearest ? std::ceil(level + 0.5f) - 1 : level, lod};
    }

    Rgba sample(unsigned lane) {
        if (!texture_.contains(0, 0, 0, 0))
            fault("a sampled texture has no texels");
        const float lod = level_of_detail(lane);
        if (options_.returns_lod)
            return query_lod(lod);
        const auto layer = static_cast<uint32_t>(
            std::fmin(std::fmax(std::nearbyint(as_float(input(Special::Layer, lane))), 0),
                      static_cast<float>(texture_.layers() - 1)));
        Lookup lookup = texture_.dim == ir::Dim::Cube ? cube_lookup(coordinates(lane), layer)
                                                      : Lookup{coordinates(lane), layer, offsets(lane)};
        lookup.reference = as_float(input(Special::Reference, lane));
        if (texture_.has_unorm_depth())
            lookup.reference = std::clamp(lookup.reference, 0.0f, 1.0f);
        if (!options_.gathers)
            return texture_.swizzled(texture_.sample(lookup, lod));
        const TexelSource source = texture_.source_of(options_.gathered_channel);
        const float constant = texture_.constant(source);
        if (source < TexelSource::Red)
            return {constant, constant, constant, constant};
        // The hardware gives them row by row.
        const Rgba texels = texture_.gather(lookup, BoundTexture::channel_of(source));
        return {texels[3], texels[2], texels[0], texels[1]};
    }

    const Request& request_;
    const LookupTexture texture_word_;
    const LookupSampler sampler_word_;
    const LookupOptions options_;
    BoundTexture& texture_;
    unsigned measured_quad_ = kLanes;
    float quad_lod_ = 0;
};

} // namespace

Reply look_up(Machine& machine, const Request& request) {
    if (!request.parameter_count)
        fault("a lookup names no texture");
    return Lookups(machine, request).run();
}

} // namespace tepui::virtual_gpu::videocore6
