// The vocabulary of layout qualifiers.
#include "compiler/glsl/sema/layout.h"

#include "compiler/glsl/sema/context.h"
#include "util/bits.h"

#include <algorithm>
#include <cinttypes>

namespace tepui::glsl {
namespace {

using enum LayoutKey;

struct Row {
    std::string_view name;
    LayoutKey key;
    Availability available;
    std::optional<uint32_t> value; // none if the source gives it
};

template <typename Value = bool>
constexpr Row word(std::string_view name, LayoutKey key, Availability available, Value value = true) {
    return {name, key, available, static_cast<uint32_t>(value)};
}

constexpr Availability kBlocks{140, 300, {ARB_uniform_buffer_object, ARB_shader_storage_buffer_object}};
constexpr Availability kBindings{
    420, 310, {ARB_shading_language_420pack, ARB_shader_atomic_counters, ARB_shader_storage_buffer_object}};
constexpr Availability kXfb = kEnhancedLayouts.in(kBeforeRaster);
constexpr Availability kInGeometry = kAlways.in(kGeometry);
constexpr Availability kInEvaluation = kAlways.in(kTessEvaluation);
constexpr Availability kConventions = kFragCoordConventions.in(kFragment);
constexpr Availability kDepth = kConservativeDepth.in(kFragment);

constexpr Row kRows[] = {
    {"location", Location, kAlways},
    {"component", Component, kEnhancedLayouts},
    {"index",
     Index,
     {330, 0, {ARB_explicit_attrib_location, ARB_explicit_uniform_location, EXT_blend_func_extended}}},
    {"binding", Binding, kBindings},
    {"offset", ByteOffset, {420, 310, {ARB_shader_atomic_counters, ARB_enhanced_layouts}}},
    {"align", Align, kEnhancedLayouts},
    word("shared", BlockPacking, kBlocks, Packing::Shared),
    word("packed", BlockPacking, kBlocks, Packing::Packed),
    word("std140", BlockPacking, kBlocks, Packing::Std140),
    word("std430", BlockPacking, kBufferBlocks, Packing::Std430),
    word("row_major", RowMajor, kBlocks),
    word("column_major", RowMajor, kBlocks, false),
    {"xfb_buffer", XfbBuffer, kXfb},
    {"xfb_offset", XfbOffset, kXfb},
    {"xfb_stride", XfbStride, kXfb},
    {"stream", Stream, kVertexStreams.in(kGeometry)},
    word("points", PrimitiveKind, kInGeometry, Primitive::Points),
    word("lines", PrimitiveKind, kInGeometry, Primitive::Lines),
    word("lines_adjacency", PrimitiveKind, kInGeometry, Primitive::LinesAdjacency),
    word("triangles", PrimitiveKind, kAlways.in(kGeometry | kTessEvaluation), Primitive::Triangles),
    word("triangles_adjacency", PrimitiveKind, kInGeometry, Primitive::TrianglesAdjacency),
    word("line_strip", PrimitiveKind, kInGeometry, Primitive::LineStrip),
    word("triangle_strip", PrimitiveKind, kInGeometry, Primitive::TriangleStrip),
    word("quads", PrimitiveKind, kInEvaluation, Primitive::Quads),
    word("isolines", PrimitiveKind, kInEvaluation, Primitive::Isolines),
    {"max_vertices", MaxVertices, kInGeometry},
    {"invocations", Invocations, kGeometryInvocations},
    {"vertices", Vertices, kAlways.in(kTessControl)},
    word("equal_spacing", VertexSpacing, kInEvaluation, Spacing::Equal),
    word("fractional_even_spacing", VertexSpacing, kInEvaluation, Spacing::FractionalEven),
    word("fractional_odd_spacing", VertexSpacing, kInEvaluation, Spacing::FractionalOdd),
    word("cw", VertexOrder, kInEvaluation, Winding::Clockwise),
    word("ccw", VertexOrder, kInEvaluation, Winding::CounterClockwise),
    word("point_mode", PointMode, kInEvaluation),
    {"local_size_x", LocalSizeX, kAlways.in(kCompute)},
    {"local_size_y", LocalSizeY, kAlways.in(kCompute)},
    {"local_size_z", LocalSizeZ, kAlways.in(kCompute)},
    word("origin_upper_left", OriginUpperLeft, kConventions),
    word("pixel_center_integer", PixelCenterInteger, kConventions),
    word("early_fragment_tests", EarlyFragmentTests, kImages.in(kFragment)),
    word("post_depth_coverage", PostDepthCoverage,
         Availability{0, 0, {ARB_post_depth_coverage}}.in(kFragment)),
    word("noncoherent", NonCoherent,
         Availability{0, 0, {EXT_shader_framebuffer_fetch_non_coherent}}.in(kFragment)),
    word("depth_any", Depth, kDepth, DepthLayout::Any),
    word("depth_greater", Depth, kDepth, DepthLayout::Greater),
    word("depth_less", Depth, kDepth, DepthLayout::Less),
    word("depth_unchanged", Depth, kDepth, DepthLayout::Unchanged),
};

constexpr ImageFormat kImageFormats[] = {
    {"rgba32f", true},
    {"rgba16f", true},
    {"rg32f"},
    {"rg16f"},
    {"r11f_g11f_b10f"},
    {"r32f", true},
    {"r16f"},
    {"rgba16"},
    {"rgb10_a2"},
    {"rgba8", true},
    {"rg16"},
    {"rg8"},
    {"r16"},
    {"r8"},
    {"rgba16_snorm"},
    {"rgba8_snorm", true},
    {"rg16_snorm"},
    {"rg8_snorm"},
    {"r16_snorm"},
    {"r8_snorm"},
    {"rgba32i", true},
    {"rgba16i", true},
    {"rgba8i", true},
    {"rg32i"},
    {"rg16i"},
    {"rg8i"},
    {"r32i", true},
    {"r16i"},
    {"r8i"},
    {"rgba32ui", true},
    {"rgba16ui", true},
    {"rgb10_a2ui"},
    {"rgba8ui", true},
    {"rg32ui"},
    {"rg16ui"},
    {"rg8ui"},
    {"r32ui", true},
    {"r16ui"},
    {"r8ui"},
};

constexpr std::string_view kBlendEquations[] = {
    "multiply",   "screen",    "overlay",        "darken",    "lighten",
    "colordodge", "colorburn", "hardlight",      "softlight", "difference",
    "exclusion",  "hsl_hue",   "hsl_saturation", "hsl_color", "hsl_luminosity",
};

std::optional<Row> find_row(const Context& c, std::string_view name) {
    for (const Row& row : kRows) {
        if (row.name == name)
            return row;
    }
    for (const ImageFormat& format : kImageFormats) {
        constexpr Availability kMoreFormats{420, 0, {ARB_shader_image_load_store, NV_image_formats}};
        // Those of 16-bit normalised channels also need their textures.
        const bool is_norm16 = name.ends_with("16") || name.ends_with("16_snorm");
        if (format.name == name &&
            !(c.language.es && is_norm16 && !c.language.offers("GL_EXT_texture_norm16")))
            return word(name, Format, format.is_in_es ? kImages : kMoreFormats, &format - kImageFormats);
    }
    constexpr std::string_view kPrefix = "blend_support_";
    constexpr Availability kBlending = Availability{0, 320, {KHR_blend_equation_advanced}}.in(kFragment);
    const std::string_view equation = name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : "";
    if (equation == "all_equations")
        return word(name, BlendSupport, kBlending, low_bits(std::size(kBlendEquations)));
    const auto found = std::find(std::begin(kBlendEquations), std::end(kBlendEquations), equation);
    if (found != std::end(kBlendEquations))
        return word(name, BlendSupport, kBlending, 1u << (found - kBlendEquations));
    return {};
}

const char* name_of(const Layout& layout, LayoutKey key) {
    if (key == Format)
        return image_format(layout.get(key)).name.data();
    for (const Row& row : kRows) {
        if (row.key == key && row.value.value_or(layout.get(key)) == layout.get(key))
            return row.name.data();
    }
    return "blend_support";
}

} // namespace

void Layout::inherit(const Layout& outer, LayoutKeys which) {
    for (unsigned bit : SetBits((outer.keys_ & which).bits & ~keys_.bits))
        set(static_cast<LayoutKey>(bit), outer.values_[bit]);
}

const ImageFormat& image_format(uint32_t value) {
    return kImageFormats[value];
}

void add_layout_qualifier(const Context& c, Layout& layout, const Name& name, std::optional<int64_t> value) {
    std::string text(name.text);
    for (char& letter : text) {
        if (!c.language.es && letter >= 'A' && letter <= 'Z')
            letter += 'a' - 'A';
    }
    const std::optional<Row> row = find_row(c, text);
    if (!row)
        c.fail("'%s' is not a layout qualifier", name.c_str());
    c.require(row->available, ("the layout qualifier '" + text + "'").c_str());
    if (row->value.has_value() == value.has_value())
        c.fail("the layout qualifier '%s' %s", name.c_str(), value ? "takes no value" : "needs a value");
    if (value && (*value < 0 || *value > INT32_MAX))
        c.fail("'%s' cannot be %" PRId64, name.c_str(), *value);

    const bool may_repeat = LayoutKeys{BlockPacking, RowMajor, BlendSupport}.has(row->key);
    if (layout.has(row->key) && !may_repeat) {
        if (row->value && *row->value != layout.get(row->key) && row->key != Format)
            c.fail("'%s' and '%s' cannot be combined", name_of(layout, row->key), name.c_str());
        const bool is_of_counter = LayoutKeys{Binding, ByteOffset}.has(row->key) && c.has(kAtomicCounters);
        if (!c.language.es && !is_of_counter)
            c.require(kRepeatedLayouts, "repeating a layout qualifier");
    }
    const uint32_t kept = row->key == BlendSupport ? layout.get(BlendSupport) : 0;
    layout.set(row->key, kept | (value ? static_cast<uint32_t>(*value) : *row->value));
}

void allow_only(const Context& c, const Layout& layout, LayoutKeys allowed, const char* what) {
    for (unsigned bit : SetBits(layout.keys().bits & ~allowed.bits))
        c.fail("%s cannot have the layout qualifier '%s'", what,
               name_of(layout, static_cast<LayoutKey>(bit)));
}

uint32_t value_below(const Context& c, const Layout& layout, LayoutKey key, int64_t limit, uint32_t count) {
    const int64_t last = int64_t{layout.get(key)} + std::max(count, 1u) - 1;
    if (last >= limit)
        c.fail("'%s' reaches %" PRId64 ", but the highest is %" PRId64, name_of(layout, key), last,
               limit - 1);
    return layout.get(key);
}

} // namespace tepui::glsl
