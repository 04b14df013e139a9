// The instructions of ATI_fragment_shader.

#include "gl/assembly/ati_shader.h"
#include "gl/fixed/compatibility.h"
#include "gl/state/value.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using Phase = AtiCode::Phase;

constexpr unsigned kMaxPairs = 8;
constexpr GLuint kColorMask = GL_RED_BIT_ATI | GL_GREEN_BIT_ATI | GL_BLUE_BIT_ATI;
constexpr GLuint kArgumentModifiers = GL_2X_BIT_ATI | GL_COMP_BIT_ATI | GL_NEGATE_BIT_ATI | GL_BIAS_BIT_ATI;
constexpr char kSaveRegisters[] = "    before = registers;\n";

// Tables 3.20 to 3.22. The arguments are the vec4s A, B and C.
constexpr const char* kSwizzles[] = {"A.stp", "A.stq", "vec3(A.st, 1) / A.p", "vec3(A.st, 1) / A.q"};

constexpr struct Operation {
    GLenum token;
    size_t arguments;
    const char* result;
    bool is_dot = false;
} kOperations[] = {
    {GL_MOV_ATI, 1, "A"},
    {GL_ADD_ATI, 2, "A + B"},
    {GL_MUL_ATI, 2, "A * B"},
    {GL_SUB_ATI, 2, "A - B"},
    {GL_DOT3_ATI, 2, "vec4(dot(A.rgb, B.rgb))", true},
    {GL_DOT4_ATI, 2, "vec4(dot(A, B))", true},
    {GL_MAD_ATI, 3, "A * B + C"},
    {GL_LERP_ATI, 3, "mix(C, B, A)"},
    {GL_CND_ATI, 3, "mix(A, B, step(C, vec4(0.5)))"},
    {GL_CND0_ATI, 3, "mix(B, A, step(0.0, C))"},
    {GL_DOT2_ADD_ATI, 3, "vec4(dot(A.rg, B.rg) + C.b)", true},
};

constexpr std::pair<GLuint, const char*> kScales[] = {
    {GL_NONE, "1.0"},
    {GL_2X_BIT_ATI, "2.0"},
    {GL_4X_BIT_ATI, "4.0"},
    {GL_8X_BIT_ATI, "8.0"},
    {GL_HALF_BIT_ATI, "0.5"},
    {GL_QUARTER_BIT_ATI, "0.25"},
    {GL_EIGHTH_BIT_ATI, "0.125"},
};

struct Argument {
    GLuint source;
    GLuint replicated;
    GLuint modifiers;

    bool is_constant() const { return source >= GL_CON_0_ATI && source <= GL_CON_7_ATI; }
    bool is_color() const { return source == GL_PRIMARY_COLOR || source == GL_SECONDARY_INTERPOLATOR_ATI; }
};

struct Destination {
    GLuint target;
    std::optional<GLuint> color_mask; // none for alpha
    GLuint modifiers;
};

AtiCode& open_code(Context& context) {
    if (!context.compatibility->assembly.is_defining_ati_shader)
        invalid_operation("no shader is being defined");
    return bound_ati_shader(context).code;
}

unsigned register_index(GLuint token) {
    return in_range("register", token, GL_REG_0_ATI, GL_REG_0_ATI + kAtiRegisters - 1) - GL_REG_0_ATI;
}

std::string substitute(std::string_view formula, std::span<const std::string> arguments) {
    std::string text;
    for (const char c : formula)
        text += c >= 'A' && c <= 'C' ? "(" + arguments[c - 'A'] + ")" : std::string(1, c);
    return text;
}

std::string coordinates(AtiCode& code, GLuint source, GLenum swizzle) {
    const bool is_register = source - GL_TEXTURE0 >= kMaxTextureCoords;
    const unsigned index = is_register ? register_index(source) : source - GL_TEXTURE0;
    in_range("swizzle", swizzle, GL_SWIZZLE_STR_ATI, GL_SWIZZLE_STQ_DQ_ATI);
    const bool uses_q = swizzle == GL_SWIZZLE_STQ_ATI || swizzle == GL_SWIZZLE_STQ_DQ_ATI;
    if (is_register && (code.phase == Phase::FirstRouting || uses_q))
        invalid_operation("a register gives coordinates only in the second pass, and has no q");
    if (!is_register && (uses_q ? code.coordinates_with_r : code.coordinates_with_q) >> index & 1)
        invalid_operation("coordinates %u are used with both r and q", index);
    if (!is_register)
        (uses_q ? code.coordinates_with_q : code.coordinates_with_r) |= 1 << index;
    const std::string vector = strprintf("%s[%u]", is_register ? "before" : "gl_TexCoord", index);
    return substitute(kSwizzles[swizzle - GL_SWIZZLE_STR_ATI], {&vector, 1});
}

