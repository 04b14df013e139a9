#include "linker/stage.h"

#include "compiler/ir/clone.h"
#include "compiler/ir/rewrite.h"
#include "linker/declarations.h"
#include "linker/link_error.h"

#include <algorithm>

namespace tepui::linker {

namespace {

bool same_parameters(const ir::Function& first, const ir::Function& second) {
    return std::ranges::equal(first.parameters, second.parameters, {}, &ir::Parameter::type,
                              &ir::Parameter::type);
}

// The globals that a unit initialises at run time.
std::unordered_set<const ir::Variable*> computed_globals(const glsl::Unit& unit) {
    std::unordered_set<const ir::Variable*> globals;
    if (!unit.global_initializer)
        return globals;
    ir::for_each_instr(unit.global_initializer->body, [&](ir::Instr* instr) {
        if (instr->op == ir::Op::store_deref || instr->op == ir::Op::copy_deref)
            globals.insert(instr->source(0)->as<ir::Deref>()->root_variable());
    });
    return globals;
}

class Joiner {
public:
    explicit Joiner(std::span<const glsl::Unit* const> units) : units_(units), maps_(units.size()) {
        stage_.shader = std::make_unique<ir::Shader>(units[0]->shader->stage);
        stage_.shader->info = units[0]->shader->info;
    }

    Stage join() {
        for (size_t index = 0; index < units_.size(); ++index) {
            declare_globals(*units_[index], maps_[index]);
            declare_functions(*units_[index], maps_[index]);
        }
        for (size_t index = 0; index < units_.size(); ++index)
            copy_bodies(*units_[index], maps_[index]);
        call_initializers();
        return std::move(stage_);
    }

private:
    struct Global {
        ir::Variable* variable = nullptr;
        const glsl::Unit* last_unit = nullptr;
        bool computed = false;
    };

    void declare_globals(const glsl::Unit& unit, ir::CloneMap& map) {
        const auto computed = computed_globals(unit);
        const std::unordered_set<const ir::Variable*> implicit(unit.implicitly_sized.begin(),
                                                               unit.implicitly_sized.end());
        for (const auto& original : unit.shader->variables) {
            Global& global = globals_[original->name];
            const bool is_computed = computed.contains(original.get());
            if (original->name.empty() || !global.variable || global.last_unit == &unit)
                global = {.variable = add_global(*original, implicit.contains(original.get()))};
            else
                merge_global(global, *original, implicit.contains(original.get()), is_computed);
            global.last_unit = &unit;
            global.computed |= is_computed;
            map.variables[original.get()] = global.variable;
        }
        for (const ir::Variable* output : unit.written_outputs)
            stage_.written_outputs.insert(map.variables[output]);
        stage_.invariant_outputs |= unit.invariant_outputs;
    }

    ir::Variable* add_global(const ir::Variable& original, bool implicit) {
        ir::Variable* copy = stage_.shader->add_variable(original.mode, original.type);
        *copy = original;
        if (implicit)
            stage_.implicitly_sized.insert(copy);
        return copy;
    }

    void merge_global(const Global& global, const ir::Variable& other, bool implicit, bool computed) {
        ir::Variable& joined = *global.variable;
        const char* name = other.name.c_str();
        if (joined.mode != other.mode)
            fail("'%s' has different storage qualifiers in two %s shaders", name, stage_.name());
        joined.type = common_type({joined, stage_.implicitly_sized.contains(&joined)}, {other, implicit});
        if (!implicit)
            stage_.implicitly_sized.erase(&joined);
        if (joined.invariant != other.invariant && joined.builtin == ir::Builtin::None)
            fail("'%s' is invariant in one %s shader and not in another", name, stage_.name());
        if (joined.sampling != other.sampling || joined.interpolation != other.interpolation)
            fail("'%s' has different interpolation qualifiers in two %s shaders", name, stage_.name());
        if (other.mode == ir::Mode::shader_temp && (global.computed || computed) &&
            (global.computed || !joined.initializer.empty()) && (computed || !other.initializer.empty()))
            fail("'%s' has several initialisers, and not all are constant", name);
        merge_initializer(joined, other);
        joined.invariant |= other.invariant;
        joined.static_use |= other.static_use;
    }

    void declare_functions(const glsl::Unit& unit, ir::CloneMap& map) {
        for (const auto& original : unit.shader->functions) {
            const bool is_private = original.get() == unit.global_initializer;
            ir::Function* fresh = nullptr;
            ir::Function*& joined = is_private ? fresh : functions_[original->name];
            if (!joined) {
                joined = stage_.shader->add_function(original->name);
                joined->parameters = original->parameters;
            } else if (!same_parameters(*joined, *original)) {
                fail("the declarations of function '%s' differ between %s shaders", original->name.c_str(),
                     stage_.name());
            }
            map.functions[original.get()] = joined;
        }
    }

    void copy_bodies(const glsl::Unit& unit, ir::CloneMap& map) {
        map.values.resize(unit.shader->value_count);
        for (const auto& original : unit.shader->functions) {
            if (!original->is_defined())
                continue;
            ir::Function* joined = map.functions[original.get()];
            if (joined->is_defined())
                fail("function '%s' is defined in two %s shaders", original->name.c_str(), stage_.name());
            ir::clone_body(*stage_.shader, *joined, *original, map);
            if (original.get() == unit.global_initializer)
                initializers_.push_back(joined);
            if (original.get() == unit.shader->entry)
                stage_.main = stage_.shader->entry = joined;
        }
    }

    void call_initializers() {
        if (!stage_.main)
            fail("the %s shader has no function 'main'", stage_.name());
        ir::Builder builder = stage_.build_at_start();
        for (ir::Function* initializer : initializers_)
            builder.call(initializer, {});
    }

    std::span<const glsl::Unit* const> units_;
    std::vector<ir::CloneMap> maps_;
    Stage stage_;
    std::unordered_map<std::string_view, Global> globals_;
    std::unordered_map<std::string_view, ir::Function*> functions_;
    std::vector<ir::Function*> initializers_;
};

} // namespace

ir::Variable* Stage::find(ir::Mode mode, std::string_view variable_name) const {
    for (const auto& variable : shader->variables) {
        if (variable->mode == mode && variable->name == variable_name)
            return variable.get();
    }
    return nullptr;
}

bool Stage::writes(std::string_view output_name) const {
    return written_outputs.contains(find(ir::Mode::shader_out, output_name));
}

ir::Builder Stage::build_at_start() {
    ir::Builder builder(*shader, *shader->entry);
    builder.move_to_start(shader->entry->body);
    return builder;
}

ir::Builder Stage::build_at_end() {
    if (shader->entry == main) {
        shader->entry = shader->add_function("entry");
        ir::Builder wrapper(*shader, *shader->entry);
        wrapper.call(main, {});
        wrapper.return_();
    }
    ir::Builder builder(*shader, *shader->entry);
    builder.move_to_end(shader->entry->body);
    return builder;
}

void Stage::update_derefs() {
    ir::for_each_instr(*shader, [](ir::Instr* instr) {
        ir::Deref* deref = instr->as<ir::Deref>();
        if (deref && deref->op == ir::Op::deref_var) {
            deref->type = deref->variable->type;
            deref->mode = deref->variable->mode;
        } else if (const ir::Deref* parent = deref ? deref->parent() : nullptr) {
            deref->type = parent->type->child(deref->index);
            deref->mode = parent->mode;
        }
    });
}

Stage join_units(std::span<const glsl::Unit* const> units) {
    return Joiner(units).join();
}

} // namespace tepui::linker
