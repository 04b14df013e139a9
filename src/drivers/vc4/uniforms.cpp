#include "drivers/vc4/uniforms.h"

#include "drivers/gpu_base/viewport.h"
#include "format/convert.h"

#include <algorithm>
#include <cstring>

namespace tepui::vc4 {

namespace {

using gles2_tier::Texture;

constexpr uint8_t kAllStencilBits = 0xff;
constexpr uint32_t kAllStencilBitsLog2 = 3;

uint32_t bits_of(float value) {
    return std::bit_cast<uint32_t>(value);
}

StencilOp encode(hal::StencilOp op) {
    return op == hal::StencilOp::Keep   ? StencilOp::Keep
           : op == hal::StencilOp::Zero ? StencilOp::Zero
                                        : static_cast<StencilOp>(op);
}

uint32_t stencil_word(const hal::StencilFace& face, StencilFaces faces) {
    return to_word(StencilSetup{face.compare_mask, face.reference, static_cast<Compare>(face.compare),
                                encode(face.fail), encode(face.pass), encode(face.depth_fail),
                                kAllStencilBitsLog2, faces});
}

// The unit filters each byte by itself, which would garble depth.
bool is_linear(const Texture& texture, hal::Filter filter) {
    return filter == hal::Filter::Linear && !describe(texture.view->desc().format).is_depth_stencil();
}

MinFilter min_filter_of(const Texture& texture) {
    const hal::SamplerDesc& sampler = texture.sampler->desc;
    const bool linear = is_linear(texture, sampler.min_filter);
    if (sampler.mip_filter == hal::MipFilter::None)
        return linear ? MinFilter::Linear : MinFilter::Nearest;
    if (sampler.mip_filter == hal::MipFilter::Linear && is_linear(texture, hal::Filter::Linear))
        return linear ? MinFilter::LinearMipLinear : MinFilter::NearestMipLinear;
    return linear ? MinFilter::LinearMipNearest : MinFilter::NearestMipNearest;
}

uint32_t border_of(const Texture& texture) {
    const Format format = texture.view->desc().format;
    const std::array<float, 4> color = texture.sampler->desc.border.floats();
    if (!describe(format).is_depth_stencil())
        return pack_tile_color(format, color);
    uint32_t depth = 0;
    pack_depth(Format::X8_D24_UNORM_PACK32, color[0], &depth);
    return depth << 8;
}

class StreamWriter {
public:
    StreamWriter(const UniformSources& sources, std::span<const uint8_t> table, std::vector<uint32_t>& stream)
        : sources_(sources), state_(sources.state), memory_{state_.constants, table}, stream_(stream) {}

    void write(std::span<const Uniform> uniforms) {
        next_lookup_ = stream_.size();
        stream_.resize(stream_.size() +
                       std::ranges::count(uniforms, UniformKind::TextureBase, &Uniform::kind) +
                       std::ranges::count(uniforms, UniformKind::MemoryAddress, &Uniform::kind));
        for (const Uniform& uniform : uniforms) {
            const uint32_t word = uniform.kind >= UniformKind::TextureBase
                                      ? of_texture(uniform.kind, state_.textures[uniform.data])
                                      : of_state(uniform);
            stream_.push_back(word);
        }
    }

private:
    void list_lookup(drm::Buffer& buffer) { stream_[next_lookup_++] = sources_.device.jobs.use(buffer); }

    uint32_t memory_size(unsigned which) const { return std::max(memory_[which].size(), sizeof(uint32_t)); }

    uint32_t upload(unsigned which) {
        gpu_base::Slice& copy = uploads_[which];
        if (!copy.buffer) {
            copy = sources_.device.jobs.allocate(memory_size(which), sizeof(uint32_t));
            std::ranges::copy(memory_[which], copy.data());
        }
        list_lookup(*copy.buffer);
        return copy.offset;
    }

    uint32_t of_state(const Uniform& uniform) {
        const float alpha = state_.blend_constant[3];
        uint32_t word = 0;
        switch (uniform.kind) {
        case UniformKind::Constant:
            if (uint64_t{uniform.data} + sizeof(word) <= state_.constants.size())
                std::memcpy(&word, &state_.constants[uniform.data], sizeof(word));
            return word;
        case UniformKind::MemoryAddress: return upload(uniform.data);
        case UniformKind::MemoryLimit: return memory_size(uniform.data) - sizeof(word);
        case UniformKind::ViewportScale: return bits_of(ViewportTransform(state_).scale[uniform.data]);
        case UniformKind::DepthOffset: return bits_of(ViewportTransform(state_).depth_offset);
        case UniformKind::FlippedOrigin: return bits_of(static_cast<float>(state_.flipped_height) - 0.5f);
        case UniformKind::BlendColor: return pack_tile_color(sources_.color, state_.blend_constant);
        case UniformKind::BlendAlpha:
            return pack_tile_color(Format::R8G8B8A8_UNORM, {alpha, alpha, alpha, alpha});
        case UniformKind::Stencil: return stencil_setup(state_, sources_.topology).words[uniform.data];
        default: return uniform.data;
        }
    }

