// Declarations and definitions of the shader's own functions.
#include "compiler/glsl/builtins/functions.h"
#include "compiler/glsl/input_limits.h"
#include "compiler/glsl/sema/declarations.h"

namespace tepui::glsl {
namespace {

using enum Keyword;
using Parameters = std::span<const Parameter>;

void check_passed_type(const Context& c, const Type* type, const char* what) {
    if (contains(type, [](const Type* part) { return is_unsized(part); }))
        c.fail("%s needs an array size", what);
    if (type->scalar_count() > kMaxVariableScalars)
        c.fail("%s is larger than the limit of %u scalars", what, kMaxVariableScalars);
    if ((type->is_array() && is_void(type->without_arrays())) || is_subroutine_type(type->without_arrays()))
        c.fail("%s cannot have the type %s", what, type_name(type).c_str());
}

void check_result(const Context& c, const Qualifiers& qualifiers, const Type* result) {
    Keywords allowed = kPrecisionWords | Keywords{Precise, Keyword::Subroutine};
    allowed.set(Keyword::Layout, !qualifiers.subroutine_types.empty());
    allow_only(c, qualifiers, allowed, "a function's result");
    check_passed_type(c, result, "a function's result");
    if (result->contains_opaque())
        c.fail("a function cannot return %s", type_name(result).c_str());
    if (result->is_array() ||
        (c.language.es && contains(result, [](const Type* part) { return part->is_array(); })))
        c.require(kGlsl120, "returning an array");
}

// ES 1.00 lets a shader overload a built-in function, and later ES versions do not even that.
void check_against_builtins(Context& c, const Name& name, Parameters parameters) {
    if (!c.language.es || !is_builtin_function(c, name))
        return;
    if (c.language.version >= 300)
        c.fail("the built-in function '%s' cannot be redeclared or overloaded", name.c_str());
    std::vector<Argument> arguments;
    for (const Parameter& parameter : parameters)
        arguments.push_back({.value = {parameter.type}});
    for (const Function* builtin = builtin_overloads(c, name, arguments); builtin;
         builtin = builtin->next_overload) {
        if (have_same_types(builtin->parameters, parameters))
            c.fail("the built-in function '%s' cannot be redeclared", name.c_str());
    }
}

void check_redeclaration(const Context& c, const Function& earlier, const Function& later) {
    const char* name = later.name->c_str();
    if (earlier.result != later.result || earlier.precision != later.precision)
        c.fail("'%s' is already declared with another result type", name);
    for (size_t index = 0; index < later.parameters.size(); ++index) {
        const Parameter& a = earlier.parameters[index];
        const Parameter& b = later.parameters[index];
        if (a.direction != b.direction || a.is_const != b.is_const || a.precision != b.precision ||
            a.access != b.access)
            c.fail("'%s' is already declared with other qualifiers on parameter %zu", name, index + 1);
    }
    if (earlier.is_defined && later.is_defined)
        c.fail("'%s' is already defined", name);
    if (c.language.version == 100 && earlier.has_prototype && later.has_prototype)
        c.fail("'%s' already has a prototype", name);
}

ir::Function* create_code(Context& c, const Function& function) {
    std::string name(function.name->text);
    for (const Parameter& parameter : function.parameters)
        name.append(&parameter == function.parameters.data() ? "(" : ",").append(type_name(parameter.type));
    ir::Function* code = c.shader.add_function(function.parameters.empty() ? name : name + ")");
    for (const Parameter& parameter : function.parameters) {
        const ir::Mode mode = parameter.type->contains_opaque() ? ir::Mode::uniform : ir::Mode::function_temp;
        code->parameters.push_back(
            {parameter.name ? parameter.name->c_str() : "", parameter.type, mode, parameter.precision});
    }
    if (!is_void(function.result))
        code->parameters.push_back({"", function.result, ir::Mode::function_temp, function.precision});
    return code;
}

// Overloads are global, also where GLSL 1.10 lets a prototype stand in a function.
Symbol& function_symbol(Context& c, Name& name) {
    Symbol* symbol = name.symbol;
    while (symbol && symbol->kind == Symbol::Kind::Variable && c.language.version == 110)
        symbol = symbol->hidden;
    return symbol && symbol->kind == Symbol::Kind::Function
               ? *symbol
               : c.declare(name, Symbol::Kind::Function, nullptr);
}

Function& add_overload(Context& c, Symbol& symbol, const Function& declared) {
    unsigned count = 0;
    for (Function* earlier = symbol.overloads; earlier; earlier = earlier->next_overload, ++count) {
        if (!have_same_types(earlier->parameters, declared.parameters))
            continue;
        check_redeclaration(c, *earlier, declared);
        earlier->has_prototype |= declared.has_prototype;
        earlier->is_defined |= declared.is_defined;
        earlier->parameters = declared.parameters;
        return *earlier;
    }
    if (count == kMaxOverloads)
        c.fail("'%s' has more than the limit of %u overloads", symbol.name->c_str(), kMaxOverloads);
    Function& function = add_function(c, declared);
    function.next_overload = std::exchange(symbol.overloads, &function);
    return function;
}

} // namespace

Function& add_function(Context& c, const Function& declared) {
    Function* function = c.arena.make<Function>(declared);
    function->index = c.functions.size();
    function->code = create_code(c, *function);
    c.functions.push_back(function);
    return *function;
}

Parameter make_parameter(const Context& c, const Qualifiers& qualifiers, const Type* type, Name* name) {
    const bool is_image = type->without_arrays()->kind == Type::Kind::Image;
    allow_only(c, qualifiers,
               kPrecisionWords | Keywords{Const, In, Out, InOut, Precise} |
                   (is_image ? kMemoryWords : Keywords()),
               "a parameter");
    if (is_void(type))
        c.fail("a parameter cannot be void");
    check_passed_type(c, type, "a parameter");
    const Direction direction = qualifiers.has(Out)     ? Direction::Out
                                : qualifiers.has(InOut) ? Direction::InOut
                                                        : Direction::In;
    if (direction != Direction::In && qualifiers.has(Const))
        c.fail("an out or inout parameter cannot be const");
    if (direction != Direction::In && type->contains_opaque())
        c.fail("an out or inout parameter cannot have the type %s", type_name(type).c_str());
    if (direction != Direction::In && type->is_array())
        c.require({120, 100}, "an array as an out or inout parameter");
    return {.type = type,
            .direction = direction,
            .precision = precision_of(c, qualifiers, type),
            .is_const = qualifiers.has(Const),
            .is_precise = qualifiers.has(Precise),
            .access = access_of(qualifiers),
            .name = name,
            .offset = c.at};
}

Function* declare_function(Context& c, const Qualifiers& qualifiers, const Type* result, Name& name,
                           Parameters parameters, bool is_definition) {
    if (!c.scopes.is_global() && (is_definition || c.language.version != 110))
        c.fail("a function can only be declared at global scope");
    if (parameters.size() > kMaxParameters)
        c.fail("'%s' has more than the limit of %u parameters", name.c_str(), kMaxParameters);
    if (name.text == "main" && (!is_void(result) || !parameters.empty()))
        c.fail("main must be declared as 'void main()'");
    check_result(c, qualifiers, result);
    check_against_builtins(c, name, parameters);
    const Function declared{.name = &name,
                            .result = result,
                            .precision = precision_of(c, qualifiers, result),
                            .parameters = c.arena.copy(parameters),
                            .is_defined = is_definition,
                            .has_prototype = !is_definition,
                            .is_precise = qualifiers.has(Precise)};
    if (qualifiers.has(Keyword::Subroutine) && qualifiers.subroutine_types.empty()) {
        if (is_definition)
            c.fail("a subroutine type cannot have a body");
        declare_subroutine_type(c, declared);
        return nullptr;
    }
    Symbol& symbol = function_symbol(c, name);
    Function& function = add_overload(c, symbol, declared);
    if (!qualifiers.subroutine_types.empty() && !is_definition)
        c.fail("a prototype cannot name subroutine types");
    if (!qualifiers.subroutine_types.empty())
        declare_subroutine(c, qualifiers, function);
    if (const Function* other = symbol.overloads->next_overload;
        other && (other->is_subroutine || function.is_subroutine))
        c.fail("the subroutine '%s' cannot be overloaded", name.c_str());
    return &function;
}

void begin_function(Context& c, Function& function) {
    c.function = &function;
    c.has_return = false;
    if (function.name->text == "main")
        c.shader.entry = function.code;
    c.scopes.push();
    for (const Parameter& parameter : function.parameters) {
        c.at = parameter.offset;
        if (!parameter.name && c.language.version == 110)
            c.fail("a parameter of a definition needs a name");
        if (!parameter.name)
            continue;
        Symbol& symbol = c.declare(*parameter.name, Symbol::Kind::Variable, parameter.type);
        symbol.storage = parameter.is_const ? Storage::Const : Storage::Temporary;
        symbol.precision = parameter.precision;
        symbol.access = parameter.access;
        symbol.parameter = static_cast<int>(&parameter - function.parameters.data());
    }
    // Only in ES 1.00 is the body a scope of its own.
    c.scopes.push(c.language.version != 100);
}

void return_from_function(Context& c, const Operand* value) {
    const Function& function = *c.function;
    if (is_void(function.result) == (value != nullptr))
        c.fail("'%s' must return %s", function.name->c_str(), value ? "no value" : "a value");
    if (value) {
        if (value->type != function.result && !c.has(kPack420))
            c.fail("'%s' must return %s, not %s", function.name->c_str(), type_name(function.result).c_str(),
                   type_name(value->type).c_str());
        const Operand result{.type = function.result, .place = c.b().deref_param(function.parameters.size())};
        store(c, result, coerce(c, *value, function.result, "the returned value"));
    }
    c.has_return = true;
    c.b().return_();
}

void end_function(Context& c) {
    if (!c.has_return && !is_void(c.function->result))
        c.fail("'%s' has no return statement", c.function->name->c_str());
    c.b().return_();
    c.scopes.pop();
    c.scopes.pop();
    c.function = nullptr;
}

} // namespace tepui::glsl
