// What libgbm loads.

#include "device/device.h"
#include "gbm/surface.h"
#include "winsys/dma_buf.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace tepui::gbm {

namespace {

constexpr uint32_t kVersion = 1;

// Lets no exception out.
template <auto function>
struct Guard;

template <typename Result, typename... Args, Result (*function)(Args...)>
struct Guard<function> {
    static Result call(Args... args) noexcept {
        try {
            return function(args...);
        } catch (...) {
            errno = ENOMEM;
            return Result();
        }
    }
};

template <typename Result>
Result refuse(Result result, int error = EINVAL) {
    errno = error;
    return result;
}

Device& ours(gbm_device* device) {
    return *static_cast<Device*>(device);
}

Buffer& ours(gbm_bo* buffer) {
    return *static_cast<Buffer*>(buffer);
}

Surface& ours(gbm_surface* surface) {
    return *static_cast<Surface*>(surface);
}

// Two formats also have numbers from before there were fourccs.
uint32_t to_fourcc(uint32_t format) {
    return format == GBM_BO_FORMAT_XRGB8888   ? GBM_FORMAT_XRGB8888
           : format == GBM_BO_FORMAT_ARGB8888 ? GBM_FORMAT_ARGB8888
                                              : format;
}

int supports_format(gbm_device* device, uint32_t format, uint32_t usage) {
    const hal::Device& driver = *ours(device).driver;
    const std::optional<winsys::DrmFormat> found = winsys::find_drm_format(driver, to_fourcc(format));
    if (!found || usage & GBM_BO_USE_PROTECTED)
        return false;
    return !(usage & GBM_BO_USE_RENDERING) ||
           driver.format_features(found->format).has(hal::FormatFeature::ColorAttachment);
}

int count_planes(gbm_device* device, uint32_t format, uint64_t modifier) {
    return supports_format(device, format, 0) && modifier == winsys::kLinearModifier ? 1 : -1;
}

bool is_linear(uint64_t modifier) {
    return modifier == winsys::kLinearModifier || modifier == winsys::kNoModifier;
}

bool can_create(gbm_device* device, const Layout& layout, uint32_t usage,
                std::span<const uint64_t> modifiers) {
    return layout.width && layout.height && supports_format(device, layout.format, usage) &&
           (modifiers.empty() || std::ranges::any_of(modifiers, is_linear));
}

gbm_bo* create_buffer(gbm_device* device, uint32_t width, uint32_t height, uint32_t format, uint32_t usage,
                      const uint64_t* modifiers, unsigned count) {
    const Layout layout = {width, height, to_fourcc(format)};
    if (!can_create(device, layout, usage, {modifiers, count}))
        return refuse(nullptr);
    return Buffer::allocate(ours(device), layout, usage).release();
}

gbm_bo* import_buffer(gbm_device* device, uint32_t type, void* source, uint32_t) {
    if (type == GBM_BO_IMPORT_FD) {
        const auto& plain = *static_cast<const gbm_import_fd_data*>(source);
        const Layout layout = {plain.width, plain.height, to_fourcc(plain.format), plain.stride};
        return Buffer::import(ours(device), layout, File::duplicate(plain.fd)).release();
    }
    if (type != GBM_BO_IMPORT_FD_MODIFIER)
        return refuse(nullptr, ENOSYS);
    const auto& planes = *static_cast<const gbm_import_fd_modifier_data*>(source);
    if (planes.num_fds != 1 || !is_linear(planes.modifier))
        return refuse(nullptr);
    const Layout layout = {planes.width, planes.height, to_fourcc(planes.format),
                           static_cast<uint32_t>(planes.strides[0]),
                           static_cast<uint32_t>(planes.offsets[0])};
    return Buffer::import(ours(device), layout, File::duplicate(planes.fds[0])).release();
}

// The token only has to bring the kind of access back, and not be null.
constexpr uint32_t kAccesses[] = {0, GBM_BO_TRANSFER_READ, GBM_BO_TRANSFER_WRITE, GBM_BO_TRANSFER_READ_WRITE};

void* map(gbm_bo* buffer, uint32_t x, uint32_t y, uint32_t width, uint32_t height, uint32_t access,
          uint32_t* pitch, void** token) {
    if (uint64_t{x} + width > buffer->width || uint64_t{y} + height > buffer->height)
        return refuse(nullptr);
    uint8_t* rows = ours(buffer).begin_access(access);
    if (!rows)
        return nullptr;
    *pitch = buffer->pitch;
    *token = const_cast<uint32_t*>(&kAccesses[access & GBM_BO_TRANSFER_READ_WRITE]);
    return rows + size_t{y} * buffer->pitch + size_t{x} * ours(buffer).pixel_bytes;
}

int write(gbm_bo* buffer, const void* bytes, size_t size) {
    if (size > size_t{buffer->pitch} * buffer->height)
        return refuse(-1);
    uint8_t* rows = ours(buffer).begin_access(GBM_BO_TRANSFER_WRITE);
    if (!rows)
        return -1;
    std::memcpy(rows, bytes, size);
    ours(buffer).end_access(GBM_BO_TRANSFER_WRITE);
    return 0;
}

int plane_fd(gbm_bo* buffer, int plane) {
    return plane ? refuse(-1) : File::duplicate(ours(buffer).dma_buf.get()).release();
}

gbm_surface* create_surface(gbm_device* device, uint32_t width, uint32_t height, uint32_t format,
                            uint32_t usage, const uint64_t* modifiers, unsigned count) {
    const Layout layout = {width, height, to_fourcc(format)};
    if (!can_create(device, layout, usage, {modifiers, count}))
        return refuse(nullptr);
    const Ref<Surface> surface = Surface::create(ours(device), layout, usage);
    if (surface)
        surface->retain();
    return surface.get();
}

void destroy_surface(gbm_surface* surface) {
    ours(surface).drop_buffers();
    ours(surface).release();
}

constexpr gbm_device kFunctions = {
    .name = kBackendName,
    .destroy = [](gbm_device* device) { delete &ours(device); },
    .supports_format = supports_format,
    .count_planes = count_planes,
    .create_buffer = Guard<create_buffer>::call,
    .import_buffer = Guard<import_buffer>::call,
    .map = map,
    .unmap = [](gbm_bo* buffer, void* token) { ours(buffer).end_access(*static_cast<uint32_t*>(token)); },
    .write = write,
    .export_fd = [](gbm_bo* buffer) { return plane_fd(buffer, 0); },
    .plane_count = [](gbm_bo*) { return 1; },
    .plane_handle = [](gbm_bo* buffer,
                       int plane) { return plane ? refuse(gbm_bo_handle{.s32 = -1}) : buffer->handle; },
    .plane_fd = plane_fd,
    .plane_pitch = [](gbm_bo* buffer, int plane) { return plane ? refuse(0u) : buffer->pitch; },
    .plane_offset = [](gbm_bo* buffer, int plane) { return plane ? 0 : ours(buffer).offset; },
    .modifier = [](gbm_bo*) { return winsys::kLinearModifier; },
    .destroy_buffer = [](gbm_bo* buffer) { delete &ours(buffer); },
    .create_surface = Guard<create_surface>::call,
    .lock_front_buffer = [](gbm_surface* surface) -> gbm_bo* { return ours(surface).lock_front(); },
    .release_buffer = [](gbm_surface* surface, gbm_bo* buffer) { ours(surface).unlock(buffer); },
    .has_free_buffers = [](gbm_surface* surface) -> int { return ours(surface).has_free_buffers(); },
    .destroy_surface = destroy_surface,
};

gbm_device* create_device(int fd, uint32_t version) {
    auto device = std::make_unique<Device>();
    static_cast<gbm_device&>(*device) = kFunctions;
    device->version = version;
    device->fd = fd;
    device->driver = device::open_default();
    device->window_system = create_window_system();
    return device->driver ? device.release() : refuse(nullptr, ENODEV);
}

constexpr gbm_backend kBackend = {kVersion, kBackendName, Guard<create_device>::call};

} // namespace

} // namespace tepui::gbm

const gbm_backend* gbmint_get_backend(const void*) {
    return &tepui::gbm::kBackend;
}
