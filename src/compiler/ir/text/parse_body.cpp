#include "compiler/ir/text/parser.h"
#include "compiler/ir/validate.h"
#include "util/bits.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::ir::text {

namespace {

// The left side of "%name:32x4 exact = ...".
struct Definition {
    std::string_view symbol;
    Size size;   // zero if left out
    Instr flags; // of a phi
};

// The size of a result whose definition gives none.
Size implied_size(const Instr& instr) {
    if (instr.as<ImageOp>())
        return {32, static_cast<const ImageOp&>(instr).present.has(ImageSource::Comparator) ? 1u : 4u};
    if (instr.source_count == 0)
        return {32, 1};
    const Instr& first = *instr.source(0);
    if (is_alu(instr.op)) {
        const unsigned last = instr.source(instr.source_count - 1)->bit_size;
        return {result_bit_size(instr.op, first.bit_size, last, 32), first.components};
    }
    switch (instr.op) {
    case Op::vec: return {first.bit_size, std::min<unsigned>(instr.source_count, kMaxComponents)};
    case Op::ddx:
    case Op::ddy: return {first.bit_size, first.components};
    default: break;
    }
    if (const Deref* deref = first.as<Deref>(); deref && deref->type->is_vector())
        return {deref->type->bit_size, deref->type->components};
    return {32, 1};
}

// Builds instructions exactly as they are written, checking only what it must to build them. The validator
// checks the rest.
class BodyParser {
public:
    BodyParser(Parser& parser, Function& function)
        : parser_(parser), lexer_(parser.lexer), b_(*parser.shader, function) {}

    void run() {
        parse_region();
        b_.return_();
    }

private:
    void parse_region() {
        if (open_.size() > kMaxNesting)
            lexer_.fail(lexer_.peek(), strprintf("constructs nest deeper than the limit of %u", kMaxNesting));
        lexer_.expect("{");
        for (lexer_.skip_blank_lines(); !lexer_.accept("}"); lexer_.end_statement()) {
            if (lexer_.accept("var"))
                parser_.parse_variable(&b_.function);
            else
                parse_statement();
        }
    }

    Definition parse_definition() {
        Definition definition = {.symbol = lexer_.take_symbol(kValueSigil, "a name such as %x")};
        if (lexer_.accept(":"))
            definition.size = parser_.parse_size(lexer_.take(), 0);
        parser_.parse_attributes({definition.flags});
        return definition;
    }

    void define(const Definition& definition, Value value, Size implied) {
        const Size size = definition.size.bit_size ? definition.size : implied;
        value->bit_size = size.bit_size;
        value->components = size.components;
        value->exact |= definition.flags.exact;
        value->relaxed |= definition.flags.relaxed;
        parser_.declare(values_, definition.symbol, value);
    }

    Op parse_opcode() {
        for (unsigned index = 0; index < static_cast<unsigned>(Op::Count); ++index) {
            if (static_cast<Op>(index) != Op::phi && lexer_.accept(kOpInfo[index].name))
                return static_cast<Op>(index);
        }
        if (!lexer_.accept("yield"))
            lexer_.fail_expecting("an opcode");
        return Op::break_;
    }

    void parse_statement() {
        if (!b_.is_reachable())
            lexer_.fail(lexer_.peek(), "nothing may follow a jump");
        const size_t start = lexer_.offset();
        std::vector<Definition> definitions;
        if (lexer_.starts_with(kValueSigil)) {
            do
                definitions.push_back(parse_definition());
            while (lexer_.accept(","));
            lexer_.expect("=");
        }
        const std::string_view name = lexer_.peek();
        const Op op = parse_opcode();
        if (info(op).instr_class == InstrClass::Construct) {
            parser_.offsets[parse_construct(op, definitions)] = start;
            return;
        }
        if (definitions.size() != info(op).has_result)
            lexer_.fail(name, std::string(name) +
                                  (info(op).has_result ? " defines one value" : " defines no value"));
        Instr* instr = parse_operands(op, name, definitions.empty() ? Size() : definitions[0].size);
        parse_instr_attributes(*instr);
        if (!definitions.empty())
            define(definitions[0], instr,
                   instr->components ? Size{instr->bit_size, instr->components} : implied_size(*instr));
        if (!instr->region)
            b_.insert(instr);
        parser_.offsets[instr] = start;
    }

