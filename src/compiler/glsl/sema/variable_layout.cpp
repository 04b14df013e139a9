// The layout qualifiers of inputs, outputs and uniforms.
#include "compiler/glsl/sema/declarations.h"
#include "util/bits.h"

namespace tepui::glsl {
namespace {

using enum LayoutKey;

// Of an array of arrays, all of them.
uint32_t element_count(const Type* type) {
    uint64_t count = 1;
    for (; type->is_array(); type = type->element)
        count = std::min<uint64_t>(count * std::max(type->length, 1u), UINT32_MAX);
    return static_cast<uint32_t>(count);
}

// Each scalar, vector, matrix and opaque value takes one.
uint32_t uniform_location_count(const Type* type) {
    uint64_t count = type->without_arrays()->is_struct() ? 0 : 1;
    for (const ir::Member& member : type->without_arrays()->members)
        count += uniform_location_count(member.type);
    return static_cast<uint32_t>(
        std::min<uint64_t>(std::min<uint64_t>(count, UINT32_MAX) * element_count(type), UINT32_MAX));
}

void apply_component(const Context& c, const Layout& layout, const Symbol& symbol) {
    if (!layout.has(Location))
        c.fail("'component' needs a location");
    const Type* type = symbol.type->without_arrays();
    if (!type->is_vector())
        c.fail("%s cannot have a component", type_name(symbol.type).c_str());
    const unsigned words = is_wide(type) ? 2 : 1;
    symbol.variable->component =
        value_below(c, layout, Component, ir::kMaxComponents, type->components * words);
    if (symbol.variable->component % words)
        c.fail("a 64-bit type must start at component 0 or 2");
}

void apply_capture(Context& c, const Layout& layout, const Symbol& symbol) {
    declare_capture(c, layout);
    if (!layout.keys().has_any({XfbBuffer, XfbOffset, Stream}))
        return;
    VariableLayout result{
        .variable = symbol.variable, .xfb_buffer = layout.get(XfbBuffer), .stream = layout.get(Stream)};
    if (layout.has(XfbOffset)) {
        if (is_unsized(symbol.type))
            c.fail("an array without a size cannot have an xfb_offset");
        if (layout.get(XfbOffset) % capture_alignment(symbol.type))
            c.fail("xfb_offset must be a multiple of %u", capture_alignment(symbol.type));
        result.xfb_offset = static_cast<int32_t>(layout.get(XfbOffset));
    }
    c.unit.variable_layouts.push_back(result);
}

// Returns its offset.
uint32_t place_counter(Context& c, const Layout& layout, uint32_t count) {
    if (!layout.has(Binding))
        c.fail("an atomic counter needs a binding");
    uint32_t& next =
        c.next_counter_offsets[value_below(c, layout, Binding, c.limits().atomic_counter_bindings)];
    const uint32_t offset = layout.get(ByteOffset, next);
    if (offset % kWordBytes)
        c.fail("the offset of an atomic counter must be a multiple of %u", kWordBytes);
    if (offset + int64_t{count} * kWordBytes > c.limits().atomic_counter_buffer_size)
        c.fail("the atomic counter ends past %d bytes, the size of a buffer",
               c.limits().atomic_counter_buffer_size);
    next = offset + count * kWordBytes;
    return offset;
}

void apply_counter(Context& c, const Layout& layout, const Symbol& symbol) {
    allow_only(c, layout, {Binding, ByteOffset}, "an atomic counter");
    if (is_unsized(symbol.type))
        c.fail("an array of atomic counters needs a size");
    const auto offset = static_cast<int32_t>(place_counter(c, layout, element_count(symbol.type)));
    symbol.variable->binding = static_cast<int32_t>(layout.get(Binding));
    c.unit.variable_layouts.push_back({.variable = symbol.variable, .counter_offset = offset});
}

void apply_image_format(Context& c, const Layout& layout, Symbol& symbol) {
    const char* name = symbol.name->c_str();
    if (!layout.has(Format)) {
        if (c.language.es || !(symbol.access.has(ir::Access::NoRead) ||
                               c.language.is_enabled(EXT_shader_image_load_formatted)))
            c.fail("the image '%s' needs a format%s", name, c.language.es ? "" : ", as it is not writeonly");
        return;
    }
    const ImageFormat& format = image_format(layout.get(Format));
    if (format.texel() != symbol.type->without_arrays()->image.texel)
        c.fail("the format '%s' does not fit %s", format.name.data(), type_name(symbol.type).c_str());
    if (c.language.es && !format.is_one_word() &&
        !symbol.access.has_any({ir::Access::NoRead, ir::Access::NoWrite}))
        c.fail("the image '%s' must be readonly or writeonly, as its format is not r32f, r32i or r32ui",
               name);
    symbol.image_format = &format;
    c.unit.variable_layouts.push_back({.variable = symbol.variable, .image_format = format.name});
}

} // namespace

uint32_t capture_alignment(const Type* type) {
    return contains(type, [](const Type* part) { return is_wide(part); }) ? 2 * kWordBytes : kWordBytes;
}

void declare_capture(Context& c, const Layout& layout) {
    value_below(c, layout, Stream, c.limits().vertex_streams);
    const uint32_t buffer = value_below(c, layout, XfbBuffer, c.limits().xfb_buffers);
    if (!layout.has(XfbStride))
        return;
    const uint32_t stride =
        value_below(c, layout, XfbStride, c.limits().xfb_interleaved_components * kWordBytes + 1);
    if (stride % kWordBytes)
        c.fail("xfb_stride must be a multiple of %u", kWordBytes);
    if (c.unit.layout.xfb_strides.emplace(buffer, stride).first->second != stride)
        c.fail("xfb_stride differs from an earlier declaration for buffer %u", buffer);
}

void apply_interface_layout(Context& c, Layout layout, const Symbol& symbol) {
    const bool is_output = symbol.storage == Storage::Out;
    const bool is_color = is_output && c.is_stage(kFragment);
    LayoutKeys allowed = LayoutKeys{Location, Component} | (is_color    ? Index
                                                            : is_output ? kXfbKeys | Stream
                                                                        : LayoutKeys(Stream));
    allowed.set(NonCoherent, symbol.variable->fetched);
    allow_only(c, layout, allowed, is_output ? "this output" : "an input");
    ir::Variable& variable = *symbol.variable;
    if (layout.has(Location)) {
        if (is_color || (!is_output && c.is_stage(kVertex)))
            c.require({330, 300, {ARB_explicit_attrib_location, EXT_separate_shader_objects}}, "a location");
        else
            c.require(kVaryingLocations, "a location of a varying");
        variable.location = static_cast<int32_t>(layout.get(Location));
    }
    if (is_color && c.language.es)
        value_below(c, layout, Location, c.limits().draw_buffers, element_count(symbol.type));
    if (layout.has(Component))
        apply_component(c, layout, symbol);
    if (layout.has(Index) && !layout.has(Location))
        c.fail("'index' needs a location");
    variable.blend_index = value_below(c, layout, Index, 2);
    if (is_output) {
        layout.inherit(c.output_defaults, {Stream, XfbBuffer});
        apply_capture(c, layout, symbol);
    }
}

void apply_binding(const Context& c, const Layout& layout, const Symbol& symbol, int limit) {
    if (layout.has(Binding))
        symbol.variable->binding =
            static_cast<int32_t>(value_below(c, layout, Binding, limit, element_count(symbol.type)));
}

void apply_uniform_layout(Context& c, const Layout& layout, Symbol& symbol) {
    const Type* element = symbol.type->without_arrays();
    if (element->kind == Type::Kind::AtomicCounter)
        return apply_counter(c, layout, symbol);
    const bool is_image = element->kind == Type::Kind::Image;
    LayoutKeys allowed = Location;
    allowed.set(Binding, element->contains_opaque());
    allowed.set(Format, is_image);
    allow_only(c, layout, allowed, "this uniform");
    if (layout.has(Location)) {
        c.require(kUniformLocations, "a location of a uniform");
        const int limit = is_subroutine_type(element) ? c.limits().subroutine_uniform_locations
                                                      : c.limits().uniform_locations;
        symbol.variable->location = static_cast<int32_t>(
            value_below(c, layout, Location, limit, uniform_location_count(symbol.type)));
    }
    apply_binding(c, layout, symbol, is_image ? c.limits().image_units : c.limits().combined_texture_units);
    if (is_image)
        apply_image_format(c, layout, symbol);
}

void declare_counter_offset(Context& c, const Layout& layout) {
    allow_only(c, layout, {Binding, ByteOffset}, "an atomic counter");
    place_counter(c, layout, 0);
}

} // namespace tepui::glsl
