// Moves, conversions and arithmetic. Halves are computed as words, and then rounded or cut.

#include "virtual_gpu/freedreno/shader/wave.h"

#include "util/bits.h"
#include "util/half.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr float kLeastExponent = -126; // smaller powers are flushed to zero

using enum Operation;

struct Operands {
    std::array<const Lanes*, 3> sources;
    Lanes& result;
    unsigned lanes;
    unsigned bits; // 16 or 32

    template <typename Number, typename Compute>
    void each(Compute compute) const {
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const auto source = [&](size_t index) { return std::bit_cast<Number>((*sources[index])[lane]); };
            result[lane] = std::bit_cast<uint32_t>(compute(source(0), source(1), source(2)));
        }
    }
};

#define ROW(operation, Number, value)                                                                        \
    case operation:                                                                                          \
        return operands.each<Number>([&]([[maybe_unused]] Number a, [[maybe_unused]] Number b,               \
                                         [[maybe_unused]] Number c) { return static_cast<Number>(value); })

template <typename Number>
void compare_all(const Operands& operands, Condition condition) {
    operands.each<Number>([&](Number a, Number b, Number) -> uint32_t {
        const bool outcomes[] = {a<b, a <= b, a> b, a >= b, a == b, a != b};
        return outcomes[static_cast<size_t>(condition)];
    });
}

float rounded_to_half(float value) {
    return half_to_float(float_to_half(value));
}

// The product is rounded before it is added.
float multiply_add(float a, float b, float c) {
    const volatile float product = a * b;
    return product + c;
}

void compute_floats(Operation operation, const Operands& operands) {
    switch (operation) {
        ROW(AddF, float, a + b);
        ROW(MinF, float, std::fmin(a, b));
        ROW(MaxF, float, std::fmax(a, b));
        ROW(MulF, float, a* b);
        ROW(SignF, float, (a > 0) - (a < 0));
        ROW(ModifyF, float, a);
        ROW(Floor, float, std::floor(a));
        ROW(Ceil, float, std::ceil(a));
        ROW(Round, float, std::nearbyint(a));
        ROW(Truncate, float, std::trunc(a));
        ROW(MadF16, float, rounded_to_half(a * b) + c);
        ROW(MadF32, float, multiply_add(a, b, c));
    case SelectF16: ROW(SelectF32, float, b >= 0 ? a : c); ROW(Reciprocal, float, 1 / a);
    case InverseRoot16: ROW(InverseRoot, float, 1 / std::sqrt(a));
    case Log16: ROW(Log2, float, std::log2(a));
    case Exp16:
        ROW(Exp2, float, a < kLeastExponent ? 0 : std::exp2(a));
        ROW(Sine, float, std::sin(a));
        ROW(Cosine, float, std::cos(a));
        ROW(Root, float, std::sqrt(a));
    default: fault("%s is not modelled", info_of(operation).mnemonic);
    }
}

uint32_t reversed(uint32_t value, unsigned bits) {
    uint32_t result = 0;
    for (unsigned bit : SetBits(value))
        result |= 1u << (bits - 1 - bit);
    return result;
}

// -1 for none.
uint32_t zeros_before(uint32_t value, unsigned bits) {
    return value ? bits - std::bit_width(value) : ~0u;
}

