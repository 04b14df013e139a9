#pragma once

#include "gl/fixed/state.h"
#include "gl/vertex/attribute.h"
#include "tepui/capabilities.h"

// The state that is plain values, in the groups of glPushAttrib, and as the application gave it.
namespace tepui::gl {

// What glEnable switches, other than each texture unit's, draw buffer's or viewport's.
enum class Cap : uint8_t {
    AlphaTest,
    AutoNormal,
    AdvancedBlendCoherent,
    ColorLogicOp,
    ColorMaterial,
    ColorSum,
    CullFace,
    DepthBoundsTest,
    DepthClamp,
    DepthTest,
    Dither,
    Fog,
    FramebufferSrgb,
    IndexLogicOp,
    Lighting,
    LineSmooth,
    LineStipple,
    Multisample,
    Normalize,
    PointSmooth,
    PointSprite,
    PolygonOffsetFill,
    PolygonOffsetLine,
    PolygonOffsetPoint,
    PolygonSmooth,
    PolygonStipple,
    PrimitiveRestart,
    PrimitiveRestartFixedIndex,
    ProgramPointSize,
    ProgramTwoSide,
    VertexProgram,
    FragmentProgram,
    AtiFragmentShader,
    RasterPositionUnclipped,
    RasterizerDiscard,
    RescaleNormal,
    SampleAlphaToCoverage,
    SampleAlphaToOne,
    SampleCoverage,
    SampleMask,
    SampleShading,
    SeamlessCubeMap,
    StencilTest,
    StencilTwoSide,
    ClipPlane0,
    Light0 = ClipPlane0 + kMaxClipPlanes,
};
using Caps = Flags<Cap, uint64_t>;

struct Box {
    GLint x = 0;
    GLint y = 0;
    GLsizei width = 0;
    GLsizei height = 0;

    bool operator==(const Box&) const = default;
};

struct RasterPosition {
    bool valid = true;
    Vec4 window{0, 0, 0, 1};
    float distance = 0;
    Vec4 color = kWhite;
    Vec4 secondary_color = kOpaqueBlack;
    std::array<Vec4, kMaxTextureCoords> texture_coords;
};

struct CurrentState {
    CurrentState();

    std::array<Vec4, kAttributeCount> attributes;
    std::array<std::array<double, 2>, kMaxGenericAttributes> upper_halves{}; // of 64-bit values
    RasterPosition raster;
};

struct BlendChannels {
    GLenum equation = GL_FUNC_ADD;
    GLenum source = GL_ONE;
    GLenum destination = GL_ZERO;

    bool operator==(const BlendChannels&) const = default;
};

struct BlendFunction {
    BlendChannels rgb;
    BlendChannels alpha;

    bool operator==(const BlendFunction&) const = default;
};

constexpr uint8_t kAllComponents = 0xf; // red is bit 0

struct ColorBufferState {
    ColorBufferState() { write_masks.fill(kAllComponents); }

    GLenum alpha_function = GL_ALWAYS;
    float alpha_reference = 0;
    uint8_t blended = 0; // a bit for each draw buffer
    std::array<BlendFunction, hal::kMaxColorAttachments> blend;
    Vec4 blend_color{};
    GLenum logic_op = GL_COPY;
    std::array<uint8_t, hal::kMaxColorAttachments> write_masks;
    Vec4 clear_color{};
    GLenum clamp_fragment = GL_FIXED_ONLY;
    GLenum clamp_read = GL_FIXED_ONLY;
    GLuint index_write_mask = ~0u;
    float clear_index = 0;
};

struct DepthBufferState {
    GLenum function = GL_LESS;
    bool write = true;
    float clear_depth = 1;
    std::array<float, 2> bounds{0, 1};
};

struct StencilFace {
    GLenum function = GL_ALWAYS;
    GLint reference = 0;
    GLuint value_mask = ~0u;
    GLuint write_mask = ~0u;
    GLenum fail = GL_KEEP;
    GLenum depth_fail = GL_KEEP;
    GLenum pass = GL_KEEP;
};

struct StencilBufferState {
    static constexpr unsigned kTwoSidedBack = 2;

