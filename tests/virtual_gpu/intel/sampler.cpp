#include "drivers/intel/hardware/codes.h"
#include "util/bits.h"
#include "virtual_gpu/core/texture.h"
#include "virtual_gpu/intel/thread.h"

#include <cmath>

namespace tepui::intel::model {

namespace {

using virtual_gpu::TexCoord;

constexpr unsigned kCubeFaces = 6, kMostMessageRegisters = 11;
constexpr int kGatherOffsetBits = 6;

// A message's parameters, a letter each: the reference; the level or bias; the coordinates; their changes
// along x and along y; gather offsets; the sample; and what is ignored.
constexpr std::string_view kParameterNames = "cluvraUVRXYZijs";
enum Parameter : uint8_t {
    Reference,
    Level,
    U,
    V,
    R,
    A,
    DxU,
    DxV,
    DxR,
    DyU,
    DyV,
    DyR,
    OffsetU,
    OffsetV,
    SampleNumber,
    ParameterCount
};

std::string_view parameters_of(Lookup lookup) {
    switch (lookup) {
        using enum Lookup;
    case Bias:
    case Lod: return "luvra";
    case Compare:
    case GatherCompare:
    case LodZeroCompare: return "cuvra";
    case BiasCompare:
    case LodCompare: return "cluvra";
    case Gradients: return "uUXvVYrRZa";
    case GradientsCompare: return "cuUXvVYrRZa";
    case Load: return "uvlr";
    case Size: return "l";
    case GatherOffsets: return "uvijr";
    case GatherOffsetsCompare: return "cuvijr";
    case LoadSample: return "s--uvr";
    default: return "uvra";
    }
}

struct Parameters : std::array<uint32_t, ParameterCount> {
    float real(unsigned which) const { return std::bit_cast<float>((*this)[which]); }
    TexCoord vector(Parameter first) const { return {real(first), real(first + 1), real(first + 2)}; }
};

class SampledSurface final : public virtual_gpu::Texture {
public:
    SampledSurface(const Machine& machine, const Surface& surface, const SamplerState& state, bool compares)
        : surface_(surface) {
        constexpr ir::Dim kDims[] = {ir::Dim::D1, ir::Dim::D2, ir::Dim::D3, ir::Dim::Cube};
        if (surface.is_buffer() || surface.state.log2_samples)
            fault("a buffer or a multisampled surface is filtered");
        dim = to_hardware(kDims, surface.state.kind);
        extent = surface.extent(surface.state.first_level);
        levels = surface.state.levels + 1;
        const auto filter = [](TexelFilter code) {
            return code == TexelFilter::Nearest ? hal::Filter::Nearest : hal::Filter::Linear;
        };
        const auto wrap = [](Addressing code) {
            return code == Addressing::Cube ? hal::Wrap::ClampToEdge : meaning<hal::Wrap>(kAddressings, code);
        };
        sampler = {.min_filter = filter(state.min_filter),
                   .mag_filter = filter(state.mag_filter),
                   .mip_filter = meaning<hal::MipFilter>(kLevelFilters, state.mip_filter),
                   .wrap = {wrap(state.wrap_x), wrap(state.wrap_y), wrap(state.wrap_z)},
                   .unnormalized = state.unnormalized,
                   .seamless_cube = state.seamless_cube || state.wrap_x == Addressing::Cube,
                   .lod_bias = static_cast<float>(state.bias) / kLodUnits,
                   .min_lod = static_cast<float>(state.min_lod) / kLodUnits,
                   .max_lod = static_cast<float>(state.max_lod) / kLodUnits};
        if (state.reduces && state.reduction >= Reduction::Min)
            sampler.reduction = state.reduction == Reduction::Min ? hal::Reduction::Min : hal::Reduction::Max;
        if (compares)
            sampler.compare = meaning<hal::CompareOp>(kRejections, state.rejects);
        const auto uses_border = [](hal::Wrap mode) {
            return mode == hal::Wrap::ClampToBorder || mode == hal::Wrap::Clamp;
        };
        if (std::ranges::any_of(sampler.wrap, uses_border))
            sampler.border = fit_to_format(
                machine.memory.read<Rgba>(machine.dynamic_address(state.border), "a border colour"));
    }

    Rgba fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override {
        return surface_.read({x, y, z + (dim == ir::Dim::D3 ? 0 : surface_.state.first_layer),
                              level + surface_.state.first_level});
    }

