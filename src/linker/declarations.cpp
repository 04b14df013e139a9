#include "linker/declarations.h"

#include "compiler/glsl/sema/types.h"
#include "linker/link_error.h"
#include "linker/program.h"

#include <algorithm>
#include <set>

namespace tepui::linker {

namespace {

// It remembers pairs of structs, which may repeat exponentially often.
class TypeMatcher {
public:
    bool matches(const ir::Type* first, const ir::Type* second) {
        if (first == second)
            return true;
        if (first->kind != second->kind || first->length != second->length || first->name != second->name ||
            first->stride != second->stride)
            return false;
        if (first->is_array())
            return matches(first->element, second->element);
        if (!first->is_struct())
            return false;
        return !visited_.emplace(first, second).second ||
               std::ranges::equal(first->members, second->members, [this](const auto& a, const auto& b) {
                   return a.name == b.name && a.offset == b.offset && matches(a.type, b.type);
               });
    }

private:
    std::set<std::pair<const ir::Type*, const ir::Type*>> visited_;
};

[[noreturn]] void fail_mismatch(const Declaration& first, const Declaration& second) {
    const char* name = first.variable.name.c_str();
    const std::string first_type = glsl::type_name(first.type);
    const std::string second_type = glsl::type_name(second.type);
    if (first_type == second_type)
        fail("'%s' is declared with two definitions of %s", name, first_type.c_str());
    fail("'%s' is declared with different types: %s and %s", name, first_type.c_str(), second_type.c_str());
}

// Null if the types differ in more than the lengths of their first `levels` arrays.
const ir::Type* merge_arrays(Declaration first, Declaration second, unsigned levels) {
    if (levels == 0 || !first.type->is_array() || !second.type->is_array())
        return same_type(first.type, second.type) ? first.type : nullptr;
    const ir::Type* element =
        merge_arrays({first.variable, first.implicitly_sized, first.type->element},
                     {second.variable, second.implicitly_sized, second.type->element}, levels - 1);
    const bool first_is_longer = first.type->length > second.type->length;
    const Declaration& longer = first_is_longer ? first : second;
    const Declaration& shorter = first_is_longer ? second : first;
    if (element && shorter.type->length < longer.type->length && !shorter.implicitly_sized) {
        fail("'%s' is declared with %u elements, but another shader uses element %u",
             first.variable.name.c_str(), shorter.type->length, longer.type->length - 1);
    }
    return element ? ir::array_type(element, longer.type->length, longer.type->stride) : nullptr;
}

// Of two uniform or buffer blocks, the one whose arrays are all long enough for the other; or null.
const ir::Type* larger_block(const Declaration& first, const Declaration& second) {
    const ir::Type* larger = first.type->without_arrays();
    const ir::Type* smaller = second.type->without_arrays();
    if (larger->explicit_size() < smaller->explicit_size())
        return larger_block(second, first);
    const auto holds = [&](const ir::Member& member, const ir::Member& other) {
        return merge_arrays({first.variable, false, member.type},
                            {second.variable, second.implicitly_sized, other.type}, 1) == member.type;
    };
    return std::ranges::equal(larger->members, smaller->members, holds) ? first.type : nullptr;
}

void merge_number(int32_t& number, int32_t other, const ir::Variable& variable, const char* what) {
    if (number >= 0 && other >= 0 && number != other)
        fail("'%s' has the %s %d and %d in two shaders", variable.name.c_str(), what, number, other);
    number = std::max(number, other);
}

} // namespace

bool is_block_member(const ir::Variable& variable) {
    return is_builtin_name(variable.name) || variable.name.find('.') != std::string::npos;
}

const ir::Variable* find_builtin_block_use(const ir::Shader& shader, ir::Mode mode) {
    using enum ir::Builtin;
    const bool has_block = shader.stage < ir::Stage::Fragment &&
                           (shader.stage != ir::Stage::Vertex || mode == ir::Mode::shader_out);
    for (const ir::Builtin builtin : {Position, PointSize, ClipDistance, CullDistance}) {
        if (const ir::Variable* member = shader.find_builtin(mode, builtin);
            has_block && member && member->static_use)
            return member;
    }
    return nullptr;
}

bool same_type(const ir::Type* first, const ir::Type* second) {
    return TypeMatcher().matches(first, second);
}

const ir::Type* common_type(Declaration first, Declaration second) {
    const bool may_resize = first.implicitly_sized || second.implicitly_sized;
    const bool is_buffer = ir::Modes{ir::Mode::mem_ubo, ir::Mode::mem_ssbo}.has(first.variable.mode);
    // Both the instance of a block and its member may lack a size.
    const unsigned levels = !may_resize ? 0 : is_block_member(first.variable) ? 2 : 1;
    const ir::Type* type =
        may_resize && is_buffer ? larger_block(first, second) : merge_arrays(first, second, levels);
    if (!type)
        fail_mismatch(first, second);
    return type;
}

void merge_initializer(ir::Variable& variable, const ir::Variable& other) {
    if (variable.initializer.empty())
        variable.initializer = other.initializer;
    else if (!other.initializer.empty() && variable.initializer != other.initializer)
        fail("'%s' has different initialisers in two shaders", variable.name.c_str());
}

void merge_placement(ir::Variable& variable, const ir::Variable& other) {
    if (variable.location < 0) {
        variable.component = other.component;
        variable.blend_index = other.blend_index;
    } else if (other.location >= 0 &&
               (variable.component != other.component || variable.blend_index != other.blend_index)) {
        fail("'%s' has different components or indices in two shaders", variable.name.c_str());
    }
    merge_number(variable.location, other.location, variable, "locations");
    merge_number(variable.binding, other.binding, variable, "bindings");
}

void match_block_members(const glsl::Block& first, const glsl::Block& second) {
    if (!std::ranges::equal(first.type->without_arrays()->members, second.type->without_arrays()->members, {},
                            &ir::Member::name, &ir::Member::name))
        fail("block '%s' has different members in two shaders", first.name.c_str());
}

void match_blocks_of_one_interface(const glsl::Block& first, const glsl::Block& second) {
    const char* name = first.name.c_str();
    match_block_members(first, second);
    if (first.instance_name.empty() != second.instance_name.empty())
        fail("block '%s' has an instance name in one shader and not in another", name);
    if (!first.variable && first.instance_name != second.instance_name)
        fail("block '%s' has different instance names in two shaders of a stage", name);
    if (first.packing != second.packing || first.member_access != second.member_access)
        fail("block '%s' has different qualifiers in two shaders", name);
}

} // namespace tepui::linker
