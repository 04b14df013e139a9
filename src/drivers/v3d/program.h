#pragma once

#include "drivers/gpu_base/variant_cache.h"
#include "drivers/v3d/compiler/compile.h"
#include "drivers/vulkan_tier/small_memory.h"

#include <mutex>

namespace tepui::v3d {

// A kernel in the GPU's memory, with its table after its code.
struct Binary final : RefCounted {
    Kernel kernel;
    Ref<hal::Memory> memory;
    uint32_t code = 0, table = 0;
};

struct VertexBinaries {
    Ref<Binary> coordinate, vertex;
};

class Program final : public vulkan_tier::Program {
public:
    // Throws CompileError.
    Program(Ref<drm::Node> node, Ref<vulkan_tier::SmallMemory> small_memory, hal::ProgramDesc desc);

    std::vector<hal::Listing> listings() override { return compiler.listings(); }

    // Null for a variant that exceeds the hardware. They throw std::bad_alloc.
    VertexBinaries vertex(const VertexKey& key);
    Ref<Binary> fragment(const FragmentKey& key);
    Ref<Binary> compute(const ImageKeys& images);

    const Compiler compiler;

private:
    Ref<Binary> upload(FunctionRef<Kernel()> compile) const;

    const Ref<drm::Node> node_;
    const Ref<vulkan_tier::SmallMemory> small_memory_;
    std::mutex mutex_;
    gpu_base::VariantCache<VertexKey, VertexBinaries> vertex_;
    gpu_base::VariantCache<FragmentKey, Ref<Binary>> fragment_;
    gpu_base::VariantCache<ImageKeys, Ref<Binary>> compute_;
};

} // namespace tepui::v3d
