#pragma once

#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/host/memory.h"
#include "virtual_gpu/host/usage.h"

#include <deque>
#include <map>
#include <memory>

namespace tepui::virtual_gpu {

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

struct Gpu {
    const char* name;          // of the model and of Tepui's driver
    const char* kernel_driver; // what DRM_IOCTL_VERSION reports
    int version_major, version_minor;
    const char* compatible; // in the device tree
    std::unique_ptr<Model> (*create_model)(Kernel& kernel);
};

// What DRM keeps for one open node, and the ioctls that all its drivers share. Jobs run in order, and as late
// as they may: when something waits for them. So a driver that forgets a wait gets a wrong picture.
class Kernel {
public:
    Kernel(const Gpu& gpu, Caller& process);

    // Returns errno or 0, and throws Fault. `argument` is a copy of what is at `address` in the caller.
    int ioctl(unsigned long request, std::span<const uint8_t> argument, uint64_t address);

    // Returns the handle of a poisoned buffer, of whole pages, with an unmapped page on either side.
    uint32_t create_buffer(uint64_t size);
    Ref<Buffer> buffer(uint32_t handle) const;
    uint64_t map_offset(uint32_t handle) const { return buffer(handle)->address; }
    // Null if mmap should fail.
    const Buffer* buffer_to_map(uint64_t offset, uint64_t size) const;

    // Returns the job's number. They count from 1.
    uint64_t queue(std::unique_ptr<Job> job, std::vector<Ref<Buffer>> buffers);
    // A poll of an unfinished job is refused with `busy_error`, and the next one succeeds.
    void wait(uint64_t job, bool is_poll, int busy_error);
    void finish() { run_until(last_queued_); }

    // For a submit's sync objects. A handle of 0 is none.
    void depend_on(uint32_t sync_object) const;
    void signal_after(uint32_t sync_object, uint64_t job);

    Caller& caller;
    Usage usage;

private:
    struct Queued {
        std::unique_ptr<Job> job;
        Memory memory;
    };
    // The job whose end signals it: 0 if it is signalled already, nothing if it has no fence.
    using SyncObject = std::optional<uint64_t>;

    void run_until(uint64_t job);
    uint32_t add_buffer(int fd, uint32_t size);
    uint32_t import_buffer(int callers_fd);
    uint32_t find_free_addresses(uint32_t size);
    void shared_ioctl(unsigned number, void* argument, uint64_t address);
    void sync_ioctl(unsigned number, void* argument, uint64_t address);
    const SyncObject& sync_object(uint32_t handle) const;

    const Gpu& gpu_;
    std::map<uint32_t, Ref<Buffer>> handles_;
    std::map<uint32_t, Ref<Buffer>> by_address_; // also those that only a job or the model still holds
    std::map<uint32_t, SyncObject> sync_objects_;
    std::deque<Queued> queued_;
    uint64_t last_queued_ = 0, last_polled_ = 0;
    uint32_t next_handle_ = 1;
    std::unique_ptr<Model> model_;
};

} // namespace tepui::virtual_gpu
