#pragma once

#include "drivers/freedreno/commands.h"
#include "drivers/freedreno/compiler/compile.h"
#include "drm/node.h"

namespace tepui::freedreno {

// The private memory of all lanes, for each size that a lane has had. Shaders of one size share it.
class PrivateMemories final : public RefCounted {
public:
    explicit PrivateMemories(Ref<drm::Node> node) : node_(std::move(node)) {}

    // Throws std::bad_alloc.
    Ref<drm::Buffer> for_lanes_of(uint32_t bytes);
    drm::Node& node() const { return *node_; }

private:
    const Ref<drm::Node> node_;
    std::mutex mutex_;
    std::map<uint32_t, Ref<drm::Buffer>> by_size_;
};

// A program's code for one key, in memory with the groups of state that set it up.
struct Pipeline final : RefCounted {
    struct Stage {
        ShaderStage which;
        Binary binary;
        uint64_t data_address = 0; // of its tables
        uint32_t data_bytes = 0;
    };

    std::vector<Stage> stages; // a compute shader, or a vertex and a fragment shader
    CallCommand setup, capture;
    std::vector<Ref<drm::Buffer>> buffers;

    const Binary& last() const { return stages.back().binary; }
    bool any(bool Binary::*property) const {
        return stages.front().binary.*property || stages.back().binary.*property;
    }
};

class Program final : public Shaders {
public:
    // Throws CompileError.
    Program(PrivateMemories& memories, hal::ProgramDesc desc);

    // Null if this variant exceeds the hardware. Throws std::bad_alloc.
    Ref<Pipeline> pipeline(const VariantKey& key);

    // What its fragment shader does, whatever the state.
    bool depends_on_flip = false, writes_coverage = false, has_second_color = false;
    uint8_t color_outputs = 0, half_outputs = 0;

private:
    Ref<Pipeline> load(std::vector<Pipeline::Stage> stages, const VariantKey& key);

    const Ref<PrivateMemories> memories_;
    std::mutex mutex_;
    Binary first_stage_, plain_fragment_;
    gpu_base::VariantCache<VariantKey, Ref<Pipeline>> pipelines_;
};

// The registers that depend on the code alone.
void set_up_vertex_stage(Commands& commands, const VertexLayout& layout, const Binary& binary);
void set_up_fragment_stage(Commands& commands, const Program& program, const Binary& binary,
                           const VariantKey& key);
void set_up_compute_stage(Commands& commands, const ir::ShaderInfo& info, const Binary& binary);
void set_up_capture(Commands& commands, const VertexLayout& layout, const ir::Shader& shader);
// Of each varying, two bits say what replaces it in a point.
void set_point_coordinates(Commands& commands, const VertexLayout& layout, bool is_flipped);

} // namespace tepui::freedreno
