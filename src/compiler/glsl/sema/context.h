#pragma once

#include "compiler/glsl/availability.h"
#include "compiler/glsl/sema/layout.h"
#include "compiler/glsl/sema/symbols.h"
#include "compiler/ir/builder.h"

#include <unordered_map>

namespace tepui::glsl {

struct CallSite {
    const Function* caller; // null in the initialiser of a global
    const Function* callee;
    Offset offset;
    bool is_in_loop;
};

// The inputs or outputs that have an element for each vertex, all of one size.
struct PerVertexArrays {
    uint32_t length = 0;
    bool is_declared = false; // by a layout, and not only by the size of an array
    std::vector<Symbol*> unsized;
};

// A uniform or buffer block, which is laid out again once all of its arrays have a size.
struct BufferBlock {
    Symbol* instance;
    size_t index; // in Unit::blocks
    std::vector<Layout> member_layouts;
};

// The state of one compilation. The parser calls the checks of sema/ as it reads, and they emit IR at once.
struct Context {
    Source& source;
    Language& language;
    NameTable& names;
    Arena& arena;
    Unit& unit;
    ir::Shader& shader;

    // The place that messages name. The parser sets it before each check.
    Offset at = 0;
    Scopes scopes;
    ir::Builder* builder = nullptr;
    Function* function = nullptr; // being defined
    ir::Construct* outermost_loop = nullptr;
    bool has_return = false;

    std::vector<Symbol*> variables; // that have an IR variable, buffer blocks aside
    std::vector<Function*> functions;
    std::vector<const Function*> dispatchers; // of Unit::subroutine_types
    std::vector<CallSite> calls;
    std::vector<BufferBlock> buffer_blocks;
    // The variables that hold constants which needed an address.
    std::unordered_multimap<const uint64_t*, ir::Variable*> constant_variables;
    size_t constant_scalars = 0;
    unsigned local_struct_count = 0;

    Layout uniform_defaults;
    Layout buffer_defaults;
    Layout output_defaults;
    std::unordered_map<uint32_t, uint32_t> next_counter_offsets; // by binding
    PerVertexArrays per_vertex_inputs;
    PerVertexArrays per_vertex_outputs;
    Flags<Storage> redeclared_builtin_blocks;

    ir::Builder& b() const { return *builder; }
    const Limits& limits() const { return language.options.limits; }
    bool is_stage(Stages stages) const { return stages.has(language.stage); }
    bool has(const Availability& feature) const { return language.has(feature); }
    void require(const Availability& feature, const char* what) const { language.require(feature, at, what); }
    [[noreturn, gnu::format(printf, 2, 3)]] void fail(const char* format, ...) const;

    // Adds a symbol to the innermost scope. Fails if the name is reserved, or already declared there.
    void declare(Symbol& symbol);
    Symbol& declare(Name& name, Symbol::Kind kind, const Type* type);
    void check_new_name(const Name& name) const;
    // Fails if the shader has grown past the limit.
    void check_instruction_count() const;
};

} // namespace tepui::glsl
