#include "gl/context/objects.h"
#include "gl/debug/output.h"
#include "gl/fixed/compatibility.h"
#include "gl/state/value.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {
namespace {

// The tokens of one array. GL_NONE is a query that it does not have.
struct NamedArray {
    unsigned attribute;
    GLenum token, size, type, stride, buffer, pointer;
};

#define NAMED_ARRAY(attribute, name, size, type)                                                             \
    { attribute, name, size, type, name##_STRIDE, name##_BUFFER_BINDING, name##_POINTER }
constexpr NamedArray kNamedArrays[] = {
    NAMED_ARRAY(kPositionAttribute, GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE),
    NAMED_ARRAY(kNormalAttribute, GL_NORMAL_ARRAY, GL_NONE, GL_NORMAL_ARRAY_TYPE),
    NAMED_ARRAY(kColorAttribute, GL_COLOR_ARRAY, GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE),
    NAMED_ARRAY(kSecondaryColorAttribute, GL_SECONDARY_COLOR_ARRAY, GL_SECONDARY_COLOR_ARRAY_SIZE,
                GL_SECONDARY_COLOR_ARRAY_TYPE),
    NAMED_ARRAY(kFogCoordAttribute, GL_FOG_COORD_ARRAY, GL_NONE, GL_FOG_COORD_ARRAY_TYPE),
    NAMED_ARRAY(kColorIndexAttribute, GL_INDEX_ARRAY, GL_NONE, GL_INDEX_ARRAY_TYPE),
    NAMED_ARRAY(kEdgeFlagAttribute, GL_EDGE_FLAG_ARRAY, GL_NONE, GL_NONE),
    NAMED_ARRAY(kFirstTexCoordAttribute, GL_TEXTURE_COORD_ARRAY, GL_TEXTURE_COORD_ARRAY_SIZE,
                GL_TEXTURE_COORD_ARRAY_TYPE),
};

// The layouts of glInterleavedArrays, from GL_V2F on: the components of each array, which follow in this
// order.
struct Interleaving {
    GLint texture_coords, byte_colors, float_colors, normals, positions;
};
constexpr Interleaving kInterleavings[] = {
    {0, 0, 0, 0, 2}, {0, 0, 0, 0, 3}, {0, 4, 0, 0, 2}, {0, 4, 0, 0, 3}, {0, 0, 3, 0, 3},
    {0, 0, 0, 3, 3}, {0, 0, 4, 3, 3}, {2, 0, 0, 0, 3}, {4, 0, 0, 0, 4}, {2, 4, 0, 0, 3},
    {2, 0, 3, 0, 3}, {2, 0, 0, 3, 3}, {2, 0, 4, 3, 3}, {4, 0, 4, 3, 4},
};

unsigned attribute_of(const Context& context, const NamedArray& array) {
    return array.attribute + (array.attribute == kFirstTexCoordAttribute ? context.client_active_unit : 0);
}

void check_size(GLint size, GLint least) {
    if (size < least || size > 4)
        invalid_value("the size is %d, and must be %d to 4", size, least);
}

GLenum coordinate_type(GLenum type) {
    return one_of("array type", type, {GL_FLOAT, GL_SHORT, GL_INT, GL_DOUBLE, GL_HALF_FLOAT});
}

void set_color_array(Context& context, unsigned attribute, GLint size, GLenum type, GLsizei stride,
                     const void* pointer) {
    if (size != GL_BGRA)
        check_size(size, 3);
    if (type < GL_BYTE || type > GL_FLOAT)
        coordinate_type(type);
    set_array(context, attribute, size, type, true, stride, pointer);
}

void set_client_state(Context& context, GLenum token, bool on) {
    const std::optional<unsigned> attribute = find_named_array(context, token);
    if (!attribute)
        invalid_enum("array", token);
    set_array_enabled(context, *attribute, on);
}

} // namespace

std::optional<unsigned> find_named_array(const Context& context, GLenum token) {
    for (const NamedArray& array : kNamedArrays) {
        if (array.token == token && context.profile.is_compatibility())
            return attribute_of(context, array);
    }
    return {};
}

std::optional<Value> named_array_parameter(const Context& context, GLenum name) {
    for (const NamedArray& tokens : kNamedArrays) {
        const ArrayAttribute& array = context.vertex_array->attributes[attribute_of(context, tokens)];
        if (name == tokens.size && name != GL_NONE)
            return array.size;
        if (name == tokens.type && name != GL_NONE)
            return array.type;
        if (name == tokens.stride)
            return array.stride;
        if (name == tokens.buffer)
            return name_of(context.vertex_array->bindings[array.binding].buffer);
    }
    return {};
}

void api::GetPointerv(Context& context, GLenum name, void** pointer) {
    if (const std::optional<void*> of_debug = debug_pointer(context, name))
        return store_result(pointer, *of_debug);
    if (!context.profile.knows(name))
        invalid_enum("pointer", name);
    for (const NamedArray& tokens : kNamedArrays) {
        const ArrayAttribute& array = context.vertex_array->attributes[attribute_of(context, tokens)];
        if (name == tokens.pointer)
            return store_result<void*>(pointer, const_cast<uint8_t*>(array.pointer));
    }
    const RenderModeState& state = context.compatibility->render_mode;
    if (one_of("pointer", name, {GL_SELECTION_BUFFER_POINTER, GL_FEEDBACK_BUFFER_POINTER}) ==
        GL_SELECTION_BUFFER_POINTER)
        return store_result<void*>(pointer, state.selection.storage.data());
    store_result<void*>(pointer, state.feedback.storage.data());
}

void api::EnableClientState(Context& context, GLenum array) {
    set_client_state(context, array, true);
}

void api::DisableClientState(Context& context, GLenum array) {
    set_client_state(context, array, false);
}

void api::ClientActiveTexture(Context& context, GLenum unit) {
    context.client_active_unit =
        in_range("texture unit", unit, GL_TEXTURE0, GL_TEXTURE0 + kMaxTextureCoords - 1) - GL_TEXTURE0;
}

void api::VertexPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    check_size(size, 2);
    set_array(context, kPositionAttribute, size, coordinate_type(type), false, stride, pointer);
}