    virtual_gpu::Lookup place(const Parameters& in) const {
        const float wanted = std::nearbyint(in.real(dim == ir::Dim::D1 ? V : dim == ir::Dim::D2 ? R : A));
        const uint32_t layer = dim == ir::Dim::D3 || !surface_.state.arrayed
                                   ? 0
                                   : static_cast<uint32_t>(std::fmin(std::fmax(wanted, 0), extent.depth - 1));
        virtual_gpu::Lookup lookup = dim == ir::Dim::Cube ? virtual_gpu::cube_lookup(in.vector(U), layer)
                                                          : virtual_gpu::Lookup{in.vector(U), layer};
        lookup.reference = surface_.info->color[0].type == ChannelType::Float
                               ? in.real(Reference)
                               : std::clamp(in.real(Reference), 0.0f, 1.0f);
        return lookup;
    }

    float lod_of_gradients(const Parameters& in) const {
        if (dim == ir::Dim::Cube)
            fault("the sampler takes no gradients for a cube");
        return level_of_detail(in.vector(DxU), in.vector(DyU));
    }

private:
    Color fit_to_format(Rgba border) const {
        const FormatInfo& info = *surface_.info;
        for (unsigned channel = 0;
             channel < 4 && surface_.own_swizzle == kIdentitySwizzle && !info.is_compressed(); ++channel) {
            const ChannelType type =
                channel == 0 && info.depth.bits ? info.depth.type : info.color[channel].type;
            if (type == ChannelType::None)
                border[channel] = channel < 3 ? 0 : info.is_integer() ? std::bit_cast<float>(1) : 1;
            else if (type == ChannelType::Unorm || type == ChannelType::Snorm)
                border[channel] =
                    std::clamp(border[channel], type == ChannelType::Unorm ? 0.0f : -1.0f, 1.0f);
        }
        return Color::from_floats(border);
    }

    const Surface& surface_;
};

class SamplerRequest {
public:
    SamplerRequest(Environment& environment, const Request& request)
        : environment_(environment), request_(request),
          message_(environment.machine.usage.decode<SamplerMessage>(&request.lengths.control)),
          surface_(environment.surface(message_.surface, request.extension)),
          width_(message_.lanes == SamplerLanes::Eight ? 8 : 16) {
        if (!request.header.empty())
            options_ = environment.machine.usage.decode<SamplerOptions>(&request.header[kOptionsWord]);
        if (width_ != request.lanes ||
            request.payload.size() + request.header.size() > kMostMessageRegisters * kRegisterWords)
            fault("a sampler's message has other lanes than its instruction, or is too long");
        const std::string_view names = parameters_of(message_.lookup);
        for (size_t index = 0; index < std::min(names.size(), request.payload.size() / width_); ++index) {
            const size_t which = kParameterNames.find(names[index]);
            for (unsigned lane = 0; which != std::string_view::npos && lane < width_; ++lane)
                in_[lane][which] = request.payload[index * width_ + lane];
        }
        surface_.require(Samples, "sampled");
    }

    void answer() {
        for (unsigned lane : SetBits(request_.mask)) {
            const Color result = Color::from_floats(surface_.is_null() ? Rgba{} : look_up(lane));
            size_t at = lane;
            // A response that is too short loses its last channels.
            for (unsigned channel : SetBits(~options_.skipped_channels & 0xf)) {
                if (at < request_.response.size())
                    request_.response[at] = result.bits[channel];
                at += width_;
            }
        }
    }

private:
    const SampledSurface& texture() {
        if (texture_)
            return *texture_;
        const Machine& machine = environment_.machine;
        const uint32_t table = request_.header.empty()
                                   ? environment_.samplers
                                   : request_.header[kSamplersWord] & ~(kRegisterBytes - 1);
        const uint32_t offset = table + message_.sampler * SamplerState::kBytes;
        const bool compares = parameters_of(message_.lookup)[0] == 'c';
        std::shared_ptr<void>& known = environment_.textures[{&surface_, offset + compares}];
        if (!known)
            known = std::make_shared<SampledSurface>(machine, surface_, machine.dynamic<SamplerState>(offset),
                                                     compares);
        return *(texture_ = static_cast<const SampledSurface*>(known.get()));
    }

    float implicit_lod(unsigned lane) {
        const unsigned first = lane & ~3u;
        if (std::exchange(lod_quad_, first) != first || texture().dim == ir::Dim::Cube)
            lod_ = texture().level_of_detail({in_[first].vector(U), in_[first + 1].vector(U),
                                              in_[first + 2].vector(U), in_[first + 3].vector(U)},
                                             lane - first);
        return lod_;
    }

    Rgba filter(const Parameters& in, float lod) {
        virtual_gpu::Lookup place = texture().place(in);
        place.offset = {options_.offset_x, options_.offset_y, options_.offset_z};
        return surface_.swizzled(texture().sample(place, lod));
    }

