#include "compiler/glsl/builtins/variables.h"

#include "compiler/glsl/builtins/variable_table.h"
#include "compiler/glsl/sema/blocks.h"
#include "compiler/glsl/sema/expressions.h"
#include "compiler/ir/subgroups.h"

namespace tepui::glsl {
namespace {

using B = ir::Builtin;
using Row = VariableRow;
using enum VariableRole;

Storage storage_of(const Row& row) {
    return Flags<VariableRole>{Output, PatchOutput, PerVertex}.has(row.role) ? Storage::Out
           : row.role == Uniform                                             ? Storage::Uniform
                                                                             : Storage::In;
}

void describe_symbol(const Context& c, Symbol& symbol, const Row& row) {
    if (c.language.es && is_numeric(symbol.type->without_arrays()))
        symbol.precision = row.precision;
    if (row.length)
        symbol.max_length = c.limits().*row.length;
}

// Whether the row is a member of gl_PerVertex, or of gl_PerFragment in that stage.
bool is_in_block(const Context& c, const Row& row) {
    return c.is_stage(kFragment) ? row.role == Input : row.role == PerVertex;
}

// The extensions that give the layer and the viewport to earlier stages also add them to the block.
bool may_be_in_block(const Context& c, const Row& row, Storage storage) {
    const bool is_added = row.builtin == B::Layer || row.builtin == B::ViewportIndex;
    return is_in_block(c, row) || (is_added && storage == Storage::Out && !c.is_stage(kGeometry));
}

void fetch_attachments(ir::Builder& b, ir::Deref* colors) {
    for (uint32_t location = 0; location < colors->type->length; ++location) {
        std::array<ir::Value, ir::kMaxComponents> color{};
        for (uint8_t component = 0; component < color.size(); ++component)
            color[component] =
                b.intrinsic(ir::Op::load_attachment, {}, {.location = location, .component = component}, 1);
        b.store(b.deref_child(colors, location), b.vec(color));
    }
}

void derive(Context& c, ir::Variable& variable) {
    variable.mode = ir::Mode::shader_temp;
    c.unit.global_initializer = c.shader.functions.front().get();
    ir::Builder b(c.shader, *c.unit.global_initializer);
    b.move_to_start(b.function.body);
    if (variable.name == "gl_LastFragData")
        return fetch_attachments(b, b.deref(&variable));
    constexpr std::string_view kRelations = "EqGeGtLeLt";
    const size_t relation =
        kRelations.find(variable.name.substr(std::string_view("gl_SubGroup").size(), 2)) / 2;
    const ir::Value mask = ir::subgroup::relative_mask(b, static_cast<ir::subgroup::Relation>(relation));
    b.store(b.deref(&variable), mask);
}

Symbol* declare_row(Context& c, Name& name, const Row& row) {
    name.symbol =
        c.arena.make<Symbol>(Symbol{.name = &name, .type = type_of(c, row), .storage = storage_of(row)});
    describe_symbol(c, *name.symbol, row);
    create_builtin_variable(c, *name.symbol);
    return name.symbol;
}

// gl_in or gl_out. Its members get their variables when they are used.
Symbol* declare_vertex_array(Context& c, Name& name, std::span<const Row* const> rows, uint32_t length) {
    std::vector<ir::Member> members;
    for (const Row* row : rows)
        members.push_back({std::string(row->name), type_of(c, *row)});
    const Type* type = ir::array_type(ir::struct_type("gl_PerVertex", std::move(members)), length);
    name.symbol = &make_instance(c, name, name.text == "gl_in" ? Storage::In : Storage::Out, type);
    for (Symbol* member : name.symbol->members)
        describe_symbol(c, *member, *rows[member->member_index]);
    declare_per_vertex(c, *name.symbol);
    return name.symbol;
}

std::vector<const Row*> block_rows(const Context& c) {
    std::vector<const Row*> rows;
    for (const Row& row : variable_rows()) {
        if (is_in_block(c, row) && find_variable_row(c, row.name) == &row)
            rows.push_back(&row);
    }
    return rows;
}

} // namespace

void create_builtin_variable(Context& c, Symbol& symbol) {
    const Row* found = find_variable_row(c, symbol.name->text);
    if (!found)
        c.fail("the extension that declared '%s' is now disabled", symbol.name->c_str());
    const Row& row = *found;
    ir::Variable& variable = create_variable(c, symbol);
    variable.builtin = row.builtin;
    variable.patch = row.role == PatchInput || row.role == PatchOutput;
    if (row.role == System)
        variable.mode = ir::Mode::system_value;
    if (row.role == Derived)
        derive(c, variable);
    if (row.role == FlatInput)
        variable.interpolation = ir::Interpolation::Flat;
    variable.blend_index = row.name.starts_with("gl_SecondaryFrag");
    if (row.name == "gl_FragData" || variable.blend_index)
        variable.location = 0;
}

// It is global whatever the current scope is, and nothing can hide it.
Symbol* declare_builtin(Context& c, Name& name) {
    if (const Row* row = find_variable_row(c, name.text)) {
        const bool is_hidden = c.is_stage(kTessControl) || c.redeclared_builtin_blocks.has(storage_of(*row));
        return is_in_block(c, *row) && is_hidden ? nullptr : declare_row(c, name, *row);
    }
    if ((name.text == "gl_in" && is_per_vertex(c, Storage::In, false)) ||
        (name.text == "gl_out" && is_per_vertex(c, Storage::Out, false)))
        return declare_vertex_array(c, name, block_rows(c), 0);
    if (const Type* type = find_builtin_struct(c, name.text))
        return name.symbol = c.arena.make<Symbol>(Symbol{Symbol::Kind::Struct, &name, type});
    return name.symbol = declare_builtin_constant(c, name);
}

std::vector<Symbol*> restrict_builtin_block(Context& c, Storage storage, std::span<Name* const> members,
                                            uint32_t length) {
    std::vector<const Row*> rows;
    for (const Name* name : members) {
        rows.push_back(find_variable_row(c, name->text));
        if (!rows.back() || !may_be_in_block(c, *rows.back(), storage))
            c.fail("'%s' is not a member of the built-in block", name->c_str());
    }
    if (is_per_vertex(c, storage, false)) {
        Name& name = *c.names.intern(storage == Storage::In ? "gl_in" : "gl_out");
        if (name.symbol)
            c.fail("'%s' must be redeclared before it is used", name.c_str());
        const std::span<Symbol*> symbols = declare_vertex_array(c, name, rows, length)->members;
        for (Symbol* symbol : symbols)
            create_builtin_variable(c, *symbol);
        return {symbols.begin(), symbols.end()};
    }
    for (const Row* row : block_rows(c)) {
        if (c.names.intern(row->name)->symbol)
            c.fail("the built-in block must be redeclared before '%s' is used", row->name.data());
    }
    c.redeclared_builtin_blocks.set(storage);
    std::vector<Symbol*> symbols;
    for (size_t index = 0; index < rows.size(); ++index)
        symbols.push_back(members[index]->symbol ? members[index]->symbol
                                                 : declare_row(c, *members[index], *rows[index]));
    return symbols;
}

void explain_missing_builtin(const Context& c, const Name& name) {
    const Row* closest = nullptr;
    for (const Row& row : variable_rows()) {
        if (row.has_name(name.text) && (!closest || c.is_stage(row.available.stages)))
            closest = &row;
    }
    if (closest)
        c.require(closest->available, ("'" + std::string(name.text) + "'").c_str());
}

Operand builtin_operand(Context& c, Symbol& symbol) {
    const Operand operand = place_of(c, symbol);
    if (symbol.name->text == "gl_LastFragData")
        check_fetch_coherence(c, symbol);
    if (!symbol.variable || symbol.variable->builtin != B::InstanceIndex)
        return operand;
    // GL counts instances from the first of the draw.
    ir::Variable* base = c.shader.find_builtin(ir::Mode::system_value, B::BaseInstance);
    if (!base) {
        base = c.shader.add_variable(ir::Mode::system_value, int_type());
        base->builtin = B::BaseInstance;
    }
    const ir::Value index = load(c, operand);
    return make_result(c, int_type(), c.b().isub(index, c.b().load(c.b().deref(base))), operand);
}

Keywords redeclarable_qualifiers(const Context& c, const Symbol& symbol) {
    const Row* row = symbol.variable ? find_variable_row(c, symbol.name->text) : nullptr;
    if (!row || (is_in_block(c, *row) && c.redeclared_builtin_blocks.has(symbol.storage)))
        return {};
    const Keywords basic =
        kStorageWords | kPrecisionWords | Keywords{Keyword::Invariant, Keyword::Precise, Keyword::Layout};
    const Keywords interpolated = basic | kAuxiliaryWords | kInterpolationWords;
    switch (row->change) {
    case Redeclaration::Size: return interpolated;
    case Redeclaration::Interpolation: return c.has(kGlsl130) ? interpolated : Keywords();
    case Redeclaration::Conventions: return c.has(kFragCoordConventions) ? basic : Keywords();
    case Redeclaration::Depth: return c.has(kConservativeDepth) ? basic : Keywords();
    case Redeclaration::Coherence: return kPrecisionWords | Keyword::Layout;
    case Redeclaration::Invariance: return c.has(kVaryingLocations) ? basic : Keywords();
    default: return {};
    }
}

} // namespace tepui::glsl
