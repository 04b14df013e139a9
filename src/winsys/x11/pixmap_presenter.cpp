#include "winsys/x11/presenter.h"
#include "winsys/x11/request.h"
#include "winsys/x11/visuals.h"

#include <algorithm>
#include <poll.h>
#include <xcb/dri3.h>
#include <xcb/present.h>
#include <xcb/shm.h>

namespace tepui::winsys::x11 {

namespace {

// Another thread may read our event from the socket, so no wait on that is long. A destroyed window sends
// none, so it is looked for every so many waits.
constexpr int kWaitMs = 2;
constexpr unsigned kWaitsBetweenLooks = 50;

class PixmapPresenter final : public Presenter {
public:
    PixmapPresenter(const Target& target, const hal::Extent3D& extent)
        : target_(target), connection_(target.get()), extent_(extent),
          event_id_(xcb_generate_id(connection_)),
          events_(xcb_register_for_special_xge(connection_, &xcb_present_id, event_id_, nullptr)) {}

    // The round trip takes in the events on their way, which would otherwise go to the application.
    ~PixmapPresenter() override {
        for (const Pixmap& pixmap : pixmaps_)
            ignore_error(connection_, xcb_free_pixmap_checked(connection_, pixmap.id));
        select_events(XCB_PRESENT_EVENT_MASK_NO_EVENT);
        xcb_unregister_for_special_event(connection_, events_);
    }

    bool create_pixmaps() {
        for (const Buffer& buffer : buffers.buffers()) {
            const xcb_pixmap_t id = xcb_generate_id(connection_);
            if (!(buffer.pages ? create_in_segment(id, buffer) : create_in_dma_buf(id, buffer)))
                return false;
            pixmaps_.push_back({id});
        }
        return events_ &&
               select_events(XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY | XCB_PRESENT_EVENT_MASK_IDLE_NOTIFY);
    }

    SurfaceStatus show(const Frame& frame, FunctionRef<void(uint32_t)> release) noexcept override {
        const bool is_immediate = frame.mode == PresentMode::Immediate;
        const bool may_tear = is_immediate || frame.mode == PresentMode::FifoRelaxed;
        pixmaps_[frame.image].is_held = true;
        const auto request = xcb_present_pixmap_checked(
            connection_, target_.drawable, pixmaps_[frame.image].id, ++sent_, XCB_NONE, XCB_NONE, 0, 0,
            XCB_NONE, XCB_NONE, XCB_NONE, may_tear ? XCB_PRESENT_OPTION_ASYNC : XCB_PRESENT_OPTION_NONE,
            is_immediate ? 0 : last_refresh_ + 1, 0, 0, 0, nullptr);
        if (succeeded(connection_, request) && wait_until_shown(release))
            return target_.compare_size(extent_);
        for (const Pixmap& pixmap : pixmaps_)
            note_idle(pixmap.id, release);
        return SurfaceStatus::Lost;
    }

private:
    struct Pixmap {
        xcb_pixmap_t id = XCB_NONE;
        bool is_held = false; // by the server
    };

    bool select_events(uint32_t mask) {
        return succeeded(connection_,
                         xcb_present_select_input_checked(connection_, event_id_, target_.drawable, mask));
    }

    // Such a pixmap has no pitch of its own, so the padding is part of it, outside the window.
    bool create_in_segment(xcb_pixmap_t id, const Buffer& buffer) {
        const xcb_shm_seg_t segment = attach_segment(connection_, buffer, false);
        const auto request =
            xcb_shm_create_pixmap_checked(connection_, id, target_.drawable, buffer.pitch / kPixelBytes,
                                          extent_.height, target_.depth, segment, buffer.offset);
        ignore_error(connection_, xcb_shm_detach_checked(connection_, segment));
        return succeeded(connection_, request);
    }

    bool create_in_dma_buf(xcb_pixmap_t id, const Buffer& buffer) {
        const int dma_buf =
            buffer.offset == 0 && buffer.pitch <= UINT16_MAX ? buffer.memory->export_fd() : -1;
        return dma_buf >= 0 &&
               succeeded(connection_,
                         xcb_dri3_pixmap_from_buffer_checked(
                             connection_, id, target_.drawable, buffer.memory->size(), extent_.width,
                             extent_.height, buffer.pitch, target_.depth, 8 * kPixelBytes, dma_buf));
    }

    void note_idle(xcb_pixmap_t id, FunctionRef<void(uint32_t)> release) {
        const auto pixmap = std::ranges::find(pixmaps_, id, &Pixmap::id);
        if (pixmap != pixmaps_.end() && std::exchange(pixmap->is_held, false))
            release(pixmap - pixmaps_.begin());
    }

    void take_events(FunctionRef<void(uint32_t)> release) {
        while (const Reply<xcb_generic_event_t> event{xcb_poll_for_special_event(connection_, events_)}) {
            const auto* complete = reinterpret_cast<const xcb_present_complete_notify_event_t*>(event.get());
            if (complete->event_type == XCB_PRESENT_IDLE_NOTIFY) {
                note_idle(reinterpret_cast<const xcb_present_idle_notify_event_t*>(complete)->pixmap,
                          release);
            } else if (complete->kind == XCB_PRESENT_COMPLETE_KIND_PIXMAP && complete->serial == sent_) {
                completed_ = sent_;
                last_refresh_ = complete->msc;
            }
        }
    }

    // False if the window is gone.
    bool wait_until_shown(FunctionRef<void(uint32_t)> release) {
        for (unsigned waits = 1;; ++waits) {
            take_events(release);
            if (completed_ == sent_ && std::ranges::count(pixmaps_, true, &Pixmap::is_held) <= 1)
                return true;
            if (waits % kWaitsBetweenLooks == 0 && !get_geometry(connection_, target_.drawable))
                return false;
            pollfd socket = {.fd = xcb_get_file_descriptor(connection_), .events = POLLIN};
            poll(&socket, 1, kWaitMs);
        }
    }

    const Target target_;
    xcb_connection_t* const connection_;
    const hal::Extent3D extent_;
    const xcb_present_event_t event_id_;
    xcb_special_event_t* const events_;
    std::vector<Pixmap> pixmaps_; // by image
    // Serial numbers, apart from those of an older swapchain of the window.
    uint32_t sent_ = event_id_ << 16;
    uint32_t completed_ = sent_;
    uint64_t last_refresh_ = 0;
};

} // namespace

std::unique_ptr<Presenter> create_pixmap_presenter(const Target& target, hal::Device& device,
                                                   const SwapchainDesc& desc, bool uses_dma_bufs) {
    xcb_connection_t* connection = target.get();
    if (!has_extension(connection, xcb_present_id))
        return nullptr;
    // Each extension wants to hear the client's version first.
    xcb_discard_reply(connection, xcb_present_query_version(connection, 1, 0).sequence);
    if (uses_dma_bufs)
        xcb_discard_reply(connection, xcb_dri3_query_version(connection, 1, 0).sequence);
    auto presenter = std::make_unique<PixmapPresenter>(target, desc.image().extent);
    // One more is on the screen while the next waits for a refresh.
    const bool has_buffers =
        presenter->buffers.allocate(uses_dma_bufs ? Buffer::in_dma_buf : Buffer::in_shared_pages, device,
                                    desc.image(), desc.image_count + 1);
    return has_buffers && presenter->create_pixmaps() ? std::move(presenter) : nullptr;
}

} // namespace tepui::winsys::x11
