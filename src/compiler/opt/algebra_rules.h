#pragma once

#include "compiler/ir/instr.h"

// The language of the algebraic rules. It is parsed while Tepui is compiled.
namespace tepui::compiler::algebra {

// a to d stand for any value, k and m for any constant.
constexpr std::string_view kVariableNames = "abcdkm";
constexpr unsigned kFirstConstantVariable = 4;

struct Node {
    enum class Kind : uint8_t { Operation, Variable, Boolean, Integer, Float };

    Kind kind = Kind::Operation;
    ir::Op op = ir::Op::undef;
    uint8_t variable = 0;
    uint8_t size = 1; // with the sources, which follow it
    float number = 0;
};

// One bit for the opcode, which several share.
constexpr uint64_t op_bit(ir::Op op) {
    return uint64_t{1} << static_cast<unsigned>(op) % 64;
}

// Text such as "fadd(fneg(a), 1.0)", in prefix order. A number with a point is a float. An integer fits any
// size, so -1 is also true; `true` and `false` are only booleans.
class Expression {
public:
    consteval Expression(const char* text) {
        std::string_view rest = text;
        parse(rest);
    }

    constexpr const Node* root() const { return nodes_.data(); }

    // The opcodes that the root's sources must have, for a quick first test.
    constexpr uint64_t source_ops() const {
        uint64_t ops = 0;
        for (unsigned index = 1; index < count_; index += nodes_[index].size) {
            const Node& node = nodes_[index];
            if (node.kind == Node::Kind::Operation)
                ops |= op_bit(node.op);
            else if (node.kind != Node::Kind::Variable || node.variable >= kFirstConstantVariable)
                ops |= op_bit(ir::Op::constant);
        }
        return ops;
    }

private:
    static consteval ir::Op find_op(std::string_view name) {
        constexpr std::string_view kNames[] = {
#define ALU(op, ...) #op,
#include "compiler/ir/alu_ops.def"
#undef ALU
        };
        unsigned index = 0;
        while (kNames[index] != name)
            ++index;
        return static_cast<ir::Op>(index);
    }

    static consteval float parse_number(std::string_view word) {
        float digits = 0;
        float scale = 1;
        bool in_fraction = false;
        for (char character : word) {
            if (character >= '0') {
                digits = digits * 10 + static_cast<float>(character - '0');
                scale *= in_fraction ? 10 : 1;
            }
            in_fraction |= character == '.';
        }
        return (word[0] == '-' ? -digits : digits) / scale;
    }

    consteval void parse(std::string_view& rest) {
        rest.remove_prefix(rest.find_first_not_of(' '));
        const std::string_view word = rest.substr(0, rest.find_first_of("(,)"));
        rest.remove_prefix(word.size());
        const unsigned first = count_++;
        Node& node = nodes_[first];
        if (rest.starts_with('(')) {
            node.op = find_op(word);
            while (!rest.starts_with(')')) {
                rest.remove_prefix(1);
                parse(rest);
            }
            rest.remove_prefix(1);
            node.size = count_ - first;
        } else if (word == "true" || word == "false") {
            node.kind = Node::Kind::Boolean;
            node.number = word == "true";
        } else if (word[0] >= 'a') {
            node.kind = Node::Kind::Variable;
            while (kVariableNames[node.variable] != word[0])
                ++node.variable;
        } else {
            node.kind = word.find('.') == word.npos ? Node::Kind::Integer : Node::Kind::Float;
            node.number = parse_number(word);
        }
    }

    static constexpr unsigned kMaxNodes = 12;

    std::array<Node, kMaxNodes> nodes_{};
    uint8_t count_ = 0;
};

enum class Accuracy : uint8_t { Exact, Inexact };

struct Rule {
    Accuracy accuracy;
    Expression pattern;
    Expression replacement;
    // Must hold for the bits of each component of k.
    bool (*condition)(const ir::Instr& root, uint64_t k) = nullptr;
    uint64_t source_ops = pattern.source_ops();
};

// The rules whose pattern starts with this arithmetic opcode, in the order in which they are tried.
std::span<const Rule> rules_for(ir::Op op);

} // namespace tepui::compiler::algebra
