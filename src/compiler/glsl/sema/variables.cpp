// Declarations of variables outside blocks.
#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/input_limits.h"
#include "compiler/glsl/sema/declarations.h"

#include "compiler/glsl/sema/expressions.h"

namespace tepui::glsl {
namespace {

using enum Keyword;

void check_qualifiers(const Context& c, const Qualifiers& qualifiers, Storage storage, const Type* type) {
    if (storage == Storage::Buffer)
        c.fail("a buffer variable must be a member of a block");
    if (type->contains_opaque() && storage != Storage::Uniform)
        c.fail("a variable of the type %s must be a uniform", type_name(type).c_str());
    if (is_subroutine_type(type->without_arrays()) != qualifiers.has(Keyword::Subroutine) ||
        !qualifiers.subroutine_types.empty())
        c.fail("a variable of a subroutine type, and only that, is declared 'subroutine uniform'");
    Keywords allowed = kStorageWords | kPrecisionWords | Keywords{Const, Precise, Invariant};
    if (storage == Storage::In || storage == Storage::Out)
        allowed |= kInterpolationWords | kAuxiliaryWords | Keyword::Layout;
    if (storage == Storage::Uniform)
        allowed |= {Keyword::Layout, Keyword::Subroutine};
    if (type->without_arrays()->kind == Type::Kind::Image)
        allowed |= kMemoryWords;
    allow_only(c, qualifiers, allowed, "this variable");
    if (storage != Storage::In && storage != Storage::Out)
        return;
    check_interface(c, qualifiers, storage, type);
    if (c.language.es && type->depth() > 1u + is_per_vertex(c, storage, qualifiers.has(Patch)))
        c.fail("outside a block, an input or output cannot nest arrays and structures as %s does",
               type_name(type).c_str());
}

void redeclare_builtin(Context& c, const Qualifiers& qualifiers, const Type* type, Symbol& symbol) {
    const char* name = symbol.name->c_str();
    const Keywords allowed = redeclarable_qualifiers(c, symbol);
    if (allowed.empty() && type == symbol.type && c.language.needs(Workaround::BuiltinRedeclaration))
        return;
    if (allowed.empty() || !c.scopes.is_global())
        c.fail("the built-in '%s' cannot be redeclared here", name);
    allow_only(c, qualifiers, allowed, "this built-in");
    const bool is_derived = symbol.variable->mode == ir::Mode::shader_temp;
    if (!is_derived && storage_of(c, qualifiers) != symbol.storage)
        c.fail("'%s' is redeclared with another storage qualifier", name);
    redeclare_type(c, symbol, type);
    if (is_derived && qualifiers.words.has_any(kPrecisionWords))
        symbol.precision = precision_of(c, qualifiers, type);
    apply_qualifiers(c, qualifiers, symbol);
    const ir::Builtin builtin = symbol.variable->builtin;
    if (builtin == ir::Builtin::FragCoord || builtin == ir::Builtin::FragDepth)
        declare_fragment_layout(c, qualifiers.layout, symbol);
    else if (is_derived)
        allow_only(c, qualifiers.layout, LayoutKey::NonCoherent, "this built-in");
    else if (qualifiers.has(Keyword::Layout))
        apply_interface_layout(c, qualifiers.layout, symbol);
}

void check_initializer(const Context& c, Storage storage, const Name& name, const Operand& value) {
    if (storage == Storage::Uniform)
        c.require({120}, "an initializer of a uniform");
    else if (storage != Storage::Temporary && storage != Storage::Const)
        c.fail("'%s' cannot have an initializer: it is an input, an output or shared", name.c_str());
    if (value.type->contains_opaque())
        c.fail("'%s' cannot have an initializer: its type is opaque", name.c_str());
    if (value.type->is_array())
        c.require(kGlsl120, "an initializer of an array");
    if (value.constant)
        return;
    const bool is_global = c.scopes.is_global();
    const bool may_vary =
        storage == Storage::Const
            ? !is_global && c.has(kPack420)
            : storage == Storage::Temporary &&
                  (!is_global || c.has({110, 0, {EXT_shader_non_constant_global_initializers}}));
    if (!may_vary)
        c.fail("the initializer of '%s' must be a constant expression", name.c_str());
}

// An array of this scope that may be declared again, as it has no size yet; or null.
Symbol* find_resizable(const Context& c, const Name& name, Storage storage) {
    Symbol* symbol = c.scopes.find_innermost(name);
    const bool is_plain = symbol && symbol->variable && !symbol->instance && symbol->members.empty();
    return is_plain && is_unsized(symbol->type) && symbol->storage == storage ? symbol : nullptr;
}

Symbol& add_variable(Context& c, const Qualifiers& qualifiers, const Type* type, Name& name,
                     const Operand& value) {
    Symbol& symbol = c.declare(name, Symbol::Kind::Variable, type);
    symbol.storage = storage_of(c, qualifiers);
    symbol.precision = precision_of(c, qualifiers, type);
    symbol.access = access_of(qualifiers);
    if (symbol.storage == Storage::Const && value.constant)
        symbol.constant = value.constant;
    else
        create_variable(c, symbol);
    return symbol;
}

void initialize(Context& c, Symbol& symbol, const Operand& value) {
    if (!c.scopes.is_global())
        return store(c, place_of(c, symbol), value);
    if (value.constant)
        return set_initializer(c, *symbol.variable, value);
    store(c, place_of(c, symbol), value);
    c.unit.global_initializer = &c.b().function;
}

} // namespace

ir::Mode mode_of(Storage storage) {
    switch (storage) {
    case Storage::In: return ir::Mode::shader_in;
    case Storage::Out: return ir::Mode::shader_out;
    case Storage::Uniform: return ir::Mode::uniform;
    case Storage::Buffer: return ir::Mode::mem_ssbo;
    case Storage::Shared: return ir::Mode::mem_shared;
    default: return ir::Mode::shader_temp;
    }
}

const Type* variable_type(const Context& c, const Symbol& symbol, bool is_final) {
    const auto own_type = [&](const Symbol& part) { return is_final ? part.final_type() : part.type; };
    const Type* type =
        symbol.instance ? inside_arrays(own_type(*symbol.instance), own_type(symbol)) : own_type(symbol);
    if (type->scalar_count() > kMaxVariableScalars)
        c.fail("'%s' is larger than the limit of %u scalars", symbol.name->c_str(), kMaxVariableScalars);
    return type;
}

void resize(const Context& c, Symbol& symbol, const Type* type) {
    const char* name = symbol.name->c_str();
    if (type->length && type->length < symbol.used_length)
        c.fail("the size of '%s' must be above %u, an index that is already used", name,
               symbol.used_length - 1);
    if (symbol.max_length && type->length > symbol.max_length)
        c.fail("the size of '%s' must be at most %u", name, symbol.max_length);
    symbol.type = type;
}

void redeclare_type(const Context& c, Symbol& symbol, const Type* type) {
    if (is_unsized(symbol.type) && type->is_array() && type->element == symbol.type->element)
        resize(c, symbol, type);
    else if (type != symbol.type)
        c.fail("'%s' is redeclared as %s, but is %s", symbol.name->c_str(), type_name(type).c_str(),
               type_name(symbol.type).c_str());
}

ir::Variable& create_variable(Context& c, Symbol& symbol) {
    std::string name(symbol.name->text);
    if (symbol.depth == 0) {
        symbol.variable =
            c.shader.add_variable(mode_of(symbol.storage), variable_type(c, symbol, false), std::move(name));
        // The pragma does not qualify the variables, which would then have to match in the next stage.
        symbol.is_precise = c.unit.invariant_outputs && symbol.storage == Storage::Out;
    } else {
        symbol.variable = c.b().function.add_local(variable_type(c, symbol, false), std::move(name));
    }
    c.variables.push_back(&symbol);
    symbol.variable->precision = symbol.precision;
    symbol.variable->access = symbol.access;
    return *symbol.variable;
}

Symbol& declare_variable(Context& c, const Qualifiers& qualifiers, const Type* type, Name& name,
                         const Operand* initializer) {
    if (Symbol* builtin = name.is_builtin() && !initializer ? find_symbol(c, name) : nullptr) {
        redeclare_builtin(c, qualifiers, type, *builtin);
        return *builtin;
    }
    const Storage storage = storage_of(c, qualifiers);
    Operand value;
    if (initializer) {
        check_initializer(c, storage, name, *initializer);
        type = complete_sizes(type, initializer->type);
        value = coerce(c, *initializer, type, "the initializer");
    } else if (storage == Storage::Const) {
        c.fail("the constant '%s' needs an initializer", name.c_str());
    }
    check_variable_type(c, type, name);
    check_qualifiers(c, qualifiers, storage, type);
    const bool per_vertex = is_per_vertex(c, storage, qualifiers.has(Patch));
    if (is_unsized(type) && !per_vertex)
        c.require(kDesktop, "an array without a size");

    Symbol* earlier = type->is_array() ? find_resizable(c, name, storage) : nullptr;
    if (earlier)
        redeclare_type(c, *earlier, type);
    Symbol& symbol = earlier ? *earlier : add_variable(c, qualifiers, type, name, value);
    apply_qualifiers(c, qualifiers, symbol);
    if (per_vertex)
        declare_per_vertex(c, symbol);
    if (storage == Storage::Uniform)
        apply_uniform_layout(c, qualifiers.layout, symbol);
    else if (storage == Storage::In || storage == Storage::Out)
        apply_interface_layout(c, qualifiers.layout, symbol);
    if (initializer && !symbol.constant)
        initialize(c, symbol, value);
    return symbol;
}

void declare_nothing(Context& c, const Qualifiers& qualifiers, const Type* type) {
    if (storage_of(c, qualifiers) == Storage::Buffer)
        c.fail("'buffer' needs a block");
    if (storage_of(c, qualifiers) == Storage::Uniform && type->kind == Type::Kind::AtomicCounter)
        declare_counter_offset(c, qualifiers.layout);
    if (qualifiers.words.has_any(kPrecisionWords))
        precision_of(c, qualifiers, type);
    if (is_unsized(type))
        c.require(kDesktop, "an array without a size");
}

void add_qualifiers(Context& c, const Qualifiers& qualifiers, Name& name) {
    allow_only(c, qualifiers, {Invariant, Precise}, "a variable that is already declared");
    Symbol* symbol = find_symbol(c, name);
    if (!symbol || symbol->kind != Symbol::Kind::Variable)
        c.fail("'%s' is not a declared variable", name.c_str());
    if (symbol->is_used)
        c.fail("'%s' cannot be made '%s' after it is used", name.c_str(), spelling(qualifiers.words));
    if (qualifiers.has(Precise) && symbol->depth != c.scopes.depth())
        c.fail("'%s' can only be made precise in its own scope", name.c_str());
    apply_qualifiers(c, qualifiers, *symbol);
}

} // namespace tepui::glsl
