// Subroutine types, and the functions that belong to them.
#include "compiler/glsl/sema/declarations.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

bool has_signature(const Function& function, const Function& dispatcher) {
    const auto is_same = [](const Parameter& a, const Parameter& b) {
        return a.type == b.type && a.direction == b.direction && a.is_const == b.is_const;
    };
    return function.result == dispatcher.result &&
           std::equal(function.parameters.begin(), function.parameters.end(),
                      dispatcher.parameters.begin() + 1, dispatcher.parameters.end(), is_same);
}

size_t index_of(const Context& c, const Type* type) {
    const std::vector<SubroutineType>& types = c.unit.subroutine_types;
    const auto is_wanted = [&](const SubroutineType& entry) { return entry.uniform_type == type; };
    return std::find_if(types.begin(), types.end(), is_wanted) - types.begin();
}

} // namespace

void declare_subroutine_type(Context& c, const Function& signature) {
    std::vector<Parameter> parameters{{.type = uint_type()}};
    parameters.insert(parameters.end(), signature.parameters.begin(), signature.parameters.end());
    Function dispatcher = signature;
    dispatcher.parameters = c.arena.copy<Parameter>(parameters);

    const Type* type =
        ir::struct_type(signature.name->c_str(), {{std::string(kSubroutineIndex), uint_type()}});
    Symbol& symbol = c.declare(*signature.name, Symbol::Kind::Struct, type);
    symbol.overloads = &add_function(c, dispatcher);
    symbol.overloads->code->name.insert(0, "subroutine ");
    c.unit.subroutine_types.push_back({type, symbol.overloads->code});
    c.dispatchers.push_back(symbol.overloads);
}

void declare_subroutine(Context& c, const Qualifiers& qualifiers, Function& function) {

    function.is_subroutine = true;
    for (const Type* type : qualifiers.subroutine_types) {
        if (!has_signature(function, dispatcher_of(c, type)))
            c.fail("'%s' does not match the subroutine type '%s'", function.name->c_str(),
                   type->name.c_str());
        c.unit.subroutine_types[index_of(c, type)].functions.push_back(function.code);
    }
    Subroutine subroutine{function.name->c_str(), function.code};
    allow_only(c, qualifiers.layout, LayoutKey::Index, "a subroutine");
    if (qualifiers.layout.has(LayoutKey::Index)) {
        c.require(kUniformLocations, "an index of a subroutine");
        subroutine.index =
            static_cast<int32_t>(value_below(c, qualifiers.layout, LayoutKey::Index, c.limits().subroutines));
    }
    c.unit.subroutines.push_back(std::move(subroutine));
}

const Function& dispatcher_of(const Context& c, const Type* type) {
    return *c.dispatchers[index_of(c, type)];
}

} // namespace tepui::glsl
