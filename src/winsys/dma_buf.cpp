#include "winsys/dma_buf.h"

#include "winsys/swapchain.h"
#include "winsys/sync_file.h"

#include <drm_fourcc.h>

namespace tepui::winsys {

namespace {

using enum Format;

static_assert(kLinearModifier == DRM_FORMAT_MOD_LINEAR && kNoModifier == DRM_FORMAT_MOD_INVALID);

constexpr DrmFormat kFormats[] = {
    {DRM_FORMAT_ARGB8888, B8G8R8A8_UNORM, true},
    {DRM_FORMAT_XRGB8888, B8G8R8X8_UNORM, false},
    {DRM_FORMAT_XRGB8888, B8G8R8A8_UNORM, false},
    {DRM_FORMAT_ABGR8888, R8G8B8A8_UNORM, true},
    {DRM_FORMAT_XBGR8888, R8G8B8X8_UNORM, false},
    {DRM_FORMAT_RGB565, R5G6B5_UNORM_PACK16, false},
    {DRM_FORMAT_ARGB1555, A1R5G5B5_UNORM_PACK16, true},
    {DRM_FORMAT_ARGB4444, A4R4G4B4_UNORM_PACK16, true},
    {DRM_FORMAT_ARGB2101010, A2R10G10B10_UNORM_PACK32, true},
    {DRM_FORMAT_XRGB2101010, A2R10G10B10_UNORM_PACK32, false},
    {DRM_FORMAT_ABGR2101010, A2B10G10R10_UNORM_PACK32, true},
    {DRM_FORMAT_XBGR2101010, A2B10G10R10_UNORM_PACK32, false},
    {DRM_FORMAT_ABGR16161616, R16G16B16A16_UNORM, true},
    {DRM_FORMAT_XBGR16161616, R16G16B16A16_UNORM, false},
    {DRM_FORMAT_ABGR16161616F, R16G16B16A16_SFLOAT, true},
    {DRM_FORMAT_XBGR16161616F, R16G16B16A16_SFLOAT, false},
    // Compositors take the planes of video in these.
    {DRM_FORMAT_R8, R8_UNORM, false},
    {DRM_FORMAT_GR88, R8G8_UNORM, false},
    {DRM_FORMAT_R16, R16_UNORM, false},
    {DRM_FORMAT_GR1616, R16G16_UNORM, false},
};

} // namespace

std::optional<DrmFormat> find_drm_format(const hal::Device& device, uint32_t fourcc) {
    for (const DrmFormat& row : kFormats) {
        if (row.fourcc == fourcc && device.format_features(row.format).has(hal::FormatFeature::Sampled))
            return row;
    }
    return {};
}

std::vector<DrmFormat> drm_formats(const hal::Device& device) {
    std::vector<DrmFormat> formats;
    for (const DrmFormat& row : kFormats) {
        if (const auto found = find_drm_format(device, row.fourcc); found && found->format == row.format)
            formats.push_back(row);
    }
    return formats;
}

uint32_t fourcc_of(Format format, bool has_alpha) {
    for (const DrmFormat& row : kFormats) {
        if (row.format == linear_format(format) && row.has_alpha == has_alpha)
            return row.fourcc;
    }
    return 0;
}

hal::ImageDesc shared_image(const hal::Device& device, Format format, const hal::Extent3D& extent) {
    const hal::FormatFeatures features = device.format_features(format);
    hal::ImageDesc desc = {.format = format, .extent = extent, .usage = kGlUsage, .linear = true};
    desc.usage.set(hal::ImageUsage::Attachment, features.has(hal::FormatFeature::ColorAttachment));
    desc.usage.set(hal::ImageUsage::Storage, features.has(hal::FormatFeature::Storage));
    return desc;
}

// A dma-buf is readable when a sync file of its writers' fences would be.
void wait_for_writers(int dma_buf) {
    wait_for_sync_file(dma_buf, hal::kForever);
}

} // namespace tepui::winsys