    std::array<StencilFace, 3> faces; // front, back, and the back that EXT_stencil_two_side has of its own
    GLenum active_face = GL_FRONT;
    GLint clear_stencil = 0;
};

struct PointState {
    float size = 1;
    float min_size = 0;
    float max_size = 1; // starts as the device's
    float fade_threshold = 1;
    Vec3 attenuation{1, 0, 0};
    GLenum sprite_origin = GL_UPPER_LEFT;
};

struct LineState {
    float width = 1;
    GLint stipple_factor = 1;
    GLushort stipple_pattern = 0xffff;
};

struct PolygonState {
    GLenum cull_face = GL_BACK;
    GLenum front_face = GL_CCW;
    std::array<GLenum, 2> modes{GL_FILL, GL_FILL}; // front, back
    float offset_factor = 0;
    float offset_units = 0;
    float offset_clamp = 0;
};

struct MultisampleState {
    float coverage = 1;
    bool invert_coverage = false;
    GLbitfield sample_mask = ~0u;
    float min_sample_shading = 0;
    GLenum coverage_dither = GL_ALPHA_TO_COVERAGE_DITHER_DEFAULT_NV;
};

struct ViewportBox {
    float x = 0;
    float y = 0;
    float width = 0;
    float height = 0;

    bool operator==(const ViewportBox&) const = default;
};

struct ViewportState {
    ViewportBox box;
    float near = 0;
    float far = 1;
};

// How far from zero a viewport's corner may be.
inline float viewport_bound(const hal::Capabilities& capabilities) {
    return static_cast<float>(2 * capabilities.max_image_size);
}

struct ScissorState {
    uint16_t enabled = 0; // a bit for each viewport
    std::array<Box, hal::kMaxViewports> boxes;
};

struct PatchState {
    GLint vertices = 3;
    Vec4 outer_levels{1, 1, 1, 1};
    std::array<float, 2> inner_levels{1, 1};
};

struct TransformState {
    GLenum matrix_mode = GL_MODELVIEW;
    std::array<Vec4, kMaxClipPlanes> clip_planes{};
    GLenum clip_origin = GL_LOWER_LEFT;
    GLenum clip_depth_mode = GL_NEGATIVE_ONE_TO_ONE;
};

struct TextureState {
    unsigned active_unit = 0;
    std::array<float, kMaxTextureUnits> lod_bias{};
    std::array<FixedTextureUnit, kMaxTextureCoords> units;
};

struct PixelModeState {
    Vec4 scale = kWhite;
    Vec4 bias{};
    float depth_scale = 1;
    float depth_bias = 0;
    GLint index_shift = 0;
    GLint index_offset = 0;
    bool map_color = false;
    bool map_stencil = false;
    float zoom_x = 1;
    float zoom_y = 1;
};

constexpr std::array<GLenum, 8> kHints{
    GL_PERSPECTIVE_CORRECTION_HINT,
    GL_POINT_SMOOTH_HINT,
    GL_LINE_SMOOTH_HINT,
    GL_POLYGON_SMOOTH_HINT,
    GL_FOG_HINT,
    GL_GENERATE_MIPMAP_HINT,
    GL_TEXTURE_COMPRESSION_HINT,
    GL_FRAGMENT_SHADER_DERIVATIVE_HINT,
};

struct State {
    State();

    Caps enabled{Cap::AdvancedBlendCoherent, Cap::Dither, Cap::Multisample};
    CurrentState current;
    ColorBufferState color;
    DepthBufferState depth;
    StencilBufferState stencil;
    PointState point;
    LineState line;
    PolygonState polygon;
    std::array<uint32_t, 32> polygon_stipple; // by row; the leftmost pixel is bit 0
    MultisampleState multisample;
    std::array<ViewportState, hal::kMaxViewports> viewports;
    ScissorState scissor;
    PatchState patch;
    GLuint restart_index = 0;
    std::array<float, 8> bounding_box{-1, -1, -1, 1, 1, 1, 1, 1};
    TransformState transform;
    LightingState lighting;
    FogState fog;
    EvaluatorState evaluator;
    TextureState texture;
    PixelModeState pixel;
    std::array<GLenum, kHints.size()> hints;
    GLuint list_base = 0;
    Vec4 clear_accumulation{};

    bool has(Cap cap) const { return enabled.has(cap); }
    const StencilFace& back_stencil() const {
        return stencil.faces[has(Cap::StencilTwoSide) ? StencilBufferState::kTwoSidedBack : 1];
    }
    // One bit for each that is enabled.
    uint8_t clip_planes() const { return static_cast<uint8_t>(enabled.bits >> unsigned(Cap::ClipPlane0)); }
    uint8_t lights() const { return static_cast<uint8_t>(enabled.bits >> unsigned(Cap::Light0)); }
};

// glPixelStore's, for one direction.
struct PixelStore {
    GLint swap_bytes = 0;
    GLint lsb_first = 0;
    GLint row_length = 0;
    GLint image_height = 0;
    GLint skip_pixels = 0;
    GLint skip_rows = 0;
    GLint skip_images = 0;
    GLint alignment = 4;
    GLint block_width = 0;
    GLint block_height = 0;
    GLint block_depth = 0;
    GLint block_size = 0;
    GLint invert = 0; // the rows of glReadPixels
};

} // namespace tepui::gl
