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

Symbol& Context::declare(Name& name, Symbol::Kind kind, const Type* type) {
    if (name.is_builtin())
        fail("'%s' cannot be declared: names that start with 'gl_' are reserved", name.c_str());
    if (const Symbol* other = scopes.find_innermost(name)) {
        // GLSL 1.10 keeps functions and variables apart.
        const Flags<Symbol::Kind> kinds{kind, other->kind};
        if (language.version != 110 || !kinds.has_all({Symbol::Kind::Variable, Symbol::Kind::Function}))
            fail("'%s' is already declared in this scope", name.c_str());
    }
    Symbol& symbol = *arena.make<Symbol>(Symbol{.kind = kind, .name = &name, .type = type});
    scopes.add(symbol);
    return symbol;
}

void Context::check_instruction_count() const {
    if (shader.value_count > kMaxInstructions)
        fail("the shader has more than the limit of %u instructions", kMaxInstructions);
}

} // namespace tepui::glsl
