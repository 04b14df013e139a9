// Chooses the overload of a call, and passes its arguments.
#include "compiler/glsl/builtins/functions.h"
#include "compiler/glsl/sema/declarations.h"
#include "compiler/glsl/sema/expressions.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using Arguments = std::span<const Argument>;

bool is_read(const Parameter& parameter) {
    return parameter.direction == Direction::In || parameter.direction == Direction::InOut;
}

bool is_written(const Parameter& parameter) {
    return parameter.direction == Direction::Out || parameter.direction == Direction::InOut;
}

bool matches_exactly(const Function& function, Arguments arguments) {
    return std::equal(function.parameters.begin(), function.parameters.end(), arguments.begin(),
                      arguments.end(),
                      [](const Parameter& to, const Argument& from) { return to.type == from.value.type; });
}

bool matches(const Language& language, const Function& function, Arguments arguments) {
    const auto accepts = [&](const Parameter& parameter, const Argument& argument) {
        const Type* given = argument.value.type;
        if (parameter.direction == Direction::In)
            return converts_implicitly(language, given, parameter.type);
        if (parameter.direction == Direction::Out)
            return converts_implicitly(language, parameter.type, given);
        return given == parameter.type;
    };
    return std::equal(function.parameters.begin(), function.parameters.end(), arguments.begin(),
                      arguments.end(), accepts);
}

enum class Conversion { None, Widening, IntegerToFloat, IntegerToDouble, Other };

Conversion classify_conversion(const Parameter& parameter, const Argument& argument) {
    const bool is_out = parameter.direction == Direction::Out;
    const Type* from = is_out ? parameter.type : argument.value.type;
    const Type* to = is_out ? argument.value.type : parameter.type;
    if (from == to)
        return Conversion::None;
    if (from->scalar == to->scalar)
        return Conversion::Widening;
    if (is_integer(to))
        return Conversion::Other;
    return is_wide(to) ? Conversion::IntegerToDouble : Conversion::IntegerToFloat;
}

// GLSL 4.60, section 6.1. Other conversions are worse only than none and than widening.
bool is_better(Conversion a, Conversion b) {
    return a < b && (a <= Conversion::Widening || b != Conversion::Other);
}

bool is_better(const Function& a, const Function& b, Arguments arguments) {
    bool is_better_somewhere = false;
    for (size_t index = 0; index < arguments.size(); ++index) {
        const Conversion for_a = classify_conversion(a.parameters[index], arguments[index]);
        const Conversion for_b = classify_conversion(b.parameters[index], arguments[index]);
        if (is_better(for_b, for_a))
            return false;
        is_better_somewhere |= is_better(for_a, for_b);
    }
    return is_better_somewhere;
}

std::string describe_call(const Name& name, Arguments arguments) {
    std::string text = std::string(name.text) + "(";
    for (const Argument& argument : arguments)
        text.append(&argument == arguments.data() ? "" : ", ").append(type_name(argument.value.type));
    return text + ")";
}

const Function* find_exact(const Function* list, Arguments arguments) {
    while (list && !matches_exactly(*list, arguments))
        list = list->next_overload;
    return list;
}

const Function* find_best(const Context& c, const Name& name, std::initializer_list<const Function*> lists,
                          Arguments arguments) {
    std::vector<const Function*> viable;
    for (const Function* function : lists) {
        for (; function; function = function->next_overload) {
            if (matches(c.language, *function, arguments))
                viable.push_back(function);
        }
    }
    if (viable.size() <= 1)
        return viable.empty() ? nullptr : viable[0];
    const Function* best = viable[0];
    for (const Function* function : viable)
        best = is_better(*function, *best, arguments) ? function : best;
    const auto loses = [&](const Function* other) {
        return other == best || is_better(*best, *other, arguments);
    };
    // Doubles and 64-bit integers overload the built-in functions, which would be ambiguous without ranks.
    const bool has_ranks = c.has(kRankedConversions) || c.has(kDoubles) || !best->code;
    if (!has_ranks || !std::all_of(viable.begin(), viable.end(), loses))
        c.fail("the call %s is ambiguous", describe_call(name, arguments).c_str());
    return best;
}

const Function& resolve(Context& c, Name& name, Arguments arguments) {
    const Symbol* symbol = name.symbol;
    while (symbol && symbol->kind == Symbol::Kind::Variable && c.language.version == 110)
        symbol = symbol->hidden;
    if (symbol && symbol->kind != Symbol::Kind::Function)
        c.fail("'%s' is not a function", name.c_str());
    const Function* own = symbol ? symbol->overloads : nullptr;
    if (const Function* exact = find_exact(own, arguments))
        return *exact;

    // In early desktop versions, a function hides the built-in ones of its name.
    const Function* builtins = own && !c.has({130, 100}) ? nullptr : builtin_overloads(c, name, arguments);
    if (const Function* exact = find_exact(builtins, arguments))
        return *exact;
    if (const Function* best = find_best(c, name, {own, builtins}, arguments))
        return *best;
    if (!own && !is_builtin_function(c, name)) {
        explain_missing_function(c, name);
        c.fail("the function '%s' is not declared", name.c_str());
    }
    c.fail("no overload matches the call %s", describe_call(name, arguments).c_str());
}

