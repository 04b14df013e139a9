#include "winsys/x11/presenter.h"
#include "winsys/x11/request.h"
#include "winsys/x11/visuals.h"

#include <algorithm>
#include <cstring>
#include <xcb/shm.h>

namespace tepui::winsys::x11 {

namespace {

class CopyPresenter final : public Presenter {
public:
    CopyPresenter(const Target& target, const hal::Extent3D& extent)
        : target_(target), connection_(target.get()), extent_(extent) {}

    ~CopyPresenter() override {
        for (const xcb_shm_seg_t segment : segments_)
            ignore_error(connection_, xcb_shm_detach_checked(connection_, segment));
        if (gc_)
            ignore_error(connection_, xcb_free_gc_checked(connection_, gc_));
        xcb_flush(connection_);
    }

    bool create_gc() {
        const xcb_gcontext_t gc = xcb_generate_id(connection_);
        if (succeeded(connection_, xcb_create_gc_checked(connection_, gc, target_.drawable, 0, nullptr)))
            gc_ = gc;
        return gc_;
    }

    bool attach_segments() {
        for (const Buffer& buffer : buffers.buffers()) {
            const xcb_shm_seg_t segment = attach_segment(connection_, buffer, true);
            if (!segment)
                return false;
            segments_.push_back(segment);
        }
        return true;
    }

    // A piece is as many rows as a request holds without BIG-REQUESTS, which is at least one of any image.
    void reserve_piece() {
        const size_t request_bytes = size_t{xcb_get_setup(connection_)->maximum_request_length} * 4;
        piece_.resize(
            std::max(request_bytes - sizeof(xcb_put_image_request_t), size_t{extent_.width} * kPixelBytes));
    }

    SurfaceStatus show(const Frame& frame, FunctionRef<void(uint32_t)> release) noexcept override {
        const hal::Rect whole = {0, 0, extent_.width, extent_.height};
        for (const hal::Rect& area : frame.damage.empty() ? std::span(&whole, 1) : frame.damage) {
            if (segments_.empty())
                put_in_pieces(buffers.buffers()[frame.image], area);
            else
                put_shared(frame.image, area);
        }
        const SurfaceStatus status = target_.compare_size(extent_);
        release(frame.image);
        return status;
    }

private:
    void put_shared(uint32_t image, const hal::Rect& area) {
        const Buffer& buffer = buffers.buffers()[image];
        ignore_error(connection_,
                     xcb_shm_put_image_checked(connection_, target_.drawable, gc_, buffer.pitch / kPixelBytes,
                                               extent_.height, area.x, area.y, area.width, area.height,
                                               area.x, area.y, target_.depth, XCB_IMAGE_FORMAT_Z_PIXMAP,
                                               false, segments_[image], buffer.offset));
    }

    void put_in_pieces(const Buffer& buffer, const hal::Rect& area) {
        const size_t row_bytes = size_t{area.width} * kPixelBytes;
        const uint32_t most_rows = piece_.size() / row_bytes;
        for (uint32_t done = 0; done < area.height; done += most_rows) {
            const uint32_t rows = std::min(most_rows, area.height - done);
            const uint32_t top = area.y + done;
            for (uint32_t row = 0; row < rows; ++row)
                std::memcpy(&piece_[row * row_bytes], buffer.row(top + row) + size_t{kPixelBytes} * area.x,
                            row_bytes);
            ignore_error(connection_,
                         xcb_put_image_checked(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, target_.drawable, gc_,
                                               area.width, rows, area.x, top, 0, target_.depth,
                                               rows * row_bytes, piece_.data()));
        }
    }

    const Target target_;
    xcb_connection_t* const connection_;
    const hal::Extent3D extent_;
    xcb_gcontext_t gc_ = XCB_NONE;
    std::vector<xcb_shm_seg_t> segments_; // by image
    std::vector<uint8_t> piece_;          // rows without the image's padding
};

} // namespace

std::unique_ptr<Presenter> create_copy_presenter(const Target& target, hal::Device& device,
                                                 const SwapchainDesc& desc, bool uses_segments) {
    auto presenter = std::make_unique<CopyPresenter>(target, desc.image().extent);
    const BufferSet::Make make = uses_segments ? Buffer::in_shared_pages : Buffer::in_device_memory;
    if (!presenter->create_gc() || !presenter->buffers.allocate(make, device, desc.image(), desc.image_count))
        return nullptr;
    if (!uses_segments)
        presenter->reserve_piece();
    else if (!presenter->attach_segments())
        return nullptr;
    return presenter;
}

} // namespace tepui::winsys::x11
