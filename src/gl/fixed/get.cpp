#include "gl/state/get.h"
#include "gl/context/objects.h"
#include "gl/fixed/color_clamp.h"
#include "gl/fixed/compatibility.h"
#include "gl/fixed/matrix.h"
#include "gl/pixel/operations.h"
#include "gl/state/enable.h"

namespace tepui::gl {
namespace {

Value bits_of(const Matrix& matrix) {
    return std::bit_cast<std::array<GLint, 16>>(matrix);
}

unsigned coordinate_unit(Context& context) {
    active_fixed_unit(context);
    return context.state.texture.active_unit;
}

std::optional<Value> find_in_families(Context& context, GLenum name) {
    if (const std::optional<Value> value = named_array_parameter(context, name))
        return value;
    return pixel_transfer_parameter(context, name);
}

} // namespace

std::optional<Value> get_fixed_state(Context& context, GLenum name) {
    const State& state = context.state;
    const auto& current = state.current.attributes;
    const RasterPosition& raster = state.current.raster;
    const EvaluatorGrid& curve = state.evaluator.curve;
    const auto& patch = state.evaluator.patch;
    const RenderModeState& render_mode = context.compatibility->render_mode;
    switch (name) {
    case GL_CLIENT_ACTIVE_TEXTURE: return GL_TEXTURE0 + context.client_active_unit;
    case GL_CURRENT_COLOR: return Value::normalized(current[kColorAttribute]);
    case GL_CURRENT_SECONDARY_COLOR: return Value::normalized(current[kSecondaryColorAttribute]);
    case GL_CURRENT_NORMAL: return Value::normalized(xyz(current[kNormalAttribute]));
    case GL_CURRENT_INDEX: return current[kColorIndexAttribute][0];
    case GL_CURRENT_FOG_COORD: return current[kFogCoordAttribute][0];
    case GL_CURRENT_TEXTURE_COORDS: return current[kFirstTexCoordAttribute + coordinate_unit(context)];
    case GL_EDGE_FLAG: return current[kEdgeFlagAttribute][0] != 0;
    case GL_CURRENT_RASTER_POSITION: return raster.window;
    case GL_CURRENT_RASTER_POSITION_VALID: return raster.valid;
    case GL_CURRENT_RASTER_DISTANCE: return raster.distance;
    case GL_CURRENT_RASTER_INDEX: return 1;
    case GL_CURRENT_RASTER_COLOR: return Value::normalized(raster.color);
    case GL_CURRENT_RASTER_SECONDARY_COLOR: return Value::normalized(raster.secondary_color);
    case GL_CURRENT_RASTER_TEXTURE_COORDS: return raster.texture_coords[coordinate_unit(context)];
    case GL_MATRIX_MODE: return state.transform.matrix_mode;
    case GL_MODELVIEW_MATRIX: return context.matrices.modelview.top;
    case GL_PROJECTION_MATRIX: return context.matrices.projection.top;
    case GL_TEXTURE_MATRIX: return matrix_stack(context, GL_TEXTURE).top;
    case GL_TRANSPOSE_MODELVIEW_MATRIX: return transposed(context.matrices.modelview.top);
    case GL_TRANSPOSE_PROJECTION_MATRIX: return transposed(context.matrices.projection.top);
    case GL_TRANSPOSE_TEXTURE_MATRIX: return transposed(matrix_stack(context, GL_TEXTURE).top);
    case GL_MODELVIEW_MATRIX_FLOAT_AS_INT_BITS_OES: return bits_of(context.matrices.modelview.top);
    case GL_PROJECTION_MATRIX_FLOAT_AS_INT_BITS_OES: return bits_of(context.matrices.projection.top);
    case GL_TEXTURE_MATRIX_FLOAT_AS_INT_BITS_OES: return bits_of(matrix_stack(context, GL_TEXTURE).top);
    case GL_MODELVIEW_STACK_DEPTH: return context.matrices.modelview.saved.size() + 1;
    case GL_PROJECTION_STACK_DEPTH: return context.matrices.projection.saved.size() + 1;
    case GL_TEXTURE_STACK_DEPTH: return matrix_stack(context, GL_TEXTURE).saved.size() + 1;
    case GL_CURRENT_MATRIX_ARB: return current_stack(context).top;
    case GL_TRANSPOSE_CURRENT_MATRIX_ARB: return transposed(current_stack(context).top);
    case GL_CURRENT_MATRIX_STACK_DEPTH_ARB: return current_stack(context).saved.size() + 1;
    case GL_PROGRAM_ERROR_POSITION_ARB: return context.compatibility->assembly.error_position;
    case GL_CLAMP_VERTEX_COLOR: return state.lighting.clamp_vertex;
    case GL_CLAMP_FRAGMENT_COLOR: return state.color.clamp_fragment;
    case GL_CLAMP_READ_COLOR: return state.color.clamp_read;
    case GL_FOG_DISTANCE_MODE_NV: return state.fog.distance_mode;
    case GL_PRIMITIVE_RESTART_INDEX_NV: return state.restart_index;
    case GL_MAP1_GRID_SEGMENTS: return curve.segments;
    case GL_MAP1_GRID_DOMAIN: return std::array{curve.start, curve.end};
    case GL_MAP2_GRID_SEGMENTS: return std::array{patch[0].segments, patch[1].segments};
    case GL_MAP2_GRID_DOMAIN: return Vec4{patch[0].start, patch[0].end, patch[1].start, patch[1].end};
    case GL_SHADE_MODEL: return state.lighting.shade_model;
    case GL_COLOR_MATERIAL_FACE: return state.lighting.color_material_face;
    case GL_COLOR_MATERIAL_PARAMETER: return state.lighting.color_material_parameter;
    case GL_LIGHT_MODEL_AMBIENT: return Value::normalized(state.lighting.model_ambient);
    case GL_LIGHT_MODEL_LOCAL_VIEWER: return state.lighting.local_viewer;
    case GL_LIGHT_MODEL_TWO_SIDE: return state.lighting.two_side;
    case GL_LIGHT_MODEL_COLOR_CONTROL: return state.lighting.color_control;
    case GL_FOG_MODE: return state.fog.mode;
    case GL_FOG_COORD_SRC: return state.fog.coordinate_source;
    case GL_FOG_COLOR: return Value::normalized(as_clamped(context, state.fog.color));
    case GL_FOG_DENSITY: return state.fog.density;
    case GL_FOG_START: return state.fog.start;
    case GL_FOG_END: return state.fog.end;
    case GL_FOG_INDEX: return state.fog.index;
    case GL_ALPHA_TEST_FUNC: return state.color.alpha_function;
    case GL_ALPHA_TEST_REF: return Value::normalized(as_clamped(context, {state.color.alpha_reference})[0]);
    case GL_INDEX_WRITEMASK: return Value::bits(state.color.index_write_mask);
    case GL_ACCUM_CLEAR_VALUE: return Value::normalized(state.clear_accumulation);
    case GL_INDEX_CLEAR_VALUE: return state.color.clear_index;
    case GL_ARRAY_ELEMENT_LOCK_FIRST_EXT: return context.compatibility->locked_first;
    case GL_ARRAY_ELEMENT_LOCK_COUNT_EXT: return context.compatibility->locked_count;
    case GL_LIST_BASE: return state.list_base;
    case GL_LIST_INDEX: return name_of(context.compatibility->lists.open);
    case GL_LIST_MODE: return context.compatibility->lists.mode;
    case GL_ATTRIB_STACK_DEPTH: return context.compatibility->attribute_stack.size();
    case GL_CLIENT_ATTRIB_STACK_DEPTH: return context.compatibility->client_attribute_stack.size();
    case GL_RENDER_MODE: return render_mode.mode;
    case GL_NAME_STACK_DEPTH: return render_mode.names.size();
    case GL_SELECTION_BUFFER_SIZE: return render_mode.selection.storage.size();
    case GL_FEEDBACK_BUFFER_SIZE: return render_mode.feedback.storage.size();
    case GL_FEEDBACK_BUFFER_TYPE: return render_mode.feedback_type;
    case GL_MAP_COLOR: return state.pixel.map_color;
    case GL_MAP_STENCIL: return state.pixel.map_stencil;
    case GL_INDEX_SHIFT: return state.pixel.index_shift;
    case GL_INDEX_OFFSET: return state.pixel.index_offset;
    case GL_ZOOM_X: return state.pixel.zoom_x;
    case GL_ZOOM_Y: return state.pixel.zoom_y;
    case GL_MAX_TEXTURE_COORDS: return kMaxTextureCoords;
    case GL_MAX_TEXTURE_UNITS: return kMaxTextureCoords;
    case GL_MAX_PROGRAM_MATRICES_ARB: return kMaxProgramMatrices;
    case GL_MAX_PROGRAM_MATRIX_STACK_DEPTH_ARB: return kMaxMatrixStackDepth;
    case GL_MAX_SHININESS_NV:
    case GL_MAX_SPOT_EXPONENT_NV: return kMaxLightExponent;
    case GL_MAX_LIGHTS: return kMaxLights;
    case GL_MAX_MODELVIEW_STACK_DEPTH: return kMaxMatrixStackDepth;
    case GL_MAX_PROJECTION_STACK_DEPTH: return kMaxMatrixStackDepth;
    case GL_MAX_TEXTURE_STACK_DEPTH: return kMaxMatrixStackDepth;
    case GL_MAX_ATTRIB_STACK_DEPTH: return kMaxAttribStackDepth;
    case GL_MAX_CLIENT_ATTRIB_STACK_DEPTH: return kMaxAttribStackDepth;
    case GL_MAX_LIST_NESTING: return kMaxListNesting;
    case GL_MAX_EVAL_ORDER: return kMaxEvaluatorOrder;
    case GL_MAX_NAME_STACK_DEPTH: return kMaxNameStackDepth;
    case GL_MAX_PIXEL_MAP_TABLE: return kMaxPixelMapSize;
    default: return find_in_families(context, name);
    }
}

} // namespace tepui::gl
