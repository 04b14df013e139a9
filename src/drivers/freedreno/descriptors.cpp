#include "drivers/freedreno/descriptors.h"

#include "drivers/gpu_base/hardware_codes.h"
#include "drivers/gpu_base/sampler.h"
#include "drivers/vulkan_tier/resources.h"
#include "format/convert.h"
#include "util/bits.h"
#include "util/half.h"

#include <cmath>
#include <cstring>

namespace tepui::freedreno {

namespace {

constexpr float kLodSteps = 256, kLargestLod = 4095 / kLodSteps;
// Without mipmaps, this much tells minification from magnification.
constexpr float kSlightLod = 0.125f;
constexpr uint64_t kVectorBytes = 16, kMostVectors = 0x7fff;

// A border of integers is taken as it is, so it is brought into the format's range.
Color clamped_to(const FormatInfo& format, hal::Aspect aspect, Color border) {
    if (format.is_depth_stencil() && aspect == hal::Aspect::Stencil)
        border.bits[0] = clamp_to_channel(border.bits[0], format.stencil);
    for (size_t index = 0; format.is_integer() && index < border.bits.size(); ++index)
        border.bits[index] = clamp_to_channel(border.bits[index], format.color[index]);
    return border;
}

} // namespace

Sampler::Sampler(const hal::SamplerDesc& desc) : clamped_axes(gpu_base::clamped_axes(desc)) {
    using enum Wrapping;
    constexpr Wrapping kWraps[] = {Repeat, Mirror, Edge, Border, MirrorOnce};
    const auto wrap = [&](unsigned axis) {
        return gpu_base::to_hardware(
            kWraps, std::min(gpu_base::plain_wrap(desc, axis), hal::Wrap::MirrorClampToEdge));
    };
    const bool has_levels = desc.mip_filter != hal::MipFilter::None;
    const auto steps = [](float lod, float least, float most) {
        return static_cast<int32_t>(std::lround(std::clamp(lod, least, most) * kLodSteps));
    };
    const auto limit = [&](float lod) {
        return static_cast<uint32_t>(steps(lod, 0, has_levels ? kLargestLod : kSlightLod));
    };
    const SamplerDescriptor descriptor = {
        .blends_levels = desc.mip_filter == hal::MipFilter::Linear,
        .magnify = static_cast<TexelFilter>(desc.mag_filter),
        .minify = static_cast<TexelFilter>(desc.min_filter),
        .wrap_s = wrap(0),
        .wrap_t = wrap(1),
        .wrap_r = wrap(2),
        .lod_bias = steps(desc.lod_bias, -kLargestLod, kLargestLod),
        .comparison = static_cast<Comparison>(desc.compare.value_or(hal::CompareOp::Never)),
        .has_cube_seams = !desc.seamless_cube,
        .unnormalized = desc.unnormalized,
        .stays_at_base_level = !has_levels,
        .most_lod = limit(desc.max_lod),
        .least_lod = limit(desc.min_lod)};
    pack(descriptor, state.words.data());
    state.border = desc.border;
    state.has_border =
        descriptor.wrap_s == Border || descriptor.wrap_t == Border || descriptor.wrap_r == Border;
}

DescriptorPair buffer_pair(uint64_t address, uint64_t bytes) {
    DescriptorPair pair = {buffer_descriptor(address, bytes, Format::R32_UINT)};
    if (address)
        pack(UniformBufferDescriptor{address, static_cast<uint32_t>(
                                                  std::min(divide_up(bytes, kVectorBytes), kMostVectors))},
             pair[1].data());
    return pair;
}

DescriptorPair descriptor_pair(ir::ResourceKind kind, const hal::Descriptor& descriptor) {
    using enum ir::ResourceKind;
    if (kind == UniformBuffer || kind == StorageBuffer)
        return buffer_pair(vulkan_tier::address_of(descriptor.buffer), descriptor.buffer.size);
    DescriptorPair pair{};
    const auto* view = kind == Sampler ? nullptr : static_cast<const View*>(descriptor.view);
    if (view)
        pair = {view->texture, kind == Image ? view->storage : DescriptorWords{}};
    if (descriptor.sampler && kind != Image) {
        SamplerState state = static_cast<const freedreno::Sampler*>(descriptor.sampler)->state;
        if (view && state.has_border)
            state.border = clamped_to(describe(view->desc().format), view->desc().aspect, state.border);
        std::memcpy(pair[1].data(), &state, sizeof(state));
    }
    return pair;
}

BorderColors border_forms(const Color& border) {
    BorderColors forms = {border.bits};
    const auto [red, green, blue, alpha] = border.bits;
    pack_color(Format::R16G16B16A16_UNORM, border, &forms.unorm16);
    pack_color(Format::R16G16B16A16_SNORM, border, &forms.snorm16);
    pack_color(Format::B5G6R5_UNORM_PACK16, border, &forms.rgb565);
    pack_color(Format::A1R5G5B5_UNORM_PACK16, {{blue, green, red, alpha}}, &forms.rgb5a1);
    pack_color(Format::A4B4G4R4_UNORM_PACK16, border, &forms.rgba4);
    pack_color(Format::R8G8B8A8_UNORM, border, &forms.unorm8);
    pack_color(Format::R8G8B8A8_SNORM, border, &forms.snorm8);
    pack_color(Format::A2B10G10R10_UNORM_PACK32, border, &forms.rgb10a2);
    pack_depth(Format::X8_D24_UNORM_PACK32, border.floats()[0], &forms.depth24);
    for (size_t index = 0; index < border.bits.size(); ++index) {
        // Small integers and halves share a form. As a float, such an integer would be denormal or no number.
        const auto integer = static_cast<int32_t>(border.bits[index]);
        const float number = border.floats()[index];
        forms.halves[index] = integer >= INT16_MIN && integer <= UINT16_MAX ? integer : float_to_half(number);
        forms.srgb[index] = float_to_half(std::fmin(std::fmax(number, 0.0f), 1.0f));
    }
    return forms;
}

} // namespace tepui::freedreno
