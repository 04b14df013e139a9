#include "gl_winsys/config.h"

#include <algorithm>

namespace tepui::gl_winsys {

namespace {

constexpr Format kColorFormats[] = {Format::B8G8R8A8_UNORM, Format::B8G8R8X8_UNORM,
                                    Format::R5G6B5_UNORM_PACK16};
// Only these can be shown in a window, or be sRGB.
constexpr std::pair<Format, Format> kSrgbForms[] = {{Format::B8G8R8A8_UNORM, Format::B8G8R8A8_SRGB},
                                                    {Format::B8G8R8X8_UNORM, Format::B8G8R8X8_SRGB}};

constexpr Format kDepthStencilFormats[] = {Format::D24_UNORM_S8_UINT, Format::X8_D24_UNORM_PACK32,
                                           Format::D16_UNORM, Format::Undefined};

constexpr uint32_t kSampleCounts[] = {1, 4, 2, 8};

bool can_draw(const hal::Device& device, const gl::FramebufferConfig& config) {
    return (device.capabilities().sample_counts & config.samples) &&
           device.format_features(config.color).has(hal::FormatFeature::ColorAttachment) &&
           (config.depth_stencil == Format::Undefined ||
            device.format_features(config.depth_stencil).has(hal::FormatFeature::DepthStencilAttachment));
}

class ConfigList {
public:
    ConfigList(const hal::Device& device, Offer offer, const winsys::WindowSystem& system)
        : visuals(system.visuals()), device_(device), offer_(offer), has_pixmaps_(system.has_pixmaps()),
          es_version_(gl::highest_version(device, gl::Api::Es)) {}

    // With each depth and stencil, and each buffering.
    void add_all(std::span<const Format> colors, uint32_t samples, bool wants_translucent = false) {
        for (const Format depth_stencil : kDepthStencilFormats) {
            for (const Format color : colors) {
                add({color, depth_stencil, samples, true}, wants_translucent);
                if (offer_ == Offer::Glx)
                    add({color, depth_stencil, samples, false}, wants_translucent);
            }
        }
    }

    void add(const gl::FramebufferConfig& framebuffer, bool wants_translucent = false) {
        if (!can_draw(device_, framebuffer))
            return;
        Config config = {.id = static_cast<int>(configs.size() + 1),
                         .framebuffer = framebuffer,
                         .max_size = static_cast<int>(device_.capabilities().max_image_size),
                         .es_version = es_version_};
        if (config.is_srgb() || with_srgb(framebuffer))
            give_visual(config, wants_translucent || (config.alpha_bits() && !visuals.opaque_takes_alpha));
        configs.push_back(config);
    }

    const winsys::Visuals visuals;
    std::vector<Config> configs;

private:
    void give_visual(Config& config, bool is_translucent) {
        const std::vector<uint32_t>& ids = is_translucent ? visuals.translucent : visuals.opaque;
        if (ids.empty())
            return;
        config.visual = ids[offer_ == Offer::Glx ? visuals_taken_[is_translucent]++ % ids.size() : 0];
        config.has_windows = true;
        config.has_pixmaps = has_pixmaps_;
        config.is_translucent = is_translucent;
    }

    const hal::Device& device_;
    const Offer offer_;
    const bool has_pixmaps_;
    const unsigned es_version_;
    std::array<size_t, 2> visuals_taken_{};
};

} // namespace

bool Config::is_compatible(const Config& other) const {
    const auto agree = [](int first, int second) { return !first || !second || first == second; };
    return color_bits() - alpha_bits() == other.color_bits() - other.alpha_bits() &&
           agree(depth_bits(), other.depth_bits()) && agree(stencil_bits(), other.stencil_bits());
}

std::vector<Config> list_configs(const hal::Device& device, Offer offer, const winsys::WindowSystem& system) {
    ConfigList list(device, offer, system);
    for (const uint32_t samples : kSampleCounts)
        list.add_all(kColorFormats, samples);
    // GLX chooses sRGB with the config, and EGL with the surface.
    for (size_t index = 0, count = list.configs.size(); offer == Offer::Glx && index < count; ++index) {
        if (const std::optional<gl::FramebufferConfig> srgb = with_srgb(list.configs[index].framebuffer))
            list.add(*srgb);
    }
    // These come last, so that only a program that looks for their visual gets a window that shows through.
    if (list.visuals.opaque_takes_alpha && !list.visuals.translucent.empty()) {
        for (const uint32_t samples : std::span(kSampleCounts).first(2))
            list.add_all(std::span(kColorFormats).first(1), samples, true);
    }
    if (offer == Offer::Egl)
        list.add_all(std::array{Format::R16G16B16A16_SFLOAT}, 1);
    return std::move(list.configs);
}

std::optional<gl::FramebufferConfig> with_srgb(gl::FramebufferConfig config) {
    for (const auto& [linear, srgb] : kSrgbForms) {
        if (linear == config.color) {
            config.color = srgb;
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
