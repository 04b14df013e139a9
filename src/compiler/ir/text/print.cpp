#include "compiler/ir/fields.h"
#include "compiler/ir/text.h"
#include "compiler/ir/text/lexer.h"
#include "util/bits.h"
#include "util/log.h"

#include <charconv>
#include <cinttypes>
#include <cmath>
#include <unordered_map>

namespace tepui::ir {

namespace {

using namespace text;

// The fields that differ from their initial values, each after a space.
std::string attributes(Record<const void> record) {
    std::string text;
    for (const Field& field : record.fields) {
        const int64_t value = field.get(record.owner);
        if (value == field.initial())
            continue;
        text.append(" ").append(field.name);
        if (field.kind == Field::Kind::Set) {
            const char* separator = "=";
            for (unsigned bit : SetBits(value))
                text.append(std::exchange(separator, "|")).append(field.names[bit]);
        } else if (field.kind == Field::Kind::Choice && field.accepts(value)) {
            text.append("=").append(field.names[value]);
        } else if (field.kind != Field::Kind::Switch) {
            text.append("=").append(std::to_string(value));
        }
    }
    return text;
}

template <typename Float>
std::string shortest_decimal(Float value) {
    char digits[32];
    std::string text(digits, std::to_chars(digits, std::end(digits), value).ptr);
    return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

// Constants have no type, so this guesses the form that a reader expects. Every form gives back the bits.
std::string literal(uint64_t bits, unsigned bit_size) {
    constexpr int64_t kLargestDecimal = 1 << 20;
    constexpr double kFloatRange = 1e12;
    if (bit_size <= 1)
        return bits ? "true" : "false";
    if (const int64_t integer = sign_extend(bits, bit_size);
        integer >= -kLargestDecimal && integer <= kLargestDecimal)
        return std::to_string(integer);
    const double number = bits_to_float(bits, bit_size);
    if (std::fabs(number) < kFloatRange && std::fabs(number) > 1 / kFloatRange)
        return bit_size == 32 ? shortest_decimal(static_cast<float>(number)) : shortest_decimal(number);
    return strprintf("0x%" PRIx64, bits);
}

std::string times(unsigned components) {
    return components == 1 ? "" : strprintf("x%u", components);
}

template <typename Items, typename Spell>
std::string join(const Items& items, const Spell& spell) {
    std::string text;
    for (const auto& item : items)
        text.append(text.empty() ? "" : ", ").append(spell(item));
    return text;
}

// Gives each object a spelling of its own, although names may be empty or equal.
class Symbols {
public:
    explicit Symbols(char sigil) : sigil_(sigil) {}

    const std::string& declare(const void* object, const std::string& name) {
        const unsigned earlier = uses_[name]++;
        std::string spelling = sigil_ + (name.empty() ? "" : quote(name));
        if (earlier || name.empty())
            spelling += strprintf("#%u", earlier);
        return spellings_[object] = spelling;
    }
    bool has(const void* object) const { return spellings_.contains(object); }
    std::string operator[](const void* object) const {
        return has(object) ? spellings_.at(object) : sigil_ + std::string("?");
    }

private:
    char sigil_;
    std::unordered_map<std::string, unsigned> uses_;
    std::unordered_map<const void*, std::string> spellings_;
};

class TypePrinter {
public:
    std::string spell(const Type* type) {
        if (!type)
            return "?";
        const std::string layout = (type->stride ? strprintf(" stride=%u", type->stride) : "") +
                                   (type->row_major ? " row_major" : "");
        switch (type->kind) {
        case Type::Kind::Void: return "void";
        case Type::Kind::Vector:
            if (type->scalar == Scalar::Bool)
                return "bool" + times(type->components);
            return kScalarLetters[static_cast<size_t>(type->scalar)] + std::to_string(type->bit_size) +
                   times(type->components);
        case Type::Kind::Matrix:
        case Type::Kind::Array:
            return strprintf("%s<%s, %u%s>", type->is_array() ? "array" : "matrix",
                             spell(type->element).c_str(), type->length, layout.c_str());
        case Type::Kind::Struct: return structs_.has(type) ? structs_[type] : declare(*type);
        default: break;
        }
        const std::string shape = attributes(type->image);
        return std::string(name_of(type->kind)) + (shape.empty() ? "" : "<" + shape.substr(1) + ">");
    }

    // Of the structs that were spelt, each after those that it holds.
    std::string declarations;

private:
    std::string declare(const Type& type) {
        std::string members;
        for (const Member& member : type.members)
            members += "  " + quote(member.name) + ": " + spell(member.type) + attributes(member) + "\n";
        std::string name = structs_.declare(&type, type.name);
        declarations += "struct " + name + " {\n" + members + "}\n";
        return name;
    }

    Symbols structs_{kStructSigil};
};

// It also prints shaders that are not valid, to show what a pass broke.
class Printer {
public:
    std::string run(const Shader& shader) {
        for (const auto& function : shader.functions)
            functions_.declare(function.get(), function->name);
        if (!shader.constant_data.empty()) {
            out_ += "constant_data ";
            out_ += join(shader.constant_data, [](uint8_t byte) { return std::to_string(byte); }) + "\n";
        }
        for (const Capture& capture : shader.captures)
            out_ += "capture" + attributes(capture) + "\n";
        for (const auto& variable : shader.variables)
            print_variable(*variable);
        for (const auto& function : shader.functions)
            print_function(*function, function.get() == shader.entry);
        return "shader " + std::string(stage_name(shader.stage)) + attributes(shader.info) + "\n" +
               types_.declarations + out_;
    }

private:
    void start_line() { out_.append(2 * depth_, ' '); }

    void print_variable(const Variable& variable) {
        start_line();
        out_ += "var ";
        if (variable.mode != Mode::function_temp)
            out_.append(name_of(variable.mode)).append(" ");
        out_ += variables_.declare(&variable, variable.name) + ": " + types_.spell(variable.type);
        out_ += attributes(variable);
        // A scalar wider than 32 bits says so, since floats are read at the size that they are given.
        const auto spell = [](uint64_t bits) {
            return bits >> 32 ? literal(bits, 64) + ":64" : literal(bits, 32);
        };
        if (!variable.initializer.empty())
            out_ += " = " + join(variable.initializer, spell);
        out_ += "\n";
    }

    void print_function(const Function& function, bool is_entry) {
        values_.clear();
        labels_.clear();
        out_ += (is_entry ? "\nentry " : "\nfunction ") + functions_[&function];
        if (!function.parameters.empty()) {
            const auto spell = [&](const Parameter& parameter) {
                return quote(parameter.name) + ": " + types_.spell(parameter.type) + attributes(parameter);
            };
            out_ += "(" + join(function.parameters, spell) + ")";
        }
        if (function.is_defined() || !function.locals.empty()) {
            out_ += " {\n";
            ++depth_;
            for (const auto& local : function.locals)
                print_variable(*local);
            for (const Instr* instr : function.body)
                print_instr(*instr);
            --depth_;
            out_ += "}";
        }
        out_ += "\n";
    }

    std::string use(const Instr* value) const {
        const auto found = values_.find(value);
        return kValueSigil + (found == values_.end() ? "?" : std::to_string(found->second));
    }

    std::string define(const Instr* value) {
        values_.emplace(value, values_.size());
        if (value->as<Deref>())
            return use(value);
        return use(value) + ":" + std::to_string(value->bit_size) + times(value->components);
    }

    std::string define_phi(const Phi* phi) { return define(phi) + attributes(*phi); }

    std::string sources(const Instr& instr) const {
        return join(std::span(instr.sources, instr.source_count),
                    [&](const Use& source) { return use(source.value); });
    }

    // Whether the jump ends a branch of its if, or its block.
    static bool is_yield(const Jump& jump) {
        return jump.op == Op::break_ && jump.target && jump.target == jump.region->parent &&
               jump.target->op != Op::loop;
    }

    static bool needs_label(const Jump& jump) {
        if (!jump.target || !jump.region || is_yield(jump))
            return false;
        const Construct* loop = jump.region->parent;
        while (loop && loop->op != Op::loop && loop->region)
            loop = loop->region->parent;
        return loop != jump.target;
    }

    static bool is_implied(const Instr* instr) {
        const Jump* jump = instr ? instr->as<Jump>() : nullptr;
        return jump && is_yield(*jump) && jump->source_count == 0 && !jump->next;
    }

    std::string label(const Construct* construct) {
        return kLabelSigil + std::to_string(labels_.emplace(construct, labels_.size()).first->second);
    }

    void print_region(const Region& region) {
        out_ += " {\n";
        ++depth_;
        for (const Instr* instr : region) {
            if (!is_implied(instr))
                print_instr(*instr);
        }
        --depth_;
        start_line();
        out_ += "}";
    }

    void print_construct(const Construct& construct) {
        if (!construct.results.empty())
            out_ += join(construct.results, [&](const Phi* phi) { return define_phi(phi); }) + " = ";
        out_ += info(construct.op).name;
        for (const Jump* jump = construct.first_jump; jump; jump = jump->next_to_target) {
            if (needs_label(*jump)) {
                out_ += " " + label(&construct);
                break;
            }
        }
        const auto spell_header = [&](const Phi* phi) {
            return define_phi(phi) + " = " +
                   use(phi->index < construct.source_count ? construct.source(phi->index) : nullptr);
        };
        if (construct.op == Op::if_)
            out_ += " " + sources(construct);
        else if (!construct.header.empty())
            out_ += " " + join(construct.header, spell_header);
        print_region(construct.regions()[0]);
        if (construct.op == Op::if_ && !is_implied(construct.regions()[1].first)) {
            out_ += " else";
            print_region(construct.regions()[1]);
        }
    }

    std::string deref_operands(const Deref& deref) {
        switch (deref.op) {
        case Op::deref_var: return variables_[deref.variable];
        case Op::deref_param: return std::to_string(deref.index);
        case Op::deref_member: return sources(deref) + ", " + std::to_string(deref.index);
        case Op::deref_cast: return sources(deref) + ", " + types_.spell(deref.type);
        default: return sources(deref);
        }
    }

    std::string operands(const Instr& instr) {
        if (const Constant* constant = instr.as<Constant>()) {
            return join(std::span(constant->bits).first(std::min<size_t>(instr.components, kMaxComponents)),
                        [&](uint64_t bits) { return literal(bits, instr.bit_size); });
        }
        if (const Deref* deref = instr.as<Deref>())
            return deref_operands(*deref);
        std::string text = sources(instr);
        if (const Swizzle* swizzle = instr.as<Swizzle>()) {
            text += ", ";
            for (unsigned index = 0; index < std::min<unsigned>(instr.components, kMaxComponents); ++index)
                text += swizzle->lanes[index] < kMaxComponents ? kLaneLetters[swizzle->lanes[index]] : '?';
        } else if (const ImageOp* image = instr.as<ImageOp>()) {
            text = join(SetBits(image->present.bits), [&](unsigned bit) {
                const auto which = static_cast<ImageSource>(bit);
                return std::string(name_of(which)) + ": " + use(image->get(which));
            });
        } else if (const Call* call = instr.as<Call>()) {
            text = functions_[call->callee] + (text.empty() ? "" : " ") + text;
        } else if (const Jump* jump = instr.as<Jump>(); jump && needs_label(*jump)) {
            text = label(jump->target) + (text.empty() ? "" : " ") + text;
        }
        return text;
    }

    static std::string instr_attributes(const Instr& instr) {
        std::string text;
        if (const Intrinsic* intrinsic = instr.as<Intrinsic>()) {
            Immediates imm = intrinsic->imm;
            const Instr* stored =
                instr.op == Op::store_deref && instr.source_count == 2 ? instr.source(1) : nullptr;
            if (stored && imm.write_mask == low_bits(stored->components))
                imm.write_mask = 0;
            text = attributes(imm);
        } else if (const ImageOp* image = instr.as<ImageOp>()) {
            text = attributes(image->image.shape) + attributes(image->image);
        }
        // The flags describe a value.
        return instr.components && !instr.as<Deref>() ? text + attributes(instr) : text;
    }

    void print_instr(const Instr& instr) {
        start_line();
        if (const Construct* construct = instr.as<Construct>()) {
            print_construct(*construct);
        } else {
            if (instr.components)
                out_ += define(&instr) + " = ";
            const Jump* jump = instr.as<Jump>();
            out_ += jump && is_yield(*jump) ? "yield" : info(instr.op).name;
            if (const std::string text = operands(instr); !text.empty())
                out_ += " " + text;
            out_ += instr_attributes(instr);
        }
        out_ += "\n";
    }

    std::string out_;
    unsigned depth_ = 0;
    TypePrinter types_;
    Symbols variables_{kSymbolSigil};
    Symbols functions_{kSymbolSigil};
    std::unordered_map<const Instr*, size_t> values_;
    std::unordered_map<const Construct*, size_t> labels_;
};

} // namespace

std::string print(const Shader& shader) {
    return Printer().run(shader);
}

std::string print(const Type& type) {
    return TypePrinter().spell(&type);
}

} // namespace tepui::ir
