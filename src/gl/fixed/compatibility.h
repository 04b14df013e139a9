#pragma once

#include "gl/assembly/state.h"
#include "gl/context/context.h"
#include "gl/draw/emulation.h"
#include "gl/fixed/evaluator.h"
#include "gl/fixed/render_mode.h"
#include "gl/list/display_list.h"
#include "gl/pixel/window_rectangles.h"
#include "gl/state/attribute_stack.h"
#include "gl/vertex/immediate.h"

namespace tepui::gl {

constexpr unsigned kPixelMapCount = GL_PIXEL_MAP_A_TO_A - GL_PIXEL_MAP_I_TO_I + 1;

// The state of a context that few files need.
struct Compatibility {
    Compatibility() { pixel_maps.fill({0}); }

    std::vector<float>& pixel_map(GLenum map) { return pixel_maps[map - GL_PIXEL_MAP_I_TO_I]; }

    std::array<std::vector<float>, kPixelMapCount> pixel_maps;
    AssemblyState assembly;
    EvaluatorMaps evaluator_maps;
    Immediate immediate;
    ListState lists;
    RenderModeState render_mode;
    std::vector<Ref<RefCounted>> host_stages; // the vertex stages that the interpreter has run
    PixelDrawing pixel_drawing;
    Piece piece;
    GLint locked_first = 0; // EXT_compiled_vertex_array only promises what we do not rely on
    GLsizei locked_count = 0;
    std::vector<SavedAttributes> attribute_stack;
    std::vector<SavedClientAttributes> client_attribute_stack;
};

// Whether a program object or a pipeline is in use.
bool uses_shaders(const Context& context);
bool uses_fixed_lighting(const Context& context);
// Throws if a draw would use one that is not valid.
void check_assembly_programs(const Context& context);

// The table that runs commands now, which differs from glBegin until its primitives are drawn.
inline const Function* running_table(const Context& context) {
    const Immediate& immediate = context.compatibility->immediate;
    return (immediate.is_waiting() ? immediate.table : context.execute_table).data();
}

// After glBegin, glEnd, glNewList or glEndList.
inline void choose_dispatch_table(Context& context) {
    const ListState& lists = context.compatibility->lists;
    context.dispatch = lists.open ? lists.table.data() : running_table(context);
}

} // namespace tepui::gl
