#pragma once

#include "compiler/glsl/parse/keywords.h"
#include "compiler/glsl/sema/operand.h"

// Each function checks one kind of declaration and records it.
namespace tepui::glsl {

constexpr Keywords kInterpolationWords{Keyword::Flat, Keyword::Smooth, Keyword::NoPerspective};
constexpr Keywords kAuxiliaryWords{Keyword::Centroid, Keyword::Sample, Keyword::Patch};
constexpr Keywords kStorageWords{Keyword::In,      Keyword::Out,     Keyword::InOut,  Keyword::Attribute,
                                 Keyword::Varying, Keyword::Uniform, Keyword::Buffer, Keyword::Shared};
constexpr Keywords kMemoryWords{Keyword::Coherent, Keyword::Volatile, Keyword::Restrict, Keyword::ReadOnly,
                                Keyword::WriteOnly};
constexpr Keywords kPrecisionWords{Keyword::LowP, Keyword::MediumP, Keyword::HighP};

struct Qualifiers {
    Keywords words;
    Layout layout;
    std::span<const Type*> subroutine_types; // of subroutine(...)

    bool has(Keyword word) const { return words.has(word); }
};

// qualifiers.cpp
// Fails if there is any other qualifier, naming `what` they stand on.
void allow_only(const Context& c, const Qualifiers& qualifiers, Keywords allowed, const char* what);
Storage storage_of(const Context& c, const Qualifiers& qualifiers);
ir::AccessFlags access_of(const Qualifiers& qualifiers);
// The precision that is given, or the default. None on the desktop, where it has no meaning.
ir::Precision precision_of(const Context& c, const Qualifiers& qualifiers, const Type* type);
void declare_default_precision(Context& c, const Qualifiers& qualifiers, const Type* type);
void declare_initial_precisions(Context& c);

// aggregates.cpp
// A length of 0 leaves the size open.
const Type* make_array(const Context& c, const Type* element, uint32_t length);
// Fails for a type that no variable may have, or for one past the limits.
void check_variable_type(const Context& c, const Type* type, const Name& name);
void add_member(const Context& c, std::vector<ir::Member>& members, const Qualifiers& qualifiers,
                const Type* type, const Name& name);
const Type* make_struct(const Context& c, std::string name, std::vector<ir::Member> members);
// `name` may be null.
const Type* declare_struct(Context& c, Name* name, std::vector<ir::Member> members);

// variables.cpp
ir::Mode mode_of(Storage storage);
// The type of the symbol's IR variable. With `is_final`, arrays that still lack a size get that of their use.
const Type* variable_type(const Context& c, const Symbol& symbol, bool is_final);
// Gives a size to an array that was declared without one.
void resize(const Context& c, Symbol& symbol, const Type* type);
// Fails unless `type` is the symbol's, or gives its array a size.
void redeclare_type(const Context& c, Symbol& symbol, const Type* type);
// Creates the symbol's IR variable, from its storage, type and precision.
ir::Variable& create_variable(Context& c, Symbol& symbol);
// `initializer` may be null.
Symbol& declare_variable(Context& c, const Qualifiers& qualifiers, const Type* type, Name& name,
                         const Operand* initializer);
// `TYPE;`
void declare_nothing(Context& c, const Qualifiers& qualifiers, const Type* type);
// `invariant NAME;` and `precise NAME;`
void add_qualifiers(Context& c, const Qualifiers& qualifiers, Name& name);

// interface.cpp
// Checks the type and qualifiers of an input or output.
void check_interface(const Context& c, const Qualifiers& qualifiers, Storage storage, const Type* type);
// Sets how a variable is interpolated, and whether it is invariant or precise.
// Of a variable that reads the framebuffer.
void check_fetch_coherence(const Context& c, const Symbol& symbol);
void apply_qualifiers(Context& c, const Qualifiers& qualifiers, Symbol& symbol);

// variable_layout.cpp
void apply_interface_layout(Context& c, Layout layout, const Symbol& symbol);
void apply_uniform_layout(Context& c, const Layout& layout, Symbol& symbol);
void apply_binding(const Context& c, const Layout& layout, const Symbol& symbol, int limit);
// `layout(...) uniform atomic_uint;`
void declare_counter_offset(Context& c, const Layout& layout);
// Checks a stream and a transform feedback buffer, and records its stride.
void declare_capture(Context& c, const Layout& layout);
uint32_t capture_alignment(const Type* type);

// stage_layout.cpp
// `layout(...) in;` and the like.
void declare_stage_layout(Context& c, const Qualifiers& qualifiers);
// For gl_FragCoord and gl_FragDepth.
void declare_fragment_layout(Context& c, const Layout& layout, const Symbol& builtin);
bool is_per_vertex(const Context& c, Storage storage, bool is_patch);
// Sizes an array with an element for each vertex, now or once the layout says how many there are.
void declare_per_vertex(Context& c, Symbol& symbol);

// buffer_blocks.cpp
void inherit_block_defaults(const Context& c, Layout& layout, Storage storage);
// Lays out again the blocks with arrays that took their size from their use. True if there were any.
bool finish_buffer_blocks(const Context& c);

// subroutines.cpp
void declare_subroutine_type(Context& c, const Function& signature);
void declare_subroutine(Context& c, const Qualifiers& qualifiers, Function& function);
const Function& dispatcher_of(const Context& c, const Type* type);

// functions.cpp
// Gives the function its place in the shader, and no name in any scope.
Function& add_function(Context& c, const Function& declared);
Parameter make_parameter(const Context& c, const Qualifiers& qualifiers, const Type* type, Name* name);
// Null for a subroutine type.
Function* declare_function(Context& c, const Qualifiers& qualifiers, const Type* result, Name& name,
                           std::span<const Parameter> parameters, bool is_definition);
// The builder is that of the function's code.
void begin_function(Context& c, Function& function);
// `value` may be null.
void return_from_function(Context& c, const Operand* value);
void end_function(Context& c);

// exactness.cpp
void mark_exact_arithmetic(const Context& c);

// finish.cpp
// Runs the checks that need the whole shader, and completes the Unit.
void finish_shader(Context& c);

} // namespace tepui::glsl
