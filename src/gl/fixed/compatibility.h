#pragma once

#include "gl/context/context.h"
#include "gl/fixed/evaluator.h"
#include "gl/fixed/render_mode.h"
#include "gl/list/display_list.h"
#include "gl/state/attribute_stack.h"
#include "gl/vertex/immediate.h"

namespace tepui::gl {

constexpr unsigned kPixelMapCount = GL_PIXEL_MAP_A_TO_A - GL_PIXEL_MAP_I_TO_I + 1;

// The state of a context that few files need.
struct Compatibility {
    Compatibility() { pixel_maps.fill({0}); }

    std::vector<float>& pixel_map(GLenum map) { return pixel_maps[map - GL_PIXEL_MAP_I_TO_I]; }

    std::array<std::vector<float>, kPixelMapCount> pixel_maps;
    EvaluatorMaps evaluator_maps;
    Immediate immediate;
    ListState lists;
    RenderModeState render_mode;
    std::vector<SavedAttributes> attribute_stack;
    std::vector<SavedClientAttributes> client_attribute_stack;
};

// The table that runs commands now, which differs between glBegin and glEnd.
inline const Function* running_table(const Context& context) {
    const Immediate& immediate = context.compatibility->immediate;
    return (immediate.is_active ? immediate.table : context.execute_table).data();
}

// After glBegin, glEnd, glNewList or glEndList.
inline void choose_dispatch_table(Context& context) {
    const ListState& lists = context.compatibility->lists;
    context.dispatch = lists.open ? lists.table.data() : running_table(context);
}

} // namespace tepui::gl
