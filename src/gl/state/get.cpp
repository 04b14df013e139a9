#include "compiler/glsl/compile.h"
#include "gl/context/objects.h"
#include "gl/fixed/compatibility.h"
#include "gl/fixed/matrix.h"
#include "gl/framebuffer/surface.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/operations.h"
#include "gl/pixel/transfer.h"
#include "gl/program/compiled_shader.h"
#include "gl/state/enable.h"
#include "gl/vertex/vertex_array.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using hal::Aspect;

Value box_value(const Box& box) {
    return std::array{box.x, box.y, box.width, box.height};
}

Value first_three(const Vec4& value) {
    return Vec3{value[0], value[1], value[2]};
}

Value mask_value(uint8_t mask) {
    return std::array{mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1};
}

unsigned bits(const Context& context, Aspect aspect, GLenum component) {
    return describe_draw_image(context, aspect).channel(component).bits;
}

GLint stencil_reference(const Context& context, const StencilFace& face) {
    return std::clamp(face.reference, 0, (1 << bits(context, Aspect::Stencil, GL_STENCIL)) - 1);
}

unsigned samples(const Context& context) {
    const uint32_t count = framebuffer_samples(context, *context.draw_framebuffer);
    return count > 1 ? count : 0;
}

unsigned coordinate_unit(Context& context) {
    active_fixed_unit(context);
    return context.state.texture.active_unit;
}

std::optional<Value> find_in_table(Context& context, GLenum name) {
    const State& state = context.state;
    const hal::Capabilities& capabilities = context.capabilities;
    const auto& current = state.current.attributes;
    const RasterPosition& raster = state.current.raster;
    const auto& [front, back] = state.stencil.faces;
    const EvaluatorGrid& curve = state.evaluator.curve;
    const auto& patch = state.evaluator.patch;
    const RenderModeState& render_mode = context.compatibility->render_mode;
    switch (name) {
#define GET(token, ...)                                                                                      \
    case token:                                                                                              \
        return Value(__VA_ARGS__);
#define GET_NORMALIZED(token, ...) GET(token, Value::normalized(__VA_ARGS__))
#include "gl/state/get.def"
#undef GET
#undef GET_NORMALIZED
    default: return {};
    }
}

// The names that come in families.
std::optional<Value> find_in_families(Context& context, GLenum name) {
    if (const GLint* value = find_pixel_store(context, name))
        return *value;
    if (const auto hint = std::ranges::find(kHints, name); hint != kHints.end())
        return context.state.hints[hint - kHints.begin()];
    if (name - GL_DRAW_BUFFER0 < max_color_attachments(context))
        return context.draw_framebuffer->draw_buffers[name - GL_DRAW_BUFFER0];
    for (const Ref<Texture>& texture : context.texture_units[context.state.texture.active_unit]) {
        if (name == describe(texture->target).binding)
            return texture->name;
    }
    if (const std::optional<Value> value = named_array_parameter(context, name))
        return value;
    return pixel_transfer_parameter(context, name);
}

Value find_value(Context& context, GLenum name) {
    if (const std::optional<bool> on = is_enabled(context, name))
        return *on;
    std::optional<Value> value;
    if (context.profile.knows(name))
        value = find_in_table(context, name);
    if (!value && context.profile.knows(name))
        value = find_in_families(context, name);
    if (!value)
        invalid_enum("name of state", name);
    return *value;
}

template <typename T>
void get(Context& context, GLenum name, T* values) {
    if (name != GL_COMPRESSED_TEXTURE_FORMATS)
        return find_value(context, name).store(values);
    for (const GLenum format : compressed_formats(context.profile))
        Value(format).store(values ? values++ : nullptr);
}

} // namespace

void api::GetBooleanv(Context& context, GLenum name, GLboolean* values) {
    get(context, name, values);
}

void api::GetIntegerv(Context& context, GLenum name, GLint* values) {
    get(context, name, values);
}

void api::GetInteger64v(Context& context, GLenum name, GLint64* values) {
    get(context, name, values);
}

void api::GetFloatv(Context& context, GLenum name, GLfloat* values) {
    get(context, name, values);
}

void api::GetDoublev(Context& context, GLenum name, GLdouble* values) {
    get(context, name, values);
}

} // namespace tepui::gl
