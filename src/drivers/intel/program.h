#pragma once

#include "drivers/intel/compiler/compile.h"
#include "drivers/intel/packing.h"
#include "drivers/vulkan_tier/encoder.h"
#include "drm/node.h"

namespace tepui::intel {

constexpr uint32_t kConstantSpaceBytes = 32 << 10; // at the start of the URB
constexpr uint32_t kStateAlignment = 64;

// A stage's code in the GPU's memory.
class LoadedStage final : public RefCounted, public CompiledStage {
public:
    // Throws std::bad_alloc if there is no memory.
    LoadedStage(drm::Node& node, CompiledStage compiled);

    std::vector<uint32_t> code_addresses; // by kernel
    uint64_t constant_data_address = 0, scratch_address = 0;
    uint32_t scratch_size = 0; // as packets give it
    // What its pushed ranges and its binding table are made from.
    Flags<vulkan_tier::DirtyBinding> pushed_from, table_from;

private:
    Ref<drm::Buffer> code_, scratch_;
};

class Program final : public vulkan_tier::Program {
public:
    // Throws CompileError.
    Program(drm::Node& node, hal::ProgramDesc desc);

    std::vector<hal::Listing> listings() override { return compiler.listings(); }
    // Null without a fragment shader.
    Ref<LoadedStage> fragment(FragmentKey key);

    const Compiler compiler;
    Ref<LoadedStage> vertex, geometry, compute;
    std::vector<uint32_t> geometry_packets; // the URB, and the stages before the rasteriser
    std::vector<uint32_t> capture_packets;  // none, if it captures nothing
    Capture capture = blank<Capture>();
    Attributes attributes;
    uint32_t viewport_count = 1;
    bool writes_point_size = false, writes_layer = false;
    uint32_t heap_bytes = 0; // the most that the surfaces and samplers of a draw take

private:
    Ref<LoadedStage> load(ir::Stage stage, const FragmentKey& key = {}) const;
    void describe_geometry();
    void describe_captures();
    void describe_attributes();

    const Ref<drm::Node> node_;
    std::mutex mutex_;
    gpu_base::VariantCache<FragmentKey, Ref<LoadedStage>> variants_;
};

} // namespace tepui::intel
