#pragma once

#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/host/memory.h"
#include "virtual_gpu/host/sync_object.h"
#include "virtual_gpu/host/usage.h"

#include <deque>
#include <map>
#include <memory>

struct drm_syncobj_timeline_array;

namespace tepui::virtual_gpu {

// An ioctl's argument.
template <typename Argument>
Argument& as(void* argument) {
    return *static_cast<Argument*>(argument);
}

// The process that makes the ioctls. This base is the host's own process, which is what tests of a model use.
class Caller {
public:
    virtual ~Caller() = default;
    virtual void read(uint64_t address, void* bytes, size_t size);
    virtual void write(uint64_t address, const void* bytes, size_t size);
    // A descriptor of ours for one of the caller's, or -1.
    virtual int take_fd(int fd);
    // Gives the caller a copy of the descriptor, and stores its number at the address.
    virtual void give_fd(int fd, uint64_t address);

    template <typename Element>
    std::vector<Element> read_array(uint64_t address, size_t count) {
        std::vector<Element> elements(count);
        if (count)
            read(address, elements.data(), count * sizeof(Element));
        return elements;
    }
};

// Work that a submit has queued. It holds a copy of all that the kernel would have copied.
class Job {
public:
    virtual ~Job() = default;
    virtual void run(const Memory& memory) = 0;
};

// One GPU's own ioctls.
class Model {
public:
    virtual ~Model() = default;
    // `number` counts from DRM_COMMAND_BASE. `argument` is a copy, padded with zeros, that goes back to the
    // caller. It may throw Refusal or Fault.
    virtual void ioctl(unsigned number, void* argument) = 0;
};

class Kernel;

struct PciDevice {
    uint16_t vendor = 0, device = 0;
    uint8_t revision = 0;
};

struct Gpu {
    const char* name;          // of the model and of Tepui's driver
    const char* kernel_driver; // what DRM_IOCTL_VERSION reports
    int version_major, version_minor;
    const char* compatible; // in the device tree; null for a PCI device
    std::unique_ptr<Model> (*create_model)(Kernel& kernel);
    PciDevice pci;
    bool has_timelines = false;
    uint32_t memory_size = 1 << 30;
};

// Of a new buffer. Only the first 16 MiB are poisoned.
enum class Contents { Poison, Zeros };

// What DRM keeps for one open node, and the ioctls that all its drivers share. Jobs run in order, and as late
// as they may: when something waits for them. So a driver that forgets a wait gets a wrong picture.
class Kernel {
public:
    Kernel(const Gpu& gpu, Caller& process);

    // Returns errno or 0, and throws Fault. `argument` is a copy of what is at `address` in the caller.
    int ioctl(unsigned long request, std::span<const uint8_t> argument, uint64_t address);

    // Returns the handle of a buffer of whole pages, with an unmapped page on either side.
    uint32_t create_buffer(uint64_t size, Contents contents = Contents::Poison);
    Ref<Buffer> buffer(uint32_t handle) const;
    uint64_t map_offset(uint32_t handle) const { return buffer(handle)->address; }
    // Null if mmap should fail.
    const Buffer* buffer_to_map(uint64_t offset, uint64_t size) const;

    // Returns the job's number. They count from 1.
    uint64_t queue(std::unique_ptr<Job> job, Memory memory);
    uint64_t queue(std::unique_ptr<Job> job, const std::vector<Ref<Buffer>>& buffers) {
        return queue(std::move(job), Memory(buffers));
    }
    // A poll of an unfinished job is refused with `busy_error`, and the next one succeeds.
    void wait(uint64_t job, bool is_poll, int busy_error);
    void finish() { run_until(last_queued_); }
    // The drivers of desktop GPUs also wait without an ioctl, by reading what a job writes.
    bool may_be_polled_in_memory() const { return gpu_.pci.vendor && !queued_.empty(); }

    // For a submit's sync objects. A handle of 0 is none.
    void depend_on(uint32_t sync_object, uint64_t point = 0);
    void signal_after(uint32_t sync_object, uint64_t job, uint64_t point = 0);

    Caller& caller;
    Usage usage;

private:
    struct Queued {
        std::unique_ptr<Job> job;
        Memory memory;
    };
    struct SyncPoint {
        SyncObject* object;
        uint64_t value;
    };

    uint64_t last_finished() const { return last_queued_ - queued_.size(); }
    void run_until(uint64_t job);
    uint32_t add_buffer(int fd, uint32_t size);
    uint32_t import_buffer(int callers_fd);
    uint32_t find_free_addresses(uint32_t size);
    void shared_ioctl(unsigned number, void* argument, uint64_t address);
    void sync_ioctl(unsigned number, void* argument, uint64_t address);
    void timeline_ioctl(unsigned number, void* argument);
    SyncObject& sync_object(uint32_t handle);
    std::vector<SyncPoint> read_points(uint64_t handles, uint64_t points, uint32_t count);
    // Returns the index of the point that is reached first.
    uint32_t wait_for_points(std::span<const SyncPoint> points, uint32_t flags, int64_t deadline);
    void query_points(const drm_syncobj_timeline_array& request);

    const Gpu& gpu_;
    const bool discards_jobs_;
    std::map<uint32_t, Ref<Buffer>> handles_;
    std::map<uint32_t, Ref<Buffer>> by_address_; // also those that only a job or the model still holds
    std::map<uint32_t, SyncObject> sync_objects_;
    std::deque<Queued> queued_;
    uint64_t last_queued_ = 0, last_polled_ = 0;
    uint32_t next_handle_ = 1;
    std::unique_ptr<Model> model_;
};

} // namespace tepui::virtual_gpu
