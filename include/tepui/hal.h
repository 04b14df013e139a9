#pragma once

#include "tepui/encoder.h"

#include <memory>
#include <vector>

// The driver interface. GL and Vulkan validate and track above it; a driver never knows which one called.
// Devices and timelines may be used from any thread. What allocates device memory returns null when
// there is none; host allocations throw std::bad_alloc.
namespace tepui::hal {

constexpr uint64_t kForever = ~uint64_t{0};

// tepui/program.h has it, so that the rest of the interface does without the IR.
struct ProgramDesc;

// For people to read.
struct Listing {
    std::string stage;
    std::string ir;
    std::string machine_code;
};

class Program : public RefCounted {
public:
    // One for each stage that has code.
    virtual std::vector<Listing> listings() { return {}; }
};

// A counter that only grows, set by the host or by finished submits.
class Timeline : public RefCounted {
public:
    virtual uint64_t value() = 0;
    virtual void signal(uint64_t value) = 0;
    // A new file descriptor for a shared timeline; else -1.
    virtual int export_fd() { return -1; }
    // Of a shared timeline: the highest value that a submit of any process signals, finished or not.
    virtual uint64_t last_submitted() { return value(); }
};

struct TimelinePoint {
    Timeline* timeline = nullptr;
    uint64_t value = 0;
};

struct Submit {
    std::span<const TimelinePoint> waits;
    std::span<Encoder* const> encoders;
    // Reached when this submit and all earlier ones have finished. The host then sees what they wrote.
    std::span<const TimelinePoint> signals;
};

enum class WaitResult : uint8_t { Reached, Timeout, DeviceLost };

// Submits start in order. One thread at a time may use a queue. Its destructor waits for its work.
class Queue : public RefCounted {
public:
    // What the host wrote before the call is visible to the commands. It may block until earlier work has
    // finished; and in the tier of GLES 2, until its waits have been submitted or signalled.
    // Throws std::bad_alloc, after which the signals are still reached.
    virtual void submit(const Submit& submit) = 0;
};

class Device : public RefCounted {
public:
    virtual const Capabilities& capabilities() const = 0;
    virtual FormatFeatures format_features(Format format) const = 0;

    // The contents are undefined, but never another process's.
    virtual Ref<Memory> allocate(uint64_t size) = 0;
    // Lets the device use the caller's pages, which outlive the result. Null if it cannot.
    virtual Ref<Memory> import_host_memory(void* /*pages*/, uint64_t /*size*/) { return {}; }

    // Memory that other devices and processes can import.
    virtual Ref<Memory> allocate_shareable(uint64_t /*size*/) { return {}; }
    // The caller keeps the descriptor. Null if it is not memory of at least that size.
    virtual Ref<Memory> import_memory(int /*fd*/, uint64_t /*size*/) { return {}; }

    // Memory whose export_fd() is a dma-buf, which other drivers take. The images in it are linear. For a
    // GPU, all shareable memory is of that kind.
    virtual bool can_allocate_dma_bufs() const { return !capabilities().is_cpu; }
    virtual Ref<Memory> allocate_dma_buf(uint64_t size) { return allocate_shareable(size); }
    // As import_memory, of a dma-buf that any driver may have made.
    virtual Ref<Memory> import_dma_buf(int fd, uint64_t size) { return import_memory(fd, size); }
    // A new sync file for a point that a submit signals. With -1, the caller waits in its place.
    virtual int export_sync_file(TimelinePoint /*point*/) { return -1; }
    // The open render node, which the device keeps; or -1.
    virtual int node_fd() const { return -1; }

    // An image's size is never less than its alignment, which memory of that size has.
    virtual Ref<Image> create_image(const ImageDesc& desc) = 0;
    virtual Ref<View> create_view(Image* image, const ViewDesc& desc) = 0;
    virtual Ref<View> create_buffer_view(const BufferRange& range, Format format,
                                         const Swizzle4& swizzle = kIdentitySwizzle) = 0;
    virtual Ref<Sampler> create_sampler(const SamplerDesc& desc) = 0;

    // Descriptors are plain bytes, which may be copied; zeros are a null descriptor.
    virtual uint32_t descriptor_size() const = 0;
    virtual void write_descriptor(ir::ResourceKind kind, const Descriptor& descriptor, void* bytes) = 0;

    // Null, with the cause in `error`, if the shaders exceed what the device can run.
    virtual Ref<Program> create_program(ProgramDesc desc, std::string& error) = 0;
    virtual Ref<QueryPool> create_query_pool(QueryType type, uint32_t count) = 0;
    virtual Ref<Encoder> create_encoder() = 0;
    virtual Ref<Queue> create_queue() = 0;
    virtual Ref<Timeline> create_timeline(uint64_t initial_value) = 0;
    // The timeline that exported the descriptor, which the caller keeps; or, for -1, a new one at 0.
    virtual Ref<Timeline> open_shared_timeline(int /*fd*/) { return {}; }

    // The time now, as Encoder::write_timestamp counts it.
    virtual uint64_t timestamp() { return 0; }

    // Waits for all of the points, or for any. The thread may do the device's work meanwhile.
    virtual WaitResult wait(std::span<const TimelinePoint> points, bool any, uint64_t timeout_ns) = 0;

    // An image bound to memory of its own.
    Ref<Image> allocate_image(const ImageDesc& desc) {
        Ref<Image> image = create_image(desc);
        Ref<Memory> memory = allocate(image->requirements().size);
        if (!memory)
            return {};
        image->bind(std::move(memory), 0);
        return image;
    }
};

} // namespace tepui::hal
