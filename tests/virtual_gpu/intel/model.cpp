// Skylake GT2 behind the i915 kernel driver: the render engine alone, without tessellation, hierarchical
// depth or compression.

#include "util/bits.h"
#include "virtual_gpu/intel/machine.h"

#include <cerrno>
#include <i915_drm.h>

namespace tepui::intel::model {

namespace {

using namespace virtual_gpu;

constexpr uint16_t kVendor = 0x8086, kDevice = 0x1912;
constexpr uint8_t kRevision = 6;
constexpr uint32_t kMemorySize = 3u << 30;
constexpr uint16_t kSubslices = 3, kUnitsPerSubslice = 8;
constexpr uint64_t kLowAddresses = uint64_t{1} << 32;

constexpr std::pair<int, int> kParameters[] = {
    {I915_PARAM_CHIPSET_ID, kDevice},      {I915_PARAM_REVISION, kRevision},
    {I915_PARAM_HAS_EXECBUF2, 1},          {I915_PARAM_HAS_LLC, 1},
    {I915_PARAM_HAS_WAIT_TIMEOUT, 1},      {I915_PARAM_HAS_EXEC_SOFTPIN, 1},
    {I915_PARAM_HAS_EXEC_ASYNC, 1},        {I915_PARAM_HAS_EXEC_CAPTURE, 1},
    {I915_PARAM_HAS_EXEC_FENCE_ARRAY, 1},  {I915_PARAM_HAS_EXEC_TIMELINE_FENCES, 1},
    {I915_PARAM_HAS_CONTEXT_ISOLATION, 1}, {I915_PARAM_MMAP_VERSION, 1},
    {I915_PARAM_MMAP_GTT_VERSION, 4},      {I915_PARAM_CS_TIMESTAMP_FREQUENCY, 12000000}};

class BatchJob final : public Job {
public:
    BatchJob(std::shared_ptr<Context> context, Usage& usage, uint64_t address)
        : context_(std::move(context)), usage_(usage), address_(address) {}
    void run(const Memory& memory) override { run_batch({*context_, memory, usage_}, address_); }

private:
    std::shared_ptr<Context> context_;
    Usage& usage_;
    uint64_t address_;
};

template <typename... Parts>
std::vector<uint8_t> bytes_of(const Parts&... parts) {
    std::vector<uint8_t> bytes;
    (bytes.insert(bytes.end(), reinterpret_cast<const uint8_t*>(&parts),
                  reinterpret_cast<const uint8_t*>(&parts + 1)),
     ...);
    return bytes;
}

// Empty if there is no answer.
std::vector<uint8_t> answer_to(uint64_t query) {
    switch (query) {
    case DRM_I915_QUERY_TOPOLOGY_INFO: {
        const uint8_t masks[] = {1, low_bits(kSubslices), 0xff, 0xff, 0xff};
        return bytes_of(drm_i915_query_topology_info{0, 1, kSubslices, kUnitsPerSubslice, 1, 1, 2, 1}, masks);
    }
    case DRM_I915_QUERY_ENGINE_INFO: return bytes_of(drm_i915_query_engine_info{1}, drm_i915_engine_info{});
    case DRM_I915_QUERY_MEMORY_REGIONS:
        return bytes_of(drm_i915_query_memory_regions{1},
                        drm_i915_memory_region_info{{}, 0, kMemorySize, kMemorySize});
    default: return {};
    }
}

class IntelModel final : public Model {
public:
    explicit IntelModel(Kernel& kernel) : kernel_(kernel) { contexts_[0]; }

