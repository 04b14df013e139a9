#include "compiler/glsl/parse/keywords.h"

#include "compiler/glsl/availability.h"
#include "compiler/glsl/sema/types.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using enum Keyword;

struct Word {
    std::string_view text;
    Keyword keyword;
    Availability available;
    Availability reserved; // where it is not available, and no identifier either
};

constexpr Word reserved(std::string_view text, Availability where = kAlways) {
    return {text, Reserved, kNever, where};
}

constexpr Availability kMemoryQualifiers{
    420, 310, {ARB_shader_image_load_store, ARB_shader_storage_buffer_object}};
constexpr Availability kEs300{0, 300};

// Sorted by text.
constexpr Word kWords[] = {
    reserved("active", kGlsl130),
    reserved("asm"),
    {"attribute", Attribute, kAlways.until(420, 300), kAlways},
    {"break", Break, kAlways},
    {"buffer", Buffer, kBufferBlocks},
    {"case", Case, kGlsl130},
    reserved("cast"),
    {"centroid", Centroid, {120, 300, {EXT_gpu_shader4}}},
    reserved("class"),
    {"coherent", Coherent, kMemoryQualifiers, kEs300},
    reserved("common", kGlsl130),
    {"const", Const, kAlways},
    {"continue", Continue, kAlways},
    {"default", Default, kGlsl130, kAlways},
    {"demote", Demote, kDemotion},
    {"discard", Discard, kAlways},
    {"do", Do, kAlways},
    {"else", Else, kAlways},
    reserved("enum"),
    reserved("extern"),
    reserved("external"),
    {"false", False, kAlways},
    reserved("filter", kGlsl130),
    reserved("fixed"),
    {"flat", Flat, kGpuShader4, {0, 100}},
    {"for", For, kAlways},
    reserved("fvec2"),
    reserved("fvec3"),
    reserved("fvec4"),
    reserved("goto"),
    reserved("half"),
    {"highp", HighP, {130, 100}, {120}},
    reserved("hvec2"),
    reserved("hvec3"),
    reserved("hvec4"),
    {"if", If, kAlways},
    reserved("image1DArrayShadow", {130}),
    reserved("image1DShadow", {130}),
    reserved("image2DArrayShadow", {130}),
    reserved("image2DShadow", {130}),
    {"in", In, kAlways},
    reserved("inline"),
    {"inout", InOut, kAlways},
    reserved("input"),
    reserved("interface"),
    {"invariant", Invariant, {120, 100}},
    {"layout", Layout, {140, 300}},
    reserved("long"),
    {"lowp", LowP, {130, 100}, {120}},
    {"mediump", MediumP, {130, 100}, {120}},
    reserved("namespace"),
    reserved("noinline"),
    {"noperspective",
     NoPerspective,
     {130, 0, {EXT_gpu_shader4, NV_shader_noperspective_interpolation}},
     kEs300},
    {"out", Out, kAlways},
    reserved("output"),
    reserved("packed", kAlways.until(140, 300)),
    reserved("partition", kGlsl130),
    {"patch", Patch, kTessellationShaders, kEs300},
    {"precise", Precise, kGpuShader5, {0, 310}},
    {"precision", Precision, {130, 100}, {120}},
    reserved("public"),
    {"readonly", ReadOnly, kMemoryQualifiers, kEs300},
    reserved("resource", {420, 300}),
    {"restrict", Restrict, kMemoryQualifiers, kEs300},
    {"return", Return, kAlways},
    reserved("row_major", Availability{130}.until(140, 0)),
    {"sample", Sample, kSampleInterpolation, kEs300},
    reserved("sampler3DRect"),
    {"shared", Shared, kComputeShaders},
    reserved("short"),
    reserved("sizeof"),
    {"smooth", Smooth, kGlsl130},
    reserved("static"),
    {"struct", Struct, kAlways},
    {"subroutine", Subroutine, kSubroutines, kEs300},
    reserved("superp", {130, 100}),
    {"switch", Switch, kGlsl130, kAlways},
    reserved("template"),
    reserved("this"),
    {"true", True, kAlways},
    reserved("typedef"),
    {"uniform", Uniform, kAlways},
    reserved("union"),
    {"unsigned", Unsigned, {0, 0, {EXT_gpu_shader4}}, kAlways},
    reserved("using"),
    {"varying", Varying, kAlways.until(420, 300), kAlways},
    {"volatile", Volatile, kMemoryQualifiers, kAlways},
    {"while", While, kAlways},
    {"writeonly", WriteOnly, kMemoryQualifiers, kEs300},
};

constexpr bool precedes(const Word& a, const Word& b) {
    return a.text < b.text;
}
static_assert(std::is_sorted(std::begin(kWords), std::end(kWords), precedes));

// Each extension that adds a layout qualifier to versions without any also adds the keyword.
bool adds_layout(const Language& language) {
    constexpr Extension kExtensions[] = {
        AMD_conservative_depth,        ARB_compute_shader,
        ARB_conservative_depth,        ARB_explicit_attrib_location,
        ARB_explicit_uniform_location, ARB_fragment_coord_conventions,
        ARB_separate_shader_objects,   ARB_shader_atomic_counters,
        ARB_shader_image_load_store,   ARB_shader_storage_buffer_object,
        ARB_shading_language_420pack,  ARB_uniform_buffer_object,
        EXT_separate_shader_objects,   EXT_shader_framebuffer_fetch_non_coherent,
    };
    return std::any_of(std::begin(kExtensions), std::end(kExtensions),
                       [&](Extension extension) { return language.is_enabled(extension); });
}

} // namespace

void classify(Name& name, const Language& language) {
    name.generation = language.generation();
    name.builtin_type = nullptr;
    const Word* word = std::lower_bound(std::begin(kWords), std::end(kWords), Word{name.text}, precedes);
    if (word != std::end(kWords) && word->text == name.text) {
        const bool is_available =
            language.has(word->available) || (word->keyword == Layout && adds_layout(language));
        name.keyword = is_available ? word->keyword : language.has(word->reserved) ? Reserved : None;
        if (name.keyword == Unsigned)
            name.builtin_type = uint_type();
        return;
    }
    const BuiltinType found = find_builtin_type(name.text);
    if (found.type && language.has(found.available))
        name.builtin_type = found.type;
    name.keyword = name.builtin_type                            ? TypeName
                   : found.type && language.has(found.reserved) ? Reserved
                                                                : None;
}

const char* spelling(Keywords keywords) {
    const auto is_in_set = [&](const Word& word) { return keywords.has(word.keyword); };
    return std::find_if(std::begin(kWords), std::end(kWords), is_in_set)->text.data();
}

} // namespace tepui::glsl
