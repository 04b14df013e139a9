#include "compiler/glsl/sema/context.h"

#include "compiler/glsl/input_limits.h"
#include "util/log.h"

namespace tepui::glsl {

void Context::fail(const char* format, ...) const {
    va_list arguments;
    va_start(arguments, format);
    std::string message = vstrprintf(format, arguments);
    va_end(arguments);
    throw CompileError{at, std::move(message)};
}

void Context::check_new_name(const Name& name) const {
    if (name.is_builtin())
        fail("'%s' cannot be declared: names that start with 'gl_' are reserved", name.c_str());
}

void Context::declare(Symbol& symbol) {
    check_new_name(*symbol.name);
    if (const Symbol* other = scopes.find_innermost(*symbol.name)) {
        // GLSL 1.10 keeps functions and variables apart.
        const Flags<Symbol::Kind> kinds{symbol.kind, other->kind};
        if (language.version != 110 || !kinds.has_all({Symbol::Kind::Variable, Symbol::Kind::Function}))
            fail("'%s' is already declared in this scope", symbol.name->c_str());
    }
    scopes.add(symbol);
}

Symbol& Context::declare(Name& name, Symbol::Kind kind, const Type* type) {
    Symbol& symbol = *arena.make<Symbol>(Symbol{.kind = kind, .name = &name, .type = type});
    declare(symbol);
    return symbol;
}

void Context::check_instruction_count() const {
    if (shader.value_count > kMaxInstructions)
        fail("the shader has more than the limit of %u instructions", kMaxInstructions);
}

} // namespace tepui::glsl
