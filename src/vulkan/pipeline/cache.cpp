#include "vulkan/pipeline/cache.h"

#include "compiler/ir/serialize.h"

#include <xxhash.h>

namespace tepui::vk {
namespace {

// A cache's data is Vulkan's header, and then one of these before each serialised shader.
struct EntryHeader {
    Digest key;
    uint64_t size;
    uint64_t checksum; // of the shader and the key
};

uint64_t checksum(const Digest& key, std::span<const uint8_t> shader) {
    return XXH3_64bits_withSeed(shader.data(), shader.size(), XXH3_64bits(key.data(), key.size()));
}

} // namespace

PipelineCache::PipelineCache(Device& device, const VkPipelineCacheCreateInfo& info) {
    const VkPhysicalDeviceProperties properties = device.physical.properties();
    header_.vendorID = properties.vendorID;
    header_.deviceID = properties.deviceID;
    std::ranges::copy(properties.pipelineCacheUUID, header_.pipelineCacheUUID);
    const std::span data(static_cast<const uint8_t*>(info.pInitialData), info.initialDataSize);
    if (data.size() >= sizeof(header_) && std::memcmp(data.data(), &header_, sizeof(header_)) == 0)
        load(data.subspan(sizeof(header_)));
}

// Nothing after a damaged entry can be trusted to start where it seems to.
void PipelineCache::load(std::span<const uint8_t> data) {
    for (EntryHeader entry; data.size() >= sizeof(entry); data = data.subspan(entry.size)) {
        std::memcpy(&entry, data.data(), sizeof(entry));
        data = data.subspan(sizeof(entry));
        if (entry.size > data.size() || entry.checksum != checksum(entry.key, data.first(entry.size)))
            return;
        entries_.try_emplace(entry.key, data.begin(), data.begin() + static_cast<ptrdiff_t>(entry.size));
    }
}

std::unique_ptr<ir::Shader> PipelineCache::find(const Digest& key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : ir::deserialize(found->second);
}

void PipelineCache::insert(const Digest& key, const ir::Shader& shader) {
    std::vector<uint8_t> bytes = ir::serialize(shader);
    const std::lock_guard lock(mutex_);
    entries_.insert_or_assign(key, std::move(bytes));
}

void PipelineCache::merge(PipelineCache& source) {
    const std::scoped_lock lock(mutex_, source.mutex_);
    entries_.insert(source.entries_.begin(), source.entries_.end());
}

VkResult PipelineCache::save(size_t* size, uint8_t* data) {
    const std::lock_guard lock(mutex_);
    const size_t room = data ? *size : SIZE_MAX;
    const auto append = [&](const void* bytes, size_t count) {
        if (data)
            std::memcpy(data + *size, bytes, count);
        *size += count;
    };
    *size = 0;
    if (room < sizeof(header_))
        return VK_INCOMPLETE;
    append(&header_, sizeof(header_));
    for (const auto& [key, shader] : entries_) {
        if (room - *size < sizeof(EntryHeader) + shader.size())
            return VK_INCOMPLETE;
        const EntryHeader entry = {key, shader.size(), data ? checksum(key, shader) : 0};
        append(&entry, sizeof(entry));
        append(shader.data(), shader.size());
    }
    return VK_SUCCESS;
}

VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo* info,
                             const VkAllocationCallbacks* callbacks, VkPipelineCache* cache) {
    return create<PipelineCache>(device, callbacks, cache, *info);
}

void DestroyPipelineCache(VkDevice device, VkPipelineCache cache, const VkAllocationCallbacks* callbacks) {
    destroy<PipelineCache>(device, cache, callbacks);
}

VkResult GetPipelineCacheData(VkDevice, VkPipelineCache cache, size_t* size, void* data) {
    return PipelineCache::from(cache)->save(size, static_cast<uint8_t*>(data));
}

VkResult MergePipelineCaches(VkDevice, VkPipelineCache cache, uint32_t count,
                             const VkPipelineCache* sources) {
    for (VkPipelineCache source : std::span(sources, count)) {
        if (source != cache)
            PipelineCache::from(cache)->merge(*PipelineCache::from(source));
    }
    return VK_SUCCESS;
}

} // namespace tepui::vk