    void ioctl(unsigned number, void* argument) override {
        switch (number) {
        case DRM_I915_GEM_EXECBUFFER2: return serve(as<drm_i915_gem_execbuffer2>(argument));
        case DRM_I915_GETPARAM: return serve(as<drm_i915_getparam>(argument));
        case DRM_I915_QUERY: return serve(as<drm_i915_query>(argument));
        case DRM_I915_GEM_CREATE:
        case DRM_I915_GEM_CREATE_EXT: return serve(as<drm_i915_gem_create>(argument));
        case DRM_I915_GEM_MMAP_GTT: return serve(as<drm_i915_gem_mmap_offset>(argument));
        case DRM_I915_GEM_WAIT: return serve(as<drm_i915_gem_wait>(argument));
        case DRM_I915_GEM_BUSY: return serve(as<drm_i915_gem_busy>(argument));
        case DRM_I915_GEM_CONTEXT_GETPARAM: return serve(as<drm_i915_gem_context_param>(argument));
        case DRM_I915_GEM_CONTEXT_CREATE:
            contexts_[as<drm_i915_gem_context_create>(argument).ctx_id = next_id_++];
            return;
        case DRM_I915_GEM_CONTEXT_DESTROY:
            contexts_.erase(as<drm_i915_gem_context_destroy>(argument).ctx_id);
            return;
        case DRM_I915_GEM_VM_CREATE: as<drm_i915_gem_vm_control>(argument).vm_id = next_id_++; return;
        case DRM_I915_GEM_GET_APERTURE:
            as<drm_i915_gem_get_aperture>(argument) = {kMemorySize, kMemorySize};
            return;
        case DRM_I915_GEM_MADVISE: as<drm_i915_gem_madvise>(argument).retained = true; return;
        case DRM_I915_REG_READ: as<drm_i915_reg_read>(argument).val = timestamp(); return;
        // Memory is coherent and never swizzled, and no batch hangs.
        case DRM_I915_GEM_SET_DOMAIN:
        case DRM_I915_GEM_SET_CACHING:
        case DRM_I915_GEM_SET_TILING:
        case DRM_I915_GEM_GET_TILING:
        case DRM_I915_GEM_CONTEXT_SETPARAM:
        case DRM_I915_GEM_VM_DESTROY:
        case DRM_I915_GET_RESET_STATS: return;
        case DRM_I915_GEM_USERPTR:
        case DRM_I915_PERF_REMOVE_CONFIG: throw Refusal{ENODEV};
        default: fault("i915's ioctl 0x%x is unknown", number);
        }
    }

private:
    struct Fence {
        drm_i915_gem_exec_fence fence;
        uint64_t point;
    };

    // The kernel promises zeros.
    void serve(drm_i915_gem_create& request) {
        request.handle = kernel_.create_buffer(request.size, Contents::Zeros);
        request.size = kernel_.buffer(request.handle)->bytes.size();
    }
    void serve(drm_i915_gem_mmap_offset& request) { request.offset = kernel_.map_offset(request.handle); }
    void serve(drm_i915_gem_wait& request) {
        kernel_.wait(kernel_.buffer(request.bo_handle)->last_job, request.timeout_ns == 0, ETIME);
    }
    void serve(drm_i915_gem_busy& request) {
        try {
            request.busy = false;
            kernel_.wait(kernel_.buffer(request.handle)->last_job, true, EBUSY);
        } catch (const Refusal&) {
            request.busy = true;
        }
    }
    static void serve(drm_i915_gem_context_param& request) {
        request.value = request.param == I915_CONTEXT_PARAM_GTT_SIZE ? kAddressMask + 1
                                                                     : request.param == I915_CONTEXT_PARAM_VM;
    }
    void serve(drm_i915_getparam& request) {
        const auto found = std::ranges::find(kParameters, request.param, &std::pair<int, int>::first);
        if (found == std::end(kParameters))
            throw Refusal{EINVAL};
        kernel_.caller.write(reinterpret_cast<uint64_t>(request.value), &found->second, sizeof(int));
    }
    void serve(drm_i915_query& request) {
        auto items = kernel_.caller.read_array<drm_i915_query_item>(request.items_ptr, request.num_items);
        for (drm_i915_query_item& item : items) {
            const std::vector<uint8_t> answer = answer_to(item.query_id);
            if (!answer.empty() && item.length >= std::ssize(answer))
                kernel_.caller.write(item.data_ptr, answer.data(), answer.size());
            item.length = answer.empty() ? -EINVAL : static_cast<int>(answer.size());
        }
        kernel_.caller.write(request.items_ptr, items.data(), items.size() * sizeof(items[0]));
    }

