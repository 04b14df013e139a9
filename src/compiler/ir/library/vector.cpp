#include "compiler/ir/library.h"

namespace tepui::ir::library {
namespace {

Value reduce(Builder& b, Op op, Value x) {
    Value result = b.channel(x, 0);
    for (unsigned lane = 1; lane < x->components; ++lane) {
        const Value sources[] = {result, b.channel(x, lane)};
        result = b.alu(op, sources);
    }
    return result;
}

} // namespace

Value dot(Builder& b, Value x, Value y) {
    return reduce(b, Op::fadd, b.fmul(x, y));
}

Value any(Builder& b, Value x) {
    return reduce(b, Op::ior, x);
}

Value all(Builder& b, Value x) {
    return reduce(b, Op::iand, x);
}

Value extract(Builder& b, Value vector, Value index) {
    if (const auto known = constant_bits(index))
        return b.channel(vector, *known < vector->components ? *known : 0);
    Value result = b.channel(vector, 0);
    for (unsigned lane = 1; lane < vector->components; ++lane) {
        const Value is_chosen = b.ieq(index, b.imm(lane, index->bit_size));
        result = b.bcsel(is_chosen, b.channel(vector, lane), result);
    }
    return result;
}

Value insert(Builder& b, Value vector, Value index, Value scalar) {
    const auto known = constant_bits(index);
    std::array<Value, kMaxComponents> lanes{};
    for (unsigned lane = 0; lane < vector->components; ++lane) {
        const Value old = b.channel(vector, lane);
        if (known)
            lanes[lane] = *known == lane ? scalar : old;
        else
            lanes[lane] = b.bcsel(b.ieq(index, b.imm(lane, index->bit_size)), scalar, old);
    }
    return b.vec(std::span(lanes.data(), vector->components));
}

} // namespace tepui::ir::library
