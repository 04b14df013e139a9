#pragma once

#include "gl/query/bindings.h"

namespace tepui::gl {

// Whether draws, dispatches, clears and blits have any effect.
inline bool passes_render_condition(const ContextQueries& context) {
    return context.render_condition.value_or(true);
}

} // namespace tepui::gl
