#include "compiler/glsl/preprocess/lexer.h"
#include "compiler/glsl/sema/expressions.h"

#include <bit>
#include <charconv>
#include <cmath>

namespace tepui::glsl {
namespace {

// Whether a number that no float can hold is too large, and not too small.
bool is_huge(std::string_view number) {
    const size_t exponent_start = std::min(number.find_first_of("eE"), number.size());
    int64_t exponent = 0;
    for (char digit : number.substr(exponent_start)) {
        if (digit >= '0' && digit <= '9')
            exponent = std::min<int64_t>(exponent * 10 + (digit - '0'), INT32_MAX);
    }
    if (number.find('-') != std::string_view::npos)
        exponent = -exponent;
    const auto point = static_cast<int64_t>(std::min(number.find('.'), exponent_start));
    return point - static_cast<int64_t>(number.find_first_not_of("0.")) + exponent > 0;
}

// Reads the number that starts `text`, and leaves the suffix.
template <typename Float>
Float read_float(std::string_view& text) {
    Float value = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const std::string_view number(text.data(), rest);
    text.remove_prefix(number.size());
    return error == std::errc::result_out_of_range && is_huge(number) ? INFINITY : value;
}

Operand float_literal(Context& c, const Token& token) {
    std::string_view rest = token.text;
    const bool is_double = rest.ends_with("lf") || rest.ends_with("LF");
    const uint64_t bits = is_double ? std::bit_cast<uint64_t>(read_float<double>(rest))
                                    : std::bit_cast<uint32_t>(read_float<float>(rest));
    if (is_double && rest.size() == 2)
        c.require(kDoubles, "a double literal");
    else if (rest == "f" || rest == "F")
        c.require({110, 300}, "the suffix 'f'");
    else if (!rest.empty())
        c.fail("%s is not a valid number", describe(token).c_str());
    return make_scalar_constant(c, ir::vector_type(ir::Scalar::Float, 1, is_double ? 64 : 32), bits);
}

Operand integer_literal(Context& c, const Token& token) {
    const IntegerText integer = read_integer(token);
    const std::string_view suffix = integer.suffix;
    const bool is_long = suffix == "l" || suffix == "L" || suffix == "ul" || suffix == "UL";
    const bool is_unsigned = suffix.starts_with('u') || suffix.starts_with('U');
    if (suffix.size() != size_t{is_long} + is_unsigned)
        c.fail("%s is not a valid number", describe(token).c_str());
    if (is_long)
        c.require(kInt64, "a 64-bit literal");
    else if (is_unsigned)
        c.require(kGpuShader4, "an unsigned literal");
    if (!is_long && integer.value > UINT32_MAX && c.has(kGlsl130))
        c.fail("%s does not fit in 32 bits", describe(token).c_str());
    const Type* type =
        ir::vector_type(is_unsigned ? ir::Scalar::Uint : ir::Scalar::Int, 1, is_long ? 64 : 32);
    return make_scalar_constant(c, type, integer.value);
}

} // namespace

Operand number_literal(Context& c, const Token& token) {
    const bool is_hexadecimal = token.text.starts_with("0x") || token.text.starts_with("0X");
    const bool is_float = !is_hexadecimal && token.text.find_first_of(".eE") != std::string_view::npos;
    return is_float ? float_literal(c, token) : integer_literal(c, token);
}

} // namespace tepui::glsl