void route(Context& context, GLuint target, GLuint source, GLenum swizzle, bool samples) {
    AtiCode& code = open_code(context);
    const unsigned index = register_index(target);
    const bool starts_pass = code.phase == Phase::FirstArithmetic;
    if (code.phase == Phase::SecondArithmetic)
        invalid_operation("a shader has at most two passes");
    if (!starts_pass && code.routed >> index & 1)
        invalid_operation("register %u is routed twice in a pass", index);
    const std::string value = coordinates(code, source, swizzle);
    if (starts_pass) {
        code.phase = Phase::SecondRouting;
        code.routed = code.pairs = 0;
        code.unpaired_color = GL_NONE;
        code.text += kSaveRegisters;
    }
    code.routed |= 1 << index;
    code.sampled |= samples << index;
    code.text += samples ? strprintf("    registers[%u] = sample%u(%s);\n", index, index, value.c_str())
                         : strprintf("    registers[%u] = vec4(%s, 1);\n", index, value.c_str());
}

std::string source_text(const Argument& argument) {
    switch (argument.source) {
    case GL_ZERO: return "vec4(0)";
    case GL_ONE: return "vec4(1)";
    case GL_PRIMARY_COLOR: return "gl_Color";
    case GL_SECONDARY_INTERPOLATOR_ATI: return "gl_SecondaryColor";
    }
    return argument.is_constant() ? strprintf("AtiConstants[%u]", argument.source - GL_CON_0_ATI)
                                  : strprintf("before[%u]", register_index(argument.source));
}

std::string argument_text(const Argument& argument, bool reads_alpha) {
    std::string text = source_text(argument);
    if (argument.replicated != GL_NONE)
        text += "." + std::string(
                          4, "rgba"[in_range("replication", argument.replicated, GL_RED, GL_ALPHA) - GL_RED]);
    if (argument.modifiers & ~kArgumentModifiers)
        invalid_enum("argument modifier", argument.modifiers);
    if (argument.source == GL_SECONDARY_INTERPOLATOR_ATI &&
        (argument.replicated == GL_ALPHA || (argument.replicated == GL_NONE && reads_alpha)))
        invalid_operation("the secondary colour has no alpha");
    if (argument.modifiers & GL_COMP_BIT_ATI)
        text = "(1.0 - " + text + ")";
    if (argument.modifiers & GL_BIAS_BIT_ATI)
        text = "(" + text + " - 0.5)";
    if (argument.modifiers & GL_2X_BIT_ATI)
        text = "2.0 * " + text;
    return argument.modifiers & GL_NEGATE_BIT_ATI ? "-" + text : text;
}

const Operation& find_operation(GLenum token, size_t arguments) {
    const Operation* operation = std::ranges::find(kOperations, token, &Operation::token);
    if (operation == std::end(kOperations) || operation->arguments != arguments)
        invalid_enum("operation for this function", token);
    return *operation;
}

std::string assignment(const Destination& to, const std::string& result) {
    const auto* scale = std::ranges::find(kScales, to.modifiers & ~GL_SATURATE_BIT_ATI,
                                          &std::pair<GLuint, const char*>::first);
    if (scale == std::end(kScales))
        invalid_enum("destination modifier", to.modifiers);
    std::string mask = to.color_mask ? "" : "a";
    for (unsigned channel = 0; to.color_mask && channel < 3; ++channel) {
        if (!(*to.color_mask & kColorMask) || *to.color_mask >> channel & 1)
            mask += "rgb"[channel];
    }
    return strprintf("    registers[%u].%s = clamp((%s) * %s, %s).%s;\n", register_index(to.target),
                     mask.c_str(), result.c_str(), scale->second,
                     to.modifiers & GL_SATURATE_BIT_ATI ? "0.0, 1.0" : "-8.0, 8.0", mask.c_str());
}

void check_constants(const std::vector<Argument>& arguments) {
    if (arguments.size() == 3 && std::ranges::all_of(arguments, &Argument::is_constant) &&
        arguments[0].source != arguments[1].source && arguments[1].source != arguments[2].source &&
        arguments[0].source != arguments[2].source)
        invalid_operation("an instruction reads at most two constants");
}

