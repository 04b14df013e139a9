#pragma once

#include "util/ref.h"

#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

namespace tepui::drm {

// Opens the first render node of a kernel driver, or returns -1.
int open_render_node(std::string_view kernel_driver);

class Buffer;

// Where the kernel has put a buffer object.
struct Placement {
    uint64_t map_offset = 0; // in the node
    uint64_t address = 0;    // for the GPU, if its kernel driver tells
};

struct BufferObject {
    uint32_t handle = 0;
    uint64_t size = 0;
    Placement placement;
    uint8_t* mapping = nullptr;
};

// An open DRM node and its buffer objects, for any thread. A driver adds its own ioctls that create them.
class Node : public RefCounted {
public:
    // Takes the descriptor.
    explicit Node(int fd) : fd_(fd) {}
    ~Node() override;

    int fd() const { return fd_; }
    // Returns errno or 0. An interrupted call is made again.
    int ioctl(unsigned long request, void* argument) const;

    // Mapped, with whatever it held before. Null if there is no memory, even with the cache emptied.
    Ref<Buffer> allocate(uint64_t size);
    // Of a dma-buf, which the caller keeps. Null if it is not one.
    Ref<Buffer> import(int dma_buf);
    // Takes an object that another ioctl has made. It is neither mapped nor reused.
    Ref<Buffer> adopt(uint32_t handle, uint64_t size);

protected:
    // Returns the handle, or 0.
    virtual uint32_t create_object(uint64_t size) = 0;
    virtual std::optional<Placement> locate(uint32_t handle) = 0;
    // Where the driver chooses the GPU's addresses. Closing the node takes those that are left.
    virtual bool give_address(BufferObject&) { return true; }
    virtual void take_address(const BufferObject&) {}

private:
    friend class Buffer;

    std::optional<BufferObject> create_mapped(uint64_t size);
    bool map(BufferObject& object);
    void destroy(const BufferObject& object);
    void trim_cache(uint64_t most_bytes);

    const int fd_;
    std::mutex mutex_;
    std::vector<BufferObject> cache_; // the oldest first
    uint64_t cached_bytes_ = 0;
    // The kernel gives one handle to all imports of a buffer, and does not count them.
    std::map<uint32_t, unsigned> shared_owners_;
};

// Whoever submits a job holds its buffers until it has finished, so one that is released can be used again.
class Buffer : public RefCounted {
public:
    ~Buffer() override;

    uint32_t handle() const { return object_.handle; }
    uint64_t size() const { return object_.size; }
    uint64_t address() const { return object_.placement.address; }
    uint8_t* data() const { return object_.mapping; }
    // A new dma-buf, or -1.
    int export_fd();

private:
    friend class Node;

    Buffer(Node& node, const BufferObject& object) : node_(&node), object_(object) {}

    const Ref<Node> node_;
    const BufferObject object_;
};

} // namespace tepui::drm
