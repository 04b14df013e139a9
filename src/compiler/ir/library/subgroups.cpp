#include "compiler/ir/subgroups.h"

#include "compiler/ir/combine.h"
#include "compiler/ir/library.h"
#include "compiler/ir/library/exact_scope.h"

namespace tepui::ir::subgroup {
namespace {

constexpr unsigned kMaskBits = 64;
constexpr uint32_t kQuadSize = 4;

Value system_value(Builder& b, Builtin builtin) {
    return b.intrinsic(Op::load_system_value, {}, {.builtin = builtin}, 1);
}

Value whole_mask(Builder& b) {
    return b.ushr(b.imm(~uint64_t{0}, kMaskBits), b.isub(b.imm(kMaskBits), size(b)));
}

Value first_active(Builder& b) {
    return b.find_lsb(ballot(b, b.imm_bool(true)));
}

// The opcodes take scalars that are not booleans.
Value for_each_number(Builder& b, Op op, Value value, Value from, const Immediates& immediates) {
    if (value->bit_size == 1)
        return b.ine(for_each_number(b, op, b.b2i(value), from, immediates), b.imm(0));
    std::array<Value, kMaxComponents> results{};
    for (unsigned lane = 0; lane < value->components; ++lane) {
        const Value sources[] = {b.channel(value, lane), from};
        results[lane] = b.intrinsic(op, std::span(sources, from ? 2 : 1), immediates, 1, value->bit_size);
    }
    return b.vec(std::span(results).first(value->components));
}

// Reads from the place in the caller's own cluster.
Value read_in_cluster(Builder& b, Value value, Value place, Value cluster_size) {
    const Value first = b.iand(invocation(b), b.ineg(cluster_size));
    return read(b, value, b.ior(first, b.iand(place, b.isub(cluster_size, b.imm(1)))));
}

} // namespace

Value size(Builder& b) {
    return system_value(b, Builtin::SubgroupSize);
}

Value invocation(Builder& b) {
    return system_value(b, Builtin::SubgroupInvocation);
}

Value relative_mask(Builder& b, Relation relation) {
    const Value one = b.imm(1, kMaskBits);
    const Value equal = b.ishl(one, invocation(b));
    const Value less = b.isub(equal, one);
    switch (relation) {
    case Relation::Equal: return equal;
    case Relation::GreaterOrEqual: return b.ixor(whole_mask(b), less);
    case Relation::Greater: return b.ixor(whole_mask(b), b.ior(less, equal));
    case Relation::LessOrEqual: return b.ior(less, equal);
    default: return less;
    }
}

Value ballot(Builder& b, Value condition) {
    return b.intrinsic(Op::ballot, {condition}, {}, 1, kMaskBits);
}

Value elect(Builder& b) {
    const Value first = first_active(b);
    return b.ieq(first, invocation(b));
}

Value any(Builder& b, Value condition) {
    const Value mask = ballot(b, condition);
    return b.ine(mask, b.imm(0, kMaskBits));
}

Value all(Builder& b, Value condition) {
    return b.inot(any(b, b.inot(condition)));
}

Value all_equal(Builder& b, Value value, bool is_float) {
    const library::ExactScope exact(b);
    const Value first = read_first(b, value);
    return all(b, library::all(b, is_float ? b.feq(value, first) : b.ieq(value, first)));
}

Value to_words(Builder& b, Value mask) {
    return b.vec({library::bitcast(b, mask, 32), b.zero(2, 32)});
}

Value from_words(Builder& b, Value words) {
    const Value mask = library::bitcast(b, b.channels(words, 0, 2), kMaskBits);
    return b.iand(mask, whole_mask(b));
}

Value has_bit(Builder& b, Value mask, Value index) {
    const Value bit = b.iand(b.u2u(b.ushr(mask, index)), b.imm(1));
    return b.ine(bit, b.imm(0));
}

Value read(Builder& b, Value value, Value from) {
    return for_each_number(b, Op::read_invocation, value, from, {});
}

Value read_first(Builder& b, Value value) {
    return read(b, value, first_active(b));
}

Value shuffle_xor(Builder& b, Value value, Value bits) {
    return read(b, value, b.ixor(invocation(b), bits));
}

Value shuffle_up(Builder& b, Value value, Value distance) {
    return read(b, value, b.isub(invocation(b), distance));
}

Value shuffle_down(Builder& b, Value value, Value distance) {
    return read(b, value, b.iadd(invocation(b), distance));
}

Value rotate(Builder& b, Value value, Value distance, Value cluster_size) {
    return read_in_cluster(b, value, b.iadd(invocation(b), distance), cluster_size);
}

Value quad_broadcast(Builder& b, Value value, Value corner) {
    return read_in_cluster(b, value, corner, b.imm(kQuadSize));
}

Value reduce(Builder& b, ReduceOp op, Value value, uint32_t cluster_size) {
    return for_each_number(b, Op::reduce, value, nullptr, {.count = cluster_size, .reduce = op});
}

Value exclusive_scan(Builder& b, ReduceOp op, Value value) {
    return for_each_number(b, Op::exclusive_scan, value, nullptr, {.reduce = op});
}

// With a NaN, a minimum or maximum gives its second source.
Value inclusive_scan(Builder& b, ReduceOp op, Value value) {
    const library::ExactScope exact(b);
    const Value sources[] = {value, exclusive_scan(b, op, value)};
    return b.alu(combining_op(op), sources);
}

} // namespace tepui::ir::subgroup
