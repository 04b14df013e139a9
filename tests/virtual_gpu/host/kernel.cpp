#include "virtual_gpu/host/kernel.h"

#include "util/bits.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <drm.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tepui::virtual_gpu {

namespace {

constexpr uint32_t kFirstAddress = 0x100000;
constexpr size_t kLargestArgument = 1024;
constexpr size_t kMostQueuedJobs = 32;
constexpr size_t kMostPoisonedBytes = 16 << 20;
constexpr char kDiscardVariable[] = "TEPUI_VIRTUAL_GPU_DISCARD";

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

uint64_t capability(const Gpu& gpu, uint64_t which) {
    switch (which) {
    case DRM_CAP_PRIME: return DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
    case DRM_CAP_SYNCOBJ: return 1;
    case DRM_CAP_SYNCOBJ_TIMELINE: return gpu.has_timelines;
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

Kernel::Kernel(const Gpu& gpu, Caller& process)
    : caller(process), gpu_(gpu), discards_jobs_(std::getenv(kDiscardVariable)) {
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
        as<drm_get_cap>(argument).value = capability(gpu_, as<drm_get_cap>(argument).capability);
        return;
    case _IOC_NR(DRM_IOCTL_GET_CLIENT): as<drm_client>(argument).auth = true; return;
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

uint32_t Kernel::find_free_addresses(uint32_t size) {
    std::erase_if(by_address_, [](const auto& entry) { return entry.second->has_one_owner(); });
    uint64_t address = kFirstAddress;
    for (const auto& [start, neighbour] : by_address_) {
        if (address + size + kPageSize <= start)
            break;
        address = start + neighbour->bytes.size() + kPageSize;
    }
    return address + size <= gpu_.memory_size ? address : 0;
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

uint32_t Kernel::create_buffer(uint64_t size, Contents contents) {
    if (size == 0)
        fault("a buffer object has no size");
    const int fd = size < gpu_.memory_size ? memfd_create("buffer object", MFD_CLOEXEC) : -1;
    size = align_up(size, kPageSize);
    if (fd < 0 || ftruncate(fd, static_cast<off_t>(size)) != 0)
        throw Refusal{ENOMEM};
    const uint32_t handle = add_buffer(fd, size);
    const size_t poisoned = contents == Contents::Poison ? std::min(size, kMostPoisonedBytes) : 0;
    std::fill_n(reinterpret_cast<uint32_t*>(buffer(handle)->bytes.data()), poisoned / sizeof(kPoison),
                kPoison);
    return handle;
}

uint32_t Kernel::import_buffer(int callers_fd) {
    const int fd = caller.take_fd(callers_fd);
    const off_t size = lseek(fd, 0, SEEK_END);
    if (size <= 0 || size >= gpu_.memory_size || size % kPageSize) {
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
    const auto found = offset < gpu_.memory_size ? by_address_.find(offset) : by_address_.end();
    return found != by_address_.end() && size <= found->second->bytes.size() ? found->second.get() : nullptr;
}

uint64_t Kernel::queue(std::unique_ptr<Job> job, Memory memory) {
    ++last_queued_;
    for (const Mapping& listed : memory.mappings())
        listed.buffer->last_job = last_queued_;
    queued_.push_back({std::move(job), std::move(memory)});
    if (queued_.size() > kMostQueuedJobs)
        run_until(last_queued_ - kMostQueuedJobs);
    return last_queued_;
}

void Kernel::run_until(uint64_t job) {
    while (last_finished() < job) {
        const Queued next = std::move(queued_.front());
        queued_.pop_front();
        if (!discards_jobs_)
            next.job->run(next.memory);
    }
}

void Kernel::wait(uint64_t job, bool is_poll, int busy_error) {
    if (job > last_queued_)
        fault("a wait for job %lu, which has not been submitted, would never end", job);
    if (is_poll && job > last_polled_ && job > last_finished()) {
        last_polled_ = job;
        throw Refusal{busy_error};
    }
    run_until(job);
}

} // namespace tepui::virtual_gpu
