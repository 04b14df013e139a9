#include "drivers/cpu/shader/lanes.h"

#include "compiler/ir/combine.h"
#include "drivers/cpu/shader/alu.h"

namespace tepui::cpu::translation {

using ir::AtomicOp;

namespace {

Value float_atomic_result(simd::Builder& b, AtomicOp op, unsigned bits, Value old, Value value) {
    const Lanes x = splat_lanes(b, old, bits);
    const Lanes y = splat_lanes(b, value, bits);
    const Value combined = first_of(b, emit_alu(b, {ir::combining_op(op), bits, bits, {x, y}}));
    if (op == AtomicOp::FAdd)
        return combined;
    const auto are_equal = [&](Lanes p, Lanes q) {
        return b.any(emit_alu(b, {ir::Op::feq, bits, 1, {p, q}}).low);
    };
    const Value of_equals = op == AtomicOp::FMin ? b.s_or(old, value) : b.s_and(old, value);
    return b.s_select(are_equal(y, y), b.s_select(are_equal(x, y), of_equals, combined), old);
}

} // namespace

Lanes constant_lanes(simd::Builder& b, uint64_t bits, unsigned bit_size) {
    if (bit_size == 1)
        return {b.mask(bits)};
    return {b.imm(static_cast<uint32_t>(bits)), bit_size == 64 ? b.imm(bits >> 32) : Value()};
}

Lanes select_lanes(simd::Builder& b, Value mask, Lanes chosen, Lanes otherwise) {
    if (b.type(chosen.low) == simd::Type::Mask)
        return {b.mask_or(b.mask_and(chosen.low, mask), b.mask_and_not(otherwise.low, mask))};
    return {b.select(mask, chosen.low, otherwise.low),
            chosen.high ? b.select(mask, chosen.high, otherwise.high) : Value()};
}

Lanes splat_lanes(simd::Builder& b, Value scalar, unsigned bit_size) {
    return {b.splat(scalar), bit_size == 64 ? b.splat(b.s_shr(scalar, b.scalar(32))) : Value()};
}

Value first_of(simd::Builder& b, Lanes lanes) {
    const Value low = b.first_lane(lanes.low);
    return lanes.high ? b.s_or(low, b.s_shl(b.first_lane(lanes.high), b.scalar(32))) : low;
}

LaneArray::LaneArray(simd::Builder& b, Lanes lanes) : b_(b) {
    const auto spill = [&](Value vector) {
        const Value pointer = b.frame(b.lanes() * kWordBytes);
        b.store(pointer, vector);
        return pointer;
    };
    storage_ = {spill(lanes.low), lanes.high ? spill(lanes.high) : Value()};
}

Value LaneArray::read(Value lane) const {
    const auto word = [&](Value pointer) {
        return b_.load_scalar({pointer, 0, lane, kWordBytes}, kWordBytes, simd::Load::Ordered);
    };
    const Value low = word(storage_.low);
    return storage_.high ? b_.s_or(low, b_.s_shl(word(storage_.high), b_.scalar(32))) : low;
}

void LaneArray::write(Value lane, Value scalar) const {
    b_.store_scalar({storage_.low, 0, lane, kWordBytes}, kWordBytes, scalar);
    if (storage_.high)
        b_.store_scalar({storage_.high, 0, lane, kWordBytes}, kWordBytes, b_.s_shr(scalar, b_.scalar(32)));
}

Lanes LaneArray::load() const {
    return {b_.load(storage_.low, simd::Load::Ordered),
            storage_.high ? b_.load(storage_.high, simd::Load::Ordered) : Value()};
}

void for_each_lane(simd::Builder& b, Value mask, FunctionRef<void(Value lane)> body) {
    const simd::Variable remaining = b.variable(b.mask_to_bits(mask));
    b.if_(b.get(remaining), [&] {
        b.do_while([&] {
            const Value bits = b.get(remaining);
            body(b.s_ctz(bits));
            b.set(remaining, b.s_and(bits, b.s_sub(bits, b.scalar(1))));
            return b.get(remaining);
        });
    });
}

Value atomic_result(simd::Builder& b, AtomicOp op, unsigned bytes, Value old, Value value, Value compared) {
    const Value unused_bits = b.scalar(64 - 8 * bytes);
    const Value is_less = op == AtomicOp::IMin || op == AtomicOp::IMax
                              ? b.s_slt(b.s_shl(old, unused_bits), b.s_shl(value, unused_bits))
                              : b.s_ult(old, value);
    switch (op) {
    case AtomicOp::Add: return b.s_add(old, value);
    case AtomicOp::IMin:
    case AtomicOp::UMin: return b.s_select(is_less, old, value);
    case AtomicOp::IMax:
    case AtomicOp::UMax: return b.s_select(is_less, value, old);
    case AtomicOp::And: return b.s_and(old, value);
    case AtomicOp::Or: return b.s_or(old, value);
    case AtomicOp::Xor: return b.s_xor(old, value);
    case AtomicOp::FAdd:
    case AtomicOp::FMin:
    case AtomicOp::FMax: return float_atomic_result(b, op, 8 * bytes, old, value);
    case AtomicOp::Exchange: break;
    case AtomicOp::CompareExchange: return b.s_select(b.s_eq(old, compared), value, old);
    }
    return value;
}

Value update_atomically(simd::Builder& b, AtomicOp op, const simd::Address& address, unsigned bytes,
                        Value value, Value compared) {
    if (op == AtomicOp::Add || op == AtomicOp::Exchange)
        return b.atomic(op == AtomicOp::Add ? simd::Atomic::Add : simd::Atomic::Exchange, address, bytes,
                        value);
    if (op == AtomicOp::CompareExchange)
        return b.atomic(simd::Atomic::CompareExchange, address, bytes, value, compared);
    const simd::Variable seen = b.variable(b.load_scalar(address, bytes, simd::Load::Ordered));
    b.do_while([&] {
        const Value old = b.get(seen);
        const Value result = atomic_result(b, op, bytes, old, value, compared);
        b.set(seen, b.atomic(simd::Atomic::CompareExchange, address, bytes, result, old));
        return b.s_ne(b.get(seen), old);
    });
    return b.get(seen);
}

} // namespace tepui::cpu::translation
