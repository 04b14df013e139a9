#pragma once

#include "gl/command/resource.h"
#include "gl/context/name_table.h"

namespace tepui::gl {

class Context;

// Its handle is its name, so that a wrong one can be told.
class Sync : public Object {
public:
    Sync(GLuint sync_name, Step last_step) : Object(sync_name), step(last_step) {}

    const Step step;
};

// Throws GL_INVALID_VALUE.
Sync& checked_sync(const Context& context, GLsync handle);

} // namespace tepui::gl
