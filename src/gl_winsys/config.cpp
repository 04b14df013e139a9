#include "gl_winsys/config.h"

#include <algorithm>

namespace tepui::gl_winsys {

namespace {

constexpr struct {
    Format format;
    bool presentable;
    Format srgb = Format::Undefined;
} kColorFormats[] = {
    {Format::B8G8R8A8_UNORM, true, Format::B8G8R8A8_SRGB},
    {Format::B8G8R8X8_UNORM, true, Format::B8G8R8X8_SRGB},
    {Format::R5G6B5_UNORM_PACK16, false},
};

constexpr Format kDepthStencilFormats[] = {Format::D24_UNORM_S8_UINT, Format::X8_D24_UNORM_PACK32,
                                           Format::D16_UNORM, Format::Undefined};

constexpr uint32_t kSampleCounts[] = {1, 4, 2, 8};

bool can_draw(const hal::Device& device, const gl::FramebufferConfig& config) {
    return (device.capabilities().sample_counts & config.samples) &&
           device.format_features(config.color).has(hal::FormatFeature::ColorAttachment) &&
           (config.depth_stencil == Format::Undefined ||
            device.format_features(config.depth_stencil).has(hal::FormatFeature::DepthStencilAttachment));
}

} // namespace

bool Config::is_compatible(const Config& other) const {
    const auto agree = [](int first, int second) { return !first || !second || first == second; };
    return color_bits() - alpha_bits() == other.color_bits() - other.alpha_bits() &&
           agree(depth_bits(), other.depth_bits()) && agree(stencil_bits(), other.stencil_bits());
}

std::vector<Config> list_configs(const hal::Device& device, Offer offer, std::span<const uint32_t> visuals) {
    std::vector<Config> configs;
    size_t visuals_taken = 0;
    const auto add = [&](const gl::FramebufferConfig& framebuffer, bool presentable) {
        if (!can_draw(device, framebuffer))
            return;
        configs.push_back(
            {.id = static_cast<int>(configs.size() + 1),
             .framebuffer = framebuffer,
             .visual = presentable && !visuals.empty() ? visuals[visuals_taken++ % visuals.size()] : 0,
             .max_size = static_cast<int>(device.capabilities().max_image_size),
             .es_version = gl::highest_version(device, gl::Api::Es)});
    };
    for (const uint32_t samples : kSampleCounts) {
        for (const Format depth_stencil : kDepthStencilFormats) {
            for (const auto& color : kColorFormats) {
                add({color.format, depth_stencil, samples, true}, color.presentable);
                if (offer == Offer::Glx)
                    add({color.format, depth_stencil, samples, false}, color.presentable);
            }
        }
    }
    // GLX chooses sRGB with the config, and EGL with the surface.
    for (size_t index = 0, count = configs.size(); offer == Offer::Glx && index < count; ++index) {
        if (const std::optional<gl::FramebufferConfig> srgb = with_srgb(configs[index].framebuffer))
            add(*srgb, true);
    }
    return configs;
}

std::optional<gl::FramebufferConfig> with_srgb(gl::FramebufferConfig config) {
    for (const auto& color : kColorFormats) {
        if (color.format == config.color && color.srgb != Format::Undefined) {
            config.color = color.srgb;
            return config;
        }
    }
    return {};
}

const Config* find_config(std::span<const Config> configs, const void* handle) {
    const auto found =
        std::ranges::find_if(configs, [handle](const Config& config) { return &config == handle; });
    return found == configs.end() ? nullptr : &*found;
}

} // namespace tepui::gl_winsys
