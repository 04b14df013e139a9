// A program's first line, its options and its naming statements.

#include "compiler/arb/parser.h"
#include "util/float_mode.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::arb {

namespace {

constexpr Flags<Option> kPrecisions{Option::Fastest, Option::Nicest};
constexpr Flags<Option> kFogs{Option::LinearFog, Option::ExpFog, Option::Exp2Fog};

constexpr struct {
    std::string_view name;
    Stages stages;
    Option option;
    Flags<Option> one_of = {};
} kOptions[] = {
    {"ARB_position_invariant", kVertex, Option::PositionInvariant},
    {"ARB_precision_hint_fastest", kFragment, Option::Fastest, kPrecisions},
    {"ARB_precision_hint_nicest", kFragment, Option::Nicest, kPrecisions},
    {"ARB_fog_linear", kFragment, Option::LinearFog, kFogs},
    {"ARB_fog_exp", kFragment, Option::ExpFog, kFogs},
    {"ARB_fog_exp2", kFragment, Option::Exp2Fog, kFogs},
    {"ARB_fragment_program_shadow", kFragment, Option::Shadow},
    {"ARB_draw_buffers", kFragment, Option::DrawBuffers},
    {"ATI_draw_buffers", kFragment, Option::DrawBuffers},
    {"ARB_fragment_coord_origin_upper_left", kFragment, Option::OriginUpperLeft},
    {"ARB_fragment_coord_pixel_center_integer", kFragment, Option::PixelCenterInteger},
};

// Besides the opcodes, and the first words of bindings.
constexpr std::pair<std::string_view, Stages> kKeywords[] = {
    {"ADDRESS", kVertex}, {"ALIAS", kBoth}, {"ATTRIB", kBoth}, {"END", kBoth},         {"OPTION", kBoth},
    {"OUTPUT", kBoth},    {"PARAM", kBoth}, {"TEMP", kBoth},   {"texture", kFragment},
};

bool repeats_a_binding(std::span<const Binding> bindings) {
    for (size_t index = 0; index < bindings.size(); ++index) {
        if (!bindings[index].variable.empty() && std::ranges::count(bindings.first(index), bindings[index]))
            return true;
    }
    return false;
}

Diagnostic describe(std::string_view text, const SyntaxError& error) {
    const std::string_view before = text.substr(0, error.at - text.data());
    const size_t column = before.size() - (before.rfind('\n') + 1) + 1;
    return {before.size(), strprintf("%td(%zu): error: %s", std::ranges::count(before, '\n') + 1, column,
                                     error.message.c_str())};
}

} // namespace

void Parser::parse_option() {
    const Token& name = tokens_.word();
    for (const auto& row : kOptions) {
        if (row.name != name.text || !row.stages.has(program_.stage))
            continue;
        if (program_.options.has_any(row.one_of) && !program_.options.has(row.option))
            fail(name, "the option contradicts an earlier one");
        program_.options.set(row.option);
        return tokens_.expect(";");
    }
    fail(name, "this kind of program has no option '%s'", std::string(name.text).c_str());
}

const Token& Parser::new_name() {
    const Token& name = tokens_.word();
    const auto is_it = [&](const auto& row) {
        return row.first == name.text && row.second.has(program_.stage);
    };
    if (is_opcode(name.text) || file_of_binding(name, program_.stage) ||
        std::ranges::any_of(kKeywords, is_it))
        fail(name, "'%s' is a reserved word", std::string(name.text).c_str());
    if (symbols_.contains(name.text))
        fail(name, "'%s' is already declared", std::string(name.text).c_str());
    return name;
}

const Parser::Symbol& Parser::find_symbol() {
    const Token& name = tokens_.word();
    const auto found = symbols_.find(name.text);
    if (found == symbols_.end())
        fail(name, "'%s' is not declared", std::string(name.text).c_str());
    return found->second;
}

void Parser::check_bindings(File file, const Token& at) const {
    const std::vector<Binding>& bindings = program_.bound(file);
    if (file == File::Parameter && bindings.size() > limits_.parameters)
        fail(at, "the program binds more than the limit of %u parameters", limits_.parameters);
    if (file != File::Attribute || !is_vertex())
        return;
    for (const Binding& attribute : bindings) {
        const std::optional<uint32_t> generic = aliased_attribute(attribute);
        if (generic && std::ranges::count(bindings, Binding{.variable = "gl_Attribute", .element = *generic}))
            fail(at, "vertex.attrib[%u] and the attribute that it aliases are both bound", *generic);
    }
}

