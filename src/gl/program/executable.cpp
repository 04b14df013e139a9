#include "gl/program/executable.h"

#include "gl/context/context.h"
#include "gl/program/objects.h"

namespace tepui::gl {

std::optional<unsigned> find_contested_unit(std::span<const SamplerSlot> slots) {
    std::array<const SamplerSlot*, kMaxTextureUnits> users{};
    for (const SamplerSlot& slot : slots) {
        const SamplerSlot* other = slot.active ? std::exchange(users[slot.unit], &slot) : nullptr;
        if (other && (other->target != slot.target || other->shadow != slot.shadow))
            return slot.unit;
    }
    return {};
}

Executable* select_executable(Context& context) {
    const Program* program = current_program(context);
    if (!context.profile.is_compatibility())
        return program && program->linked->program ? program->linked.get() : nullptr;

    Ref<Executable>& without_shaders = context.programs.without_shaders;
    if (!program && !without_shaders) {
        std::string log;
        without_shaders = LinkedProgram::link(context, {}, {}, log);
    }
    LinkedProgram& linked = program ? *program->linked : static_cast<LinkedProgram&>(*without_shaders);
    if (linked.select_variant(context))
        context.draw.executable = nullptr;
    return &linked;
}

} // namespace tepui::gl
