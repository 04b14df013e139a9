#pragma once

#include "gl/context/name_table.h"
#include "gl/dispatch/table.h"
#include "util/arena.h"

namespace tepui::gl {

class Context;

// The start of a recorded call. Its arguments follow.
struct ListCommand {
    void (*replay)(Context& context, Function function, const ListCommand& command);
    uint16_t slot;
    bool has_pixels; // which were unpacked as they were recorded
};

class DisplayList : public Object {
public:
    using Object::Object;

    std::vector<const ListCommand*> commands;
    Arena arena;
};

struct ListState {
    Ref<DisplayList> open;
    GLenum mode = 0;
    unsigned depth = 0; // of the lists that are running
    DispatchTable table;
};

// The table that records. Functions that lists do not hold keep their place in it.
DispatchTable make_recording_table(const DispatchTable& execute);

void run_command(Context& context, const ListCommand& command);

// The size of each name of glCallLists, or zero for a wrong type.
unsigned list_name_size(GLenum type);

} // namespace tepui::gl
