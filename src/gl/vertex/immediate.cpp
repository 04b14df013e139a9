#include "gl/dispatch/slots.h"
#include "gl/fixed/compatibility.h"
#include "gl/fixed/lighting.h"
#include "gl/framebuffer/framebuffer.h"

#include <algorithm>

namespace tepui::gl {
namespace {

// A batch of this many vertices has nothing more to gain from waiting.
constexpr uint32_t kFullBatch = 1 << 13;

constexpr Slot kSenders[] = {
    Slot::Begin,
    Slot::End,
    Slot::PrimitiveRestartNV,
    Slot::Rectf,
    Slot::ArrayElement,
    Slot::Vertex4f,
    Slot::VertexAttrib4f,
    Slot::VertexAttribI4i,
    Slot::VertexAttribL4d,
    Slot::Color4f,
    Slot::SecondaryColor3f,
    Slot::Normal3f,
    Slot::FogCoordf,
    Slot::Indexf,
    Slot::EdgeFlag,
    Slot::EdgeFlagv,
    Slot::TexCoord4f,
    Slot::MultiTexCoord4f,
    Slot::Materialf,
    Slot::Materialfv,
    Slot::Materiali,
    Slot::Materialiv,
};

constexpr Slot kOthersAllowedInside[] = {
    Slot::CallList, Slot::CallLists, Slot::EvalCoord1f, Slot::EvalCoord2f, Slot::EvalPoint1, Slot::EvalPoint2,
};

DispatchTable make_table(DispatchTable table) {
    for (unsigned slot = 0; slot < table.size(); ++slot) {
        if (!sends_vertex_commands(slot) && !is_conversion(static_cast<Slot>(slot)) &&
            !std::ranges::count(kOthersAllowedInside, static_cast<Slot>(slot)))
            table[slot] = nullptr;
    }
    return table;
}

void check_active(const Immediate& immediate) {
    if (!immediate.is_active)
        invalid_operation("there was no glBegin");
}

void begin(Context& context, Immediate& immediate, GLenum mode) {
    if (immediate.is_active)
        invalid_operation("there was no glEnd");
    check_primitive_mode(context, mode);
    if (!immediate.is_waiting()) {
        check_complete(context, *context.draw_framebuffer);
        check_assembly_programs(context);
        if (immediate.table.empty())
            immediate.table = make_table(context.execute_table);
    }
    immediate.batch.begin(mode);
    immediate.is_active = true;
    choose_dispatch_table(context);
}

// Whether the shaders of the last draw cannot tell where one glBegin ends and the next starts.
bool has_blind_shaders(const Context& context) {
    const Executable* executable = context.draw.executable.get();
    return is_rendering(context) && executable && !executable->numbers_primitives;
}

// Returns false after an error, which it reports.
bool draw_waiting(Context& context, Immediate& immediate) {
    VertexBatch& batch = immediate.batch;
    bool is_drawn = true;
    try {
        const bool joins =
            batch.primitives().size() > 1 &&
            (can_join_primitives(context) || (immediate.drawn_mode && has_blind_shaders(context)));
        if (joins)
            immediate.joined.assign(context, batch.primitives());
        const auto address = [&](unsigned attribute) -> const void* {
            return batch.values(attribute).data();
        };
        draw_batch(context, {nullptr, batch.attributes(), address, immediate.joined.indices.data()},
                   joins ? immediate.joined.runs : batch.primitives());
    } catch (...) {
        report_exception(context);
        is_drawn = false;
    }
    batch.clear();
    return is_drawn;
}

// With shaders, a draw has many errors, which must not come late.
void end(Context& context, Immediate& immediate) {
    check_active(immediate);
    immediate.batch.end();
    immediate.is_active = false;
    const GLenum mode = immediate.batch.primitives().back().mode;
    if (immediate.batch.size() >= kFullBatch || context.compatibility->lists.open)
        return flush_immediate(context);
    if (!uses_shaders(context) || immediate.drawn_mode == mode)
        return;
    immediate.drawn_mode = draw_waiting(context, immediate) ? std::optional(mode) : std::nullopt;
    choose_dispatch_table(context);
}

void set_attribute(Context& context, Immediate& immediate, unsigned attribute, const Vec4& value) {
    if (immediate.is_active && (attribute == kPositionAttribute || attribute == 0))
        return immediate.batch.add_vertex(value);
    if (attribute == kPositionAttribute)
        return;
    Vec4& current = context.state.current.attributes[attribute];
    immediate.batch.change(attribute, current, value);
    current = value;
    context.dirty.set(Dirty::VertexArrays);
    if (attribute == kColorAttribute)
        track_color_material(context);
}

void set_material(Context& context, Immediate& immediate, unsigned attribute, const Vec4& value) {
    flush_immediate(context);
    Vec4& current = material_value(context.state.lighting, attribute - kFirstMaterialAttribute);
    immediate.batch.change(attribute, current, value);
    context.update(current, value, Dirty::BuiltinUniforms);
    track_color_material(context);
}

} // namespace

bool sends_vertex_commands(unsigned slot) {
    return std::ranges::count(kSenders, static_cast<Slot>(slot));
}

void run_vertex_command(Context& context, const VertexCommand& command) {
    Immediate& immediate = context.compatibility->immediate;
    if (command.kind < kFirstMaterialAttribute)
        return set_attribute(context, immediate, command.kind, command.value);
    switch (command.kind) {
    case VertexCommand::kBegin: return begin(context, immediate, command.mode);
    case VertexCommand::kEnd: return end(context, immediate);
    case VertexCommand::kRestart: check_active(immediate); return immediate.batch.restart();
    default: return set_material(context, immediate, command.kind, command.value);
    }
}

void send_vertex_command(Context& context, const VertexCommand& command) {
    if (context.compatibility->lists.is_recording) [[unlikely]]
        record_vertex_command(context, command);
    else
        run_vertex_command(context, command);
}

void set_current_attribute(Context& context, unsigned attribute, const Vec4& value) {
    send_vertex_command(context, {.kind = attribute, .value = value});
}

void flush_immediate(Context& context) {
    Immediate& immediate = context.compatibility->immediate;
    if (!immediate.is_waiting() || immediate.is_active)
        return;
    if (!immediate.batch.primitives().empty())
        draw_waiting(context, immediate);
    immediate.drawn_mode.reset();
    choose_dispatch_table(context);
}

Function find_absent_function(Context& context) {
    flush_immediate(context);
    const Function function = running_table(context)[context.running];
    if (!function)
        refuse_call(context);
    return function;
}

void api::Begin(Context& context, GLenum mode) {
    send_vertex_command(context, {VertexCommand::kBegin, mode});
}

void api::End(Context& context) {
    send_vertex_command(context, {VertexCommand::kEnd});
}

void api::PrimitiveRestartNV(Context& context) {
    send_vertex_command(context, {VertexCommand::kRestart});
}

void api::Vertex4f(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    set_current_attribute(context, kPositionAttribute, {x, y, z, w});
}

void api::VertexAttrib4f(Context& context, GLuint index, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    check_generic_attribute(context, index);
    set_current_attribute(context, index, {x, y, z, w});
}

void api::Rectf(Context& context, GLfloat x1, GLfloat y1, GLfloat x2, GLfloat y2) {
    Begin(context, GL_POLYGON);
    for (const auto& [x, y] : {std::pair{x1, y1}, {x2, y1}, {x2, y2}, {x1, y2}})
        Vertex4f(context, x, y, 0, 1);
    End(context);
}

} // namespace tepui::gl
