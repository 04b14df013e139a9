#include "gl/program/executable.h"

#include "gl/command/stream.h"
#include "gl/context/context.h"

#include <algorithm>
#include <bitset>

namespace tepui::gl {

std::optional<unsigned> find_contested_unit(std::span<const TextureSlot> slots) {
    std::bitset<kMaxTextureUnits> used;
    for (const TextureSlot& slot : slots) {
        if (used[slot.unit()]) {
            const TextureSlot& first = *std::ranges::find(slots, slot.unit(), &TextureSlot::unit);
            if (first.target != slot.target || first.shadow != slot.shadow || first.scalar != slot.scalar)
                return slot.unit();
        }
        used[slot.unit()] = true;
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
