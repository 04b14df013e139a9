#pragma once

#include "gl/dispatch/types.h"
#include "tepui/resources.h"

namespace tepui::gl {

class Context;

// A place in what another API has exported, for EXT_memory_object.
struct ImportedMemory {
    // Throws GL_INVALID_VALUE unless so many bytes follow it.
    void check_room(uint64_t size) const;

    Ref<hal::Memory> memory;
    uint64_t offset = 0;
};

// Throws unless the memory object has imported something.
ImportedMemory imported_memory(const Context& context, GLuint name, uint64_t offset);

} // namespace tepui::gl
