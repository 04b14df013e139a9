// RDNA 2 behind the amdgpu kernel driver: its graphics and compute rings as one, without tessellation,
// primitive shaders, or compressed targets.

#include "virtual_gpu/amd/device_info.h"

#include <amdgpu_drm.h>
#include <cerrno>

namespace tepui::amd {

namespace {

using namespace virtual_gpu;

constexpr uint32_t kCommandAlignment = 32;

struct Submit final : Job {
    Submit(Hardware& gpu, Usage& run_usage) : hardware(gpu), usage(run_usage) {}

    void run(const Memory& memory) override {
        Engine engine(hardware, memory, usage);
        for (const drm_amdgpu_cs_chunk_ib& commands : buffers)
            run_commands(engine, virtual_address(commands.va_start), commands.ib_bytes / sizeof(uint32_t));
        if (fence)
            std::memcpy(&fence->bytes[fence_offset], &number, sizeof(number));
    }

    Hardware& hardware;
    Usage& usage;
    std::vector<drm_amdgpu_cs_chunk_ib> buffers;
    Ref<Buffer> fence; // gets the submit's number at its end
    uint32_t fence_offset = 0;
    uint64_t number = 0;
};

class AmdModel final : public Model {
public:
    explicit AmdModel(Kernel& kernel) : kernel_(kernel), caller_(kernel.caller) {}

    void ioctl(unsigned number, void* argument) override {
        switch (number) {
        case DRM_AMDGPU_INFO: return report_info(as<drm_amdgpu_info>(argument), hardware_, caller_);
        case DRM_AMDGPU_GEM_CREATE: return serve(as<drm_amdgpu_gem_create>(argument));
        case DRM_AMDGPU_GEM_MMAP: return serve(as<drm_amdgpu_gem_mmap>(argument));
        case DRM_AMDGPU_GEM_VA: return serve(as<drm_amdgpu_gem_va>(argument));
        case DRM_AMDGPU_GEM_WAIT_IDLE: return serve(as<drm_amdgpu_gem_wait_idle>(argument));
        case DRM_AMDGPU_CTX: return serve(as<drm_amdgpu_ctx>(argument));
        case DRM_AMDGPU_CS: return serve(as<drm_amdgpu_cs>(argument));
        case DRM_AMDGPU_WAIT_CS: return serve(as<drm_amdgpu_wait_cs>(argument));
        case DRM_AMDGPU_GEM_METADATA: return;
        case DRM_AMDGPU_GEM_USERPTR: throw Refusal{ENODEV};
        default: fault("amdgpu's ioctl 0x%x is unknown", number);
        }
    }

private:
    struct Bound {
        Mapping mapping;
        uint32_t handle;
    };

    void serve(drm_amdgpu_gem_create& request) {
        const uint64_t flags = request.in.domain_flags;
        const uint32_t handle = kernel_.create_buffer(
            request.in.bo_size, flags & AMDGPU_GEM_CREATE_VRAM_CLEARED ? Contents::Zeros : Contents::Poison);
        if (flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID)
            always_valid_.insert(handle);
        request.out = {handle};
    }

    void serve(drm_amdgpu_gem_mmap& request) { request.out.addr_ptr = kernel_.map_offset(request.in.handle); }

    void serve(const drm_amdgpu_gem_va& request) {
        const uint64_t address = virtual_address(request.va_address), size = request.map_size;
        if ((address | size | request.offset_in_bo) % kPageSize || !size)
            fault("a mapping is not whole pages");
        // Sparse ranges are never backed here, so they fault as unmapped ones do.
        if (request.flags & AMDGPU_VM_PAGE_PRT)
            return;
        const auto next = bound_.lower_bound(address);
        if (request.operation == AMDGPU_VA_OP_UNMAP) {
            if (!bound_.erase(address))
                fault("nothing is mapped at 0x%lx", address);
            return;
        }
        if (request.operation != AMDGPU_VA_OP_MAP)
            fault("operation %u on addresses is unknown", request.operation);
        const Ref<Buffer> buffer = kernel_.buffer(request.handle);
        if (request.offset_in_bo + size > buffer->bytes.size())
            fault("a mapping runs past the end of its buffer");
        const bool overlaps_previous =
            next != bound_.begin() && std::prev(next)->first + std::prev(next)->second.mapping.size > address;
        if (overlaps_previous || (next != bound_.end() && next->first < address + size))
            fault("a mapping at 0x%lx overlaps another", address);
        bound_[address] = {
            {address, buffer, request.offset_in_bo, size, !(request.flags & AMDGPU_VM_PAGE_WRITEABLE)},
            request.handle};
    }

    bool is_busy(uint64_t job, uint64_t timeout) {
        try {
            kernel_.wait(job, timeout == 0, EBUSY);
            return false;
        } catch (const Refusal&) {
            return true;
        }
    }

    void serve(drm_amdgpu_gem_wait_idle& request) {
        request.out = {is_busy(kernel_.buffer(request.in.handle)->last_job, request.in.timeout)};
    }
    void serve(drm_amdgpu_wait_cs& request) {
        request.out.status = is_busy(std::min(request.in.handle, last_job_), request.in.timeout);
    }

