// The state of a texture unit or a program matrix, by index.

#include "gl/direct/indexed_state.h"

#include "gl/direct/selection.h"
#include "gl/state/get.h"
#include "gl/texture/texture.h"

#include <algorithm>

namespace tepui::gl {
namespace {

// Besides the targets and their bindings.
constexpr GLenum kStateOfUnits[] = {
    GL_CURRENT_MATRIX_ARB,
    GL_CURRENT_MATRIX_STACK_DEPTH_ARB,
    GL_CURRENT_RASTER_TEXTURE_COORDS,
    GL_CURRENT_TEXTURE_COORDS,
    GL_TEXTURE_BUFFER_DATA_STORE_BINDING,
    GL_TEXTURE_BUFFER_FORMAT_ARB,
    GL_TEXTURE_GEN_S,
    GL_TEXTURE_GEN_T,
    GL_TEXTURE_GEN_R,
    GL_TEXTURE_GEN_Q,
    GL_TEXTURE_MATRIX,
    GL_TEXTURE_STACK_DEPTH,
    GL_TRANSPOSE_TEXTURE_MATRIX,
};

constexpr GLenum kStateOfClientUnits[] = {
    GL_TEXTURE_COORD_ARRAY,      GL_TEXTURE_COORD_ARRAY_BUFFER_BINDING, GL_TEXTURE_COORD_ARRAY_POINTER,
    GL_TEXTURE_COORD_ARRAY_SIZE, GL_TEXTURE_COORD_ARRAY_STRIDE,         GL_TEXTURE_COORD_ARRAY_TYPE,
};

constexpr std::pair<GLenum, GLenum> kStateOfProgramMatrices[] = {
    {GL_PROGRAM_MATRIX_EXT, GL_CURRENT_MATRIX_ARB},
    {GL_TRANSPOSE_PROGRAM_MATRIX_EXT, GL_TRANSPOSE_CURRENT_MATRIX_ARB},
    {GL_PROGRAM_MATRIX_STACK_DEPTH_EXT, GL_CURRENT_MATRIX_STACK_DEPTH_ARB},
};

bool is_state_of_unit(GLenum token) {
    for (unsigned target = 0; target < kTextureTargetCount; ++target) {
        const TargetInfo& info = describe(static_cast<TextureTarget>(target));
        if (token == info.token || token == info.binding)
            return true;
    }
    return std::ranges::count(kStateOfUnits, token);
}

void with_coordinate_array(Context& context, GLenum token, GLenum wanted, GLuint index,
                           FunctionRef<void()> act) {
    with_indexed_unit(context, one_of("indexed array state", token, {wanted}), index, act);
}

} // namespace

bool with_indexed_unit(Context& context, GLenum token, GLuint index, FunctionRef<void()> act) {
    const bool is_client = std::ranges::count(kStateOfClientUnits, token);
    if (!context.profile.has(Ext::EXT_direct_state_access) || (!is_client && !is_state_of_unit(token)))
        return false;
    check_index("the texture unit", index, is_client ? kMaxTextureCoords : kMaxTextureUnits);
    const ScopedValue unit(is_client ? context.client_active_unit : context.state.texture.active_unit, index);
    act();
    return true;
}

std::optional<Value> get_direct_state(Context& context, GLenum name, GLuint index) {
    for (const auto& [indexed, plain] : kStateOfProgramMatrices) {
        if (name != indexed)
            continue;
        check_index("the matrix", index, kMaxProgramMatrices);
        const MatrixSelector selector(context, GL_MATRIX0_ARB + index);
        return get_fixed_state(context, plain);
    }
    std::optional<Value> value;
    with_indexed_unit(context, name, index, [&] { value = get_state(context, name); });
    return value;
}

void api::EnableClientStateIndexedEXT(Context& context, GLenum array, GLuint index) {
    with_coordinate_array(context, array, GL_TEXTURE_COORD_ARRAY, index,
                          [&] { EnableClientState(context, array); });
}

void api::DisableClientStateIndexedEXT(Context& context, GLenum array, GLuint index) {
    with_coordinate_array(context, array, GL_TEXTURE_COORD_ARRAY, index,
                          [&] { DisableClientState(context, array); });
}

void api::GetPointerIndexedvEXT(Context& context, GLenum name, GLuint index, void** pointer) {
    with_coordinate_array(context, name, GL_TEXTURE_COORD_ARRAY_POINTER, index,
                          [&] { GetPointerv(context, name, pointer); });
}

} // namespace tepui::gl
