// EGL_EXT_image_dma_buf_import, its modifiers, and EGL_MESA_image_dma_buf_export.

#include "winsys/dma_buf.h"

#include "egl/display.h"
#include "gl_winsys/attribute_list.h"

#include <algorithm>

namespace tepui::egl {

namespace {

class DmaBufSource final : public gl::ImageSource {
public:
    explicit DmaBufSource(winsys::Buffer buffer) : buffer_(std::move(buffer)) {}

    // A compositor binds the image again for each frame that its client commits.
    Ref<hal::Image> current() override {
        if (const File dma_buf{buffer_.memory->export_fd()})
            winsys::wait_for_writers(dma_buf.get());
        return buffer_.image;
    }

private:
    const winsys::Buffer buffer_;
};

struct Request {
    std::optional<EGLint> width;
    std::optional<EGLint> height;
    std::optional<EGLint> fourcc;
    std::optional<EGLint> fd;
    std::optional<EGLint> offset;
    std::optional<EGLint> pitch;
    std::optional<uint32_t> modifier_low;
    std::optional<uint32_t> modifier_high;
    bool has_more_planes = false;
};

bool is_of_later_plane(EGLint name) {
    return (name >= EGL_DMA_BUF_PLANE1_FD_EXT && name <= EGL_DMA_BUF_PLANE2_PITCH_EXT) ||
           (name >= EGL_DMA_BUF_PLANE3_FD_EXT && name <= EGL_DMA_BUF_PLANE3_MODIFIER_HI_EXT);
}

// The hints are for YUV, and are only checked.
void read_attribute(Request& request, EGLint name, EGLint value) {
    switch (name) {
    case EGL_WIDTH: request.width = value; break;
    case EGL_HEIGHT: request.height = value; break;
    case EGL_LINUX_DRM_FOURCC_EXT: request.fourcc = value; break;
    case EGL_DMA_BUF_PLANE0_FD_EXT: request.fd = value; break;
    case EGL_DMA_BUF_PLANE0_OFFSET_EXT: request.offset = value; break;
    case EGL_DMA_BUF_PLANE0_PITCH_EXT: request.pitch = value; break;
    case EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT: request.modifier_low = value; break;
    case EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT: request.modifier_high = value; break;
    case EGL_IMAGE_PRESERVED: break;
    case EGL_YUV_COLOR_SPACE_HINT_EXT:
        return check_value(value, {EGL_ITU_REC601_EXT, EGL_ITU_REC709_EXT, EGL_ITU_REC2020_EXT});
    case EGL_SAMPLE_RANGE_HINT_EXT:
        return check_value(value, {EGL_YUV_FULL_RANGE_EXT, EGL_YUV_NARROW_RANGE_EXT});
    case EGL_YUV_CHROMA_HORIZONTAL_SITING_HINT_EXT:
    case EGL_YUV_CHROMA_VERTICAL_SITING_HINT_EXT:
        return check_value(value, {EGL_YUV_CHROMA_SITING_0_EXT, EGL_YUV_CHROMA_SITING_0_5_EXT});
    default:
        if (!is_of_later_plane(name))
            fail(EGL_BAD_PARAMETER, "dma-bufs have no such attribute");
        request.has_more_planes = true;
    }
}

Request read_request(const EGLint* attributes) {
    Request request;
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE))
        read_attribute(request, name, value);
    if (!request.fourcc || !request.fd || !request.offset || !request.pitch ||
        request.modifier_low.has_value() != request.modifier_high.has_value())
        fail(EGL_BAD_PARAMETER, "an attribute of the dma-buf is missing");
    if (request.width <= 0 || request.height <= 0)
        fail(EGL_BAD_PARAMETER, "the width or height is missing, or not above zero");
    return request;
}

winsys::DrmFormat checked_format(const hal::Device& device, const Request& request) {
    const std::optional<winsys::DrmFormat> format = winsys::find_drm_format(device, *request.fourcc);
    const uint64_t modifier =
        uint64_t{request.modifier_high.value_or(0)} << 32 | request.modifier_low.value_or(0);
    if (!format || (modifier != winsys::kLinearModifier && modifier != winsys::kNoModifier))
        fail(EGL_BAD_MATCH, "the format or modifier is not supported");
    if (request.has_more_planes)
        fail(EGL_BAD_ATTRIBUTE, "the format has only one plane");
    return *format;
}

