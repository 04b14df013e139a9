#include "virtual_gpu/host/kernel.h"

#include "util/bits.h"

#include <algorithm>
#include <cerrno>
#include <drm.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tepui::virtual_gpu {

namespace {

constexpr uint32_t kFirstAddress = 0x100000;
constexpr uint32_t kMemorySize = 1 << 30;
constexpr size_t kLargestArgument = 1024;
constexpr size_t kMostQueuedJobs = 32;

template <typename Argument>
Argument& as(void* argument) {
    return *static_cast<Argument*>(argument);
}

ino_t inode_of(int fd) {
    struct stat status = {};
    fstat(fd, &status);
    return status.st_ino;
}

void report_version(const Gpu& gpu, Caller& caller, drm_version& version) {
    const auto report = [&](std::string_view text, const char* target, __kernel_size_t& length) {
        if (target && length)
            caller.write(reinterpret_cast<uint64_t>(target), text.data(), std::min(length, text.size()));
        length = text.size();
    };
    version.version_major = gpu.version_major;
    version.version_minor = gpu.version_minor;
    version.version_patchlevel = 0;
    report(gpu.kernel_driver, version.name, version.name_len);
    report("0", version.date, version.date_len);
    report("A virtual GPU", version.desc, version.desc_len);
}

uint64_t capability(uint64_t which) {
    switch (which) {
    case DRM_CAP_PRIME: return DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
    case DRM_CAP_SYNCOBJ: return 1;
    default: return 0;
    }
}

} // namespace

void Caller::read(uint64_t address, void* bytes, size_t size) {
    std::memcpy(bytes, reinterpret_cast<const void*>(address), size);
}

void Caller::write(uint64_t address, const void* bytes, size_t size) {
    std::memcpy(reinterpret_cast<void*>(address), bytes, size);
}

int Caller::take_fd(int fd) {
    return dup(fd);
}

void Caller::give_fd(int fd, uint64_t address) {
    const int copy = dup(fd);
    write(address, &copy, sizeof(copy));
}

Kernel::Kernel(const Gpu& gpu, Caller& process) : caller(process), gpu_(gpu) {
    model_ = gpu.create_model(*this);
}

int Kernel::ioctl(unsigned long request, std::span<const uint8_t> argument, uint64_t address) {
    alignas(uint64_t) uint8_t copy[kLargestArgument] = {};
    const unsigned number = _IOC_NR(request);
    if (argument.size() > sizeof(copy))
        fault("ioctl 0x%x has an argument of %zu bytes", number, argument.size());
    std::ranges::copy(argument, copy);
    try {
        if (number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END)
            model_->ioctl(number - DRM_COMMAND_BASE, copy);
        else
            shared_ioctl(number, copy, address);
    } catch (const Refusal& refusal) {
        return refusal.error;
    }
    // An ioctl that gives a descriptor changes nothing else, so this does not overwrite its number.
    if (_IOC_DIR(request) & _IOC_READ && !std::equal(argument.begin(), argument.end(), copy))
        caller.write(address, copy, argument.size());
    return 0;
}

void Kernel::shared_ioctl(unsigned number, void* argument, uint64_t address) {
    auto& prime = as<drm_prime_handle>(argument);
    switch (number) {
    case _IOC_NR(DRM_IOCTL_VERSION): return report_version(gpu_, caller, as<drm_version>(argument));
    case _IOC_NR(DRM_IOCTL_GET_CAP):
        as<drm_get_cap>(argument).value = capability(as<drm_get_cap>(argument).capability);
        return;
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
        buffer(as<drm_gem_close>(argument).handle);
        handles_.erase(as<drm_gem_close>(argument).handle);
        return;
    case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
        finish();
        return caller.give_fd(buffer(prime.handle)->fd, address + offsetof(drm_prime_handle, fd));
    case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE): prime.handle = import_buffer(prime.fd); return;
    default: return sync_ioctl(number, argument, address);
    }
}

void Kernel::sync_ioctl(unsigned number, void* argument, uint64_t address) {
    auto& transfer = as<drm_syncobj_handle>(argument);
    switch (number) {
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): {
        auto& create = as<drm_syncobj_create>(argument);
        create.handle = next_handle_++;
        sync_objects_[create.handle] = create.flags & DRM_SYNCOBJ_CREATE_SIGNALED ? 0 : SyncObject();
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY):
        sync_object(as<drm_syncobj_destroy>(argument).handle);
        sync_objects_.erase(as<drm_syncobj_destroy>(argument).handle);
        return;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT): {
        const auto& request = as<drm_syncobj_wait>(argument);
        for (uint32_t handle : caller.read_array<uint32_t>(request.handles, request.count_handles)) {
            if (!sync_object(handle))
                throw Refusal{request.flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT ? ETIME : EINVAL};
            wait(*sync_object(handle), request.timeout_nsec == 0, ETIME);
        }
        return;
    }
    // A sync file is signalled before it leaves, so each one that arrives is signalled too.
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD): {
        if (transfer.flags != DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE ||
            !sync_object(transfer.handle))
            throw Refusal{EINVAL};
        run_until(*sync_object(transfer.handle));
        const int file = eventfd(1, EFD_CLOEXEC);
        caller.give_fd(file, address + offsetof(drm_syncobj_handle, fd));
        close(file);
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE):
        if (transfer.flags != DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
            throw Refusal{EINVAL};
        return signal_after(transfer.handle, 0);
    default: fault("ioctl 0x%x is unknown", number);
    }
}