void compute_integers(Operation operation, const Operands& operands) {
    const unsigned bits = operands.bits, shifts = bits - 1;
    switch (operation) {
    case AddS: ROW(AddU, uint32_t, a + b);
    case SubS:
        ROW(SubU, uint32_t, a - b);
        ROW(MinU, uint32_t, std::min(a, b));
        ROW(MinS, int32_t, std::min(a, b));
        ROW(MaxU, uint32_t, std::max(a, b));
        ROW(MaxS, int32_t, std::max(a, b));
        ROW(ModifyS, int32_t, a);
        ROW(And, uint32_t, a & b);
        ROW(Or, uint32_t, a | b);
        ROW(Not, uint32_t, ~a);
        ROW(Xor, uint32_t, a ^ b);
        ROW(MulU24, uint32_t, (a & low_bits(24)) * (b & low_bits(24)));
        ROW(MulS24, uint32_t, sign_extend(a, 24) * sign_extend(b, 24));
        ROW(MulLow, uint32_t, (a & 0xffff) * (b & 0xffff));
        ROW(Reverse, uint32_t, reversed(a, bits));
        ROW(LeadingSigns, int32_t, zeros_before(a < 0 ? ~a : a, bits));
        ROW(LeadingZeros, uint32_t, zeros_before(a, bits));
        ROW(ShiftLeft, uint32_t, a << (b & shifts));
        ROW(ShiftRight, uint32_t, a >> (b & shifts));
        ROW(ShiftSigned, int32_t, a >> (b & shifts));
        ROW(CountBits, uint32_t, std::popcount(a));
    case MadS16:
        ROW(MadU16, uint32_t, a * b + c);
        ROW(MadHigh, uint32_t, ((a & 0xffff) * (b >> 16) << 16) + c);
        ROW(MadU24, uint32_t, (a & low_bits(24)) * (b & low_bits(24)) + c);
        ROW(MadS24, uint32_t, sign_extend(a, 24) * sign_extend(b, 24) + c);
    case Select16: ROW(Select32, uint32_t, b ? a : c);
    case SelectS16: ROW(SelectS32, int32_t, b >= 0 ? a : c);
    case Sum16:
        ROW(Sum32, uint32_t, a + b + c);
        ROW(RightAnd, uint32_t, b >> (a & shifts) & c);
        ROW(LeftAnd, uint32_t, b << (a & shifts) & c);
        ROW(RightOr, uint32_t, b >> (a & shifts) | c);
        ROW(LeftOr, uint32_t, b << (a & shifts) | c);
        ROW(AndOr, uint32_t, (b & a) | c);
    default: fault("%s is not modelled", info_of(operation).mnemonic);
    }
}

void compute_saturated(Operation operation, const Operands& operands) {
    switch (operation) {
        ROW(AddU, uint32_t, std::min(uint64_t{a} + b, low_bits(operands.bits)));
        ROW(SubU, uint32_t, a > b ? a - b : 0);
    default: fault("the model does not saturate %s", info_of(operation).mnemonic);
    }
}

#undef ROW

float toward_zero_as_half(float value) {
    const uint16_t nearest = float_to_half(value);
    return half_to_float(nearest - (std::abs(half_to_float(nearest)) > std::abs(value)));
}

template <typename Integer>
uint32_t saturated(float value) {
    using Limits = std::numeric_limits<Integer>;
    return std::isnan(value) ? 0
                             : static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

uint32_t converted(uint32_t word, const Instruction& instruction) {
    using enum DataType;
    const NumberKind from = kind_of(instruction.source_type);
    if (from != NumberKind::Float && kind_of(instruction.type) != NumberKind::Float)
        return instruction.source_type == U8 ? static_cast<int8_t>(word) : word;
    const float value = from == NumberKind::Float    ? std::bit_cast<float>(word)
                        : from == NumberKind::Signed ? static_cast<float>(static_cast<int32_t>(word))
                                                     : static_cast<float>(word);
    switch (instruction.type) {
    case F16:
        return std::bit_cast<uint32_t>(instruction.rounding == Rounding::ToZero ? toward_zero_as_half(value)
                                                                                : value);
    case F32: return std::bit_cast<uint32_t>(value);
    case S32: return saturated<int32_t>(value);
    case U32: return saturated<uint32_t>(value);
    case S16: return saturated<int16_t>(value);
    default: return saturated<uint16_t>(value);
    }
}

} // namespace