    void serve(drm_amdgpu_ctx& request) {
        const bool creates = request.in.op == AMDGPU_CTX_OP_ALLOC_CTX;
        request.out = {};
        if (creates)
            request.out.alloc.ctx_id = ++last_context_;
    }

    template <typename Element>
    std::vector<Element> read(const drm_amdgpu_cs_chunk& chunk) {
        return caller_.read_array<Element>(chunk.chunk_data,
                                           chunk.length_dw * sizeof(uint32_t) / sizeof(Element));
    }

    std::vector<drm_amdgpu_cs_chunk_syncobj> read_sync_points(const drm_amdgpu_cs_chunk& chunk) {
        if (chunk.chunk_id != AMDGPU_CHUNK_ID_SYNCOBJ_IN && chunk.chunk_id != AMDGPU_CHUNK_ID_SYNCOBJ_OUT)
            return read<drm_amdgpu_cs_chunk_syncobj>(chunk);
        std::vector<drm_amdgpu_cs_chunk_syncobj> points;
        for (uint32_t handle : read<uint32_t>(chunk))
            points.push_back({handle});
        return points;
    }

    struct Chunks {
        std::set<uint32_t> listed;
        std::vector<drm_amdgpu_cs_chunk_syncobj> signals;
    };

    void take(const drm_amdgpu_cs_chunk& chunk, Submit& submit, Chunks& chunks) {
        switch (chunk.chunk_id) {
        case AMDGPU_CHUNK_ID_IB: {
            const drm_amdgpu_cs_chunk_ib& commands =
                submit.buffers.emplace_back(read<drm_amdgpu_cs_chunk_ib>(chunk).at(0));
            if (commands.ip_type > AMDGPU_HW_IP_COMPUTE || commands.va_start % kCommandAlignment ||
                !commands.ib_bytes)
                fault("a command buffer is not for a graphics or compute ring, or not aligned to 32 bytes");
            break;
        }
        case AMDGPU_CHUNK_ID_FENCE: {
            const drm_amdgpu_cs_chunk_fence fence = read<drm_amdgpu_cs_chunk_fence>(chunk).at(0);
            submit.fence = kernel_.buffer(fence.handle);
            submit.fence_offset = fence.offset;
            if (fence.offset > kPageSize - sizeof(uint64_t))
                fault("a submit's fence is outside its page");
            break;
        }
        case AMDGPU_CHUNK_ID_BO_HANDLES: {
            const drm_amdgpu_bo_list_in list = read<drm_amdgpu_bo_list_in>(chunk).at(0);
            for (const auto& entry :
                 caller_.read_array<drm_amdgpu_bo_list_entry>(list.bo_info_ptr, list.bo_number)) {
                kernel_.buffer(entry.bo_handle);
                chunks.listed.insert(entry.bo_handle);
            }
            break;
        }
        case AMDGPU_CHUNK_ID_SYNCOBJ_IN:
        case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT:
            for (const drm_amdgpu_cs_chunk_syncobj& point : read_sync_points(chunk))
                kernel_.depend_on(point.handle, point.point);
            break;
        case AMDGPU_CHUNK_ID_SYNCOBJ_OUT:
        case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL: chunks.signals = read_sync_points(chunk); break;
        case AMDGPU_CHUNK_ID_DEPENDENCIES: break;
        default: fault("a submit has the unknown chunk %u", chunk.chunk_id);
        }
    }

    void serve(drm_amdgpu_cs& request) {
        if (!request.in.ctx_id || request.in.ctx_id > last_context_)
            fault("there is no context %u", request.in.ctx_id);
        auto submit = std::make_unique<Submit>(hardware_, kernel_.usage);
        Chunks chunks;
        for (uint64_t address : caller_.read_array<uint64_t>(request.in.chunks, request.in.num_chunks))
            take(caller_.read_array<drm_amdgpu_cs_chunk>(address, 1)[0], *submit, chunks);
        std::vector<Mapping> mappings;
        for (const auto& [address, bound] : bound_) {
            if (always_valid_.contains(bound.handle) || chunks.listed.contains(bound.handle))
                mappings.push_back(bound.mapping);
        }
        submit->number = last_job_ + 1;
        request.out.handle = last_job_ = kernel_.queue(std::move(submit), Memory::of(std::move(mappings)));
        for (const drm_amdgpu_cs_chunk_syncobj& point : chunks.signals)
            kernel_.signal_after(point.handle, last_job_, point.point);
    }

    Kernel& kernel_;
    Caller& caller_;
    Hardware hardware_;
    std::map<uint64_t, Bound> bound_;
    std::set<uint32_t> always_valid_;
    uint32_t last_context_ = 0;
    __u64 last_job_ = 0;
};

std::unique_ptr<Model> create_model(Kernel& kernel) {
    return std::make_unique<AmdModel>(kernel);
}

} // namespace

} // namespace tepui::amd

namespace tepui::virtual_gpu {

extern const Gpu amd_gpu = {"amd", "amdgpu",         3, 49, nullptr, amd::create_model, amd::kPciDevice,
                            true,  amd::kMemoryBytes};

} // namespace tepui::virtual_gpu
