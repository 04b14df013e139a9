// Array and structure types.
#include "compiler/glsl/input_limits.h"
#include "compiler/glsl/sema/declarations.h"

namespace tepui::glsl {
namespace {

void check_nesting(const Context& c, const Type* part) {
    if (part->depth() >= kMaxTypeNesting)
        c.fail("the type is nested deeper than the limit of %u levels", kMaxTypeNesting);
}

void count_fields(const Context& c, std::span<const ir::Member> members, uint32_t& count) {
    count += members.size();
    if (count > kMaxStructFields)
        c.fail("the structure has more than the limit of %u members", kMaxStructFields);
    for (const ir::Member& member : members)
        count_fields(c, member.type->without_arrays()->members, count);
}

} // namespace

const Type* make_array(const Context& c, const Type* element, uint32_t length) {
    if (element->is_array())
        c.require(kArraysOfArrays, "an array of arrays");
    check_nesting(c, element);
    return ir::array_type(element, length);
}

void check_variable_type(const Context& c, const Type* type, const Name& name) {
    if (is_void(type->without_arrays()))
        c.fail("'%s' cannot be void", name.c_str());
    for (const Type* array = type; array->is_array(); array = array->element) {
        if (is_unsized(array->element))
            c.fail("only the first size of the array '%s' may be left out", name.c_str());
    }
}

void add_member(const Context& c, std::vector<ir::Member>& members, const Qualifiers& qualifiers,
                const Type* type, const Name& name) {
    check_variable_type(c, type, name);
    check_nesting(c, type);
    if (is_subroutine_type(type->without_arrays()))
        c.fail("a member cannot have a subroutine type");
    if (members.size() == kMaxStructFields)
        c.fail("the structure has more than the limit of %u members", kMaxStructFields);
    for (const ir::Member& member : members) {
        if (member.name == name.text)
            c.fail("there are two members named '%s'", name.c_str());
    }
    members.push_back({std::string(name.text), type, precision_of(c, qualifiers, type)});
}

const Type* make_struct(const Context& c, std::string name, std::vector<ir::Member> members) {
    uint32_t field_count = 0;
    count_fields(c, members, field_count);
    return ir::struct_type(std::move(name), std::move(members));
}

const Type* declare_struct(Context& c, Name* name, std::vector<ir::Member> members) {
    for (const ir::Member& member : members) {
        if (is_unsized(member.type))
            c.fail("the member '%s' needs an array size", member.name.c_str());
        c.check_new_name(*c.names.intern(member.name));
        if (member.type->without_arrays()->kind == Type::Kind::AtomicCounter)
            c.fail("a structure cannot hold an atomic counter");
    }
    // The IR's types are equal if they read alike, but each declaration makes a new type. Only those at
    // global scope have to match another shader's.
    std::string unique_name(name ? name->text : "");
    if (!c.scopes.is_global())
        unique_name += "#" + std::to_string(++c.local_struct_count);
    const Type* type = make_struct(c, std::move(unique_name), std::move(members));
    if (name)
        c.declare(*name, Symbol::Kind::Struct, type);
    return type;
}

} // namespace tepui::glsl
