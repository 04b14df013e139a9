#include "winsys/x11/presenter.h"

#include "winsys/x11/request.h"

#include <sys/socket.h>
#include <xcb/dri3.h>
#include <xcb/shm.h>

namespace tepui::winsys::x11 {

namespace {

bool carries_files(xcb_connection_t* connection) {
    int domain = 0;
    socklen_t size = sizeof(domain);
    return getsockopt(xcb_get_file_descriptor(connection), SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 &&
           domain == AF_UNIX;
}

} // namespace

SurfaceStatus Target::compare_size(const hal::Extent3D& extent) const {
    const auto geometry = get_geometry(get(), drawable);
    if (!geometry)
        return SurfaceStatus::Lost;
    const bool is_same = geometry->width == extent.width && geometry->height == extent.height;
    return is_same ? SurfaceStatus::Ok : SurfaceStatus::Resized;
}

Sharing find_sharing(xcb_connection_t* connection) {
    if (!carries_files(connection))
        return {};
    xcb_prefetch_extension_data(connection, &xcb_shm_id);
    Sharing sharing = {.dma_bufs = has_extension(connection, xcb_dri3_id)};
    if (!has_extension(connection, xcb_shm_id))
        return sharing;
    const auto version = await(xcb_shm_query_version_reply, connection, xcb_shm_query_version(connection));
    sharing.segments =
        version && std::pair<int, int>(version->major_version, version->minor_version) >= std::pair(1, 2);
    sharing.segment_pixmaps = sharing.segments && version->shared_pixmaps;
    return sharing;
}

uint32_t attach_segment(xcb_connection_t* connection, const Buffer& buffer, bool read_only) {
    const xcb_shm_seg_t segment = xcb_generate_id(connection);
    const auto request =
        xcb_shm_attach_fd_checked(connection, segment, buffer.pages->file.release(), read_only);
    return succeeded(connection, request) ? segment : 0;
}

} // namespace tepui::winsys::x11
