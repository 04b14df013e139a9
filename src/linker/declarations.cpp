#include "linker/declarations.h"

#include "compiler/glsl/sema/types.h"
#include "linker/link_error.h"

#include <algorithm>
#include <set>

namespace tepui::linker {

namespace {

// Compares types apart from precision. It remembers pairs of structs, which may repeat exponentially often.
class TypeMatcher {
public:
    bool matches(const ir::Type* first, const ir::Type* second) {
        if (first == second)
            return true;
        if (first->kind != second->kind || first->length != second->length || first->name != second->name)
            return false;
        if (first->is_array())
            return matches(first->element, second->element);
        if (!first->is_struct())
            return false;
        return !visited_.emplace(first, second).second ||
               std::ranges::equal(first->members, second->members, [this](const auto& a, const auto& b) {
                   return a.name == b.name && matches(a.type, b.type);
               });
    }

private:
    std::set<std::pair<const ir::Type*, const ir::Type*>> visited_;
};

[[noreturn]] void fail_mismatch(const ir::Variable& first, const ir::Variable& second) {
    const std::string first_type = glsl::type_name(first.type);
    const std::string second_type = glsl::type_name(second.type);
    if (first_type == second_type)
        fail("'%s' is declared with two definitions of %s", first.name.c_str(), first_type.c_str());
    fail("'%s' is declared with different types: %s and %s", first.name.c_str(), first_type.c_str(),
         second_type.c_str());
}

} // namespace

const ir::Type* common_type(Declaration first, Declaration second) {
    const ir::Type* first_type = first.variable.type;
    const ir::Type* second_type = second.variable.type;
    const bool may_resize = first_type->is_array() && second_type->is_array() &&
                            (first.implicitly_sized || second.implicitly_sized);
    if (!TypeMatcher().matches(may_resize ? first_type->element : first_type,
                               may_resize ? second_type->element : second_type))
        fail_mismatch(first.variable, second.variable);
    if (first_type->length == second_type->length)
        return first_type;

    const bool first_is_longer = first_type->length > second_type->length;
    const Declaration& longer = first_is_longer ? first : second;
    const Declaration& shorter = first_is_longer ? second : first;
    if (!shorter.implicitly_sized) {
        fail("'%s' is declared with %u elements, but another shader uses element %u",
             first.variable.name.c_str(), shorter.variable.type->length, longer.variable.type->length - 1);
    }
    return longer.variable.type;
}

void merge_initializer(ir::Variable& variable, const ir::Variable& other) {
    if (variable.initializer.empty())
        variable.initializer = other.initializer;
    else if (!other.initializer.empty() && variable.initializer != other.initializer)
        fail("'%s' has different initialisers in two shaders", variable.name.c_str());
}

} // namespace tepui::linker
