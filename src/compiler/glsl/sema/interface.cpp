// The rules for the inputs and outputs of a stage.
#include "compiler/glsl/sema/declarations.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using enum Keyword;

[[noreturn]] void refuse_type(const Context& c, const char* what, const Type* type) {
    c.fail("%s cannot have the type %s", what, type_name(type).c_str());
}

void check_vertex_input(const Context& c, const Type* type) {
    const Type* element = type->without_arrays();
    if (!is_numeric(element))
        refuse_type(c, "a vertex input", type);
    if (type->is_array())
        c.require({150}, "an array as a vertex input");
    if (is_wide(element) && !is_integer(element))
        c.require({410, 0, {ARB_vertex_attrib_64bit}}, "a double as a vertex input");
}

void check_fragment_output(const Context& c, const Type* type) {
    const Type* element = type->without_arrays();
    if (!element->is_vector() || !is_numeric(element) || is_wide(element))
        refuse_type(c, "a fragment output", type);
}

void check_varying(const Context& c, const Qualifiers& qualifiers, Storage storage, const Type* type) {
    if (type->contains_opaque() || contains(type, [](const Type* part) { return is_boolean(part); }))
        refuse_type(c, "a varying", type);
    if (type->without_arrays()->is_struct())
        c.require({150, 300}, "a structure as a varying");
    const bool is_interpolated = c.is_stage(kFragment);
    const bool is_vertex_output = c.is_stage(kVertex) && storage == Storage::Out;

    const bool needs_flat =
        is_interpolated || (is_vertex_output && c.language.es && c.language.version == 300);
    if (needs_flat && !qualifiers.has(Flat) &&
        contains(type, [](const Type* part) { return is_integer(part) || is_wide(part); }))
        c.fail("a varying of the type %s must be flat", type_name(type).c_str());
}

void check_invariant(const Context& c, const Symbol& symbol) {
    if (!c.scopes.is_global())
        c.fail("'invariant' is only allowed at global scope");
    const bool is_fragment = c.is_stage(kFragment);
    bool is_allowed = symbol.storage == Storage::Out && (!is_fragment || c.has({130, 100}));
    if (symbol.storage == Storage::In) {
        const ir::Builtin builtin = symbol.variable->builtin;
        const bool is_varying = symbol.variable->mode == ir::Mode::shader_in ||
                                builtin == ir::Builtin::FragCoord || builtin == ir::Builtin::PointCoord;
        is_allowed = is_varying && !c.is_stage(kVertex) && !c.has({0, 300});
    }
    if (!is_allowed)
        c.fail("'%s' cannot be invariant: it is not passed between stages", symbol.name->c_str());
}

} // namespace

void check_interface(const Context& c, const Qualifiers& qualifiers, Storage storage, const Type* type) {
    if (c.is_stage(kCompute))
        c.fail("a compute shader has no inputs or outputs of its own");
    if (contains(type, [](const Type* part) { return is_integer(part); }))
        c.require(kGpuShader4, "an integer as an input or output");
    if (qualifiers.layout.has(LayoutKey::Location) && qualifiers.has(Attribute))
        c.fail("'attribute' cannot have a location; 'in' can");
    const Keywords always_allowed =
        kStorageWords | kPrecisionWords | Keywords{Keyword::Layout, Invariant, Precise};
    if (c.is_stage(kVertex) && storage == Storage::In) {
        allow_only(c, qualifiers, always_allowed, "a vertex input");
        return check_vertex_input(c, type);
    }
    if (c.is_stage(kFragment) && storage == Storage::Out) {
        allow_only(c, qualifiers, always_allowed, "a fragment output");
        return check_fragment_output(c, type);
    }
    if (qualifiers.has(Varying) && !c.language.is_enabled(EXT_gpu_shader4))
        allow_only(c, qualifiers, always_allowed | Centroid, "'varying'");
    if (qualifiers.has(Patch) && !c.is_stage(storage == Storage::Out ? kTessControl : kTessEvaluation))
        c.fail("'patch' is only for tessellation control outputs and evaluation inputs");
    check_varying(c, qualifiers, storage, type);
}

void check_fetch_coherence(const Context& c, const Symbol& symbol) {
    if (!symbol.is_noncoherent && !c.language.is_enabled(EXT_shader_framebuffer_fetch))
        c.fail("'%s' must be declared with layout(noncoherent)", symbol.name->c_str());
}

void apply_qualifiers(Context& c, const Qualifiers& qualifiers, Symbol& symbol) {
    if (qualifiers.has(Invariant))
        check_invariant(c, symbol);
    symbol.is_precise |= qualifiers.has(Precise);
    ir::Variable* variable = symbol.variable;
    if (!variable)
        return;
    symbol.is_noncoherent |= qualifiers.layout.has(LayoutKey::NonCoherent);
    if (qualifiers.has(InOut) && variable->mode == ir::Mode::shader_out) {
        check_fetch_coherence(c, symbol);
        variable->fetched = true;
    }
    if (const std::string_view name = symbol.name->text; symbol.name->is_builtin() && name.ends_with("Color"))
        c.unit.smooth_colors[name.ends_with("SecondaryColor")] |= qualifiers.has(Smooth);
    variable->invariant |= qualifiers.has(Invariant);
    variable->patch |= qualifiers.has(Patch);
    if (qualifiers.words.has_any({Flat, NoPerspective}))
        variable->interpolation =
            qualifiers.has(Flat) ? ir::Interpolation::Flat : ir::Interpolation::NoPerspective;
    if (qualifiers.words.has_any({Centroid, Sample}))
        variable->sampling = qualifiers.has(Sample) ? ir::Sampling::Sample : ir::Sampling::Centroid;
}

} // namespace tepui::glsl
