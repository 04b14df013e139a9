#include "linker/join.h"

#include "compiler/ir/clone.h"
#include "linker/declarations.h"
#include "linker/link_error.h"
#include "linker/program.h"

#include <algorithm>

namespace tepui::linker {

namespace {

using ir::Mode;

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

// Blocks and built-ins have a space of names for each storage.
std::pair<std::string_view, Mode> key_of(const ir::Variable& variable) {
    const bool has_own_space =
        variable.mode == Mode::mem_ubo || variable.mode == Mode::mem_ssbo || is_block_member(variable);
    return {variable.name, has_own_space ? variable.mode : Mode::shader_temp};
}

bool same_layout(const glsl::VariableLayout& first, const glsl::VariableLayout& second) {
    return first.counter_offset == second.counter_offset && first.xfb_offset == second.xfb_offset &&
           first.xfb_buffer == second.xfb_buffer && first.stream == second.stream &&
           first.image_format == second.image_format;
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
            declare_blocks(*units_[index], maps_[index]);
            declare_functions(*units_[index], maps_[index]);
            declare_subroutines(*units_[index], maps_[index]);
        }
        for (size_t index = 0; index < units_.size(); ++index) {
            check_builtin_blocks(*units_[index]);
            copy_bodies(*units_[index], maps_[index]);
        }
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
            Global& global = globals_[key_of(*original)];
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
        for (glsl::VariableLayout layout : unit.variable_layouts) {
            layout.variable = map.variables[layout.variable];
            if (!same_layout(stage_.variable_layouts.emplace(layout.variable, layout).first->second, layout))
                fail_qualifiers(*layout.variable, "layout");
        }
    }

    ir::Variable* add_global(const ir::Variable& original, bool implicit) {
        ir::Variable* copy = stage_.shader->add_variable(original.mode, original.type);
        *copy = original;
        if (implicit)
            stage_.implicitly_sized.insert(copy);
        return copy;
    }

    [[noreturn]] void fail_qualifiers(const ir::Variable& variable, const char* kind) const {
        fail("'%s' has different %s qualifiers in two %s shaders", variable.name.c_str(), kind,
             stage_.name());
    }

    void merge_global(const Global& global, const ir::Variable& other, bool implicit, bool computed) {
        ir::Variable& joined = *global.variable;
        const char* name = other.name.c_str();
        if (joined.mode != other.mode || joined.patch != other.patch)
            fail_qualifiers(other, "storage");
        joined.type = common_type({joined, stage_.implicitly_sized.contains(&joined)}, {other, implicit});
        if (!implicit)
            stage_.implicitly_sized.erase(&joined);
        if (joined.invariant != other.invariant && joined.builtin == ir::Builtin::None)
            fail("'%s' is invariant in one %s shader and not in another", name, stage_.name());
        if (joined.sampling != other.sampling || joined.interpolation != other.interpolation)
            fail_qualifiers(other, "interpolation");
        if (other.mode == Mode::shader_temp && (global.computed || computed) &&
            (global.computed || !joined.initializer.empty()) && (computed || !other.initializer.empty()))
            fail("'%s' has several initialisers, and not all are constant", name);
        merge_initializer(joined, other);
        merge_placement(joined, other);
        joined.invariant |= other.invariant;
        joined.static_use |= other.static_use;
    }

    void declare_blocks(const glsl::Unit& unit, ir::CloneMap& map) {
        for (glsl::Block block : unit.blocks) {
            if (const glsl::Block* earlier = stage_.find_block(block.mode, block.name)) {
                match_blocks_of_one_interface(*earlier, block);
                continue;
            }
            if (block.variable)
                block.variable = map.variables[block.variable];
            for (ir::Variable*& member : block.members)
                member = map.variables[member];
            stage_.blocks.push_back(std::move(block));
        }
    }

    void check_builtin_blocks(const glsl::Unit& unit) const {
        for (const Mode mode : {Mode::shader_in, Mode::shader_out}) {
            const bool redeclares = std::ranges::any_of(unit.blocks, [&](const glsl::Block& block) {
                return block.mode == mode && block.name == kPerVertex;
            });
            if (!redeclares && stage_.find_block(mode, kPerVertex) &&
                find_builtin_block_use(*unit.shader, mode))
                fail("one %s shader redeclares gl_PerVertex, and another uses it without doing so",
                     stage_.name());
        }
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

    void declare_subroutines(const glsl::Unit& unit, ir::CloneMap& map) {
        std::vector<glsl::SubroutineType>& types = stage_.subroutine_types;
        for (const glsl::SubroutineType& type : unit.subroutine_types) {
            ir::Function* dispatcher = map.functions[type.dispatcher];
            auto joined = std::ranges::find(types, type.uniform_type, &glsl::SubroutineType::uniform_type);
            if (joined == types.end())
                joined = types.insert(joined, {type.uniform_type, dispatcher});
            if (joined->dispatcher != dispatcher)
                fail("subroutine type '%s' differs between shaders", type.uniform_type->name.c_str());
            for (const ir::Function* function : type.functions)
                joined->functions.push_back(map.functions[function]);
        }
        for (const glsl::Subroutine& subroutine : unit.subroutines)
            stage_.subroutines.push_back(
                {subroutine.name, map.functions[subroutine.function], subroutine.index});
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
    std::map<std::pair<std::string_view, Mode>, Global> globals_;
    std::unordered_map<std::string_view, ir::Function*> functions_;
    std::vector<ir::Function*> initializers_;
};

} // namespace

Stage join_units(std::span<const glsl::Unit* const> units) {
    return Joiner(units).join();
}

} // namespace tepui::linker