// For a query that gives either the count, or as many items as fit.
EGLint count_to_return(EGLint capacity, const void* items, EGLint available, EGLint* count) {
    if (capacity < 0 || (capacity > 0 && !items))
        fail(EGL_BAD_PARAMETER, "the capacity is negative, or there is no array");
    result_at(count) = capacity ? std::min(capacity, available) : available;
    return std::min(capacity, available);
}

const Image& exportable_image(const Display& display, EGLImage handle) {
    const Image& image = display.image(handle);
    if (!image.dma_buf)
        fail(EGL_BAD_MATCH, "only a 2D image of colours, with no mipmaps, can be exported");
    return image;
}

template <typename T>
void give(T* result, std::type_identity_t<T> value) {
    if (result)
        *result = value;
}

} // namespace

Ref<Image> import_dma_buf(hal::Device& device, const EGLint* attributes) {
    const Request request = read_request(attributes);
    const winsys::DrmFormat format = checked_format(device, request);
    const hal::Extent3D extent = {static_cast<uint32_t>(*request.width),
                                  static_cast<uint32_t>(*request.height)};
    if (std::max(extent.width, extent.height) > device.capabilities().max_image_size)
        fail(EGL_BAD_ALLOC, "the image is larger than GL_MAX_TEXTURE_SIZE");
    hal::ImageDesc desc = winsys::shared_image(device, format.format, extent);
    desc.row_pitch = *request.pitch;
    auto image = make_ref<Image>();
    if (*request.offset >= 0 && *request.pitch > 0)
        image->dma_buf = winsys::Buffer::import(device, desc, *request.fd, *request.offset);
    if (!image->dma_buf)
        fail(EGL_BAD_ACCESS, "the device cannot use the dma-buf, or its offset or pitch; or it is too small");
    image->fourcc = format.fourcc;
    image->shared = gl::import_image(std::make_unique<DmaBufSource>(*image->dma_buf), format.has_alpha);
    return image;
}

EGLBoolean api::QueryDmaBufFormatsEXT(EGLDisplay handle, EGLint capacity, EGLint* formats, EGLint* count) {
    const std::vector<winsys::DrmFormat> all = winsys::drm_formats(*LockedDisplay(handle)->device);
    const EGLint returned = count_to_return(capacity, formats, std::ssize(all), count);
    for (EGLint index = 0; index < returned; ++index)
        formats[index] = static_cast<EGLint>(all[index].fourcc);
    return EGL_TRUE;
}

EGLBoolean api::QueryDmaBufModifiersEXT(EGLDisplay handle, EGLint format, EGLint capacity,
                                        EGLuint64KHR* modifiers, EGLBoolean* external_only, EGLint* count) {
    if (!winsys::find_drm_format(*LockedDisplay(handle)->device, format))
        fail(EGL_BAD_PARAMETER, "the format is not supported");
    if (count_to_return(capacity, modifiers, 1, count)) {
        *modifiers = winsys::kLinearModifier;
        give(external_only, EGL_FALSE);
    }
    return EGL_TRUE;
}

EGLBoolean api::ExportDMABUFImageQueryMESA(EGLDisplay handle, EGLImage image, int* fourcc, int* planes,
                                           EGLuint64KHR* modifiers) {
    const LockedDisplay display(handle);
    give(fourcc, static_cast<int>(exportable_image(*display, image).fourcc));
    give(planes, 1);
    give(modifiers, winsys::kLinearModifier);
    return EGL_TRUE;
}

EGLBoolean api::ExportDMABUFImageMESA(EGLDisplay handle, EGLImage image, int* fds, EGLint* pitches,
                                      EGLint* offsets) {
    const LockedDisplay display(handle);
    const winsys::Buffer& buffer = *exportable_image(*display, image).dma_buf;
    if (fds && (*fds = buffer.memory->export_fd()) < 0)
        fail(EGL_BAD_ALLOC, "there is no file descriptor to be had");
    give(pitches, static_cast<EGLint>(buffer.pitch));
    give(offsets, static_cast<EGLint>(buffer.offset));
    return EGL_TRUE;
}

} // namespace tepui::egl
