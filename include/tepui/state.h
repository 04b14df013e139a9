#pragma once

#include "tepui/capabilities.h"
#include "tepui/resources.h"

// The groups of drawing state. Framebuffer coordinates have (0, 0) at the corner of the first texel in
// memory, and an edge through a sample covers it if it is the edge towards smaller x, or else smaller y.
namespace tepui::hal {

enum class Topology : uint8_t {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    QuadStrip,
    Polygon,
    // Without a geometry shader, the adjacent vertices are dropped.
    LinesAdjacency,
    LineStripAdjacency,
    TrianglesAdjacency,
    TriangleStripAdjacency,
    Patches,
};

struct TessellationState {
    uint8_t patch_size = 3;
    // The domain's origin is GL's, lower left. This gives Vulkan's usual one.
    bool reverses_winding = false;
    // The levels of a program that has no control shader.
    std::array<float, 4> outer{1, 1, 1, 1};
    std::array<float, 2> inner{1, 1};

    bool operator==(const TessellationState&) const = default;
};

struct VertexAttribute {
    Format format = Format::Undefined; // Undefined reads (0, 0, 0, 1.0)
    uint8_t buffer = 0;
    uint32_t offset = 0;

    bool operator==(const VertexAttribute&) const = default;
};

// By input location.
struct VertexLayout {
    std::array<VertexAttribute, kMaxVertexAttributes> attributes;
    bool zero_outside = false; // an attribute outside its buffer's range never reads another vertex

    bool operator==(const VertexLayout&) const = default;
};

// Nothing need be aligned. An attribute outside the range reads zeros or another vertex of the range.
struct VertexBuffer {
    BufferRange range;
    uint32_t stride = 0;
    uint32_t divisor = 0; // 0 advances per vertex; N advances every N instances
    // The vertex at the start of the range, for callers that upload only what a draw uses.
    uint32_t first_vertex = 0;

    bool operator==(const VertexBuffer&) const = default;
};

struct IndexBuffer {
    BufferRange range;      // an index outside it is 0
    uint8_t index_size = 2; // 1, 2 or 4
    std::optional<uint32_t> restart_index;

    bool operator==(const IndexBuffer&) const = default;
};

// The height may be negative, and the depths in either order. Without Feature::Polygons they may lie a
// polygon's offset outside 0 to 1.
struct Viewport {
    float x = 0;
    float y = 0;
    float width = 0;
    float height = 0;
    float min_depth = 0;
    float max_depth = 1;

    bool operator==(const Viewport&) const = default;
};

enum class Face : uint8_t { Front, Back };
enum class PolygonMode : uint8_t { Fill, Line, Point };

enum class LineMode : uint8_t {
    Default,   // Bresenham, or Rectangular where the pass and the state are multisampled
    Bresenham, // all of a pixel's samples or none
    Rectangular,
    Smooth, // a rectangle whose coverage of the pixel multiplies the alpha of every colour
};

struct LineStipple {
    uint16_t factor = 1;
    uint16_t pattern = 0xffff; // all ones turn it off

    bool operator==(const LineStipple&) const = default;
};

struct RasterState {
    bool discard = false;
    uint8_t stream = 0; // of the geometry shader, that is drawn
    Flags<Face, uint8_t> cull;
    // The sign of the front's area, as the cross product of its first two edges in framebuffer coordinates:
    // positive is GL's counter-clockwise and Vulkan's clockwise.
    bool front_is_positive = true;
    std::array<PolygonMode, 2> polygon_mode{}; // by Face
    bool provoking_vertex_last = false;
    bool depth_zero_to_one = true;   // else clip space has z from -w to w
    bool depth_clip = true;          // at the near and far planes
    bool depth_clamp = false;        // to the viewport's range
    bool depth_unrestricted = false; // without that clamp, an attachment of floats takes any depth
    uint8_t clip_distances = 0xff;   // which of those that the shader writes are on
    // Without it, a multisampled pass covers all of a pixel's samples or none, as its centre is covered.
    // The shader's SampleMask output is then ignored, in any pass.
    bool multisample = true;
    bool point_coord_flipped = false; // t falls as y grows
    bool shader_point_size = true;    // else, or if the shader writes none, point_size holds
    float point_size = 1;
    bool points_clip_by_center = false; // else they are cut at the viewport
    bool smooth_points = false;         // discs, with coverage as for LineMode::Smooth
    float line_width = 1;
    LineMode line_mode = LineMode::Default;
    LineStipple line_stipple;
    bool lines_follow_major_axis = false;   // varyings of Bresenham lines change along x or y alone
    Flags<PolygonMode, uint8_t> depth_bias; // the modes of polygons that get it
    float depth_bias_constant = 0;
    float depth_bias_slope = 0;
    float depth_bias_clamp = 0;

