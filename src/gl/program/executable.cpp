#include "gl/program/executable.h"

#include "gl/command/stream.h"
#include "gl/context/context.h"

namespace tepui::gl {

std::optional<unsigned> find_contested_unit(std::span<const TextureSlot> slots) {
    if (slots.size() < 2)
        return {};
    std::array<const TextureSlot*, kMaxTextureUnits> users{};
    for (const TextureSlot& slot : slots) {
        const TextureSlot* other = std::exchange(users[slot.unit()], &slot);
        if (other &&
            (other->target != slot.target || other->shadow != slot.shadow || other->scalar != slot.scalar))
            return slot.unit();
    }
    return {};
}

void set_constants(Context& context, const Executable& executable, hal::BindPoint point, bool read_state) {
    for (const auto& [values, offset] : executable.constants) {
        if (read_state) {
            for (const BuiltinConstant& constant : values->builtin_constants)
                read_builtin_uniform(context, constant.source, values->constants.data() + constant.offset);
        }
        if (!values->constants.empty())
            context.stream.encoder().set_constants(point, offset, values->constants);
    }
}

} // namespace tepui::gl
