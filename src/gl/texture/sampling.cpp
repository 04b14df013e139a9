#include "format/channel.h"
#include "format/convert.h"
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
Color stored_border(const Color& color, const Image& image, hal::Aspect aspect) {
    const FormatInfo& format = describe(image.format);
    Color stored;
    for (unsigned index = 0; index < stored.bits.size(); ++index) {
        const Swizzle source = image.base->stored[index];
        const Channel channel = aspect == hal::Aspect::Stencil ? format.stencil : format.color[index];
        stored.bits[index] =
            clamp_to_channel(source <= Swizzle::W ? color.bits[static_cast<unsigned>(source)] : 0, channel);
    }
    return stored;
}

hal::SamplerDesc describe_sampler(const Context& context, const Texture& texture,
                                  const SamplerParameters& parameters, const Texture::Use& use) {
    const float max_bias = context.capabilities.max_lod_bias;
    hal::SamplerDesc desc{
        .min_filter = filter_within_level(parameters.min_filter),
        .mag_filter = filter_within_level(parameters.mag_filter),
        .mip_filter = filter_between_levels(parameters.min_filter),
        .wrap = {wrap_mode(parameters.wrap[0]), wrap_mode(parameters.wrap[1]), wrap_mode(parameters.wrap[2])},
        .reduction = parameters.reduction == GL_MIN   ? hal::Reduction::Min
                     : parameters.reduction == GL_MAX ? hal::Reduction::Max
                                                      : hal::Reduction::Average,
        .seamless_cube = use.seamless || (parameters.seamless && texture.info().is_cube()),
        .lod_bias = std::clamp(parameters.lod_bias + use.unit_lod_bias, -max_bias, max_bias),
        .min_lod = parameters.min_lod,
        .max_lod = parameters.max_lod,
        .max_anisotropy = std::min(parameters.max_anisotropy, context.capabilities.max_anisotropy),
        .border = stored_border(parameters.border_color, texture.base_image(), texture.sampled_aspect()),
    };
    // ES 3.0 and GL 3.1 dropped this rule.
    desc.minifies_late = !context.profile.is_at_least(31, 30) && desc.mag_filter == hal::Filter::Linear &&
                         desc.min_filter == hal::Filter::Nearest && desc.mip_filter != hal::MipFilter::None;
    if (use.shadow)
        desc.compare = compare_op(parameters.compare_function);
    return desc;
}

// What the texture's one component shows as, if it is depth or stencil.
GLenum depth_mode(const Profile& profile, const Texture& texture) {
    if (profile.is_core() || texture.sampled_aspect() == hal::Aspect::Stencil)
        return GL_RED;
    if (profile.is_es())
        return texture.base_image().is_unsized() || profile.version() < 30 ? GL_LUMINANCE : GL_RED;
    return texture.parameters.depth_mode;
}

hal::ViewDesc describe_view(const Profile& profile, const Texture& texture, bool decodes,
                            unsigned level_count) {
    const TargetInfo& info = texture.info();
    const Image image = texture.base_image().with_layers_as_slices();
    const BaseFormat& base = image.base->is_color() ? *image.base : base_format(depth_mode(profile, texture));
    Swizzle4 swizzle;
    std::ranges::transform(texture.parameters.swizzle, swizzle.begin(), swizzle_channel);
    return {.dim = info.view_dim,
            .arrayed = info.is_array(),
            .format = decodes ? image.format : linear_format(image.format),
            .aspect = texture.sampled_aspect(),
            .swizzle = compose(base.sampled, swizzle),
            .first_level = image.level,
            .level_count = level_count,
            .first_layer = image.layer,
            .layer_count = info.is_array() ? image.extent.depth : info.faces()};
}

// ES 3 filters the depths of a sized format only after a comparison.
bool can_sample(const Profile& profile, const Texture& texture, const SamplerParameters& sampler,
                bool shadow) {
    if (!texture.is_complete(sampler))
        return false;
    if (texture.sampled_aspect() != hal::Aspect::Depth)
        return !shadow;
    return !profile.is_at_least(kNever, 30) || !sampler.blends_texels() || sampler.compare_mode != GL_NONE ||
           texture.base_image().is_unsized() || texture.info().is_multisampled();
}

} // namespace

Texture::Binding& Texture::binding(Context& context, const Sampler* sampler, float unit_lod_bias, bool shadow,
                                   bool is_fetched) {
    const bool seamless = info().is_cube() && (context.state.has(Cap::SeamlessCubeMap) ||
                                               context.profile.is_at_least(kNever, 30));
    const SamplerParameters& state = sampler ? sampler->parameters : parameters;
    const Use use{sampler ? sampler->version : 0, unit_lod_bias, shadow, seamless,
                  is_fetched && state.srgb_decode != GL_DECODE_EXT};
    if (binding_ && binding_->use == use)
        return *binding_;
    Binding binding{.use = use};
    if (can_sample(context.profile, *this, state, shadow)) {
        // Programs fetch from all the levels of an immutable texture, whatever its filter.
        const unsigned last = state.uses_mipmaps() || is_immutable() ? last_mipmap_level() : base_level();
        gather(context, last);
        binding.storage = base_image().storage.get();
        binding.view = binding.storage->view(*context.device,
                                             describe_view(context.profile, *this,
                                                           is_fetched || state.srgb_decode == GL_DECODE_EXT,
                                                           last - base_level() + 1));
        binding.sampler = context.device->create_sampler(describe_sampler(context, *this, state, use));
    }
    return binding_.emplace(std::move(binding));
}

} // namespace tepui::gl
