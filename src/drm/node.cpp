#include "drm/node.h"

#include "util/bits.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

namespace tepui::drm {

namespace {

constexpr int kMostDevices = 16;
constexpr uint64_t kPageSize = 4096;
constexpr uint64_t kLargestBuffer = uint64_t{1} << 31;
constexpr uint64_t kMostCachedBytes = 16 << 20;

bool is_driven_by(int fd, std::string_view kernel_driver) {
    drmVersion* version = drmGetVersion(fd);
    const bool matches = version && kernel_driver == version->name;
    drmFreeVersion(version);
    return matches;
}

// Whole pages, in eight steps between powers of two, so that similar requests share objects.
uint64_t size_class(uint64_t size) {
    return align_up(std::max<uint64_t>(size, 1), std::max(kPageSize, std::bit_floor(size) / 8));
}

} // namespace

int open_render_node(std::string_view kernel_driver) {
    drmDevice* devices[kMostDevices];
    const int count = std::clamp(drmGetDevices2(0, devices, kMostDevices), 0, kMostDevices);
    int fd = -1;
    for (int index = 0; index < count && fd < 0; ++index) {
        if (devices[index]->available_nodes & 1 << DRM_NODE_RENDER)
            fd = open(devices[index]->nodes[DRM_NODE_RENDER], O_RDWR | O_CLOEXEC);
        if (fd >= 0 && !is_driven_by(fd, kernel_driver))
            close(std::exchange(fd, -1));
    }
    drmFreeDevices(devices, count);
    return fd;
}

Node::~Node() {
    trim_cache(0);
    close(fd_);
}

int Node::ioctl(unsigned long request, void* argument) const {
    return drmIoctl(fd_, request, argument) == 0 ? 0 : errno;
}

bool Node::map(BufferObject& object) {
    const std::optional<Placement> placement = locate(object.handle);
    void* mapping = !placement ? MAP_FAILED
                               : mmap(nullptr, object.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd_,
                                      static_cast<off_t>(placement->map_offset));
    if (mapping != MAP_FAILED) {
        object.placement = *placement;
        object.mapping = static_cast<uint8_t*>(mapping);
        if (give_address(object))
            return true;
    }
    destroy(object);
    return false;
}

void Node::destroy(const BufferObject& object) {
    if (object.mapping)
        munmap(object.mapping, object.size);
    const auto shared = shared_owners_.find(object.handle);
    if (shared != shared_owners_.end() && --shared->second > 0)
        return;
    shared_owners_.erase(object.handle);
    take_address(object);
    drmCloseBufferHandle(fd_, object.handle);
}

void Node::trim_cache(uint64_t most_bytes) {
    auto kept = cache_.begin();
    for (; cached_bytes_ > most_bytes; ++kept) {
        cached_bytes_ -= kept->size;
        destroy(*kept);
    }
    cache_.erase(cache_.begin(), kept);
}

std::optional<BufferObject> Node::create_mapped(uint64_t size) {
    BufferObject object = {create_object(size), size};
    return object.handle && map(object) ? std::optional(object) : std::nullopt;
}

Ref<Buffer> Node::allocate(uint64_t size) {
    if (size > kLargestBuffer)
        return {};
    size = size_class(size);
    const std::lock_guard lock(mutex_);
    if (const auto cached = std::ranges::find(cache_, size, &BufferObject::size); cached != cache_.end()) {
        Ref<Buffer> buffer = new Buffer(*this, *cached);
        cached_bytes_ -= size;
        cache_.erase(cached);
        return buffer;
    }
    std::optional<BufferObject> object = create_mapped(size);
    if (!object && !cache_.empty()) {
        trim_cache(0);
        object = create_mapped(size);
    }
    return object ? new Buffer(*this, *object) : nullptr;
}

Ref<Buffer> Node::import(int dma_buf) {
    const std::lock_guard lock(mutex_);
    BufferObject object = {.size = static_cast<uint64_t>(lseek(dma_buf, 0, SEEK_END))};
    if (drmPrimeFDToHandle(fd_, dma_buf, &object.handle) != 0)
        return {};
    ++shared_owners_[object.handle];
    return map(object) ? new Buffer(*this, object) : nullptr;
}

Ref<Buffer> Node::adopt(uint32_t handle, uint64_t size) {
    return new Buffer(*this, {handle, size});
}

Buffer::~Buffer() {
    const std::lock_guard lock(node_->mutex_);
    if (!object_.mapping || node_->shared_owners_.contains(object_.handle)) {
        node_->destroy(object_);
        return;
    }
    try {
        node_->cache_.push_back(object_);
        node_->cached_bytes_ += object_.size;
        node_->trim_cache(kMostCachedBytes);
    } catch (const std::bad_alloc&) {
        node_->destroy(object_);
    }
}

int Buffer::export_fd() {
    const std::lock_guard lock(node_->mutex_);
    int dma_buf = -1;
    node_->shared_owners_.try_emplace(object_.handle, 1);
    drmPrimeHandleToFD(node_->fd(), object_.handle, DRM_CLOEXEC | DRM_RDWR, &dma_buf);
    return dma_buf;
}

} // namespace tepui::drm
