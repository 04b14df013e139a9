#pragma once

#include "gl/context/context.h"

namespace tepui::gl {

// For the window system, which may work on a share group that is current on another thread.
inline std::unique_lock<std::recursive_mutex> lock_from_outside(ShareGroup& group) {
    if (!current_context || current_context->shared.get() != &group)
        group.start_locking();
    return std::unique_lock(group.mutex);
}

} // namespace tepui::gl
