// What qualifiers say, wherever they stand.
#include "compiler/glsl/sema/declarations.h"

namespace tepui::glsl {
namespace {

using enum Keyword;

ir::Precision given_precision(const Qualifiers& qualifiers) {
    return qualifiers.has(LowP)      ? ir::Precision::Low
           : qualifiers.has(MediumP) ? ir::Precision::Medium
           : qualifiers.has(HighP)   ? ir::Precision::High
                                     : ir::Precision::None;
}

// The type whose default precision applies; null if the type has no precision.
const Type* precision_class(const Type* type) {
    type = type->without_arrays();
    if (type->is_opaque())
        return type;
    return !is_numeric(type) ? nullptr : is_integer(type) ? int_type() : float_type();
}

void check_counter_precision(const Context& c, const Type* type, ir::Precision precision) {
    if (c.language.es && type->kind == Type::Kind::AtomicCounter && precision != ir::Precision::High)
        c.fail("an atomic counter can only be highp");
}

} // namespace

void allow_only(const Context& c, const Qualifiers& qualifiers, Keywords allowed, const char* what) {
    const Keywords others = Keywords::from_bits(qualifiers.words.bits & ~allowed.bits);
    if (!others.empty())
        c.fail("%s cannot be qualified with '%s'", what, spelling(others));
}

Storage storage_of(const Context& c, const Qualifiers& qualifiers) {
    const Keywords words = qualifiers.words & kStorageWords;
    if (words.empty())
        return qualifiers.has(Const) ? Storage::Const : Storage::Temporary;
    if (!c.scopes.is_global())
        c.fail("'%s' is only allowed at global scope", spelling(words));
    if (qualifiers.has(Const))
        c.fail("'const' and '%s' cannot be combined", spelling(words));
    if (words.has(Uniform))
        return Storage::Uniform;
    if (words.has(Buffer))
        return Storage::Buffer;
    if (words.has(Shared)) {
        c.require(kAlways.in(kCompute), "'shared'");
        return Storage::Shared;
    }
    if (words.has(Attribute)) {
        c.require(kAlways.in(kVertex), "'attribute'");
        return Storage::In;
    }
    if (words.has(Varying)) {
        c.require(kAlways.in(words.has(Out) ? kFragment : kVertex | kGeometry | kFragment), "'varying'");
        return c.is_stage(kFragment) && !words.has(Out) ? Storage::In : Storage::Out;
    }
    if (words.has(InOut) && !c.has(kFramebufferFetch))
        c.fail("'inout' is only allowed on parameters");
    if (!c.has(kGpuShader4))
        c.require({130,
                   300,
                   {ARB_explicit_attrib_location, ARB_separate_shader_objects, ARB_compute_shader,
                    ARB_fragment_coord_conventions}},
                  words.has(In) ? "'in' at global scope" : "'out' at global scope");
    return words.has(In) ? Storage::In : Storage::Out;
}

ir::AccessFlags access_of(const Qualifiers& qualifiers) {
    ir::AccessFlags access;
    access.set(ir::Access::NoRead, qualifiers.has(WriteOnly));
    access.set(ir::Access::NoWrite, qualifiers.has(ReadOnly));
    access.set(ir::Access::Volatile, qualifiers.has(Volatile));
    access.set(ir::Access::Coherent, qualifiers.has(Coherent));
    access.set(ir::Access::Restrict, qualifiers.has(Restrict));
    return access;
}

ir::Precision precision_of(const Context& c, const Qualifiers& qualifiers, const Type* type) {
    ir::Precision precision = given_precision(qualifiers);
    const Type* base = precision_class(type);
    if (!base && precision != ir::Precision::None)
        c.fail("%s cannot have a precision", type_name(type).c_str());
    if (!base || !c.language.es)
        return ir::Precision::None;
    if (precision == ir::Precision::None)
        precision = c.scopes.default_precision(base);
    // The extensions of ES 1.00 do not say whether their samplers have a default.
    if (precision == ir::Precision::None && base->is_opaque() && c.language.version == 100)
        precision = ir::Precision::Low;
    if (precision == ir::Precision::None)
        c.fail("%s needs a precision, and this scope has no default for %s", type_name(type).c_str(),
               type_name(base).c_str());
    check_counter_precision(c, base, precision);
    return precision;
}

void declare_default_precision(Context& c, const Qualifiers& qualifiers, const Type* type) {
    allow_only(c, qualifiers, kPrecisionWords, "a default precision");
    if (qualifiers.words.empty())
        c.fail("'precision' needs one of lowp, mediump and highp");
    if (precision_class(type) != type)
        c.fail("a default precision is for float, int or an opaque type, not %s", type_name(type).c_str());
    check_counter_precision(c, type, given_precision(qualifiers));
    c.scopes.set_default_precision(type, given_precision(qualifiers));
}

void declare_initial_precisions(Context& c) {
    if (!c.language.es)
        return;
    const bool is_fragment = c.is_stage(kFragment);
    c.scopes.set_default_precision(int_type(), is_fragment ? ir::Precision::Medium : ir::Precision::High);
    if (!is_fragment)
        c.scopes.set_default_precision(float_type(), ir::Precision::High);
    for (const ir::ImageShape shape : {ir::ImageShape{ir::Dim::D2}, {ir::Dim::Cube}, {.external = true}})
        c.scopes.set_default_precision(ir::opaque_type(Type::Kind::SampledTexture, shape),
                                       ir::Precision::Low);
    if (c.language.version >= kAtomicCounters.es)
        c.scopes.set_default_precision(ir::opaque_type(Type::Kind::AtomicCounter), ir::Precision::High);
}

} // namespace tepui::glsl
