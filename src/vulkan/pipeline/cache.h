#pragma once

#include "compiler/ir/shader.h"
#include "util/digest.h"
#include "vulkan/device.h"

#include <map>

namespace tepui::vk {

// Prepared shaders, by a digest of all that they were made from. Any number of threads may use it at once.
class PipelineCache : public Object<PipelineCache, VkPipelineCache> {
public:
    // Takes what is intact of the initial data.
    PipelineCache(Device& device, const VkPipelineCacheCreateInfo& info);

    // Null if there is none.
    std::unique_ptr<ir::Shader> find(const Digest& key);
    void insert(const Digest& key, const ir::Shader& shader);
    void merge(PipelineCache& source);
    VkResult save(size_t* size, uint8_t* data);

private:
    void load(std::span<const uint8_t> data);

    VkPipelineCacheHeaderVersionOne header_ = {sizeof(header_), VK_PIPELINE_CACHE_HEADER_VERSION_ONE};
    std::mutex mutex_;
    std::map<Digest, std::vector<uint8_t>> entries_;
};

} // namespace tepui::vk
