#pragma once

namespace tepui::gl {

class Context;

// Gives each subroutine uniform of the programs in use the first function that it may hold.
void reset_subroutines(Context& context);

} // namespace tepui::gl