void api::NormalPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    set_array(context, kNormalAttribute, 3, type == GL_BYTE ? type : coordinate_type(type), true, stride,
              pointer);
}

void api::ColorPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    set_color_array(context, kColorAttribute, size, type, stride, pointer);
}

void api::SecondaryColorPointer(Context& context, GLint size, GLenum type, GLsizei stride,
                                const void* pointer) {
    set_color_array(context, kSecondaryColorAttribute, size, type, stride, pointer);
}

void api::FogCoordPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    one_of("array type", type, {GL_FLOAT, GL_DOUBLE, GL_HALF_FLOAT});
    set_array(context, kFogCoordAttribute, 1, type, false, stride, pointer);
}

void api::IndexPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    one_of("array type", type, {GL_UNSIGNED_BYTE, GL_SHORT, GL_INT, GL_FLOAT, GL_DOUBLE});
    set_array(context, kColorIndexAttribute, 1, type, false, stride, pointer);
}

void api::EdgeFlagPointer(Context& context, GLsizei stride, const void* pointer) {
    set_array(context, kEdgeFlagAttribute, 1, GL_UNSIGNED_BYTE, false, stride, pointer);
}

void api::TexCoordPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    check_size(size, 1);
    set_array(context, kFirstTexCoordAttribute + context.client_active_unit, size, coordinate_type(type),
              false, stride, pointer);
}

void api::InterleavedArrays(Context& context, GLenum format, GLsizei stride, const void* pointer) {
    const Interleaving& layout =
        kInterleavings[in_range("format", format, GL_V2F, GL_T4F_C4F_N3F_V4F) - GL_V2F];
    check_not_negative("the stride", stride);
    const GLint floats = layout.texture_coords + layout.float_colors + layout.normals + layout.positions;
    const GLsizei pitch = stride ? stride : floats * static_cast<GLint>(sizeof(float)) + layout.byte_colors;
    auto address = reinterpret_cast<uintptr_t>(pointer);
    const auto place = [&](unsigned attribute, GLint size, GLenum type) {
        set_array_enabled(context, attribute, size > 0);
        if (size == 0)
            return;
        set_array(context, attribute, size, type, true, pitch, reinterpret_cast<const void*>(address));
        address += context.vertex_array->attributes[attribute].element_size;
    };
    place(kFirstTexCoordAttribute + context.client_active_unit, layout.texture_coords, GL_FLOAT);
    place(kColorAttribute, layout.byte_colors + layout.float_colors,
          layout.byte_colors ? GL_UNSIGNED_BYTE : GL_FLOAT);
    place(kNormalAttribute, layout.normals, GL_FLOAT);
    place(kPositionAttribute, layout.positions, GL_FLOAT);
    for (const unsigned unused :
         {kSecondaryColorAttribute, kFogCoordAttribute, kColorIndexAttribute, kEdgeFlagAttribute})
        set_array_enabled(context, unused, false);
}

} // namespace tepui::gl