Register Parser::bind(File file, const Binding& binding, const Token& at) {
    std::vector<Binding>& bindings = bound(file);
    const size_t index = std::ranges::find(bindings, binding) - bindings.begin();
    if (index == bindings.size()) {
        bindings.push_back(binding);
        check_bindings(file, at);
    }
    return {file, static_cast<int32_t>(index)};
}

Register Parser::parse_single_binding(File file) {
    const Token& start = tokens_.peek();
    return bind(file, parse_binding({tokens_, program_, limits_}, file, false)[0], start);
}

Parser::Symbol Parser::parse_parameter_array() {
    const Token& size_token = tokens_.peek();
    std::optional<uint32_t> size;
    if (size_token.text != "]")
        size = tokens_.integer_below(limits_.parameters + 1, "the size");
    for (const char* symbol : {"]", "=", "{"})
        tokens_.expect(symbol);

    std::vector<Binding>& parameters = bound(File::Parameter);
    const size_t first = parameters.size();
    do {
        const Token& start = tokens_.peek();
        const std::vector<Binding> more = parse_binding({tokens_, program_, limits_}, File::Parameter, true);
        parameters.insert(parameters.end(), more.begin(), more.end());
        check_bindings(File::Parameter, start);
    } while (tokens_.accept(","));
    tokens_.expect("}");

    const std::span<const Binding> elements = std::span(parameters).subspan(first);
    if (size && *size != elements.size())
        fail(size_token, "the size is %u, but there are %zu values", *size, elements.size());
    return {{File::Parameter, static_cast<int32_t>(first)},
            static_cast<uint32_t>(elements.size()),
            repeats_a_binding(elements)};
}

void Parser::parse_registers(File file, uint32_t& count, uint32_t limit, const char* what) {
    do {
        const Token& name = new_name();
        if (count == limit)
            fail(name, "the program declares more than the limit of %u %s", limit, what);
        symbols_[name.text] = {{file, static_cast<int32_t>(count++)}};
    } while (tokens_.accept(","));
}

bool Parser::parse_declaration() {
    if (tokens_.accept("TEMP")) {
        parse_registers(File::Temporary, program_.temporaries, limits_.temporaries, "temporaries");
        return true;
    }
    if (is_vertex() && tokens_.accept("ADDRESS")) {
        parse_registers(File::Address, program_.address_registers, limits_.address_registers,
                        "address registers");
        return true;
    }
    const std::string_view keyword = tokens_.peek().text;
    if (!tokens_.accept("PARAM") && !tokens_.accept("ATTRIB") && !tokens_.accept("OUTPUT") &&
        !tokens_.accept("ALIAS"))
        return false;
    const Token& name = new_name();
    Symbol symbol;
    if (keyword == "PARAM" && tokens_.accept("[")) {
        symbol = parse_parameter_array();
    } else {
        tokens_.expect("=");
        const File file = keyword == "PARAM"    ? File::Parameter
                          : keyword == "ATTRIB" ? File::Attribute
                                                : File::Result;
        symbol = keyword == "ALIAS" ? find_symbol() : Symbol{parse_single_binding(file)};
    }
    symbols_[name.text] = symbol;
    return true;
}

Program Parser::parse() {
    while (tokens_.accept("OPTION"))
        parse_option();
    while (!tokens_.accept("END")) {
        if (!parse_declaration())
            parse_instruction();
        tokens_.expect(";");
    }
    return std::move(program_);
}

std::optional<Program> parse(std::string_view text, ir::Stage stage, const Limits& limits,
                             Diagnostic& error) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    const std::string_view header = stage == ir::Stage::Vertex ? "!!ARBvp1.0" : "!!ARBfp1.0";
    const std::string_view rest = text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    const DefaultFloatMode float_mode;
    try {
        if (!rest.starts_with(header))
            fail({Token::Kind::Symbol, text}, "the program must start with %s", std::string(header).c_str());
        return Parser(rest.substr(header.size()), stage, limits).parse();
    } catch (const SyntaxError& fault) {
        error = describe(text, fault);
        return {};
    }
}

} // namespace tepui::arb
