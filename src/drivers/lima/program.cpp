#include "drivers/lima/program.h"

#include "drivers/lima/textures.h"
#include "util/log.h"

namespace tepui::lima {

namespace {

gpu_base::Slice copy_to_gpu(drm::Node& node, std::span<const uint8_t> bytes) {
    const gpu_base::Slice slice{node.allocate(bytes.size())};
    if (!slice.buffer)
        throw std::bad_alloc();
    std::copy(bytes.begin(), bytes.end(), slice.data());
    return slice;
}

uint32_t constant_bytes(const UniformTable& table) {
    uint32_t words = 0;
    for (const WordSet& vector : table) {
        for (const Word& word : vector.members()) {
            if (word.kind != Word::Literal && word.value < kMaxConstantWords)
                words = std::max(words, word.value + 1);
        }
    }
    return words * sizeof(uint32_t);
}

} // namespace

FragmentBinary load(drm::Node& node, FragmentCode code) {
    gpu_base::Slice memory = copy_to_gpu(node, code.bytes);
    return {std::move(code), std::move(memory)};
}

Program::Program(drm::Node& node, hal::ProgramDesc desc)
    : node_(&node), shaders_(std::move(desc)), vertex_memory_(copy_to_gpu(node, shaders_.vertex.bytes)) {
    for (uint32_t location : vertex().attributes)
        attribute_mask |= 1u << location;
    has_flat_inputs = vertex().flat_varyings;
    constants_size = std::max(constant_bytes(vertex().uniforms), constant_bytes(shaders_.fragment.uniforms));
}

const std::optional<FragmentBinary>& Program::fragment(const gles2_tier::State& state) {
    FragmentKey key = Shaders::usual_key();
    key.has_logic_op = has_logic_op(state);
    for (uint32_t slot : shaders_.fragment.textures)
        key.textures[slot] = shader_state(state.textures[slot]);
    return variants_.get(key, [&]() -> std::optional<FragmentBinary> {
        try {
            return load(*node_, key == Shaders::usual_key() ? shaders_.fragment : shaders_.fragment_for(key));
        } catch (const Unsupported& unsupported) {
            log_message("a draw is skipped: with its state, %s", unsupported.reason.c_str());
            return {};
        }
    });
}

} // namespace tepui::lima
