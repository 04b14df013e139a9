// Layout declarations that stand alone, such as `layout(triangles) in;`, and the arrays that they size.
#include "compiler/glsl/sema/declarations.h"

namespace tepui::glsl {
namespace {

using enum LayoutKey;

template <typename Value>
void declare_once(const Context& c, std::optional<Value>& declared, const Value& value, const char* what) {
    if (declared && *declared != value)
        c.fail("%s differs from an earlier declaration", what);
    declared = value;
}

template <typename Value>
void declare_key(const Context& c, std::optional<Value>& declared, const Layout& layout, LayoutKey key,
                 const char* what) {
    if (layout.has(key))
        declare_once(c, declared, static_cast<Value>(layout.get(key)), what);
}

void check_count(const Context& c, const Layout& layout, LayoutKey key, int highest) {
    if (layout.has(key) && value_below(c, layout, key, int64_t{highest} + 1) == 0)
        c.fail("a count in a layout qualifier cannot be zero");
}

// 0 for a primitive that a geometry shader cannot take.
uint32_t input_vertex_count(Primitive primitive) {
    switch (primitive) {
    case Primitive::Points: return 1;
    case Primitive::Lines: return 2;
    case Primitive::Triangles: return 3;
    case Primitive::LinesAdjacency: return 4;
    case Primitive::TrianglesAdjacency: return 6;
    default: return 0;
    }
}

PerVertexArrays& arrays_of(Context& c, Storage storage) {
    return storage == Storage::In ? c.per_vertex_inputs : c.per_vertex_outputs;
}

void check_vertex_count(const Context& c, PerVertexArrays& arrays, uint32_t count) {
    if (arrays.length && arrays.length != count)
        c.fail("the arrays of vertices have the size %u, not %u", arrays.length, count);
    arrays.length = count;
}

void declare_vertex_count(Context& c, Storage storage, uint32_t count) {
    PerVertexArrays& arrays = arrays_of(c, storage);
    check_vertex_count(c, arrays, count);
    arrays.is_declared = true;
    for (Symbol* symbol : std::exchange(arrays.unsized, {})) {
        if (is_unsized(symbol->type))
            resize(c, *symbol, ir::array_type(symbol->type->element, count));
    }
}

void declare_workgroup_size(Context& c, const Layout& layout) {
    constexpr LayoutKey kKeys[] = {LocalSizeX, LocalSizeY, LocalSizeZ};
    std::array<uint32_t, 3> size{};
    for (unsigned axis = 0; axis < size.size(); ++axis) {
        check_count(c, layout, kKeys[axis], c.limits().workgroup_size[axis]);
        size[axis] = layout.get(kKeys[axis], 1);
    }
    if (int64_t{size[0]} * size[1] * size[2] > c.limits().workgroup_invocations)
        c.fail("the workgroup has more than %d invocations", c.limits().workgroup_invocations);
    declare_once(c, c.unit.layout.workgroup_size, size, "the workgroup's size");
    c.shader.info.workgroup_size = size;
}

void declare_inputs(Context& c, const Layout& layout) {
    constexpr LayoutKeys kLocalSize{LocalSizeX, LocalSizeY, LocalSizeZ};
    allow_only(c, layout,
               kLocalSize | LayoutKeys{PrimitiveKind, Invocations, VertexSpacing, VertexOrder, PointMode,
                                       EarlyFragmentTests, PostDepthCoverage},
               "'in' alone");
    StageLayout& stage = c.unit.layout;
    check_count(c, layout, Invocations, c.limits().geometry_invocations);
    declare_key(c, stage.input_primitive, layout, PrimitiveKind, "the input primitive");
    declare_key(c, stage.invocations, layout, Invocations, "the number of invocations");
    declare_key(c, stage.spacing, layout, VertexSpacing, "the spacing");
    declare_key(c, stage.winding, layout, VertexOrder, "the vertex order");
    stage.point_mode |= layout.has(PointMode);
    c.shader.info.early_fragment_tests |= layout.keys().has_any({EarlyFragmentTests, PostDepthCoverage});
    c.shader.info.post_depth_coverage |= layout.has(PostDepthCoverage);
    if (layout.keys().has_any(kLocalSize))
        declare_workgroup_size(c, layout);
    if (layout.has(PrimitiveKind) && c.is_stage(kGeometry)) {
        const uint32_t count = input_vertex_count(*stage.input_primitive);
        if (!count)
            c.fail("a strip cannot be the input primitive");
        declare_vertex_count(c, Storage::In, count);
    }
}

void declare_outputs(Context& c, const Layout& layout) {
    allow_only(c, layout, {PrimitiveKind, MaxVertices, Vertices, Stream, XfbBuffer, XfbStride, BlendSupport},
               "'out' alone");
    StageLayout& stage = c.unit.layout;
    constexpr Flags<Primitive> kOutputs{Primitive::Points, Primitive::LineStrip, Primitive::TriangleStrip};
    if (!kOutputs.has(static_cast<Primitive>(layout.get(PrimitiveKind))))
        c.fail("the output primitive must be points, line_strip or triangle_strip");
    value_below(c, layout, MaxVertices, c.limits().geometry_output_vertices + 1);
    check_count(c, layout, Vertices, c.limits().patch_vertices);
    declare_key(c, stage.output_primitive, layout, PrimitiveKind, "the output primitive");
    declare_key(c, stage.output_vertices, layout, MaxVertices, "max_vertices");
    declare_key(c, stage.output_vertices, layout, Vertices, "the number of vertices");
    stage.advanced_blending |= layout.get(BlendSupport);
    if (layout.has(Vertices))
        declare_vertex_count(c, Storage::Out, layout.get(Vertices));

    Layout merged = layout;
    merged.inherit(c.output_defaults, {Stream, XfbBuffer});
    declare_capture(c, merged);
    c.output_defaults = merged;
}

} // namespace

void declare_stage_layout(Context& c, const Qualifiers& qualifiers) {
    allow_only(c, qualifiers, {Keyword::Layout, Keyword::In, Keyword::Out, Keyword::Uniform, Keyword::Buffer},
               "a declaration without a type");
    const Storage storage = storage_of(c, qualifiers);
    if (storage == Storage::Temporary || !qualifiers.has(Keyword::Layout))
        c.fail("a declaration without a type needs a layout and a storage qualifier");
    if (storage == Storage::In)
        return declare_inputs(c, qualifiers.layout);
    if (storage == Storage::Out)
        return declare_outputs(c, qualifiers.layout);
    allow_only(c, qualifiers.layout, {BlockPacking, RowMajor}, "the default for blocks");
    Layout layout = qualifiers.layout;
    inherit_block_defaults(c, layout, storage);
    (storage == Storage::Uniform ? c.uniform_defaults : c.buffer_defaults) = layout;
}

void declare_fragment_layout(Context& c, const Layout& layout, const Symbol& builtin) {
    StageLayout& stage = c.unit.layout;
    const bool is_depth = builtin.variable->builtin == ir::Builtin::FragDepth;
    if (builtin.is_used && !(is_depth ? stage.depth.has_value() : stage.frag_coord.has_value()))
        c.fail("'%s' must be redeclared before it is used", builtin.name->c_str());
    if (is_depth) {
        allow_only(c, layout, Depth, "gl_FragDepth");
        return declare_once(c, stage.depth, static_cast<DepthLayout>(layout.get(Depth)),
                            "the layout of gl_FragDepth");
    }
    allow_only(c, layout, {OriginUpperLeft, PixelCenterInteger}, "gl_FragCoord");
    declare_once(c, stage.frag_coord, {layout.has(OriginUpperLeft), layout.has(PixelCenterInteger)},
                 "the layout of gl_FragCoord");
}

bool is_per_vertex(const Context& c, Storage storage, bool is_patch) {
    return !is_patch && (storage == Storage::In ? c.is_stage(kTessellation | kGeometry)
                                                : storage == Storage::Out && c.is_stage(kTessControl));
}

void declare_per_vertex(Context& c, Symbol& symbol) {
    if (!symbol.type->is_array())
        c.fail("'%s' must be an array, with an element for each vertex", symbol.name->c_str());
    PerVertexArrays& arrays = arrays_of(c, symbol.storage);
    if (symbol.storage == Storage::In && c.is_stage(kTessellation))
        declare_vertex_count(c, Storage::In, c.limits().patch_vertices);
    symbol.is_per_vertex = true;
    if (symbol.type->length)
        check_vertex_count(c, arrays, symbol.type->length);
    else if (arrays.is_declared)
        resize(c, symbol, ir::array_type(symbol.type->element, arrays.length));
    else
        arrays.unsized.push_back(&symbol);
}

} // namespace tepui::glsl