void Wave::move(const Instruction& instruction) {
    const Operand& source = instruction.sources[0];
    const bool converts = instruction.source_type != instruction.type;
    // A half that stays a half keeps its bits, unless it is a constant.
    const bool is_plain =
        !converts && (source.kind == Operand::Register || source.kind == Operand::Immediate ||
                      source.kind == Operand::IndexedRegister);
    const NumberKind from = is_plain ? NumberKind::Bits : kind_of(instruction.source_type);
    const NumberKind to = is_plain ? NumberKind::Bits : kind_of(instruction.type);
    Lanes spare;
    for (uint32_t step = 0; step <= instruction.repeat; ++step) {
        Lanes values = fetch(source, step, from, spare);
        for (unsigned lane = 0; converts && lane < lanes_; ++lane)
            values[lane] = converted(values[lane], instruction);
        if (instruction.operation == Exchange)
            store(instruction.second_target, 0, to, Lanes(fetch(instruction.sources[1], 0, from, spare)),
                  enabled());
        store(instruction.target, step, to, values, enabled());
    }
}

void Wave::interpolate(const Instruction& instruction, uint32_t step, Lanes& result) {
    const auto& [place, weights, unused, also_unused] = instruction.sources;
    if (!varyings || has_ended_inputs_)
        fault("instruction %u reads a varying that the shader does not have, or has released", next_ - 1);
    if (instruction.target.number >= kNullRegister)
        return;
    for (unsigned lane : SetBits(enabled())) {
        const uint32_t index = word(place, place.advances ? step : 0, lane);
        const auto weight = [&](uint32_t which) {
            return std::bit_cast<float>(get(weights.number + which, lane));
        };
        result[lane] = instruction.operation == Flat
                           ? varyings->flat(lane, index)
                           : varyings->interpolate(lane, index, weight(0), weight(1));
    }
}

void Wave::compute(const Instruction& instruction) {
    const OperationInfo& info = instruction.info();
    const bool is_half_operation = instruction.sources[0].is_half;
    const bool reads_varying = instruction.operation == Interpolate || instruction.operation == Flat;
    const NumberKind kind = instruction.is_comparison() ? NumberKind::Unsigned
                            : reads_varying             ? NumberKind::Float
                                                        : info.kind;
    std::array<Lanes, 3> spares;
    Lanes result{};
    for (uint32_t step = 0; step <= instruction.repeat; ++step) {
        Operands operands = {{}, result, lanes_, is_half_operation ? 16u : 32u};
        for (size_t index = 0; index < 3 && !reads_varying; ++index)
            operands.sources[index] = index < info.sources
                                          ? &fetch(instruction.sources[index], step, info.kind, spares[index])
                                          : operands.sources[0];
        if (reads_varying)
            interpolate(instruction, step, result);
        else if (instruction.operation == CompareF)
            compare_all<float>(operands, instruction.condition);
        else if (instruction.operation == CompareS)
            compare_all<int32_t>(operands, instruction.condition);
        else if (instruction.operation == CompareU)
            compare_all<uint32_t>(operands, instruction.condition);
        else if (kind == NumberKind::Float)
            compute_floats(instruction.operation, operands);
        else if (instruction.saturates)
            compute_saturated(instruction.operation, operands);
        else
            compute_integers(instruction.operation, operands);
        if (instruction.saturates) {
            operands.sources = {&result, &result, &result};
            if (instruction.is_comparison())
                operands.each<uint32_t>([](uint32_t a, uint32_t, uint32_t) { return a ^ 1; });
            else if (kind == NumberKind::Float)
                operands.each<float>([](float a, float, float) { return a > 0 ? std::min(a, 1.0f) : 0.0f; });
        }
        const bool keeps_all_bits = instruction.is_between(MulU24, MulLow);
        for (unsigned lane = 0;
             is_half_operation && !instruction.target.is_half && !keeps_all_bits && lane < lanes_; ++lane)
            result[lane] = widen(narrow(result[lane], kind), kind);
        store(instruction.target, step, kind, result, enabled());
    }
    has_ended_inputs_ |= reads_varying && instruction.ends_inputs;
}

} // namespace tepui::virtual_gpu::adreno