uint32_t Kernel::find_free_addresses(uint32_t size) {
    std::erase_if(by_address_, [](const auto& entry) { return entry.second->has_one_owner(); });
    uint32_t address = kFirstAddress;
    for (const auto& [start, neighbour] : by_address_) {
        if (address + size + kPageSize <= start)
            break;
        address = start + neighbour->bytes.size() + kPageSize;
    }
    return address + size <= kMemorySize ? address : 0;
}

uint32_t Kernel::add_buffer(int fd, uint32_t size) {
    const uint32_t address = find_free_addresses(size);
    if (!address) {
        close(fd);
        throw Refusal{ENOMEM};
    }
    handles_[next_handle_] = by_address_[address] = make_ref<Buffer>(fd, size, address);
    return next_handle_++;
}

uint32_t Kernel::create_buffer(uint64_t size) {
    if (size == 0)
        fault("a buffer object has no size");
    const int fd = size < kMemorySize ? memfd_create("buffer object", MFD_CLOEXEC) : -1;
    size = align_up(size, kPageSize);
    if (fd < 0 || ftruncate(fd, static_cast<off_t>(size)) != 0)
        throw Refusal{ENOMEM};
    const uint32_t handle = add_buffer(fd, size);
    std::fill_n(reinterpret_cast<uint32_t*>(buffer(handle)->bytes.data()), size / sizeof(kPoison), kPoison);
    return handle;
}

uint32_t Kernel::import_buffer(int callers_fd) {
    const int fd = caller.take_fd(callers_fd);
    const off_t size = lseek(fd, 0, SEEK_END);
    if (size <= 0 || size >= kMemorySize || size % kPageSize) {
        close(fd);
        throw Refusal{fd < 0 ? EBADF : EINVAL};
    }
    for (const auto& [handle, known] : handles_) {
        if (inode_of(known->fd) == inode_of(fd)) {
            close(fd);
            return handle;
        }
    }
    return add_buffer(fd, size);
}

Ref<Buffer> Kernel::buffer(uint32_t handle) const {
    const auto found = handles_.find(handle);
    if (found == handles_.end())
        fault("there is no buffer object %u", handle);
    return found->second;
}

const Buffer* Kernel::buffer_to_map(uint64_t offset, uint64_t size) const {
    const auto found = offset < kMemorySize ? by_address_.find(offset) : by_address_.end();
    return found != by_address_.end() && size <= found->second->bytes.size() ? found->second.get() : nullptr;
}

uint64_t Kernel::queue(std::unique_ptr<Job> job, std::vector<Ref<Buffer>> buffers) {
    ++last_queued_;
    for (const Ref<Buffer>& listed : buffers)
        listed->last_job = last_queued_;
    queued_.push_back({std::move(job), Memory(std::move(buffers))});
    if (queued_.size() > kMostQueuedJobs)
        run_until(last_queued_ - kMostQueuedJobs);
    return last_queued_;
}

void Kernel::run_until(uint64_t job) {
    while (last_queued_ - queued_.size() < job) {
        const Queued next = std::move(queued_.front());
        queued_.pop_front();
        next.job->run(next.memory);
    }
}

void Kernel::wait(uint64_t job, bool is_poll, int busy_error) {
    if (job > last_queued_)
        fault("a wait for job %lu, which has not been submitted, would never end", job);
    if (is_poll && job > last_polled_ && job > last_queued_ - queued_.size()) {
        last_polled_ = job;
        throw Refusal{busy_error};
    }
    run_until(job);
}

const Kernel::SyncObject& Kernel::sync_object(uint32_t handle) const {
    const auto found = sync_objects_.find(handle);
    if (found == sync_objects_.end())
        fault("there is no sync object %u", handle);
    return found->second;
}

void Kernel::depend_on(uint32_t handle) const {
    if (handle && !sync_object(handle))
        fault("a job depends on sync object %u, which has no fence", handle);
}

void Kernel::signal_after(uint32_t handle, uint64_t job) {
    if (!handle)
        return;
    sync_object(handle);
    sync_objects_[handle] = job;
}

} // namespace tepui::virtual_gpu