void compute(Context& context, GLenum token, const Destination& to, const std::vector<Argument>& arguments) {
    AtiCode& code = open_code(context);
    const Operation& operation = find_operation(token, arguments.size());
    const bool is_alpha = !to.color_mask;
    std::vector<std::string> texts;
    for (const Argument& argument : arguments)
        texts.push_back(argument_text(argument, is_alpha || token == GL_DOT4_ATI));
    const std::string result =
        is_alpha && operation.is_dot ? code.color_result : substitute(operation.result, texts);
    const std::string statement = assignment(to, result);
    check_constants(arguments);
    if (is_alpha && (operation.is_dot || code.unpaired_color == GL_DOT4_ATI) && token != code.unpaired_color)
        invalid_operation("a dot product for alpha goes with the same one for colour");
    const bool starts_pair = !is_alpha || code.unpaired_color == GL_NONE;
    if (starts_pair && code.pairs == kMaxPairs)
        invalid_operation("a pass has at most %u pairs of instructions", kMaxPairs);

    code.pairs += starts_pair;
    code.phase = code.phase < Phase::SecondRouting ? Phase::FirstArithmetic : Phase::SecondArithmetic;
    if (code.phase == Phase::FirstArithmetic)
        code.first_pass_reads_colors |= std::ranges::any_of(arguments, &Argument::is_color);
    code.text += (starts_pair ? kSaveRegisters : "") + statement;
    code.unpaired_color = is_alpha ? GL_NONE : token;
    code.color_result = result;
}

} // namespace

void api::PassTexCoordATI(Context& context, GLuint target, GLuint source, GLenum swizzle) {
    route(context, target, source, swizzle, false);
}

void api::SampleMapATI(Context& context, GLuint target, GLuint source, GLenum swizzle) {
    route(context, target, source, swizzle, true);
}

void api::ColorFragmentOp1ATI(Context& context, GLenum operation, GLuint target, GLuint mask,
                              GLuint modifiers, GLuint a, GLuint a_replicated, GLuint a_modifiers) {
    compute(context, operation, {target, mask, modifiers}, {{a, a_replicated, a_modifiers}});
}

void api::ColorFragmentOp2ATI(Context& context, GLenum operation, GLuint target, GLuint mask,
                              GLuint modifiers, GLuint a, GLuint a_replicated, GLuint a_modifiers, GLuint b,
                              GLuint b_replicated, GLuint b_modifiers) {
    compute(context, operation, {target, mask, modifiers},
            {{a, a_replicated, a_modifiers}, {b, b_replicated, b_modifiers}});
}

void api::ColorFragmentOp3ATI(Context& context, GLenum operation, GLuint target, GLuint mask,
                              GLuint modifiers, GLuint a, GLuint a_replicated, GLuint a_modifiers, GLuint b,
                              GLuint b_replicated, GLuint b_modifiers, GLuint c, GLuint c_replicated,
                              GLuint c_modifiers) {
    compute(context, operation, {target, mask, modifiers},
            {{a, a_replicated, a_modifiers}, {b, b_replicated, b_modifiers}, {c, c_replicated, c_modifiers}});
}

void api::AlphaFragmentOp1ATI(Context& context, GLenum operation, GLuint target, GLuint modifiers, GLuint a,
                              GLuint a_replicated, GLuint a_modifiers) {
    compute(context, operation, {target, std::nullopt, modifiers}, {{a, a_replicated, a_modifiers}});
}

void api::AlphaFragmentOp2ATI(Context& context, GLenum operation, GLuint target, GLuint modifiers, GLuint a,
                              GLuint a_replicated, GLuint a_modifiers, GLuint b, GLuint b_replicated,
                              GLuint b_modifiers) {
    compute(context, operation, {target, std::nullopt, modifiers},
            {{a, a_replicated, a_modifiers}, {b, b_replicated, b_modifiers}});
}

void api::AlphaFragmentOp3ATI(Context& context, GLenum operation, GLuint target, GLuint modifiers, GLuint a,
                              GLuint a_replicated, GLuint a_modifiers, GLuint b, GLuint b_replicated,
                              GLuint b_modifiers, GLuint c, GLuint c_replicated, GLuint c_modifiers) {
    compute(context, operation, {target, std::nullopt, modifiers},
            {{a, a_replicated, a_modifiers}, {b, b_replicated, b_modifiers}, {c, c_replicated, c_modifiers}});
}

} // namespace tepui::gl
