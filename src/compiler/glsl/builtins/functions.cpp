// Makes overloads from the rows of the function tables.
#include "compiler/glsl/builtins/function_table.h"
#include "compiler/glsl/builtins/texture_names.h"
#include "compiler/glsl/builtins/words.h"

namespace tepui::glsl {
namespace {

using ir::Scalar;

struct Kind {
    char letter;
    std::string_view shape_word;
    Scalar scalar;
    uint8_t bit_size;
    Availability available;
};

constexpr Kind kKinds[] = {
    {'f', "F", Scalar::Float, 32, kAlways},  {'i', "I", Scalar::Int, 32, kAlways},
    {'b', "B", Scalar::Bool, 1, kAlways},    {'u', "U", Scalar::Uint, 32, kGpuShader4},
    {'d', "D", Scalar::Float, 64, kDoubles}, {'l', "L", Scalar::Int, 64, kInt64},
    {'m', "UL", Scalar::Uint, 64, kInt64},
};

// Conversions keep shapes, so the first generic argument fixes the shape of the only overload that can match.
class Instantiation {
public:
    explicit Instantiation(const Kind& kind) : kind_(kind) {}

    // `given` is the argument's type, or null for the result. Returns null if no overload can take it.
    const Type* type(std::string_view word, const Type* given) {
        if (word[0] >= 'a')
            return find_builtin_type(word).type;
        if (word == "S" || word == "V3")
            return vector(kind_, word == "S" ? 1 : 3);
        if (given && !is_basic(given))
            return nullptr;
        if (word == "W")
            return (second_size_ = given->components) > 1 ? vector(kind_, second_size_) : nullptr;
        if (!shape_)
            shape_ = given;
        if (word == "VW")
            return ir::matrix_type(vector(kind_, shape_->components), second_size_);
        return word[0] == 'M' || word == "Q" ? matrix(word) : vector_like_shape(word);
    }

private:
    static const Type* vector(const Kind& kind, unsigned size) {
        return ir::vector_type(kind.scalar, size, kind.bit_size);
    }

    const Type* matrix(std::string_view word) const {
        if (!shape_->is_matrix() || (word == "Q" && shape_->length != shape_->components))
            return nullptr;
        if (word == "M'")
            return ir::matrix_type(vector(kind_, shape_->length), shape_->components);
        return with_scalar(shape_, vector(kind_, 1));
    }

    const Type* vector_like_shape(std::string_view word) const {
        if (word == "V" && shape_->is_scalar())
            return nullptr;
        for (const Kind& kind : kKinds) {
            if (kind.shape_word == word)
                return vector(kind, shape_->components);
        }
        return vector(kind_, shape_->components);
    }

    const Kind& kind_;
    const Type* shape_ = nullptr;
    unsigned second_size_ = 0;
};

Function* instantiate(Context& c, const FunctionRow& row, const Kind& kind,
                      std::span<const Argument> arguments) {
    std::string_view rest = row.signature;
    std::string_view result = take_word(rest);
    Function function{.emit = row.emit};
    if (result == "highp" || result == "mediump" || result == "lowp") {
        function.precision = result == "highp"  ? ir::Precision::High
                             : result == "lowp" ? ir::Precision::Low
                                                : ir::Precision::Medium;
        result = take_word(rest);
    }
    Instantiation instantiation(kind);
    std::array<Parameter, kMaxBuiltinParameters> parameters;
    size_t count = 0;
    for (; !rest.empty() && count < arguments.size(); ++count) {
        std::string_view word = take_word(rest);
        if (word == "out" || word == "ref") {
            parameters[count].direction = word == "out" ? Direction::Out : Direction::Reference;
            word = take_word(rest);
        }
        parameters[count].type = instantiation.type(word, arguments[count].value.type);
        if (!parameters[count].type)
            return nullptr;
    }
    if (!rest.empty() || count != arguments.size())
        return nullptr;
    function.result = instantiation.type(result, nullptr);
    function.parameters = c.arena.copy<Parameter>({parameters.data(), count});
    return c.arena.make<Function>(function);
}

// Two rows may meet in one overload, as min(T, T) and min(T, S) do for scalars.
void add_once(Function*& list, Function* function) {
    for (const Function* other = list; other; other = other->next_overload) {
        if (have_same_types(other->parameters, function->parameters))
            return;
    }
    function->next_overload = std::exchange(list, function);
}

void for_each_row(const Name& name, FunctionRef<void(const FunctionRow&)> visit) {
    for (std::span<const FunctionRow> table :
         {math_functions(), stage_functions(), memory_functions(), subgroup_functions()}) {
        for (const FunctionRow& row : table) {
            if (row.name == name.text)
                visit(row);
        }
    }
}

// Where the function is available here if it is, and else somewhere; nothing for other names.
std::optional<Availability> find_availability(const Context& c, const Name& name) {
    if (const std::optional<TextureName> texture = find_texture_name(c.language, name.text))
        return texture->available;
    std::optional<Availability> found = image_function_availability(name.text);
    for_each_row(name, [&](const FunctionRow& row) {
        if (!found || c.has(row.available))
            found = row.available;
    });
    return found;
}

} // namespace

const Function* builtin_overloads(Context& c, const Name& name, std::span<const Argument> arguments) {
    if (!arguments.empty() && arguments[0].value.type->kind == Type::Kind::SampledTexture)
        return texture_overloads(c, name.text, arguments[0].value.type);
    if (!arguments.empty() && arguments[0].value.type->kind == Type::Kind::Image)
        return image_overload(c, name.text, arguments[0].value.type);
    Function* list = nullptr;
    for_each_row(name, [&](const FunctionRow& row) {
        for (const Kind& kind : kKinds) {
            if (row.kinds.find(kind.letter) == std::string_view::npos || !c.has(kind.available) ||
                !c.has(row.available))
                continue;
            if (Function* function = instantiate(c, row, kind, arguments))
                add_once(list, function);
        }
    });
    return list;
}

bool is_builtin_function(const Context& c, const Name& name) {
    return c.has(find_availability(c, name).value_or(kNever));
}

void explain_missing_function(const Context& c, const Name& name) {
    if (const std::optional<Availability> available = find_availability(c, name))
        c.require(*available, ("the function '" + std::string(name.text) + "'").c_str());
}

} // namespace tepui::glsl
