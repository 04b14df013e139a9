#pragma once

#include "tepui/hal.h"

// The images that Tepui shares by dma-buf are linear, and have one plane.
namespace tepui::winsys {

// DRM_FORMAT_MOD_LINEAR, and DRM_FORMAT_MOD_INVALID: a layout that nobody has named.
constexpr uint64_t kLinearModifier = 0;
constexpr uint64_t kNoModifier = (uint64_t{1} << 56) - 1;

struct DrmFormat {
    uint32_t fourcc;
    Format format;
    bool has_alpha;
};

// Those that the device can sample.
std::vector<DrmFormat> drm_formats(const hal::Device& device);
std::optional<DrmFormat> find_drm_format(const hal::Device& device, uint32_t fourcc);
// Whether it is sRGB makes no difference. 0 if there is none.
uint32_t fourcc_of(Format format, bool has_alpha);

// With every use that GL has for the format.
hal::ImageDesc shared_image(const hal::Device& device, Format format, const hal::Extent3D& extent);

// Waits until the work that other drivers have submitted has written it.
void wait_for_writers(int dma_buf);

} // namespace tepui::winsys
