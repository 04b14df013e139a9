#include "gl/context/context.h"
#include "gl/state/translate.h"
#include "gl/texture/texture.h"

#include <algorithm>

namespace tepui::gl {
namespace {

hal::Filter filter_within_level(GLenum filter) {
    const bool linear =
        filter == GL_LINEAR || filter == GL_LINEAR_MIPMAP_NEAREST || filter == GL_LINEAR_MIPMAP_LINEAR;
    return linear ? hal::Filter::Linear : hal::Filter::Nearest;
}

hal::MipFilter filter_between_levels(GLenum filter) {
    switch (filter) {
    case GL_NEAREST_MIPMAP_NEAREST:
    case GL_LINEAR_MIPMAP_NEAREST: return hal::MipFilter::Nearest;
    case GL_NEAREST_MIPMAP_LINEAR:
    case GL_LINEAR_MIPMAP_LINEAR: return hal::MipFilter::Linear;
    default: return hal::MipFilter::None;
    }
}

// In the image's stored channels, since the view's swizzle applies to it as to a texel.
Color stored_border(const Vec4& color, const Image& image) {
    const bool is_float = describe(image.format).color[0].type == ChannelType::Float;
    Vec4 stored;
    for (unsigned channel = 0; channel < stored.size(); ++channel) {
        const Swizzle source = image.base->stored[channel];
        stored[channel] = source == Swizzle::One ? 1 : color[static_cast<unsigned>(source)];
    }
    return Color::from_floats(is_float ? stored : saturate(stored));
}

hal::SamplerDesc describe_sampler(const Context& context, const Texture& texture,
                                  const Texture::Binding& use) {
    const SamplerParameters& parameters = texture.parameters;
    const float max_bias = context.capabilities.max_lod_bias;
    hal::SamplerDesc desc{
        .min_filter = filter_within_level(parameters.min_filter),
        .mag_filter = filter_within_level(parameters.mag_filter),
        .mip_filter = filter_between_levels(parameters.min_filter),
        .wrap = {wrap_mode(parameters.wrap[0]), wrap_mode(parameters.wrap[1]), wrap_mode(parameters.wrap[2])},
        .seamless_cube = use.seamless,
        .lod_bias = std::clamp(parameters.lod_bias + use.unit_lod_bias, -max_bias, max_bias),
        .min_lod = parameters.min_lod,
        .max_lod = parameters.max_lod,
        .max_anisotropy = std::min(parameters.max_anisotropy, context.capabilities.max_anisotropy),
        .border = stored_border(parameters.border_color, texture.base_image()),
    };
    // ES 3.0 and GL 3.1 dropped this rule.
    desc.minifies_late = context.profile.version() < (context.profile.is_es() ? 30 : 31) &&
                         desc.mag_filter == hal::Filter::Linear && desc.min_filter == hal::Filter::Nearest &&
                         desc.mip_filter != hal::MipFilter::None;
    if (use.shadow)
        desc.compare = compare_op(parameters.compare_function);
    return desc;
}

hal::ViewDesc describe_view(const Texture& texture, unsigned level_count) {
    const TextureParameters& parameters = texture.parameters;
    const Image& image = texture.base_image();
    const bool is_depth = image.base->has_depth();
    Swizzle4 swizzle;
    std::transform(parameters.swizzle.begin(), parameters.swizzle.end(), swizzle.begin(), swizzle_channel);
    return {.dim = describe(texture.target).view_dim,
            .format = image.format,
            .aspect = is_depth ? hal::Aspect::Depth : hal::Aspect::Color,
            .swizzle =
                compose((is_depth ? base_format(parameters.depth_mode) : *image.base).sampled, swizzle),
            .first_level = image.level,
            .level_count = level_count,
            .layer_count = describe(texture.target).faces};
}

} // namespace

const Texture::Binding& Texture::binding(Context& context, float unit_lod_bias, bool shadow) {
    const bool seamless = target == TextureTarget::Cube && context.state.has(Cap::SeamlessCubeMap);
    if (binding_ && binding_->unit_lod_bias == unit_lod_bias && binding_->shadow == shadow &&
        binding_->seamless == seamless)
        return *binding_;
    Binding binding{.unit_lod_bias = unit_lod_bias, .shadow = shadow, .seamless = seamless};
    if (is_complete() && (!shadow || base_image().base->has_depth())) {
        const unsigned last = parameters.uses_mipmaps() ? last_mipmap_level() : parameters.base_level;
        gather(context, last);
        binding.storage = base_image().storage.get();
        binding.view =
            binding.storage->view(*context.device, describe_view(*this, last - parameters.base_level + 1));
        binding.sampler = context.device->create_sampler(describe_sampler(context, *this, binding));
    }
    return binding_.emplace(std::move(binding));
}

} // namespace tepui::gl
