#include "compiler/lower/io_slots.h"

#include "compiler/analysis/derefs.h"

namespace tepui::compiler {

using namespace ir;

std::optional<IoSlot> io_slot(const Variable& variable, const Deref* vector) {
    // Arrays of built-in scalars are packed; each element of another array starts a location.
    if (variable.builtin != Builtin::None)
        return IoSlot{builtin_location(variable.builtin) * kMaxComponents +
                      position_in_variable(vector, &Type::scalar_count)};
    if (variable.location < 0)
        return std::nullopt;
    const uint32_t location = variable.location + position_in_variable(vector, &Type::location_count);
    if (location >= kGenericLocations)
        return std::nullopt;
    return IoSlot{location * kMaxComponents + variable.component};
}

} // namespace tepui::compiler
