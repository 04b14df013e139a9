#include "gl/program/executable.h"

#include "gl/command/stream.h"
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

Executable& select_compute_executable(Context&) {
    invalid_operation("no compute shader is in use");
}

void set_constants(Context& context, Executable& executable, hal::BindPoint point, bool read_state) {
    for (const BuiltinConstant& constant :
         std::span(executable.builtin_constants).first(read_state ? executable.builtin_constants.size() : 0))
        read_builtin_uniform(context, constant.source, executable.constants.data() + constant.offset);
    if (!executable.constants.empty())
        context.stream.encoder().set_constants(point, 0, executable.constants);
}

CaptureSource find_capture_source(Context& context) {
    return {context.programs.current.get()};
}

} // namespace tepui::gl