void check_memory_qualifiers(const Context& c, const Parameter& parameter, const Operand& argument) {
    ir::AccessFlags needed = argument.access;
    if (c.has({420, 310}))
        needed.set(ir::Access::Restrict, false);
    if (!parameter.access.has_all(needed))
        c.fail("the parameter lacks a memory qualifier that the image '%s' has",
               argument.symbol->name->c_str());
}

Operand call_own(Context& c, const Function& function, Arguments arguments) {
    std::vector<ir::Value> places;
    for (size_t index = 0; index < arguments.size(); ++index) {
        const Parameter& parameter = function.parameters[index];
        const Operand& value = arguments[index].value;
        if (parameter.type->contains_opaque()) {
            check_memory_qualifiers(c, parameter, value);
            places.push_back(value.place);
            continue;
        }
        // A temporary that no variable names is a copy already.
        if (!is_basic(parameter.type) && value.place && !value.symbol &&
            value.place->mode == ir::Mode::function_temp) {
            places.push_back(value.place);
            continue;
        }
        const Operand copy = make_temporary(c, parameter.type, parameter.precision);
        if (is_read(parameter))
            store(c, copy, coerce(c, value, parameter.type, "the argument"));
        places.push_back(copy.place);
    }
    Operand result{.type = function.result};
    if (!is_void(function.result)) {
        result = make_temporary(c, function.result, function.precision);
        places.push_back(result.place);
    }
    c.b().call(function.code, places);
    c.calls.push_back({c.function, &function, c.at, c.outermost_loop != nullptr});

    for (size_t index = 0; index < arguments.size(); ++index) {
        const Parameter& parameter = function.parameters[index];
        const Operand& target = arguments[index].target;
        const Operand copy{.type = parameter.type, .place = places[index]->as<ir::Deref>()};
        if (is_written(parameter))
            store(c, target, coerce(c, copy, target.type, "the parameter"));
    }
    return result;
}

Operand call_builtin(Context& c, const Function& function, Arguments arguments) {
    BuiltinCall call{c, c.b(), function};
    Inheritance from;
    for (size_t index = 0; index < arguments.size(); ++index) {
        const Parameter& parameter = function.parameters[index];
        Operand& operand = call.arguments[index];
        operand = arguments[index].target;
        if (is_read(parameter) && is_basic(parameter.type)) {
            operand = capture(c, convert(c, arguments[index].value, parameter.type));
            call.values[index] = parameter.type->is_vector() ? load(c, operand) : nullptr;
        }
        from.add(operand);
    }
    if (function.precision != ir::Precision::None)
        from.precision = c.language.es ? function.precision : ir::Precision::None;
    else if (!arguments.empty() && arguments[0].value.type->is_opaque())
        from.precision = arguments[0].value.precision;
    from.is_constant &= c.has({120, 100}) && !arguments.empty();

    // A result of few bits, such as a count of bits, still depends on all of the argument's.
    const PrecisionScope scope(c, function.precision == ir::Precision::None ? from.precision
                                                                            : ir::Precision::High);
    const ir::Value value = function.emit(call);
    for (size_t index = 0; index < arguments.size(); ++index) {
        if (is_written(function.parameters[index])) {
            const Operand output{.type = function.parameters[index].type,
                                 .value = one_column(call.values[index])};
            store(c, arguments[index].target, convert(c, output, arguments[index].target.type));
        }
    }
    from.is_constant &= call.is_constant;
    if (is_void(function.result))
        return {.type = function.result};
    return make_result(c, function.result, function.result->is_matrix() ? call.matrix : one_column(value),
                       from);
}

Operand call_function(Context& c, const Function& function, Arguments arguments) {
    for (size_t index = 0; index < arguments.size(); ++index) {
        if (is_written(function.parameters[index]))
            mark_written(c, arguments[index].target);
    }
    return function.code ? call_own(c, function, arguments) : call_builtin(c, function, arguments);
}

} // namespace

Operand call(Context& c, Name& name, Arguments arguments) {
    return call_function(c, resolve(c, name, arguments), arguments);
}

Operand call_subroutine(Context& c, const Operand& uniform, Arguments arguments) {
    std::vector<Argument> all{{.value = child(c, uniform, 0)}};
    all.insert(all.end(), arguments.begin(), arguments.end());
    const Function& dispatcher = dispatcher_of(c, uniform.type);
    if (!matches(c.language, dispatcher, all))
        c.fail("the call does not match the subroutine type: %s",
               describe_call(*dispatcher.name, arguments).c_str());
    return call_function(c, dispatcher, all);
}

} // namespace tepui::glsl
