#pragma once

#include "gl/context/context.h"

// This changes with each new entry point, so few files should include it.
namespace tepui::gl {

enum class Slot : uint16_t {
#define FUNCTION(name) name,
#include "gl/dispatch/entry_points.def"
    Count
};

// The function in the context's present table, which may record the call or refuse it.
template <typename Signature>
Signature* enter(Context& context, Slot slot) {
    context.running = static_cast<uint16_t>(slot);
    Function function = context.dispatch[context.running];
    if (!function) [[unlikely]]
        function = find_absent_function(context);
    return reinterpret_cast<Signature*>(function);
}

#define DISPATCH(context, name, ...)                                                                         \
    enter<decltype(api::name)>(context, Slot::name)(context __VA_OPT__(, ) __VA_ARGS__)

// Whether the function only converts its arguments for another, through the table.
bool is_conversion(Slot slot);

} // namespace tepui::gl