    Rgba gather(const Parameters& in) {
        virtual_gpu::Lookup place = texture().place(in);
        place.offset = {options_.offset_x + static_cast<int32_t>(sign_extend(in[OffsetU], kGatherOffsetBits)),
                        options_.offset_y +
                            static_cast<int32_t>(sign_extend(in[OffsetV], kGatherOffsetBits))};
        std::array<Rgba, 4> channels;
        for (unsigned channel = 0; channel < 4; ++channel)
            channels[channel] = texture().gather(place, channel);
        Rgba result;
        for (unsigned tap = 0; tap < 4; ++tap)
            result[tap] = surface_.swizzled({channels[0][tap], channels[1][tap], channels[2][tap],
                                             channels[3][tap]})[options_.gathered_channel];
        return result;
    }

    Rgba load(const Parameters& in) const {
        const SurfaceState& state = surface_.state;
        const bool is_1d = state.kind == SurfaceKind::D1 || surface_.is_buffer(),
                   is_3d = state.kind == SurfaceKind::D3;
        const uint32_t level = state.first_level + in[Level];
        Texel texel{in[U] + options_.offset_x, is_1d ? 0 : in[V] + options_.offset_y,
                    is_3d            ? in[R] + options_.offset_z
                    : !state.arrayed ? 0
                                     : in[is_1d ? V : R],
                    level, in[SampleNumber] & static_cast<uint32_t>(low_bits(state.log2_samples))};
        const hal::Extent3D extent = surface_.extent(level);
        if (in[Level] > state.levels || texel.x >= extent.width || texel.y >= extent.height ||
            texel.layer >= extent.depth * (state.kind == SurfaceKind::Cube ? kCubeFaces : 1)) {
            const bool has_alpha = surface_.info->color[3].bits;
            return surface_.swizzled({0, 0, 0,
                                      has_alpha                     ? 0
                                      : surface_.info->is_integer() ? std::bit_cast<float>(1)
                                                                    : 1});
        }
        texel.layer += is_3d ? 0 : state.first_layer;
        return surface_.swizzled(surface_.read(texel));
    }

    Rgba size(const Parameters& in) const {
        const auto [width, height, depth] = surface_.extent(surface_.state.first_level + in[Level]);
        return Color{{width, surface_.state.kind == SurfaceKind::D1 ? depth : height, depth,
                      surface_.state.levels + 1}}
            .floats();
    }

    Rgba look_up(unsigned lane) {
        const Parameters& in = in_[lane];
        switch (message_.lookup) {
            using enum Lookup;
        case Sample:
        case Compare:
        case Bias:
        case BiasCompare: return filter(in, implicit_lod(lane) + in.real(Level));
        case Lod:
        case LodCompare:
        case LodZero:
        case LodZeroCompare: return filter(in, in.real(Level));
        case Gradients:
        case GradientsCompare: return filter(in, texture().lod_of_gradients(in));
        case Gather:
        case GatherCompare:
        case GatherOffsets:
        case GatherOffsetsCompare: return gather(in);
        case Load:
        case LoadLodZero:
        case LoadSample: return load(in);
        case Size: return size(in);
        case SampleCount: return Color{{1u << surface_.state.log2_samples}}.floats();
        // Nothing is compressed, so each sample is in its own plane.
        case LoadSampleMap: {
            constexpr uint64_t kOwnPlanes[] = {0, 0b10, 0b11100100, 0x76543210, 0xfedcba9876543210};
            const uint64_t map = kOwnPlanes[surface_.state.log2_samples % std::size(kOwnPlanes)];
            return Color{{static_cast<uint32_t>(map), static_cast<uint32_t>(map >> 32)}}.floats();
        }
        default: return query_lod(lane);
        }
    }

    Rgba query_lod(unsigned lane) {
        const hal::SamplerDesc& sampler = texture().sampler;
        const float lod = implicit_lod(lane) + sampler.lod_bias;
        const float clamped = std::fmin(std::fmin(std::fmax(lod, sampler.min_lod), sampler.max_lod),
                                        static_cast<float>(surface_.state.levels));
        return {sampler.mip_filter == hal::MipFilter::None      ? 0
                : sampler.mip_filter == hal::MipFilter::Nearest ? std::ceil(clamped - 0.5f)
                                                                : clamped,
                lod};
    }

    Environment& environment_;
    const Request& request_;
    const SamplerMessage message_;
    const Surface& surface_;
    const unsigned width_;
    SamplerOptions options_;
    std::array<Parameters, 16> in_{};
    const SampledSurface* texture_ = nullptr;
    unsigned lod_quad_ = ~0u;
    float lod_ = 0;
};

} // namespace

void sample(Environment& environment, const Request& request) {
    SamplerRequest(environment, request).answer();
}

} // namespace tepui::intel::model
