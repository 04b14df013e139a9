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
    {kPointSizeAttribute, GL_POINT_SIZE_ARRAY_OES, GL_NONE, GL_POINT_SIZE_ARRAY_TYPE_OES,
     GL_POINT_SIZE_ARRAY_STRIDE_OES, GL_POINT_SIZE_ARRAY_BUFFER_BINDING_OES, GL_POINT_SIZE_ARRAY_POINTER_OES},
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

// A row of table 10.3 of GL 4.6, and of table 2.4 of ES 1.1.
struct ArrayRule {
    GLint least_size;
    std::initializer_list<GLenum> types;
    GLint least_es_size = 0;
    std::initializer_list<GLenum> es_types = {};
};

#define FLOATS GL_FLOAT, GL_DOUBLE, GL_HALF_FLOAT
#define PACKED GL_INT_2_10_10_10_REV, GL_UNSIGNED_INT_2_10_10_10_REV
#define ES_SIGNED                                                                                            \
    { GL_BYTE, GL_SHORT, GL_FIXED, GL_FLOAT }
constexpr ArrayRule kPositions{2, {FLOATS, PACKED, GL_SHORT, GL_INT}, 2, ES_SIGNED};
constexpr ArrayRule kNormals{3, {FLOATS, PACKED, GL_BYTE, GL_SHORT, GL_INT}, 3, ES_SIGNED};
constexpr ArrayRule kTexCoords{1, {FLOATS, PACKED, GL_SHORT, GL_INT}, 2, ES_SIGNED};
constexpr ArrayRule kColors{
    3,
    {FLOATS, PACKED, GL_UNSIGNED_BYTE, GL_BYTE, GL_SHORT, GL_UNSIGNED_SHORT, GL_INT, GL_UNSIGNED_INT},
    4,
    {GL_UNSIGNED_BYTE, GL_FIXED, GL_FLOAT}};
constexpr ArrayRule kFogCoords{1, {FLOATS}};
constexpr ArrayRule kIndices{1, {GL_UNSIGNED_BYTE, GL_SHORT, GL_INT, GL_FLOAT, GL_DOUBLE}};
constexpr ArrayRule kPointSizes{1, {}, 1, {GL_FIXED, GL_FLOAT}};

void set_named_array(Context& context, unsigned attribute, const ArrayRule& rule, GLint size, GLenum type,
                     GLsizei stride, const void* pointer) {
    const bool is_es = context.profile.is_es();
    const GLint least = is_es ? rule.least_es_size : rule.least_size;
    if ((size < least || size > 4) && !(size == GL_BGRA && &rule == &kColors && !is_es))
        invalid_value("the size is %d, and must be %d to 4", size, least);
    one_of("array type", type, is_es ? rule.es_types : rule.types);
    if (&rule == &kNormals && (type == GL_INT_2_10_10_10_REV || type == GL_UNSIGNED_INT_2_10_10_10_REV))
        size = 4;
    set_array(context, attribute, size, type, &rule == &kColors || &rule == &kNormals, stride, pointer);
}

void set_client_state(Context& context, GLenum token, bool on) {
    if (token == GL_PRIMITIVE_RESTART_NV)
        return (on ? api::Enable : api::Disable)(context, token);
    const std::optional<unsigned> attribute = find_named_array(context, token);
    if (!attribute)
        invalid_enum("array", token);
    set_array_enabled(context, *attribute, on);
    if (attribute == kPointSizeAttribute)
        context.dirty.set(Dirty::FixedFunction);
}

} // namespace

std::optional<unsigned> find_named_array(const Context& context, GLenum token) {
    for (const NamedArray& array : kNamedArrays) {
        if (array.token == token && context.profile.has_fixed_functions() && context.profile.knows(token))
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
    set_named_array(context, kPositionAttribute, kPositions, size, type, stride, pointer);
}

void api::NormalPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    set_named_array(context, kNormalAttribute, kNormals, 3, type, stride, pointer);
}

void api::ColorPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    set_named_array(context, kColorAttribute, kColors, size, type, stride, pointer);
}

void api::SecondaryColorPointer(Context& context, GLint size, GLenum type, GLsizei stride,
                                const void* pointer) {
    set_named_array(context, kSecondaryColorAttribute, kColors, size, type, stride, pointer);
}

void api::FogCoordPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    set_named_array(context, kFogCoordAttribute, kFogCoords, 1, type, stride, pointer);
}

void api::IndexPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    set_named_array(context, kColorIndexAttribute, kIndices, 1, type, stride, pointer);
}

void api::EdgeFlagPointer(Context& context, GLsizei stride, const void* pointer) {
    set_array(context, kEdgeFlagAttribute, 1, GL_UNSIGNED_BYTE, false, stride, pointer);
}

void api::TexCoordPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    set_named_array(context, kFirstTexCoordAttribute + context.client_active_unit, kTexCoords, size, type,
                    stride, pointer);
}

void api::PointSizePointerOES(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    set_named_array(context, kPointSizeAttribute, kPointSizes, 1, type, stride, pointer);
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
