#include "drivers/gles2_tier/encoder.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::gles2_tier {

namespace {

constexpr size_t kBatchCommands = 2048;

} // namespace

void Encoder::reset() {
    recording_.commands.clear();
    recording_.bytes.clear();
    next_ = {};
    layout_ = {};
    buffers_ = {};
    constants_.clear();
    constants_changed_ = true;
}

bool Encoder::wants_submit() const {
    return recording_.commands.size() >= kBatchCommands;
}

size_t Encoder::keep(std::span<const uint8_t> bytes) {
    recording_.bytes.insert(recording_.bytes.end(), bytes.begin(), bytes.end());
    return recording_.bytes.size() - bytes.size();
}

void Encoder::bind_program(hal::BindPoint, hal::Program* program) {
    next_.state.program = static_cast<Program*>(program);
    constants_changed_ = true;
}

void Encoder::set_constants(hal::BindPoint, uint32_t offset, std::span<const uint8_t> bytes) {
    constants_.resize(std::max(constants_.size(), offset + bytes.size()));
    std::ranges::copy(bytes, constants_.begin() + offset);
    constants_changed_ = true;
}

void Encoder::set_slots(hal::BindPoint, ir::ResourceKind kind, uint32_t first,
                        std::span<const hal::Descriptor> descriptors) {
    for (const hal::Descriptor& descriptor : descriptors) {
        if (kind == ir::ResourceKind::Texture && first < kMaxTextures)
            next_.state.textures[first++] = {static_cast<View*>(descriptor.view),
                                             static_cast<Sampler*>(descriptor.sampler)};
    }
}

void Encoder::set_vertex_buffers(uint32_t first, std::span<const hal::VertexBuffer> buffers) {
    std::ranges::copy(buffers, buffers_.begin() + first);
}

void Encoder::set_blend(const hal::BlendState& state) {
    next_.state.blend = state.attachments[0];
    next_.state.logic_op = state.logic_op;
    next_.state.blend_constant = state.constant;
}

void Encoder::draw(const hal::Draw& draw) {
    const Program& program = *next_.state.program;
    if (std::exchange(constants_changed_, false)) {
        next_.constants_size = std::min<size_t>(constants_.size(), program.constants_size);
        next_.constants_offset = keep({constants_.data(), next_.constants_size});
    }
    for (unsigned location : SetBits(program.attribute_mask)) {
        const hal::VertexAttribute& attribute = layout_.attributes[location];
        next_.request.sources[location] = {attribute.format, attribute.offset, buffers_[attribute.buffer]};
    }
    next_.request.draw = draw;
    add(next_);
}

} // namespace tepui::gles2_tier
