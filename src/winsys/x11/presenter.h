#pragma once

#include "winsys/present_queue.h"
#include "winsys/x11/connection.h"

namespace tepui::winsys::x11 {

// A window or a pixmap.
struct Target {
    xcb_connection_t* get() const { return connection->get(); }
    // The server answers in order, so this also waits until it has done all earlier requests.
    SurfaceStatus compare_size(const hal::Extent3D& extent) const;

    Ref<Connection> connection;
    uint32_t drawable = 0;
    uint8_t depth = 0;
    bool is_window = false;
};

// What the server can do with memory of ours. All of it takes a socket that carries file descriptors.
struct Sharing {
    bool segments = false; // MIT-SHM 1.2
    bool segment_pixmaps = false;
    bool dma_bufs = false; // DRI3
};
Sharing find_sharing(xcb_connection_t* connection);

// Gives the server a buffer's pages, and returns their segment, or 0.
uint32_t attach_segment(xcb_connection_t* connection, const Buffer& buffer, bool read_only);

// These give null if there is no memory, the drawable is gone, or the server refuses.
// The server copies each image to the drawable at once: from a segment, or else from the requests.
std::unique_ptr<Presenter> create_copy_presenter(const Target& target, hal::Device& device,
                                                 const SwapchainDesc& desc, bool uses_segments);
// Each image is a pixmap, in a dma-buf or else a segment, that the Present extension shows at a refresh.
std::unique_ptr<Presenter> create_pixmap_presenter(const Target& target, hal::Device& device,
                                                   const SwapchainDesc& desc, bool uses_dma_bufs);

} // namespace tepui::winsys::x11
