#include "compiler/ir/rewrite.h"
#include "compiler/opt/algebra_rules.h"
#include "compiler/opt/exactness.h"
#include "compiler/opt/passes.h"
#include "util/bits.h"

namespace tepui::compiler {

using namespace ir;

namespace {

using algebra::Node;
using algebra::Rule;

bool is_literal(const Node* node) {
    return node->kind != Node::Kind::Operation && node->kind != Node::Kind::Variable;
}

uint64_t literal_bits(const Node* node, unsigned bit_size) {
    if (node->kind == Node::Kind::Float)
        return float_to_bits(node->number, bit_size);
    return static_cast<int64_t>(node->number) & low_bits(bit_size);
}

bool matches_literal(const Node* node, const Instr* value) {
    const Constant* constant = value->as<Constant>();
    if (!constant || (node->kind == Node::Kind::Boolean && value->bit_size != 1))
        return false;
    const uint64_t bits = literal_bits(node, value->bit_size);
    for (unsigned lane = 0; lane < value->components; ++lane) {
        if (constant->bits[lane] != bits)
            return false;
    }
    return true;
}

// What a pattern's variables stand for, and the flags of the instructions that it covers.
struct Match {
    std::array<Value, algebra::kVariableNames.size()> variables{};
    bool exact = false;
    bool relaxed = true;

    bool add(const Node* node, Value value) {
        if (is_literal(node))
            return matches_literal(node, value);
        if (node->kind == Node::Kind::Variable) {
            if (node->variable >= algebra::kFirstConstantVariable && value->op != Op::constant)
                return false;
            const Value earlier = std::exchange(variables[node->variable], value);
            return !earlier || earlier == value;
        }
        if (value->op != node->op)
            return false;
        exact |= value->exact;
        relaxed &= value->relaxed;
        const Match before = *this;
        if (add_sources(node, value, false))
            return true;
        *this = before;
        return info(node->op).algebra == Algebra::Commutative && add_sources(node, value, true);
    }

    bool add_sources(const Node* node, const Instr* value, bool swapped) {
        const Node* source = node + 1;
        for (unsigned index = 0; index < value->source_count; ++index, source += source->size) {
            if (!add(source, value->source(swapped && index < 2 ? 1 - index : index)))
                return false;
        }
        return true;
    }
};

bool meets_condition(const Rule& rule, const Match& match, const Instr& root) {
    for (unsigned lane = 0; rule.condition && lane < root.components; ++lane) {
        if (!rule.condition(root, *constant_bits(match.variables[algebra::kFirstConstantVariable], lane)))
            return false;
    }
    return true;
}

// A literal has the size of the source beside it. On its own it has the root's, as does a conversion.
Value build(Builder& b, const Node* node, const Match& match, const Instr& root) {
    if (is_literal(node))
        return b.splat(b.imm(literal_bits(node, root.bit_size), root.bit_size), root.components);
    if (node->kind == Node::Kind::Variable)
        return match.variables[node->variable];

    std::array<Value, kMaxComponents> storage{};
    const std::span sources(storage.data(), info(node->op).source_count);
    unsigned bit_size = root.bit_size;
    for (const bool literals : {false, true}) {
        const Node* source = node + 1;
        for (unsigned index = 0; index < sources.size(); ++index, source += source->size) {
            if (is_literal(source) != literals)
                continue;
            sources[index] =
                literals ? b.imm(literal_bits(source, bit_size), bit_size) : build(b, source, match, root);
            bit_size = sources[index]->bit_size;
        }
    }
    return b.alu(node->op, sources, root.bit_size);
}

bool apply_first_rule(Builder& b, Instr* instr) {
    uint64_t source_ops = 0;
    for (unsigned index = 0; index < instr->source_count; ++index)
        source_ops |= algebra::op_bit(instr->source(index)->op);
    for (const Rule& rule : algebra::rules_for(instr->op)) {
        if (rule.source_ops & ~source_ops)
            continue;
        Match match;
        if (!match.add(rule.pattern.root(), instr) || !meets_condition(rule, match, *instr))
            continue;
        if (rule.accuracy == algebra::Accuracy::Inexact && (match.exact || !is_inexact(b.shader, instr)))
            continue;
        b.move_before(instr);
        b.exact = match.exact;
        b.relaxed = match.relaxed;
        replace(instr, build(b, rule.replacement.root(), match, *instr));
        return true;
    }
    return false;
}

bool simplify_region(Builder& b, Region& region) {
    bool changed = false;
    for (Instr* instr = region.first; instr;) {
        Instr* const previous = instr->previous;
        if (is_alu(instr->op) && instr->is_used() && apply_first_rule(b, instr)) {
            // What replaced it may match a rule in turn.
            instr = previous ? previous->next : region.first;
            changed = true;
            continue;
        }
        if (Construct* construct = instr->as<Construct>()) {
            for (Region& nested : construct->regions())
                changed |= simplify_region(b, nested);
        }
        instr = instr->next;
    }
    return changed;
}

} // namespace

bool apply_algebra(Shader& shader) {
    Builder b(shader, *shader.entry);
    return simplify_region(b, shader.entry->body);
}

} // namespace tepui::compiler
