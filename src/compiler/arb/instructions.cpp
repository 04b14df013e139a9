// Instructions and their operands.

#include "compiler/arb/parser.h"

#include <algorithm>

namespace tepui::arb {

namespace {

struct OpcodeRow {
    Opcode opcode;
    std::string_view name;
    Stages stages;
    std::string_view operands;
};

constexpr OpcodeRow kOpcodes[] = {
#define OPCODE(name, stages, operands, ...) {Opcode::name, #name, stages, operands},
#include "compiler/arb/opcodes.def"
#undef OPCODE
};

constexpr std::string_view kSaturate = "_SAT";

constexpr std::pair<std::string_view, ir::ImageShape> kTargets[] = {
    {"1D", {.dim = ir::Dim::D1}},
    {"2D", {.dim = ir::Dim::D2}},
    {"3D", {.dim = ir::Dim::D3}},
    {"CUBE", {.dim = ir::Dim::Cube}},
    {"RECT", {.dim = ir::Dim::Rect}},
    {"SHADOW1D", {.dim = ir::Dim::D1, .shadow = true}},
    {"SHADOW2D", {.dim = ir::Dim::D2, .shadow = true}},
    {"SHADOWRECT", {.dim = ir::Dim::Rect, .shadow = true}},
};

const OpcodeRow* find_opcode(std::string_view word, ir::Stage stage) {
    if (stage == ir::Stage::Fragment && word.ends_with(kSaturate) && !word.starts_with("KIL"))
        word.remove_suffix(kSaturate.size());
    const OpcodeRow* row = std::ranges::find(kOpcodes, word, &OpcodeRow::name);
    return row != std::end(kOpcodes) && row->stages.has(stage) ? row : nullptr;
}

bool uses_texture_unit(Opcode opcode) {
    return opcode == Opcode::KIL || kOpcodes[static_cast<unsigned>(opcode)].operands.ends_with('t');
}

} // namespace

bool Parser::is_opcode(std::string_view word) const {
    return find_opcode(word, program_.stage);
}

std::vector<uint8_t> Parser::components_of(std::string_view letters, const Token& at) const {
    const bool is_color = !is_vertex() && letters.find_first_of("rgba") == 0;
    const std::string_view names = is_color ? "rgba" : "xyzw";
    if (letters.find_first_not_of(names) != letters.npos)
        fail(at, "the components must all be among %s", names.data());
    std::vector<uint8_t> components;
    for (const char letter : letters)
        components.push_back(names.find(letter));
    return components;
}

uint8_t Parser::parse_address_register() {
    const Token& name = tokens_.peek();
    const Register address = find_symbol().place;
    if (address.file != File::Address)
        fail(name, "'%s' is not an address register", std::string(name.text).c_str());
    tokens_.expect(".");
    tokens_.expect("x");
    return address.index;
}

// Offsets may pass the extension's 63, as programs in use expect.
Register Parser::parse_element(const Symbol& array) {
    Register element = array.place;
    tokens_.expect("[");
    if (is_vertex() && tokens_.peek().kind == Token::Kind::Word) {
        if (array.repeats_a_binding)
            fail(tokens_.peek(), "an array that is indexed by a register binds one thing twice");
        element.address = parse_address_register();
        if (tokens_.accept("+"))
            element.index += static_cast<int32_t>(tokens_.integer_below(limits_.parameters, "the offset"));
        else if (tokens_.accept("-"))
            element.index -= static_cast<int32_t>(tokens_.integer_below(limits_.parameters, "the offset"));
    } else {
        element.index += static_cast<int32_t>(tokens_.integer_below(array.length, "the index"));
    }
    tokens_.expect("]");
    return element;
}

Register Parser::parse_register() {
    if (const std::optional<File> file = file_of_binding(tokens_.peek(), program_.stage))
        return parse_single_binding(*file);
    const Symbol& symbol = find_symbol();
    return symbol.length ? parse_element(symbol) : symbol.place;
}

void Parser::parse_destination(Instruction& instruction) {
    const Token& start = tokens_.peek();
    if (instruction.opcode == Opcode::ARL) {
        instruction.destination = {File::Address, parse_address_register()};
        return;
    }
    instruction.destination = parse_register();
    if (instruction.destination.file != File::Temporary && instruction.destination.file != File::Result)
        fail(start, "only a temporary or a result can be written");
    if (!tokens_.accept("."))
        return;
    const Token& mask = tokens_.word();
    instruction.write_mask = 0;
    for (const uint8_t component : components_of(mask.text, mask)) {
        if (instruction.write_mask >> component)
            fail(mask, "the components of a mask must be in order, once each");
        instruction.write_mask |= 1 << component;
    }
}

void Parser::parse_extended_swizzle(Source& source) {
    std::string letters;
    for (unsigned index = 0; index < source.swizzle.size(); ++index) {
        tokens_.expect(",");
        source.negated |= tokens_.optional_sign() << index;
        if (tokens_.peek().kind == Token::Kind::Integer) {
            source.swizzle[index] = Source::kZero + tokens_.integer_below(2, "the constant");
            continue;
        }
        const Token& letter = tokens_.word();
        if (letter.text.size() != 1)
            fail(letter, "expected 0, 1 or one component");
        letters += letter.text;
        source.swizzle[index] = components_of(letters, letter).back();
    }
}

Source Parser::parse_source(char form) {
    Source source;
    if (form != 'e' && tokens_.optional_sign())
        source.negated = 0xf;
    const Token& start = tokens_.peek();
    if (start.text == "-" || start.text == "+")
        tokens_.expected("a register");
    source.from = parse_register();
    if (source.from.file == File::Result || source.from.file == File::Address)
        fail(start, "a result or an address register cannot be read");
    if (form == 'e') {
        parse_extended_swizzle(source);
    } else if (tokens_.accept(".")) {
        const Token& swizzle = tokens_.word();
        const std::vector<uint8_t> components = components_of(swizzle.text, swizzle);
        if (components.size() != 1 && (form == 's' || components.size() != source.swizzle.size()))
            fail(swizzle, "the swizzle must have %s",
                 form == 's' ? "one component" : "one component or four");
        for (unsigned index = 0; index < source.swizzle.size(); ++index)
            source.swizzle[index] = components[index % components.size()];
    } else if (form == 's') {
        tokens_.expected("the component of a scalar operand");
    }
    return source;
}

uint8_t Parser::parse_texture() {
    tokens_.expect("texture");
    uint32_t unit = 0;
    if (tokens_.accept("[")) {
        unit = tokens_.integer_below(limits_.texture_units, "the texture unit");
        tokens_.expect("]");
    }
    tokens_.expect(",");
    const Token& target = tokens_.peek();
    for (const auto& [name, shape] : kTargets) {
        if (!tokens_.accept(name))
            continue;
        if (shape.shadow && !program_.options.has(Option::Shadow))
            fail(target, "a shadow target needs OPTION ARB_fragment_program_shadow");
        if (program_.textures.emplace(unit, shape).first->second != shape)
            fail(target, "texture unit %u is sampled with two targets", unit);
        return unit;
    }
    tokens_.expected("a texture target");
}

void Parser::parse_instruction() {
    const OpcodeRow* row = find_opcode(tokens_.peek().text, program_.stage);
    if (!row)
        tokens_.expected("an instruction, a declaration or END");
    if (program_.instructions.size() == limits_.instructions)
        fail(tokens_.peek(), "the program has more than the limit of %u instructions", limits_.instructions);
    Instruction instruction{.opcode = row->opcode, .saturate = tokens_.next().text.ends_with(kSaturate)};
    const bool has_destination = row->opcode != Opcode::KIL;
    if (has_destination)
        parse_destination(instruction);
    for (const char form : row->operands) {
        if (has_destination)
            tokens_.expect(",");
        if (form == 't')
            instruction.texture_unit = parse_texture();
        else
            instruction.sources.push_back(parse_source(form));
    }
    program_.instructions.push_back(std::move(instruction));
}

// ARB_fragment_program, issue 24: a phase is texture instructions and then arithmetic.
TextureUse count_texture_use(const Program& program) {
    TextureUse use;
    std::vector<bool> written(program.temporaries);
    std::vector<bool> in_arithmetic(program.temporaries);
    for (const Instruction& instruction : program.instructions) {
        const Register& coordinate = instruction.sources[0].from;
        const Register& to = instruction.destination;
        const bool writes_temporary = instruction.opcode != Opcode::KIL && to.file == File::Temporary;
        const bool is_texture = uses_texture_unit(instruction.opcode);
        use.instructions += is_texture;
        if (is_texture && ((coordinate.file == File::Temporary && written[coordinate.index]) ||
                           (writes_temporary && in_arithmetic[to.index]))) {
            ++use.indirections;
            written = in_arithmetic = std::vector<bool>(program.temporaries);
        }
        for (const Source& source : instruction.sources) {
            if (!is_texture && source.from.file == File::Temporary)
                in_arithmetic[source.from.index] = true;
        }
        if (writes_temporary) {
            written[to.index] = true;
            in_arithmetic[to.index] = in_arithmetic[to.index] || !is_texture;
        }
    }
    return use;
}

} // namespace tepui::arb