    uint32_t of_texture(UniformKind kind, const Texture& texture) {
        const hal::ViewDesc& view = texture.view->desc();
        const hal::SamplerDesc& sampler = texture.sampler->desc;
        const hal::Extent3D extent = texture.view->image()->level_extent(view.first_level);
        const auto sampled = [&] { return static_cast<View*>(texture.view)->sampled(sources_.device); };
        const bool is_cube = view.dim == ir::Dim::Cube;
        switch (kind) {
        case UniformKind::TextureBase: {
            const Subimage part = sampled();
            const float last_level =
                std::clamp(sampler.max_lod + 0.5f, 0.0f, static_cast<float>(view.level_count - 1));
            list_lookup(*part.image->storage.buffer);
            return to_word(TextureBase{static_cast<uint32_t>(last_level), TexelLayout(view.format).type,
                                       is_cube, part.offset()});
        }
        case UniformKind::TextureSampling:
            return to_word(TextureSampling{wrap_of(texture, 0), wrap_of(texture, 1), min_filter_of(texture),
                                           !is_linear(texture, sampler.mag_filter),
                                           extent.width % kMaxTextureSize, extent.height % kMaxTextureSize});
        case UniformKind::TextureCube:
        case UniformKind::TextureCubeAndLevel:
            return to_word(TextureCube{kind == UniformKind::TextureCubeAndLevel,
                                       is_cube ? sampled().image->layer_stride() : 0});
        case UniformKind::Border: return border_of(texture);
        case UniformKind::LodBias: return bits_of(sampler.lod_bias);
        default:
            return bits_of(
                1 / static_cast<float>(kind == UniformKind::TexelWidth ? extent.width : extent.height));
        }
    }

    const UniformSources& sources_;
    const gles2_tier::State& state_;
    std::array<std::span<const uint8_t>, 2> memory_;
    std::array<gpu_base::Slice, 2> uploads_;
    std::vector<uint32_t>& stream_;
    size_t next_lookup_ = 0;
};

} // namespace

ViewportTransform::ViewportTransform(const gles2_tier::State& state) {
    const gpu_base::ViewportTransform in_pixels(state.viewport, state.raster);
    scale = {in_pixels.scale[0] * kSubpixels, in_pixels.scale[1] * kSubpixels, in_pixels.scale[2]};
    depth_offset = in_pixels.offset[2];
}

StencilWords stencil_setup(const gles2_tier::State& state, hal::Topology topology) {
    StencilWords setup;
    if (!state.depth_stencil.stencil_test)
        return setup;
    const hal::StencilFace& front = state.depth_stencil.stencil[0];
    const hal::StencilFace& back = state.depth_stencil.stencil[topology >= hal::Topology::Triangles];
    setup.words[setup.count++] =
        stencil_word(front, front == back ? StencilFaces::Both : StencilFaces::Forward);
    if (front != back)
        setup.words[setup.count++] = stencil_word(back, StencilFaces::Reverse);
    if ((front.write_mask & back.write_mask) != kAllStencilBits)
        setup.words[setup.count++] = to_word(StencilWriteMasks{front.write_mask, back.write_mask});
    return setup;
}

Wrap wrap_of(const Texture& texture, unsigned axis) {
    const hal::SamplerDesc& sampler = texture.sampler->desc;
    const ir::Dim dim = texture.view->desc().dim;
    if (dim == ir::Dim::D1 && axis == 1)
        return Wrap::Clamp;
    // A cube's third coordinate takes the place of the border's colour.
    const Wrap border = dim == ir::Dim::Cube ? Wrap::Clamp : Wrap::Border;
    switch (sampler.wrap[axis]) {
    case hal::Wrap::Repeat: return Wrap::Repeat;
    case hal::Wrap::ClampToEdge: return Wrap::Clamp;
    case hal::Wrap::ClampToBorder: return border;
    // With the coordinate at 1, the nearest texel would be the border.
    case hal::Wrap::Clamp:
        return is_linear(texture, sampler.min_filter) && is_linear(texture, sampler.mag_filter) ? border
                                                                                                : Wrap::Clamp;
    default: return Wrap::Mirror;
    }
}

void write_uniforms(const UniformSources& sources, const Binary& binary, std::span<const uint8_t> table,
                    std::vector<uint32_t>& stream) {
    StreamWriter(sources, table, stream).write(binary.uniforms);
}

} // namespace tepui::vc4