    bool operator==(const RasterState&) const = default;
};

struct MultisampleState {
    uint32_t sample_mask = ~0u;
    bool alpha_to_coverage = false;
    bool alpha_to_one = false;
    bool sample_shading = false;

    bool operator==(const MultisampleState&) const = default;
};

enum class StencilOp : uint8_t {
    Keep,
    Zero,
    Replace,
    Increment,
    Decrement,
    Invert,
    IncrementWrap,
    DecrementWrap
};

struct StencilFace {
    CompareOp compare = CompareOp::Always;
    StencilOp fail = StencilOp::Keep;
    StencilOp depth_fail = StencilOp::Keep;
    StencilOp pass = StencilOp::Keep;
    uint8_t reference = 0;
    uint8_t compare_mask = 0xff;
    uint8_t write_mask = 0xff;

    bool operator==(const StencilFace&) const = default;
};

// A test for an aspect that the pass lacks is off.
struct DepthStencilState {
    bool depth_test = false;
    bool depth_write = false; // only with the test
    CompareOp depth_compare = CompareOp::Less;
    bool stencil_test = false;
    std::array<StencilFace, 2> stencil; // by Face
    bool depth_bounds_test = false;
    float min_depth_bound = 0;
    float max_depth_bound = 1;

    bool operator==(const DepthStencilState&) const = default;
};

// These three are in Vulkan's order.
enum class BlendFactor : uint8_t {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    DestinationColor,
    OneMinusDestinationColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    ConstantColor,
    OneMinusConstantColor,
    ConstantAlpha,
    OneMinusConstantAlpha,
    SourceAlphaSaturate,
    Source1Color,
    OneMinusSource1Color,
    Source1Alpha,
    OneMinusSource1Alpha,
};
enum class BlendOp : uint8_t { Add, Subtract, ReverseSubtract, Min, Max };
// The value is the truth table: bit 0 for source and destination both set, 1 for the source alone, 2 for the
// destination alone, 3 for neither. GL's tokens are GL_CLEAR plus it.
enum class LogicOp : uint8_t { Clear = 0, Copy = 3, Set = 15 };

struct BlendEquation {
    BlendOp op = BlendOp::Add;
    BlendFactor source = BlendFactor::One;
    BlendFactor destination = BlendFactor::Zero;

    bool operator==(const BlendEquation&) const = default;
};

// Both are in Vulkan's order. GL has Multiply to Exclusion, and Hue to Luminosity.
enum class AdvancedBlend : uint8_t {
    None,
    Zero,
    Source,
    Destination,
    SourceOver,
    DestinationOver,
    SourceIn,
    DestinationIn,
    SourceOut,
    DestinationOut,
    SourceAtop,
    DestinationAtop,
    Xor,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Invert,
    InvertRgb,
    LinearDodge,
    LinearBurn,
    VividLight,
    LinearLight,
    PinLight,
    HardMix,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Plus,
    PlusClamped,
    PlusClampedAlpha,
    PlusDarker,
    Minus,
    MinusClamped,
    Contrast,
    InvertOvg,
    Red,
    Green,
    Blue,
};
enum class BlendOverlap : uint8_t { Uncorrelated, Disjoint, Conjoint };

struct AttachmentBlend {
    bool enabled = false;
    uint8_t write_mask = 0xf; // red is bit 0
    BlendEquation color;
    BlendEquation alpha;
    AdvancedBlend advanced = AdvancedBlend::None; // replaces both
    BlendOverlap overlap = BlendOverlap::Uncorrelated;
    bool source_premultiplied = true;
    bool destination_premultiplied = true;

    bool operator==(const AttachmentBlend&) const = default;
};

struct BlendState {
    std::array<AttachmentBlend, kMaxColorAttachments> attachments;
    std::optional<LogicOp> logic_op; // replaces blending
    std::array<float, 4> constant{};

    bool operator==(const BlendState&) const = default;
};

} // namespace tepui::hal