    bool at_boolean() const { return lexer_.peek() == "true" || lexer_.peek() == "false"; }

    // A literal stands for a new scalar constant.
    Value parse_value() {
        if (at_boolean())
            return b_.imm_bool(lexer_.take_literal(1));
        if (lexer_.at_number())
            return b_.imm(lexer_.take_literal(32));
        return parser_.find(values_, lexer_.take_symbol(kValueSigil, "a value"));
    }

    void check_list_length(size_t length) const {
        if (length >= UINT16_MAX)
            lexer_.fail(lexer_.peek(), strprintf("the list is longer than the limit of %u", UINT16_MAX));
    }

    std::vector<Value> parse_values() {
        std::vector<Value> values;
        if (!lexer_.starts_with(kValueSigil) && !lexer_.at_number() && !at_boolean())
            return values;
        do {
            check_list_length(values.size());
            values.push_back(parse_value());
        } while (lexer_.accept(","));
        return values;
    }

    Instr* parse_operands(Op op, std::string_view name, Size size) {
        switch (info(op).instr_class) {
        case InstrClass::Constant: return parse_constant(size);
        case InstrClass::Swizzle: return parse_swizzle();
        case InstrClass::Jump: return parse_jump(op, name);
        case InstrClass::Deref: return parse_deref(op);
        case InstrClass::ImageOp: return parse_image_op(op);
        case InstrClass::Call: {
            Function* callee = parser_.find_function(lexer_.take_symbol(kSymbolSigil, "a function"));
            auto* call = static_cast<Call*>(b_.create(op, parse_values()));
            call->callee = callee;
            return call;
        }
        default: return b_.create(op, parse_values());
        }
    }

    void parse_instr_attributes(Instr& instr) {
        if (Intrinsic* intrinsic = instr.as<Intrinsic>()) {
            if (instr.op == Op::store_deref && instr.source_count == 2)
                intrinsic->imm.write_mask = low_bits(instr.source(1)->components);
            parser_.parse_attributes({intrinsic->imm, instr});
        } else if (ImageOp* image = instr.as<ImageOp>()) {
            parser_.parse_attributes({image->image.shape, image->image, instr});
        } else {
            parser_.parse_attributes({instr});
        }
    }

    // One literal fills every component.
    Instr* parse_constant(Size size) {
        const unsigned bit_size = size.bit_size ? size.bit_size : at_boolean() ? 1 : 32;
        const std::string_view start = lexer_.peek();
        std::vector<uint64_t> bits;
        do
            bits.push_back(lexer_.take_literal(bit_size));
        while (lexer_.accept(","));
        if (bits.size() == 1 && size.components)
            bits.resize(size.components, bits[0]);
        if (bits.size() > kMaxComponents || (size.components && bits.size() != size.components))
            lexer_.fail(start, "the constant has the wrong number of components");
        return b_.constant(bits, bit_size);
    }

    Instr* parse_swizzle() {
        const Value source = parse_value();
        lexer_.expect(",");
        const std::string_view letters = lexer_.peek();
        if (letters.empty() || letters.size() > kMaxComponents ||
            letters.find_first_not_of(kLaneLetters) != letters.npos)
            lexer_.fail_expecting("up to four of x, y, z and w");
        lexer_.take();
        auto* swizzle =
            static_cast<Swizzle*>(b_.create(Op::swizzle, {&source, 1}, letters.size(), source->bit_size));
        for (size_t index = 0; index < letters.size(); ++index)
            swizzle->lanes[index] = kLaneLetters.find(letters[index]);
        return swizzle;
    }

