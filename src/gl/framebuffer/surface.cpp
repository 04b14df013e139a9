#include "gl/framebuffer/surface.h"

#include "gl/command/stream.h"
#include "gl/context/outside_lock.h"
#include "gl/framebuffer/targets.h"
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

void Surface::run_locked(FunctionRef<void()> work) {
    if (!group_)
        return;
    const auto guard = lock_from_outside(*group_);
    const bool is_current = current_context && current_context->shared == group_;
    try {
        if (is_current)
            flush_immediate(*current_context);
        work();
    } catch (...) {
        if (is_current)
            report_exception(*current_context);
    }
}

void Surface::attach(ShareGroup& group) {
    size_was_checked_ = false;
    if (group_.get() == &group)
        return;
    // Steps mean nothing to another stream.
    release_texture();
    run_locked([this] { group_->stream->finish(); });
    const auto forget = [](const Ref<ImageStorage>& storage) {
        if (storage)
            storage->usage = {};
    };
    std::ranges::for_each(colors_, forget);
    std::ranges::for_each(multisampled_colors_, forget);
    std::ranges::for_each(window_images_, forget, &WindowImage::storage);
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
        swaps_ = 0;
    }
    for (const WindowImage& known : window_images_) {
        if (known.storage->image == image)
            acquired_ = known.storage;
    }
    if (acquired_)
        return;
    if (window_images_.size() == kMaxWindowImages) {
        last_presented_ = nullptr;
        window_images_.clear();
    }
    acquired_ = make_ref<ImageStorage>(image);
    window_images_.push_back({acquired_});
    if (!std::exchange(pixmap_is_loaded_, true))
        load_pixmap();
}

void Surface::load_pixmap() {
    const Ref<hal::Image> contents = backend_->read();
    if (!contents || contents->desc().extent != extent_)
        return;
    auto storage = make_ref<ImageStorage>(contents);
    copy(with_storage(describe_color(), colors_[index_of(Side::Front)]),
         with_storage(describe_color(), storage));
}

void Surface::reload() {
    run_locked([this] {
        if (pixmap_is_loaded_ && !front_is_unseen_)
            load_pixmap();
    });
}

hal::Extent3D Surface::extent() try {
    return backend_ ? backend_->extent().value_or(extent_) : extent_;
} catch (const std::exception&) {
    return extent_;
}

void Surface::expect_size(uint32_t width, uint32_t height) {
    if (!acquired_ || extent_ == hal::Extent3D{width, height} || std::exchange(size_was_checked_, true) ||
        extent() == extent_)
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
    const bool is_untouched = !owns_buffers_ && !age_is_used_ && last_presented_ && image.storage &&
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

void Surface::set_preserved(bool preserved) {
    if (!preserved)
        return;
    run_locked([this] { take_ownership(); });
    owns_buffers_ = true;
}

// The samples of a multisampled surface are dropped at each swap.
unsigned Surface::buffer_age() {
    unsigned age = 0;
    run_locked([&] {
        age_is_used_ = true;
        acquire();
        if (!acquired_ || !config_.double_buffered || swaps_ == 0)
            return;
        const uint64_t shown = std::ranges::find(window_images_, acquired_, &WindowImage::storage)->swap;
        age = owns_buffers_ ? 1 : shown && config_.samples == 1 ? swaps_ - shown + 1 : 0;
    });
    return age;
}

void Surface::present(const Swap& swap) {
    Stream& stream = *group_->stream;
    if (owns_buffers_ && acquired_)
        copy(with_storage(describe_color(), acquired_), color(Side::Front));
    stream.submit();
    stream.invalidate(Dirty::Framebuffer);
    front_is_unseen_ = size_was_checked_ = false;
    if (!acquired_)
        return;
    backend_->present(stream.submitted(), swap);
    std::ranges::find(window_images_, acquired_, &WindowImage::storage)->swap = swaps_;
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

// The owner of an external image takes a swap to mean that we have finished with it.
void Surface::swap_buffers(const Swap& swap) {
    run_locked([&] {
        Stream& stream = *group_->stream;
        acquire();
        end_frame();
        ++swaps_;
        present(swap);
        const Step older = std::exchange(frames_[0], std::exchange(frames_[1], stream.submitted().value));
        stream.wait(std::max(older, stream.last_external_use()));
    });
}

void Surface::copy_to_front(int x, int y, int width, int height) {
    const auto copy_box = [&](const Image& front, const Image& back) {
        const hal::Rect box = intersect({0, 0, extent_.width, extent_.height}, {x, y, width, height});
        const auto region = [&](const Image& image) {
            return image.region({box.x, box.y}, {box.width, box.height}, hal::Aspect::Color);
        };
        if (box.width)
            group_->stream->transfer(*front.storage, back.storage.get())
                .copy_image(region(front), region(back));
    };
    run_locked([&] {
        copy_box(color(Side::Front), color(Side::Back));
        if (multisampled_colors_[index_of(Side::Front)])
            copy_box(multisampled_color(Side::Front), multisampled_color(Side::Back));
        const int32_t damage[] = {x, y, width, height};
        present({.damage = damage});
    });
}

bool Surface::copy_to(WindowBackend& other) {
    bool is_copied = false;
    run_locked([&] {
        const Image from = color(drawn_side());
        const Ref<hal::Image> image = other.acquire();
        if (!image || image->desc().extent != extent_)
            return;
        const Image to{.format = image->desc().format,
                       .extent = extent_,
                       .storage = make_ref<ImageStorage>(image),
                       .flip_y = true};
        const hal::Offset3D end{static_cast<int32_t>(extent_.width), static_cast<int32_t>(extent_.height), 1};
        Stream& stream = *group_->stream;
        stream.blit(*to.storage, *from.storage, {.to = to.blit_box({}, end), .from = from.blit_box({}, end)});
        stream.submit();
        other.present(stream.submitted(), {});
        other.wait_for_presents();
        is_copied = true;
    });
    return is_copied;
}

bool Surface::bind_to_texture(bool has_alpha) {
    Context& context = *current_context;
    attach(*context.shared);
    run_locked([&] {
        Texture& texture = bound_texture(context, GL_TEXTURE_2D);
        if (texture.is_immutable())
            return;
        Image image = color(drawn_side());
        image.internal_format = has_alpha ? GL_RGBA : GL_RGB;
        image.kind = &internal_format(image.internal_format);
        image.base = &base_format(image.internal_format);
        image.storage->is_texture = image.storage->is_external = true;
        texture.define_external(context, image);
        bound_texture_ = &texture;
    });
    return static_cast<bool>(bound_texture_);
}

// Without a context of the group, the texture keeps contents that the specification leaves undefined.
void Surface::release_texture() {
    run_locked([this] {
        const Ref<Texture> texture = std::exchange(bound_texture_, nullptr);
        if (texture && current_context && current_context->shared == group_ &&
            texture->image(0, 0).storage == colors_[index_of(drawn_side())])
            texture->define_external(*current_context, {});
    });
}

void Surface::show_front_buffer() {
    if (front_is_unseen_ && backend_)
        present({});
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
