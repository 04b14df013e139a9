#pragma once

#include "gl/context/name_table.h"
#include "gl/dispatch/table.h"
#include "gl/list/capture.h"
#include "gl/vertex/immediate.h"

namespace tepui::gl {

class Context;

// The start of a recorded call. Its arguments follow.
struct ListCommand {
    void (*replay)(Context& context, Function function, const ListCommand& command);
    uint16_t slot;
    bool has_pixels; // which were unpacked as they were recorded
};

// What some vertex commands in a row have become.
class ListGeometry : public RefCounted {
public:
    virtual void run(Context& context) const = 0;
};

class DisplayList : public Object {
public:
    using Object::Object;

    std::vector<const ListCommand*> commands;
    std::vector<Ref<ListGeometry>> geometry;
    Arena arena;
};

struct ListState {
    Ref<DisplayList> open;
    GLenum mode = 0;
    bool is_recording = false;                  // a list is open, and no command is being run from it
    unsigned depth = 0;                         // of the lists that are running
    DispatchTable table;                        // functions that lists do not hold keep their place in it
    std::vector<ListedFunction> functions;      // by slot
    std::vector<VertexCommand> vertex_commands; // since the last command of another kind
};

void make_recording_table(ListState& lists, const DispatchTable& execute);

void run_command(Context& context, const ListCommand& command);

void record_vertex_command(Context& context, const VertexCommand& command);
// Puts those that have been recorded into the open list.
void compile_vertex_commands(Context& context);
void append_geometry(Context& context, Ref<ListGeometry> geometry);

// The size of each name of glCallLists, or zero for a wrong type.
unsigned list_name_size(GLenum type);

} // namespace tepui::gl