    Mapping pin(const drm_i915_gem_exec_object2& object) const {
        const Ref<Buffer> buffer = kernel_.buffer(object.handle);
        const uint64_t address = object.offset & kAddressMask;
        if (!(object.flags & EXEC_OBJECT_PINNED) || object.relocation_count)
            fault("buffer object %u is not pinned", object.handle);
        if (address % kPageSize || static_cast<uint64_t>(sign_extend(address, 48)) != object.offset)
            fault("the address 0x%llx is not a canonical one of a page", object.offset);
        if (!(object.flags & EXEC_OBJECT_SUPPORTS_48B_ADDRESS) &&
            address + buffer->bytes.size() > kLowAddresses)
            fault("buffer object %u is above 4 GiB, and does not say that it may be", object.handle);
        return {address, buffer, 0, buffer->bytes.size()};
    }

    std::vector<Fence> fences_of(const drm_i915_gem_execbuffer2& request) const {
        drm_i915_gem_execbuffer_ext_timeline_fences list{};
        if (request.flags & I915_EXEC_USE_EXTENSIONS)
            kernel_.caller.read(request.cliprects_ptr, &list, sizeof(list));
        else if (request.flags & I915_EXEC_FENCE_ARRAY)
            list = {{}, request.num_cliprects, request.cliprects_ptr};
        auto points =
            kernel_.caller.read_array<uint64_t>(list.values_ptr, list.values_ptr ? list.fence_count : 0);
        points.resize(list.fence_count);
        std::vector<Fence> fences;
        for (const auto& fence :
             kernel_.caller.read_array<drm_i915_gem_exec_fence>(list.handles_ptr, list.fence_count))
            fences.push_back({fence, points[fences.size()]});
        return fences;
    }

    void serve(drm_i915_gem_execbuffer2& request) {
        constexpr uint64_t kKnownFlags = I915_EXEC_RING_MASK | I915_EXEC_NO_RELOC | I915_EXEC_HANDLE_LUT |
                                         I915_EXEC_BATCH_FIRST | I915_EXEC_FENCE_ARRAY |
                                         I915_EXEC_USE_EXTENSIONS;
        const auto engines = contexts_.find(request.rsvd1);
        if (request.flags & ~kKnownFlags || engines == contexts_.end() || !request.buffer_count)
            fault("a submit has unknown flags, an unknown context or no buffers");
        std::vector<Mapping> mappings;
        for (const auto& object :
             kernel_.caller.read_array<drm_i915_gem_exec_object2>(request.buffers_ptr, request.buffer_count))
            mappings.push_back(pin(object));
        const Mapping batch = request.flags & I915_EXEC_BATCH_FIRST ? mappings.front() : mappings.back();
        if ((request.batch_start_offset | request.batch_len) % sizeof(uint64_t) ||
            uint64_t{request.batch_start_offset} + request.batch_len > batch.size)
            fault("a batch is not whole pairs of words inside its buffer");
        std::shared_ptr<Context>& context = engines->second[request.flags & I915_EXEC_RING_MASK];
        if (!context)
            context = std::make_shared<Context>();
        const std::vector<Fence> fences = fences_of(request);
        for (const auto& [fence, point] : fences)
            kernel_.depend_on(fence.flags & I915_EXEC_FENCE_WAIT ? fence.handle : 0, point);
        const uint64_t job = kernel_.queue(
            std::make_unique<BatchJob>(context, kernel_.usage, batch.address + request.batch_start_offset),
            Memory::of(std::move(mappings)));
        for (const auto& [fence, point] : fences)
            kernel_.signal_after(fence.flags & I915_EXEC_FENCE_SIGNAL ? fence.handle : 0, job, point);
    }

    Kernel& kernel_;
    std::map<uint32_t, std::map<uint32_t, std::shared_ptr<Context>>> contexts_; // by id, then by engine
    uint32_t next_id_ = 1;
};

std::unique_ptr<Model> create_model(Kernel& kernel) {
    return std::make_unique<IntelModel>(kernel);
}

} // namespace

} // namespace tepui::intel::model

namespace tepui::virtual_gpu {

using namespace intel::model;
extern const Gpu intel_gpu = {"intel", "i915",     1, 6, nullptr, create_model, {kVendor, kDevice, kRevision},
                              true,    kMemorySize};

} // namespace tepui::virtual_gpu
