#include "ir/random/pool.h"

namespace tepui::test {

using namespace ir;

namespace {

unsigned random_size(Dice& dice, Scalar scalar) {
    if (!dice.one_in(5))
        return 32;
    return scalar == Scalar::Float ? dice.pick({16, 64}) : dice.pick({8, 16, 64});
}

unsigned random_components(Dice& dice) {
    return dice.one_in(3) ? 2 + dice.below(3) : 1;
}

Scalar scalar_of(ValueKind kind) {
    return kind == ValueKind::Bool ? Scalar::Bool : kind == ValueKind::Float ? Scalar::Float : Scalar::Uint;
}

} // namespace

const Type* random_vector_type(Dice& dice) {
    const Scalar scalar = dice.pick({Scalar::Bool, Scalar::Uint, Scalar::Uint, Scalar::Float, Scalar::Float});
    const unsigned components = random_components(dice);
    return vector_type(scalar, components, random_size(dice, scalar));
}

uint64_t random_bits(Dice& dice, const Type* vector) {
    return vector->scalar == Scalar::Float ? dice.float_bits(vector->bit_size)
                                           : dice.integer(vector->bit_size);
}

void Pool::add(Value value, Scalar scalar, bool is_uniform) {
    entries.push_back({value, vector_type(scalar, value->components, value->bit_size), is_uniform});
}

Value Pool::constant(const Type* type) {
    std::vector<uint64_t> bits;
    while (bits.size() < type->components)
        bits.push_back(bits.empty() || dice_.one_in(3) ? random_bits(dice_, type) : bits[0]);
    return b_.constant(bits, type->bit_size);
}

Value Pool::convert(const Entry& entry, const Type* type) {
    const Scalar from = entry.type->scalar;
    if (from == type->scalar && entry.type->bit_size == type->bit_size)
        return entry.value;
    if (type->scalar == Scalar::Bool) {
        const Value other = constant(entry.type);
        return from == Scalar::Float ? b_.flt(entry.value, other) : b_.ult(entry.value, other);
    }
    const bool to_float = type->scalar == Scalar::Float;
    Op op = to_float ? Op::b2f : Op::b2i;
    if (from != Scalar::Bool)
        op = from == Scalar::Float ? (to_float ? Op::f2f : Op::f2i) : (to_float ? Op::i2f : Op::i2i);
    return b_.convert(op, entry.value, type->bit_size);
}

Value Pool::get(const Type* type, bool is_uniform) {
    const bool may_convert = dice_.one_in(6);
    const Entry* chosen = nullptr;
    bool is_alike = false;
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
        const bool matches =
            may_convert || (entry->type->scalar == type->scalar && entry->type->bit_size == type->bit_size);
        if ((is_uniform && !entry->is_uniform) || (chosen && !matches) || (!matches && dice_.one_in(2)))
            continue;
        chosen = &*entry;
        is_alike = matches;
        if (is_alike && dice_.one_in(3))
            break;
    }
    if (!chosen || dice_.one_in(8))
        return constant(type);
    const Value value = convert(*chosen, type);
    if (value->components == type->components && !dice_.one_in(4))
        return value;
    std::vector<Value> parts;
    while (parts.size() < type->components) {
        const bool is_mixed = type->components > 1 && dice_.one_in(4);
        parts.push_back(is_mixed ? get(type->element, is_uniform)
                                 : b_.channel(value, dice_.below(value->components)));
    }
    return b_.vec(parts);
}

const Type* Pool::type_of(ValueKind kind, unsigned components) {
    const Scalar scalar = kind == ValueKind::Any ? random_vector_type(dice_)->scalar : scalar_of(kind);
    return vector_type(scalar, components, random_size(dice_, scalar));
}

Value Pool::apply(Op op, unsigned components, bool is_uniform) {
    const OpInfo& about = info(op);
    const bool is_logic = (op >= Op::inot && op <= Op::ixor) || op == Op::ieq || op == Op::ine;
    const Type* type = type_of(is_logic && dice_.one_in(3) ? ValueKind::Bool : about.source_kind, components);
    std::vector<Value> sources;
    for (int index = 0; index < about.source_count; ++index) {
        const Type* wanted = type;
        if (op == Op::bcsel && index == 0)
            wanted = vector_type(Scalar::Bool, components);
        if (op >= Op::ishl && op <= Op::ushr && index == 1)
            wanted = vector_type(Scalar::Uint, components);
        sources.push_back(index > 0 && dice_.one_in(4) ? constant(wanted) : get(wanted, is_uniform));
    }
    const Value result = b_.alu(op, sources, type_of(about.result_kind, 1)->bit_size);
    const Scalar scalar = about.result_kind == ValueKind::Any ? type->scalar : scalar_of(about.result_kind);
    add(result, result->bit_size == 1 ? Scalar::Bool : scalar, is_uniform);
    return result;
}

Value Pool::make_condition(bool is_uniform) {
    if (dice_.one_in(2))
        return apply(dice_.pick({Op::flt, Op::fge, Op::fne, Op::ilt, Op::uge, Op::ine}), 1, is_uniform);
    const Value word = get_word(is_uniform);
    const Value bits = b_.iand(word, b_.imm(dice_.pick({1, 2, 3, 4, 7})));
    return b_.ieq(bits, b_.imm(0));
}

void Pool::compute() {
    Op op;
    do
        op = static_cast<Op>(dice_.below(static_cast<unsigned>(Op::constant)));
    while (info(op).algebra == Algebra::Approximate);
    const unsigned components = random_components(dice_);
    apply(op, components, dice_.one_in(5));
}

Value Pool::canonical(Value value, Scalar scalar) {
    if (scalar != Scalar::Float)
        return value;
    const Value stand_in = b_.imm_float(-77, value->bit_size);
    return b_.bcsel(b_.feq(value, value), value, stand_in);
}

} // namespace tepui::test
