#include "winsys/x11/presenter.h"

#include "util/bits.h"
#include "winsys/x11/request.h"

#include <cstring>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>
#include <xcb/shm.h>

namespace tepui::winsys::x11 {

namespace {

constexpr uint32_t kPixelBytes = 4;

// Pages that another process can map.
class SharedPages : public RefCounted {
public:
    explicit SharedPages(size_t size) : size_(size), file_(memfd_create("tepui-swapchain", MFD_CLOEXEC)) {
        if (file_ >= 0 && ftruncate(file_, size) == 0)
            address_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
    }
    ~SharedPages() override {
        if (address())
            munmap(address_, size_);
        if (file_ >= 0)
            close(file_);
    }

    // Null if there is no memory.
    void* address() const { return address_ == MAP_FAILED ? nullptr : address_; }
    int release_file() { return std::exchange(file_, -1); }

private:
    size_t size_;
    int file_;
    void* address_ = MAP_FAILED;
};

// That takes MIT-SHM 1.2, and a socket that carries file descriptors.
bool can_share_pages(xcb_connection_t* connection) {
    int domain = 0;
    socklen_t size = sizeof(domain);
    if (getsockopt(xcb_get_file_descriptor(connection), SOL_SOCKET, SO_DOMAIN, &domain, &size) != 0 ||
        domain != AF_UNIX)
        return false;
    const xcb_query_extension_reply_t* extension = xcb_get_extension_data(connection, &xcb_shm_id);
    if (!extension || !extension->present)
        return false;
    const auto version = await(xcb_shm_query_version_reply, connection, xcb_shm_query_version(connection));
    return version && std::pair<int, int>(version->major_version, version->minor_version) >= std::pair(1, 2);
}

class X11Presenter final : public Presenter {
public:
    X11Presenter(xcb_connection_t* connection, xcb_drawable_t drawable, uint8_t depth,
                 const SwapchainDesc& desc)
        : connection_(connection), drawable_(drawable), depth_(depth), desc_(desc) {}

    ~X11Presenter() override {
        for (const Pixels& pixels : pixels_) {
            if (pixels.segment)
                ignore_error(connection_, xcb_shm_detach_checked(connection_, pixels.segment));
        }
        if (gc_)
            ignore_error(connection_, xcb_free_gc_checked(connection_, gc_));
        xcb_flush(connection_);
    }

    bool create(hal::Device& device) {
        const xcb_gcontext_t gc = xcb_generate_id(connection_);
        if (!succeeded(connection_, xcb_create_gc_checked(connection_, gc, drawable_, 0, nullptr)))
            return false;
        gc_ = gc;
        const bool shared = can_share_pages(connection_);
        for (uint32_t index = 0; index < desc_.image_count; ++index) {
            if (!add_image(device, shared))
                return false;
        }
        return true;
    }

    std::span<const Ref<hal::Image>> images() const override { return images_; }

    SurfaceStatus show(uint32_t image) noexcept override {
        const Pixels& pixels = pixels_[image];
        if (pixels.segment)
            put_shared(pixels);
        else
            put_in_pieces(pixels);
        // The server answers in order, so this also waits until it has read the pixels.
        const auto geometry = get_geometry(connection_, drawable_);
        if (!geometry)
            return SurfaceStatus::Lost;
        const bool same_size = geometry->width == desc_.width && geometry->height == desc_.height;
        return same_size ? SurfaceStatus::Ok : SurfaceStatus::Resized;
    }

private:
    struct Pixels {
        Ref<hal::Memory> memory;
        hal::LevelLayout layout;
        xcb_shm_seg_t segment = XCB_NONE;
    };

    bool add_image(hal::Device& device, bool shared) {
        const Ref<hal::Image> image = device.create_image({.format = desc_.format,
                                                           .extent = {desc_.width, desc_.height},
                                                           .usage = desc_.usage,
                                                           .linear = true});
        const uint64_t size = image->requirements().size;
        Pixels& pixels = pixels_.emplace_back();
        if (shared)
            share(device, size, pixels);
        if (!pixels.memory) {
            pixels.memory = device.allocate(size);
            reserve_piece();
        }
        if (!pixels.memory)
            return false;
        image->bind(pixels.memory, 0);
        pixels.layout = image->layout(0);
        images_.push_back(image);
        return true;
    }

    // Leaves `pixels` empty if the device or the server cannot use the pages.
    void share(hal::Device& device, uint64_t size, Pixels& pixels) {
        size = align_up(size, sysconf(_SC_PAGESIZE));
        const auto pages = make_ref<SharedPages>(size);
        const Ref<hal::Memory> memory =
            pages->address() ? device.import_host_memory(pages->address(), size) : nullptr;
        if (!memory)
            return;
        memory->hold(pages);
        const xcb_shm_seg_t segment = xcb_generate_id(connection_);
        if (succeeded(connection_,
                      xcb_shm_attach_fd_checked(connection_, segment, pages->release_file(), true)))
            pixels = {.memory = memory, .segment = segment};
    }

    void put_shared(const Pixels& pixels) {
        ignore_error(connection_, xcb_shm_put_image_checked(connection_, drawable_, gc_,
                                                            pixels.layout.row_pitch / kPixelBytes,
                                                            desc_.height, 0, 0, desc_.width, desc_.height, 0,
                                                            0, depth_, XCB_IMAGE_FORMAT_Z_PIXMAP, false,
                                                            pixels.segment, pixels.layout.offset));
    }

    // A piece is as many rows as a request holds without BIG-REQUESTS, which is at least one of any image.
    void reserve_piece() {
        const size_t request_bytes = size_t{xcb_get_setup(connection_)->maximum_request_length} * 4;
        const size_t rows = (request_bytes - sizeof(xcb_put_image_request_t)) / row_bytes();
        piece_.resize(std::max<size_t>(rows, 1) * row_bytes());
    }

    void put_in_pieces(const Pixels& pixels) {
        const uint8_t* first_row = pixels.memory->map() + pixels.layout.offset;
        const uint32_t most_rows = piece_.size() / row_bytes();
        for (uint32_t top = 0; top < desc_.height; top += most_rows) {
            const uint32_t rows = std::min(most_rows, desc_.height - top);
            for (uint32_t row = 0; row < rows; ++row)
                std::memcpy(&piece_[row * row_bytes()], first_row + (top + row) * pixels.layout.row_pitch,
                            row_bytes());
            ignore_error(connection_, xcb_put_image_checked(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable_,
                                                            gc_, desc_.width, rows, 0, top, 0, depth_,
                                                            rows * row_bytes(), piece_.data()));
        }
    }

    size_t row_bytes() const { return size_t{desc_.width} * kPixelBytes; }

    xcb_connection_t* connection_;
    xcb_drawable_t drawable_;
    uint8_t depth_;
    SwapchainDesc desc_;
    xcb_gcontext_t gc_ = XCB_NONE;
    std::vector<Ref<hal::Image>> images_;
    std::vector<Pixels> pixels_;
    std::vector<uint8_t> piece_; // rows without the image's padding
};

} // namespace

std::unique_ptr<Presenter> create_presenter(xcb_connection_t* connection, uint32_t drawable, uint8_t depth,
                                            hal::Device& device, const SwapchainDesc& desc) {
    auto presenter = std::make_unique<X11Presenter>(connection, drawable, depth, desc);
    return presenter->create(device) ? std::move(presenter) : nullptr;
}

} // namespace tepui::winsys::x11
