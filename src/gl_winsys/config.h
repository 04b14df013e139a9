#pragma once

#include "gl/window_api.h"
#include "winsys/window_system.h"

// What EGL and GLX share.
namespace tepui::gl_winsys {

// An EGLConfig or a GLXFBConfig.
struct Config {
    int id = 0;
    gl::FramebufferConfig framebuffer;
    int screen = 0;
    bool has_windows = false;
    bool has_pixmaps = false;
    uint32_t visual = 0;
    bool is_translucent = false; // its windows are blended with what lies behind them
    int max_size = 0;            // of a pbuffer
    unsigned es_version = 0;

    int red_bits() const { return describe(framebuffer.color).color[0].bits; }
    int green_bits() const { return describe(framebuffer.color).color[1].bits; }
    int blue_bits() const { return describe(framebuffer.color).color[2].bits; }
    int alpha_bits() const { return describe(framebuffer.color).color[3].bits; }
    int color_bits() const { return red_bits() + green_bits() + blue_bits() + alpha_bits(); }
    int depth_bits() const { return describe(framebuffer.depth_stencil).depth.bits; }
    int stencil_bits() const { return describe(framebuffer.depth_stencil).stencil.bits; }
    int sample_buffers() const { return framebuffer.samples > 1; }
    int samples() const { return sample_buffers() ? framebuffer.samples : 0; }
    int max_pixels() const { return max_size * max_size; }
    int is_srgb() const { return describe(framebuffer.color).srgb; }
    int is_float() const { return describe(framebuffer.color).color[0].type == ChannelType::Float; }
    int double_buffered() const { return framebuffer.double_buffered; }

    // Whether a context of one config can draw to a surface of the other: the buffers that both have agree.
    bool is_compatible(const Config& other) const;
};

// GLX also has configs with one buffer, and with sRGB; and EGL with floats.
enum class Offer : uint8_t { Egl, Glx };

// The device's configs, the most generally useful first. For GLX they take the visuals in turn, so that where
// there are enough of them, a visual names a config.
std::vector<Config> list_configs(const hal::Device& device, Offer offer, const winsys::WindowSystem& system);

// Empty if its colours have no such form.
std::optional<gl::FramebufferConfig> with_srgb(gl::FramebufferConfig config);

// Null unless the handle is the address of one of the configs.
const Config* find_config(std::span<const Config> configs, const void* handle);

} // namespace tepui::gl_winsys
