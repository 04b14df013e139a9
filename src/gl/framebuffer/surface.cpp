#include "gl/framebuffer/surface.h"

#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/vertex/immediate.h"

#include <algorithm>

namespace tepui::gl {
namespace {

constexpr size_t kMaxWindowImages = 8;

constexpr unsigned index_of(Side side) {
    return static_cast<unsigned>(side);
}

} // namespace

Surface::Surface(hal::Device& device, const FramebufferConfig& config, std::unique_ptr<WindowBackend> backend,
                 const hal::Extent3D& extent)
    : device_(&device), config_(config), backend_(std::move(backend)), extent_(extent),
      owns_buffers_(!backend_ || !config.double_buffered) {}

Surface::~Surface() = default;

std::unique_lock<std::recursive_mutex> Surface::lock() {
    if (!group_)
        return {};
    if (!current_context || current_context->shared != group_)
        group_->start_locking();
    return std::unique_lock(group_->mutex);
}

void Surface::attach(ShareGroup& group) {
    size_was_checked_ = false;
    if (group_.get() == &group)
        return;
    // Steps mean nothing to another stream.
    if (const auto guard = lock())
        group_->stream->finish();
    const auto forget = [](const Ref<ImageStorage>& storage) {
        if (storage)
            storage->usage = {};
    };
    std::ranges::for_each(colors_, forget);
    std::ranges::for_each(multisampled_colors_, forget);
    std::ranges::for_each(window_images_, forget);
    forget(depth_stencil_);
    frames_ = {};
    group_ = &group;
}

void Surface::acquire() {
    if (acquired_ || !backend_)
        return;
    const Ref<hal::Image> image = backend_->acquire();
    if (!image)
        return;
    if (image->desc().extent != extent_) {
        extent_ = image->desc().extent;
        colors_ = multisampled_colors_ = {};
        depth_stencil_ = last_presented_ = nullptr;
        window_images_.clear();
    }
    for (const Ref<ImageStorage>& known : window_images_) {
        if (known->image == image)
            acquired_ = known;
    }
    if (acquired_)
        return;
    if (window_images_.size() == kMaxWindowImages) {
        last_presented_ = nullptr;
        window_images_.clear();
    }
    acquired_ = window_images_.emplace_back(make_ref<ImageStorage>(image));
}

hal::Extent3D Surface::extent() try {
    const auto guard = lock();
    acquire();
    return extent_;
} catch (const std::exception&) {
    return extent_;
}

void Surface::expect_size(uint32_t width, uint32_t height) {
    if (!acquired_ || extent_ == hal::Extent3D{width, height} || std::exchange(size_was_checked_, true) ||
        !backend_->was_resized())
        return;
    group_->stream->finish();
    group_->stream->invalidate(Dirty::Framebuffer);
    acquired_ = nullptr;
    size_was_checked_ = false;
}

Sides Surface::sides(GLenum buffer) const {
    const bool both = buffer == GL_LEFT || buffer == GL_FRONT_AND_BACK;
    Sides sides;
    sides.set(Side::Front, both || buffer == GL_FRONT || buffer == GL_FRONT_LEFT);
    sides.set(Side::Back, config_.double_buffered && (both || buffer == GL_BACK || buffer == GL_BACK_LEFT));
    return sides;
}

Image Surface::describe_color() const {
    const GLenum base = describe(config_.color).color[3].bits ? GL_RGBA : GL_RGB;
    return {.internal_format = base,
            .kind = &internal_format(base),
            .base = &base_format(base),
            .format = config_.color,
            .extent = extent_,
            .flip_y = backend_ != nullptr};
}

Image Surface::describe_depth_stencil() const {
    if (config_.depth_stencil == Format::Undefined)
        return {};
    const FormatInfo& info = describe(config_.depth_stencil);
    Image image = describe_color();
    image.internal_format = !info.stencil.bits ? GL_DEPTH_COMPONENT
                            : info.depth.bits  ? GL_DEPTH_STENCIL
                                               : GL_STENCIL_INDEX;
    image.kind = &internal_format(image.internal_format);
    image.base = &base_format(image.internal_format);
    image.format = config_.depth_stencil;
    image.samples = config_.samples;
    return image;
}

Image Surface::with_storage(Image image, Ref<ImageStorage>& storage) {
    if (!storage) {
        image.allocate(*device_);
        storage = image.storage;
    }
    image.storage = storage;
    return image;
}

Image Surface::color(Side side) {
    acquire();
    if (side == Side::Front)
        take_ownership();
    // A window that is gone still takes drawing, which nobody sees.
    return with_storage(describe_color(), owns_buffers_ || !acquired_ ? colors_[index_of(side)] : acquired_);
}

Image Surface::color_to_read(Side side) {
    const Image image = color(side);
    const bool is_untouched = !owns_buffers_ && last_presented_ && image.storage &&
                              image.storage->usage.last_write < last_presented_->usage.last_write;
    return is_untouched ? with_storage(image, last_presented_) : image;
}

Image Surface::multisampled_color(Side side) {
    Image image = color(side);
    image.samples = config_.samples;
    return config_.samples > 1 ? with_storage(image, multisampled_colors_[index_of(side)]) : image;
}

Image Surface::depth_stencil() {
    acquire();
    return with_storage(describe_depth_stencil(), depth_stencil_);
}

void Surface::copy(const Image& to, const Image& from) {
    if (to.storage && from.storage)
        group_->stream->transfer(*to.storage, from.storage.get()).copy_image(to.whole(), from.whole());
}

void Surface::take_ownership() {
    if (std::exchange(owns_buffers_, true) || !group_)
        return;
    if (last_presented_)
        copy(color(Side::Front), with_storage(describe_color(), last_presented_));
    if (acquired_)
        copy(color(Side::Back), with_storage(describe_color(), acquired_));
    last_presented_ = nullptr;
}

void Surface::set_preserved(bool preserved) try {
    const auto guard = lock();
    if (preserved)
        take_ownership();
} catch (...) {
    // With no memory for a copy, the contents are lost once.
}

void Surface::present() {
    Stream& stream = *group_->stream;
    if (owns_buffers_ && acquired_)
        copy(with_storage(describe_color(), acquired_), color(Side::Front));
    stream.submit();
    stream.invalidate(Dirty::Framebuffer);
    front_is_unseen_ = size_was_checked_ = false;
    if (!acquired_)
        return;
    backend_->present(stream.submitted());
    last_presented_ = std::exchange(acquired_, nullptr);
}

// An application that clears depth in each frame does not want the last frame's.
void Surface::end_frame() {
    Stream& stream = *group_->stream;
    const Ref<ImageStorage>& samples = multisampled_colors_[index_of(Side::Back)];
    const Ref<ImageStorage>& back = samples ? samples : acquired_;
    const bool cleared = std::exchange(depth_was_cleared_, false);
    if (!owns_buffers_ && back && stream.is_drawing_to(*back))
        stream.end_pass({.colors = samples ? uint8_t{1} : uint8_t{0}, .depth = cleared, .stencil = cleared});
    if (owns_buffers_ && config_.double_buffered) {
        copy(color(Side::Front), color(Side::Back));
        if (samples && multisampled_colors_[index_of(Side::Front)])
            copy(multisampled_color(Side::Front), multisampled_color(Side::Back));
    }
}

void Surface::swap_buffers() {
    const auto guard = lock();
    if (!guard)
        return;
    if (current_context && current_context->shared == group_)
        flush_immediate(*current_context);
    Stream& stream = *group_->stream;
    try {
        acquire();
        end_frame();
        present();
        stream.wait(std::exchange(frames_[0], std::exchange(frames_[1], stream.submitted().value)));
    } catch (...) {
        if (current_context && current_context->shared == group_)
            report_exception(*current_context);
    }
}

void Surface::show_front_buffer() {
    if (front_is_unseen_ && backend_)
        present();
}

void Surface::wait_for_presents() {
    if (backend_)
        backend_->wait_for_presents();
}

Ref<Drawable> create_window(hal::Device& device, const FramebufferConfig& config,
                            std::unique_ptr<WindowBackend> backend) try {
    return make_ref<Surface>(device, config, std::move(backend), hal::Extent3D{});
} catch (const std::bad_alloc&) {
    return {};
}

Ref<Drawable> create_pbuffer(hal::Device& device, const FramebufferConfig& config, uint32_t width,
                             uint32_t height) try {
    const Ref<Surface> surface = make_ref<Surface>(device, config, nullptr, hal::Extent3D{width, height});
    surface->multisampled_color(config.double_buffered ? Side::Back : Side::Front);
    return surface;
} catch (...) {
    return {};
}

} // namespace tepui::gl
