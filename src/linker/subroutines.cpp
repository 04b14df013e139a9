#include "linker/subroutines.h"

#include "compiler/analysis/derefs.h"
#include "compiler/glsl/sema/types.h"
#include "linker/link_error.h"
#include "linker/parts.h"

#include <algorithm>

namespace tepui::linker {

namespace {

// Subroutine indices, or the locations of subroutine uniforms.
class Numbers {
public:
    Numbers(const char* what, uint32_t limit) : what_(what), limit_(limit) {}

    void take(uint32_t first, uint32_t count, const std::string& name) {
        if (uint64_t{first} + count > limit_)
            fail("there is no %s for '%s': the limit is %u", what_, name.c_str(), limit_);
        taken_.resize(std::max<size_t>(taken_.size(), first + count));
        for (uint32_t number = first; number < first + count; ++number) {
            if (taken_[number])
                fail("'%s' shares %s %u with another", name.c_str(), what_, number);
            taken_[number] = true;
        }
    }

    uint32_t take_free(uint32_t count, const std::string& name) {
        uint32_t first = 0;
        for (uint32_t number = 0; number < taken_.size() && number - first < count; ++number) {
            if (taken_[number])
                first = number + 1;
        }
        take(first, count, name);
        return first;
    }

    uint32_t end() const { return taken_.size(); }

private:
    const char* what_;
    uint32_t limit_;
    std::vector<bool> taken_;
};

void list_subroutines(Stage& stage, const glsl::Limits& limits, std::vector<Resource>& list) {
    Numbers indices("subroutine index", limits.subroutines);
    for (const glsl::Subroutine& subroutine : stage.subroutines) {
        if (subroutine.index >= 0)
            indices.take(subroutine.index, 1, subroutine.name);
    }
    for (glsl::Subroutine& subroutine : stage.subroutines) {
        if (std::ranges::count(list, subroutine.name, &Resource::name))
            fail("subroutine '%s' is defined twice", subroutine.name.c_str());
        if (subroutine.index < 0)
            subroutine.index = indices.take_free(1, subroutine.name);
        list.push_back({.name = subroutine.name, .location = subroutine.index});
    }
    std::ranges::sort(list, {}, &Resource::location);
}

uint32_t index_of(const Stage& stage, const ir::Function* function) {
    return std::ranges::find(stage.subroutines, function, &glsl::Subroutine::function)->index;
}

void define_dispatcher(Stage& stage, const glsl::SubroutineType& type) {
    ir::Builder builder(*stage.shader, *type.dispatcher);
    const ir::Value index = builder.load(builder.deref_param(0));
    std::vector<ir::Value> arguments;
    for (unsigned parameter = 1; parameter < type.dispatcher->parameters.size(); ++parameter)
        arguments.push_back(builder.deref_param(parameter));
    for (ir::Function* function : type.functions) {
        ir::Construct* branch = builder.begin_if(builder.ieq(index, builder.imm(index_of(stage, function))));
        builder.call(function, arguments);
        builder.end(branch);
    }
    builder.return_();
}

void list_uniform(const Stage& stage, const ir::Variable& uniform, std::vector<Resource>& list) {
    const ir::Type* struct_type = uniform.type->without_arrays();
    const glsl::SubroutineType& type =
        *std::ranges::find(stage.subroutine_types, struct_type, &glsl::SubroutineType::uniform_type);
    if (type.functions.empty())
        fail("no subroutine has the type of '%s'", uniform.name.c_str());
    const Part whole = {.name = uniform.name, .type = glsl::inside_arrays(uniform.type, glsl::uint_type())};
    for_each_leaf(whole, false, [&](const Part& leaf) {
        Resource& resource = list.emplace_back(describe_leaf(leaf));
        resource.location = uniform.location + leaf.uniform_location;
        for (const ir::Function* function : type.functions)
            resource.members.push_back(index_of(stage, function));
    });
}

// Returns how many locations there are.
uint32_t assign_locations(std::span<ir::Variable* const> uniforms, const glsl::Limits& limits) {
    Numbers locations("subroutine uniform location", limits.subroutine_uniform_locations);
    for (const ir::Variable* uniform : uniforms) {
        if (uniform->location >= 0)
            locations.take(uniform->location, element_count(*uniform->type), uniform->name);
    }
    for (ir::Variable* uniform : uniforms) {
        if (uniform->location < 0 && uniform->static_use)
            uniform->location = locations.take_free(element_count(*uniform->type), uniform->name);
    }
    return locations.end();
}

void read_selection(Stage& stage, ir::Variable& uniform, ir::Variable* selection) {
    uint32_t location = uniform.location;
    const bool is_used = uniform.static_use;
    make_temporary(uniform);
    if (!is_used)
        return;
    ir::Builder builder = stage.build_at_start();
    compiler::for_each_vector(builder, builder.deref(&uniform), [&](ir::Deref* index) {
        builder.store(index, builder.load(builder.deref_child(builder.deref(selection), location++)));
    });
}

} // namespace

void link_subroutines(Stage& stage, const glsl::Limits& limits, Program& program) {
    if (stage.subroutine_types.empty())
        return;
    const ir::Stage which = stage.shader->stage;
    list_subroutines(stage, limits, program.list(of_stage(Interface::Subroutine, which)));
    for (const glsl::SubroutineType& type : stage.subroutine_types)
        define_dispatcher(stage, type);

    std::vector<ir::Variable*> uniforms = stage.variables(ir::Mode::uniform);
    std::erase_if(uniforms, [](const ir::Variable* uniform) {
        return !glsl::is_subroutine_type(uniform->type->without_arrays());
    });
    const uint32_t locations = assign_locations(uniforms, limits);
    program.subroutine_locations[static_cast<unsigned>(which)] = locations;
    ir::Variable* selection = stage.shader->add_variable(
        ir::Mode::uniform, ir::array_type(glsl::uint_type(), std::max(locations, 1u)),
        "gl_Subroutines" + std::to_string(static_cast<unsigned>(which)));
    for (ir::Variable* uniform : uniforms) {
        if (uniform->static_use)
            list_uniform(stage, *uniform, program.list(of_stage(Interface::SubroutineUniform, which)));
        read_selection(stage, *uniform, selection);
    }
}

} // namespace tepui::linker
