#pragma once

namespace tepui::gl {

class Context;

// Whether draws, dispatches, clears and blits have any effect. It waits for the query if need be.
bool passes_render_condition(Context& context);

} // namespace tepui::gl
