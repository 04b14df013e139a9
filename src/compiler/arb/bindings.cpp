#include "compiler/arb/bindings.h"

#include <algorithm>

namespace tepui::arb {

namespace {

enum class Form : uint8_t { Vector, Matrix, Range };

// The pattern has the words of a name and `#` for its index. A `?` makes either optional.
struct Row {
    Stages stages;
    std::string_view pattern;
    std::string_view variable;
    std::string_view member = {};
    uint32_t Limits::*count = nullptr;
    Form form = Form::Vector;
};

// clang-format off
#define FACE(word, Face)                                                                                     \
    {kBoth, "state material " word " ambient", "gl_" Face "Material", "ambient"},                            \
    {kBoth, "state material " word " diffuse", "gl_" Face "Material", "diffuse"},                            \
    {kBoth, "state material " word " specular", "gl_" Face "Material", "specular"},                          \
    {kBoth, "state material " word " emission", "gl_" Face "Material", "emission"},                          \
    {kBoth, "state material " word " shininess", "gl_" Face "Material", "shininess"},                        \
    {kBoth, "state lightmodel " word " scenecolor", "gl_" Face "LightModelProduct", "sceneColor"},           \
    {kBoth, "state lightprod # " word " ambient", "gl_" Face "LightProduct", "ambient", &Limits::lights},    \
    {kBoth, "state lightprod # " word " diffuse", "gl_" Face "LightProduct", "diffuse", &Limits::lights},    \
    {kBoth, "state lightprod # " word " specular", "gl_" Face "LightProduct", "specular", &Limits::lights},  \
    {kVertex, "result color " word " primary?", "gl_" Face "Color"},                                         \
    {kVertex, "result color " word " secondary", "gl_" Face "SecondaryColor"}
#define PLANES(word, Axis)                                                                                   \
    {kVertex, "state texgen #? eye " word, "gl_EyePlane" Axis, "", &Limits::texture_coords},                 \
    {kVertex, "state texgen #? object " word, "gl_ObjectPlane" Axis, "", &Limits::texture_coords}

constexpr Row kRows[] = {
    {kVertex, "vertex position", "gl_Vertex"},
    {kVertex, "vertex normal", "gl_Normal"},
    {kVertex, "vertex color primary?", "gl_Color"},
    {kVertex, "vertex color secondary", "gl_SecondaryColor"},
    {kVertex, "vertex fogcoord", "gl_FogCoord"},
    {kVertex, "vertex texcoord #?", "gl_MultiTexCoord", "", &Limits::texture_coords},
    {kVertex, "vertex attrib #", "gl_Attribute", "", &Limits::attributes},
    {kVertex, "result position", "gl_Position"},
    {kVertex, "result fogcoord", "gl_FogFragCoord"},
    {kVertex, "result pointsize", "gl_PointSize"},
    {kVertex, "result texcoord #?", "gl_TexCoord", "", &Limits::texture_coords},
    {kFragment, "fragment color primary?", "gl_Color"},
    {kFragment, "fragment color secondary", "gl_SecondaryColor"},
    {kFragment, "fragment texcoord #?", "gl_TexCoord", "", &Limits::texture_coords},
    {kFragment, "fragment fogcoord", "gl_FogFragCoord"},
    {kFragment, "fragment position", "gl_FragCoord"},
    {kFragment, "result color", "gl_FragColor"},
    {kFragment, "result color #", "gl_FragData", "", &Limits::draw_buffers},
    {kFragment, "result depth", "gl_FragDepth"},
    {kVertex, "program env", "gl_VertexEnvironment", "", &Limits::environment_parameters, Form::Range},
    {kVertex, "program local", "gl_VertexLocal", "", &Limits::local_parameters, Form::Range},
    {kFragment, "program env", "gl_FragmentEnvironment", "", &Limits::environment_parameters, Form::Range},
    {kFragment, "program local", "gl_FragmentLocal", "", &Limits::local_parameters, Form::Range},
    FACE("front?", "Front"),
    FACE("back", "Back"),
    PLANES("s", "S"),
    PLANES("t", "T"),
    PLANES("r", "R"),
    PLANES("q", "Q"),
    {kBoth, "state light # ambient", "gl_LightSource", "ambient", &Limits::lights},
    {kBoth, "state light # diffuse", "gl_LightSource", "diffuse", &Limits::lights},
    {kBoth, "state light # specular", "gl_LightSource", "specular", &Limits::lights},
    {kBoth, "state light # position", "gl_LightSource", "position", &Limits::lights},
    {kBoth, "state light # attenuation", "gl_LightSource", "attenuationAndExponent", &Limits::lights},
    {kBoth, "state light # spot direction", "gl_LightSource", "spotDirectionAndCutoff", &Limits::lights},
    {kBoth, "state light # half", "gl_LightSource", "halfVector", &Limits::lights},
    {kBoth, "state lightmodel ambient", "gl_LightModel", "ambient"},
    {kBoth, "state fog color", "gl_Fog", "color"},
    {kBoth, "state fog params", "gl_Fog", "parameters"},
    {kVertex, "state clip # plane", "gl_ClipPlane", "", &Limits::clip_planes},
    {kVertex, "state point size", "gl_Point", "sizes"},
    {kVertex, "state point attenuation", "gl_Point", "attenuation"},
    {kFragment, "state texenv #? color", "gl_TextureEnvColor", "", &Limits::texture_coords},
    {kFragment, "state depth range", "gl_DepthRange", "all"},
    {kBoth, "state matrix modelview #?", "gl_ModelViewMatrix", "", &Limits::vertex_units, Form::Matrix},
    {kBoth, "state matrix projection", "gl_ProjectionMatrix", "", nullptr, Form::Matrix},
    {kBoth, "state matrix mvp", "gl_ModelViewProjectionMatrix", "", nullptr, Form::Matrix},
    {kBoth, "state matrix texture #?", "gl_TextureMatrix", "", &Limits::texture_coords, Form::Matrix},
    {kBoth, "state matrix program #", "gl_ProgramMatrix", "", &Limits::program_matrices, Form::Matrix},
};
// clang-format on

// A row of a matrix is a column of its transpose.
constexpr std::pair<std::string_view, std::string_view> kMatrixModifiers[] = {
    {"inverse", "InverseTranspose"},
    {"transpose", ""},
    {"invtrans", "Inverse"},
};
constexpr uint32_t kMatrixRows = 4;

// ARB_vertex_program, table X.1.
constexpr std::pair<std::string_view, uint32_t> kAliases[] = {
    {"gl_Vertex", 0},         {"gl_Normal", 2},   {"gl_Color", 3},
    {"gl_SecondaryColor", 4}, {"gl_FogCoord", 5}, {"gl_MultiTexCoord", 8},
};

struct Match {
    const Row* row = nullptr;
    size_t length = 0;   // in tokens
    size_t index_at = 0; // zero if there is no index
};

Match match(const Tokens& tokens, const Row& row) {
    Match result{&row};
    for (std::string_view rest = row.pattern; !rest.empty();) {
        std::string_view part = rest.substr(0, rest.find(' '));
        rest.remove_prefix(std::min(part.size() + 1, rest.size()));
        const bool is_optional = part.ends_with('?');
        part.remove_suffix(is_optional);
        const auto ahead = [&](size_t count) { return tokens.peek(result.length + count).text; };
        if (result.length == 0 && ahead(0) == part) {
            result.length = 1;
        } else if (part == "#" && ahead(0) == "[" && ahead(2) == "]") {
            result.index_at = result.length + 1;
            result.length += 3;
        } else if (result.length > 0 && ahead(0) == "." && ahead(1) == part) {
            result.length += 2;
        } else if (!is_optional) {
            return {};
        }
    }
    return result;
}

Match longest_match(const BindingContext& context) {
    Match best;
    for (const Row& row : kRows) {
        const Match candidate = row.stages.has(context.program.stage) ? match(context.tokens, row) : Match{};
        if (candidate.length > best.length)
            best = candidate;
    }
    if (!best.row)
        fail(context.tokens.peek(), "this kind of program has no such binding");
    return best;
}

bool accept_member(Tokens& tokens, std::string_view name) {
    const bool found = tokens.peek().text == "." && tokens.peek(1).text == name;
    tokens.skip(found ? 2 : 0);
    return found;
}

// "[FIRST]" or "[FIRST..LAST]".
std::pair<uint32_t, uint32_t> parse_range(Tokens& tokens, uint32_t limit, bool allow_several) {
    tokens.expect("[");
    const Token& start = tokens.peek();
    const uint32_t first = tokens.integer_below(limit, "the index");
    const uint32_t last =
        allow_several && tokens.accept("..") ? tokens.integer_below(limit, "the index") : first;
    if (last < first)
        fail(start, "the range ends before it starts");
    tokens.expect("]");
    return {first, last};
}

std::vector<Binding> for_range(Binding binding, uint32_t Binding::*field,
                               std::pair<uint32_t, uint32_t> range) {
    std::vector<Binding> bindings;
    for (binding.*field = range.first; binding.*field <= range.second; ++(binding.*field))
        bindings.push_back(binding);
    return bindings;
}

std::vector<Binding> parse_matrix_rows(Tokens& tokens, Binding matrix, bool allow_several) {
    const auto* modifier = std::ranges::find_if(
        kMatrixModifiers, [&](const auto& row) { return accept_member(tokens, row.first); });
    matrix.suffix = modifier == std::end(kMatrixModifiers) ? "Transpose" : modifier->second;
    if (accept_member(tokens, "row"))
        return for_range(matrix, &Binding::column, parse_range(tokens, kMatrixRows, allow_several));
    if (!allow_several)
        tokens.expected("one row of the matrix");
    return for_range(matrix, &Binding::column, {0, kMatrixRows - 1});
}

float signed_number(Tokens& tokens) {
    return tokens.optional_sign() ? -tokens.number() : tokens.number();
}

Binding parse_constant(Tokens& tokens) {
    Binding binding{.constant = {0, 0, 0, 1}};
    if (!tokens.accept("{")) {
        binding.constant.fill(signed_number(tokens));
        return binding;
    }
    size_t count = 0;
    do
        binding.constant[count++] = signed_number(tokens);
    while (count < binding.constant.size() && tokens.accept(","));
    tokens.expect("}");
    return binding;
}

// One thing has one binding, whichever way it is written.
void settle_synonyms(const Program& program, const Token& at, Binding& binding) {
    if (binding.variable == "gl_Position" && program.options.has(Option::PositionInvariant))
        fail(at, "a position-invariant program has no result.position");
    if (binding.variable == "gl_FragData" && !program.options.has(Option::DrawBuffers))
        fail(at, "several colours need OPTION ARB_draw_buffers");
    if (binding.variable == "gl_FragColor" && program.options.has(Option::DrawBuffers))
        binding.variable = "gl_FragData";
}

} // namespace

std::optional<File> file_of_binding(const Token& first, ir::Stage stage) {
    if (first.text == (stage == ir::Stage::Vertex ? "vertex" : "fragment"))
        return File::Attribute;
    if (first.text == "result")
        return File::Result;
    if (first.text == "state" || first.text == "program" || first.kind != Token::Kind::Word)
        return File::Parameter;
    return {};
}

std::vector<Binding> parse_binding(const BindingContext& context, File file, bool allow_several) {
    Tokens& tokens = context.tokens;
    const Token& first = tokens.peek();
    if (file_of_binding(first, context.program.stage) != file)
        tokens.expected(file == File::Attribute ? "an attribute"
                        : file == File::Result  ? "a result"
                                                : "a parameter");
    if (first.kind != Token::Kind::Word)
        return {parse_constant(tokens)};

    const auto [row, length, index_at] = longest_match(context);
    Binding binding{row->variable, row->member};
    tokens.skip(index_at);
    if (index_at)
        binding.element = tokens.integer_below(context.limits.*row->count, "the index");
    tokens.skip(index_at ? length - index_at - 1 : length);
    settle_synonyms(context.program, first, binding);
    if (row->form == Form::Matrix)
        return parse_matrix_rows(tokens, binding, allow_several);
    if (row->form == Form::Range)
        return for_range(binding, &Binding::element,
                         parse_range(tokens, context.limits.*row->count, allow_several));
    return {binding};
}

std::optional<uint32_t> aliased_attribute(const Binding& attribute) {
    for (const auto& [variable, generic] : kAliases) {
        if (attribute.variable == variable)
            return generic + attribute.element;
    }
    return {};
}

} // namespace tepui::arb
