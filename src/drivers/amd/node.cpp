#include "drivers/amd/node.h"

#include "drivers/amd/compiler/abi.h"

#include <algorithm>
#include <amdgpu_drm.h>

namespace tepui::amd {

namespace {

// The revisions of Navi 21, the one chip that is gfx1030.
constexpr uint32_t kFirstRevision = 0x28, kEndRevision = 0x32;
constexpr uint64_t kMostMemory = uint64_t{3} << 30;
constexpr uint32_t kNsPerMillisecond = 1'000'000;

uint64_t pointer_to(const auto& object) {
    return reinterpret_cast<uintptr_t>(&object);
}

} // namespace

Node::Node(int fd) : Gpu(fd, join(0, kAddressHigh), join(0, kAddressHigh + 1)) {}

template <typename Answer>
bool Node::ask(uint32_t question, Answer& answer) const {
    drm_amdgpu_info request{
        .return_pointer = pointer_to(answer), .return_size = sizeof(answer), .query = question};
    return ioctl(DRM_IOCTL_AMDGPU_INFO, &request) == 0;
}

bool Node::open(std::string& error) {
    drm_amdgpu_info_device device{};
    drm_amdgpu_memory_info memory{};
    drm_amdgpu_ctx context{.in = {.op = AMDGPU_CTX_OP_ALLOC_CTX}};
    if (!ask(AMDGPU_INFO_DEV_INFO, device) || device.family != AMDGPU_FAMILY_NV ||
        device.external_rev < kFirstRevision || device.external_rev >= kEndRevision)
        error = "the GPU is not a Navi 21 (gfx1030)";
    else if (!ask(AMDGPU_INFO_MEMORY, memory) || ioctl(DRM_IOCTL_AMDGPU_CTX, &context) != 0)
        error = "the kernel gives no context";
    else {
        context_ = context.out.alloc.ctx_id;
        backend_count = device.num_rb_pipes;
        tick_ns = kNsPerMillisecond / device.gpu_counter_freq;
        memory_size = std::min<uint64_t>(memory.gtt.usable_heap_size, kMostMemory);
    }
    return context_;
}

uint64_t Node::clock() const {
    uint64_t ticks = 0;
    ask(AMDGPU_INFO_TIMESTAMP, ticks);
    return ticks * tick_ns;
}

// The host's view of all memory is coherent, so it is system memory.
uint32_t Node::create_object(uint64_t size) {
    drm_amdgpu_gem_create request{.in = {.bo_size = size, .domains = AMDGPU_GEM_DOMAIN_GTT}};
    return ioctl(DRM_IOCTL_AMDGPU_GEM_CREATE, &request) == 0 ? request.out.handle : 0;
}

std::optional<drm::Placement> Node::locate(uint32_t handle) {
    drm_amdgpu_gem_mmap request{.in = {handle}};
    if (ioctl(DRM_IOCTL_AMDGPU_GEM_MMAP, &request) != 0)
        return std::nullopt;
    return drm::Placement{request.out.addr_ptr};
}

bool Node::change_mapping(const drm::BufferObject& object, uint32_t operation) {
    drm_amdgpu_gem_va request{.handle = object.handle,
                              .operation = operation,
                              .flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |
                                       AMDGPU_VM_PAGE_EXECUTABLE,
                              .va_address = object.placement.address,
                              .map_size = object.size};
    return ioctl(DRM_IOCTL_AMDGPU_GEM_VA, &request) == 0;
}

bool Node::map_at_address(const drm::BufferObject& object) {
    return change_mapping(object, AMDGPU_VA_OP_MAP);
}

void Node::unmap_from_address(const drm::BufferObject& object) {
    change_mapping(object, AMDGPU_VA_OP_UNMAP);
}

int Node::submit(const vulkan_tier::Commands& commands, uint32_t sync_object, const Residents& residents) {
    std::vector<drm_amdgpu_bo_list_entry> entries;
    for (const auto& [handle, object] : residents)
        entries.push_back({handle});
    const drm_amdgpu_bo_list_in list{.bo_number = static_cast<uint32_t>(entries.size()),
                                     .bo_info_size = sizeof(entries[0]),
                                     .bo_info_ptr = pointer_to(entries[0])};
    const drm_amdgpu_cs_chunk_ib buffer{
        .va_start = commands.address, .ib_bytes = commands.bytes, .ip_type = AMDGPU_HW_IP_GFX};
    const auto chunk = [](uint32_t id, const auto& data) {
        return drm_amdgpu_cs_chunk{id, sizeof(data) / 4, pointer_to(data)};
    };
    const drm_amdgpu_cs_chunk chunks[] = {chunk(AMDGPU_CHUNK_ID_BO_HANDLES, list),
                                          chunk(AMDGPU_CHUNK_ID_IB, buffer),
                                          chunk(AMDGPU_CHUNK_ID_SYNCOBJ_OUT, sync_object)};
    const uint64_t pointers[] = {pointer_to(chunks[0]), pointer_to(chunks[1]), pointer_to(chunks[2])};
    drm_amdgpu_cs request{
        .in = {.ctx_id = context_, .num_chunks = std::size(chunks), .chunks = pointer_to(pointers)}};
    return ioctl(DRM_IOCTL_AMDGPU_CS, &request);
}

} // namespace tepui::amd
