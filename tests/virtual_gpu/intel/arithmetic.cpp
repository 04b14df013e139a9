#include "virtual_gpu/intel/arithmetic.h"

#include "util/bits.h"
#include "virtual_gpu/host/fault.h"

#include <cmath>

namespace tepui::intel::model {

namespace {

using virtual_gpu::fault;

// In the body, a, b and c are a lane's sources.
#define EACH_LANE(expression)                                                                                \
    for (unsigned lane = 0; lane < in.lanes; ++lane) {                                                       \
        [[maybe_unused]] const auto a = lanes.first[lane], b = lanes.second[lane], c = lanes.third[lane];    \
        lanes.result[lane] = (expression);                                                                   \
    }                                                                                                        \
    return

[[noreturn]] void reject(const Instruction& in) {
    fault("`%s` has no meaning for its types", disassemble(in).c_str());
}

void float_function(const Instruction& in, const LaneValues<double>& lanes) {
    switch (in.function) {
        using enum MathFunction;
    case Inv: EACH_LANE(1 / a);
    case Log: EACH_LANE(std::log2(a));
    case Exp: EACH_LANE(std::exp2(a));
    case Sqrt: EACH_LANE(std::sqrt(a));
    case Rsq: EACH_LANE(1 / std::sqrt(a));
    case Sin: EACH_LANE(std::sin(a));
    case Cos: EACH_LANE(std::cos(a));
    case Fdiv: EACH_LANE(a / b);
    case Pow: EACH_LANE(std::pow(std::abs(a), b));
    default: reject(in);
    }
}

// It is never rounded up to 1.
double fraction(double value, Type type) {
    const double part = value - std::floor(value);
    return type == Type::F && static_cast<float>(part) == 1 ? std::nextafter(1.0f, 0.0f) : part;
}

uint32_t reversed(uint32_t bits) {
    uint32_t result = 0;
    for (unsigned bit : SetBits(bits))
        result |= 1u << (31 - bit);
    return result;
}

int64_t extract(uint32_t width, uint32_t offset, int64_t value, bool extends_sign) {
    const uint64_t bits = value >> offset & low_bits(width);
    return extends_sign && width ? sign_extend(bits, width) : static_cast<int64_t>(bits);
}

int64_t leading_bit(int64_t value) {
    const auto bits = static_cast<uint32_t>(value < 0 ? ~value : value);
    return bits ? std::countl_zero(bits) : -1;
}

// The accumulator must hold the product with the low half of the second factor.
int64_t high_product(int64_t a, int64_t b, int64_t& accumulator, bool is_enabled) {
    if (is_enabled && accumulator != a * static_cast<uint16_t>(b))
        fault("mach does not follow its mul");
    accumulator = static_cast<int64_t>(static_cast<uint64_t>(a) * b);
    return accumulator >> 32;
}

} // namespace

void operate(const Instruction& in, uint32_t /*mask*/, const LaneValues<double>& lanes) {
    switch (in.opcode) {
        using enum Opcode;
    case Mov: EACH_LANE(a);
    case Add: EACH_LANE(a + b);
    case Mul: EACH_LANE(a * b);
    case Mad: EACH_LANE(in.target.type == Type::DF ? std::fma(b, c, a) : a + b * c);
    case Mac: EACH_LANE(lanes.accumulator[lane] + a * b);
    case Lrp: EACH_LANE(a * b + (1 - a) * c);
    case Sel:
        EACH_LANE(in.condition == Condition::Less || in.condition == Condition::LessEqual ? std::fmin(a, b)
                                                                                          : std::fmax(a, b));
    case Frc: EACH_LANE(fraction(a, in.target.type));
    case Rndu: EACH_LANE(std::ceil(a));
    case Rndd: EACH_LANE(std::floor(a));
    case Rnde: EACH_LANE(std::nearbyint(a));
    case Rndz: EACH_LANE(std::trunc(a));
    case Math: return float_function(in, lanes);
    default: reject(in);
    }
}

void operate(const Instruction& in, uint32_t mask, const LaneValues<int64_t>& lanes) {
    const Type type = in.sources[0].type;
    const unsigned bits = size_of(type) == 8 ? 64 : 32;
    const auto wrap = [](uint64_t value) { return static_cast<int64_t>(value); };
    switch (in.opcode) {
        using enum Opcode;
    case Mov: EACH_LANE(a);
    case Not: EACH_LANE(~a);
    case And: EACH_LANE(a & b);
    case Or: EACH_LANE(a | b);
    case Xor: EACH_LANE(a ^ b);
    case Shl: EACH_LANE(a << (b & (bits - 1)));
    case Shr: EACH_LANE(wrap((a & low_bits(bits)) >> (b & (bits - 1))));
    case Asr: EACH_LANE(sign_extend(a, bits) >> (b & (bits - 1)));
    case Add: EACH_LANE(wrap(static_cast<uint64_t>(a) + b));
    case Mul: EACH_LANE(wrap(static_cast<uint64_t>(a) * b));
    case Avg: EACH_LANE((a + b + 1) >> 1);
    case Mach: EACH_LANE(high_product(a, b, lanes.accumulator[lane], mask >> lane & 1));
    case Addc: EACH_LANE((lanes.accumulator[lane] = (a + b) >> 32, a + b));
    case Subb: EACH_LANE((lanes.accumulator[lane] = a < b, a - b));
    case Sel:
        EACH_LANE((type == Type::UQ ? holds<uint64_t>(in.condition, a, b) : holds(in.condition, a, b)) ? a
                                                                                                       : b);
    case Bfrev: EACH_LANE(reversed(a));
    case Bfe: EACH_LANE(extract(a & 31, b & 31, c, is_signed(type)));
    case Bfi1: EACH_LANE(wrap(low_bits(a & 31) << (b & 31)));
    case Bfi2: EACH_LANE((b << std::countr_zero(static_cast<uint32_t>(a)) & a) | (c & ~a));
    case Lzd: EACH_LANE(std::countl_zero(static_cast<uint32_t>(a)));
    case Fbh: EACH_LANE(leading_bit(a));
    case Fbl: EACH_LANE(static_cast<uint32_t>(a) ? std::countr_zero(static_cast<uint32_t>(a)) : -1);
    case Cbit: EACH_LANE(std::popcount(static_cast<uint32_t>(a)));
    case Math:
        if (in.function < MathFunction::Quotient)
            reject(in);
        EACH_LANE(b == 0 ? -1 : in.function == MathFunction::Quotient ? a / b : a % b);
    default: reject(in);
    }
}

} // namespace tepui::intel::model