    Construct* parse_target(std::string_view name) {
        const std::string_view label = lexer_.starts_with(kLabelSigil) ? lexer_.take() : "";
        const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const OpenConstruct& open) {
            return label.empty() ? name == "yield" || open.construct->op == Op::loop : open.label == label;
        });
        if (found == open_.rend())
            lexer_.fail(name, "the target of the " + std::string(name) + " is not around it");
        return found->construct;
    }

    Instr* parse_jump(Op op, std::string_view name) {
        Construct* target = op == Op::return_ ? nullptr : parse_target(name);
        auto* jump = static_cast<Jump*>(b_.create(op, parse_values()));
        jump->set_target(target);
        return jump;
    }

    Deref* parse_parent(bool of_member) {
        const std::string_view token = lexer_.peek();
        Deref* parent = parse_value()->as<Deref>();
        if (!parent || (of_member ? parent->type->members.empty() : !parent->type->element))
            lexer_.fail(token, of_member ? "expected a deref of a struct"
                                         : "expected a deref of an array, matrix or vector");
        lexer_.expect(",");
        return parent;
    }

    Instr* parse_deref(Op op) {
        switch (op) {
        case Op::deref_var:
            return b_.deref(parser_.find(parser_.variables, lexer_.take_symbol(kSymbolSigil, "a variable")));
        case Op::deref_param:
            return b_.deref_param(lexer_.take_integer(0, std::ssize(b_.function.parameters) - 1));
        case Op::deref_member: {
            Deref* parent = parse_parent(true);
            return b_.deref_member(parent, lexer_.take_integer(0, parent->type->length - 1));
        }
        case Op::deref_array: {
            Deref* parent = parse_parent(false);
            return b_.deref_array(parent, parse_value());
        }
        default: {
            const Value address = parse_value();
            lexer_.expect(",");
            return b_.deref_cast(address, parser_.parse_type());
        }
        }
    }

    Instr* parse_image_op(Op op) {
        auto* image = static_cast<ImageOp*>(b_.create(op, {}));
        do {
            const auto which = static_cast<ImageSource>(parser_.parse_choice(kEnumNames<ImageSource>));
            lexer_.expect(":");
            image->set(b_.shader.arena, which, parse_value());
        } while (lexer_.accept(","));
        return image;
    }

    Construct* parse_loop_header() {
        std::vector<Definition> definitions;
        std::vector<Value> initial_values;
        while (definitions.empty() ? lexer_.starts_with(kValueSigil) : lexer_.accept(",")) {
            check_list_length(definitions.size());
            definitions.push_back(parse_definition());
            lexer_.expect("=");
            initial_values.push_back(parse_value());
        }
        Construct* loop = b_.begin_loop(initial_values);
        for (Phi* phi : loop->header)
            define(definitions[phi->index], phi, {phi->bit_size, phi->components});
        return loop;
    }

    Construct* parse_construct(Op op, std::span<const Definition> results) {
        const std::string_view label = lexer_.starts_with(kLabelSigil) ? lexer_.take() : "";
        Construct* construct = op == Op::loop  ? parse_loop_header()
                               : op == Op::if_ ? b_.begin_if(parse_value())
                                               : b_.begin_block();
        open_.push_back({construct, label});
        parse_region();
        if (op == Op::if_ && lexer_.accept("else")) {
            b_.begin_else(construct);
            parse_region();
        }
        open_.pop_back();
        b_.end(construct);
        for (const Definition& result : results)
            define_result(*construct, result);
        return construct;
    }

    void define_result(Construct& construct, const Definition& definition) {
        Phi* phi = b_.add_result(&construct, 1, 32);
        Size implied = {32, 1};
        for (const Jump* jump = construct.first_jump; jump; jump = jump->next_to_target) {
            if (jump->op == Op::break_ && phi->index < jump->source_count)
                implied = {jump->source(phi->index)->bit_size, jump->source(phi->index)->components};
        }
        define(definition, phi, implied);
    }

    struct OpenConstruct {
        Construct* construct;
        std::string_view label;
    };

    Parser& parser_;
    Lexer& lexer_;
    Builder b_;
    SymbolTable<Value> values_;
    std::vector<OpenConstruct> open_;
};

} // namespace

void parse_body(Parser& parser, Function& function) {
    BodyParser(parser, function).run();
}

} // namespace tepui::ir::text
