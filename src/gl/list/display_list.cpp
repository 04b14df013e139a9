#include "gl/context/objects.h"
#include "gl/context/scoped.h"
#include "gl/fixed/compatibility.h"
#include "gl/pixel/client_pixels.h"

namespace tepui::gl {
namespace {

std::vector<uint32_t> read_names(GLsizei count, GLenum type, const uint8_t* bytes) {
    std::vector<uint32_t> names(count);
    if (type <= GL_FLOAT) {
        const ClientPixels indices{client_format(GL_COLOR_INDEX, type), {static_cast<uint32_t>(count)}};
        indices.read_indices(bytes, names.data());
        return names;
    }
    for (uint32_t& name : names) {
        for (unsigned byte = 0; byte < list_name_size(type); ++byte)
            name = name << 8 | *bytes++;
    }
    return names;
}

} // namespace

unsigned list_name_size(GLenum type) {
    constexpr unsigned kSizes[] = {1, 1, 2, 2, 4, 4, 4, 2, 3, 4}; // from GL_BYTE to GL_4_BYTES
    return type - GL_BYTE < std::size(kSizes) ? kSizes[type - GL_BYTE] : 0;
}

// An error does not stop the list.
void run_command(Context& context, const ListCommand& command) try {
    context.running = command.slot;
    Function function = running_table(context)[command.slot];
    if (!function)
        function = find_absent_function(context);
    if (!command.has_pixels)
        return command.replay(context, function, command);
    const ScopedValue store(context.unpack, {.alignment = 1});
    const ScopedValue buffer(context.unpack_buffer, nullptr);
    command.replay(context, function, command);
} catch (const Error& error) {
    report_error(context, error);
}

void api::NewList(Context& context, GLuint name, GLenum mode) {
    ListState& lists = context.compatibility->lists;
    if (name == 0)
        invalid_value("the name is zero");
    if (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE)
        invalid_enum("mode", mode);
    if (lists.open)
        invalid_operation("list %u is open", lists.open->name);
    if (lists.table.empty())
        make_recording_table(lists, context.execute_table);
    lists.open = make_ref<DisplayList>(name);
    lists.mode = mode;
    lists.is_recording = true;
    choose_dispatch_table(context);
}

void api::EndList(Context& context) {
    ListState& lists = context.compatibility->lists;
    if (!lists.open || context.compatibility->immediate.is_active)
        invalid_operation("no list is open, or a primitive is");
    compile_vertex_commands(context);
    context.shared->display_lists.insert(lists.open);
    lists.open = nullptr;
    lists.mode = 0;
    lists.is_recording = false;
    choose_dispatch_table(context);
}

void api::CallList(Context& context, GLuint name) {
    ListState& lists = context.compatibility->lists;
    const DisplayList* list = context.shared->display_lists.find(name);
    if (!list || lists.depth == kMaxListNesting)
        return;
    const ScopedValue depth(lists.depth, lists.depth + 1);
    for (const ListCommand* command : list->commands)
        run_command(context, *command);
}

void api::CallLists(Context& context, GLsizei n, GLenum type, const void* names) {
    check_not_negative("n", n);
    if (list_name_size(type) == 0)
        invalid_enum("type", type);
    const GLuint base = context.state.list_base;
    for (const uint32_t name : read_names(names ? n : 0, type, static_cast<const uint8_t*>(names)))
        CallList(context, base + name);
}

void api::ListBase(Context& context, GLuint base) {
    context.state.list_base = base;
}

GLuint api::GenLists(Context& context, GLsizei range) {
    check_not_negative("the range", range);
    return create_range(context.shared->display_lists, range);
}

void api::DeleteLists(Context& context, GLuint first, GLsizei range) {
    check_not_negative("the range", range);
    context.shared->display_lists.erase_range(first, range);
}

GLboolean api::IsList(Context& context, GLuint name) {
    return context.shared->display_lists.find(name) != nullptr;
}

} // namespace tepui::gl
