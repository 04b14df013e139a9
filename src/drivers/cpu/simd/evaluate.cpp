#include "drivers/cpu/simd/evaluate.h"

#include "util/half.h"
#include "util/log.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace tepui::cpu::simd {

namespace {

constexpr uint32_t kIntegerIndefinite = 0x80000000;
constexpr uint32_t kQuietBit = 0x00400000;

template <typename T>
T element(const Lanes& lanes, unsigned index) {
    T value;
    std::memcpy(&value, reinterpret_cast<const char*>(lanes.data()) + index * sizeof(T), sizeof(T));
    return value;
}

template <typename T>
T saturate(int32_t value) {
    return std::clamp<int32_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

uint32_t to_integer(float whole) {
    return whole >= -0x1p31f && whole < 0x1p31f ? static_cast<int32_t>(whole) : kIntegerIndefinite;
}

uint32_t widen_half(uint16_t half) {
    const float value = half_to_float(half);
    return std::bit_cast<uint32_t>(value) | (std::isnan(value) ? kQuietBit : 0);
}

struct Evaluator {
    const Instr& instr;
    unsigned lanes;
    const Lanes& a;
    const Lanes& b;
    const Lanes& c;

    // A vector whose elements are `rule(index)`.
    template <typename T, typename Rule>
    Lanes generate(Rule rule) const {
        Lanes result{};
        for (unsigned i = 0; i < lanes * kLaneBytes / sizeof(T); ++i) {
            const T value = static_cast<T>(rule(i));
            std::memcpy(reinterpret_cast<char*>(result.data()) + i * sizeof(T), &value, sizeof(T));
        }
        return result;
    }

    template <typename T, typename Rule>
    Lanes generate_mask(Rule rule) const {
        uint64_t bits = 0;
        for (unsigned i = 0; i < lanes; ++i)
            bits |= uint64_t{rule(element<T>(a, i), element<T>(b, i))} << i;
        return from_scalar(bits);
    }

    template <typename T>
    Lanes zip(bool high) const {
        constexpr unsigned kPerQuad = kQuadBytes / sizeof(T);
        return generate<T>([&](unsigned i) {
            const unsigned first = i - i % kPerQuad + (high ? kPerQuad / 2 : 0);
            return element<T>(i % 2 ? b : a, first + i % kPerQuad / 2);
        });
    }

    template <typename Narrow, typename Wide>
    Lanes narrow() const {
        constexpr unsigned kPerQuad = kQuadBytes / sizeof(Wide);
        return generate<Narrow>([&](unsigned i) {
            const unsigned quad = i / (2 * kPerQuad);
            return saturate<Narrow>(element<Wide>(i / kPerQuad % 2 ? b : a, quad * kPerQuad + i % kPerQuad));
        });
    }

    // The sum of the products of the elements 2 * i and 2 * i + 1.
    template <typename A, typename B>
    int64_t dot(unsigned i) const {
        return int64_t{element<A>(a, 2 * i)} * element<B>(b, 2 * i) +
               int64_t{element<A>(a, 2 * i + 1)} * element<B>(b, 2 * i + 1);
    }

    uint32_t quad_lane(const Lanes& source, unsigned i, uint64_t selector) const {
        return source[i - i % kQuadLanes + selector % kQuadLanes];
    }
    uint64_t selector(unsigned i) const { return instr.imm >> 2 * (i % kQuadLanes); }

    uint64_t scalar() const;
    Lanes vector() const;
};

// Scalars and masks.
uint64_t Evaluator::scalar() const {
// The mask of the lanes x of a and y of b, seen as T, for which the expression holds.
#define WHERE(T, expression) scalar_of(generate_mask<T>([](T x, [[maybe_unused]] T y) { return expression; }))
    const uint64_t s = scalar_of(a);
    const uint64_t t = scalar_of(b);
    const uint64_t full = low_bits(lanes);
    switch (instr.op) {
    case Op::s_add: return s + t;
    case Op::s_sub: return s - t;
    case Op::s_mul: return s * t;
    case Op::s_and:
    case Op::mask_and: return s & t;
    case Op::s_or:
    case Op::mask_or: return s | t;
    case Op::s_xor:
    case Op::mask_xor: return s ^ t;
    case Op::s_shl: return s << t % 64;
    case Op::s_shr: return s >> t % 64;
    case Op::s_sar: return static_cast<int64_t>(s) >> t % 64;
    case Op::s_umin: return std::min(s, t);
    case Op::s_ctz: return std::countr_zero(s);
    case Op::s_popcount: return std::popcount(s);
    case Op::s_select: return s ? t : scalar_of(c);
    case Op::s_eq: return s == t;
    case Op::s_ne: return s != t;
    case Op::s_ult: return s < t;
    case Op::s_slt: return static_cast<int64_t>(s) < static_cast<int64_t>(t);
    case Op::any: return s != 0;
    case Op::all: return s == full;
    case Op::first_lane: return a[0];
    case Op::lane: return a[instr.imm];
    case Op::mask_to_bits:
    case Op::bits_to_mask: return s & full;
    case Op::mask_and_not: return s & ~t;
    case Op::mask_not: return s ^ full;
    case Op::sign_mask: return WHERE(int32_t, x < 0);
    case Op::feq: return WHERE(float, x == y);
    case Op::fne: return WHERE(float, x != y);
    case Op::flt: return WHERE(float, x < y);
    case Op::fle: return WHERE(float, x <= y);
    case Op::ieq: return WHERE(int32_t, x == y);
    case Op::ilt: return WHERE(int32_t, x < y);
    default: internal_error("%s is not arithmetic", info(instr.op).name);
    }
#undef WHERE
}

Lanes Evaluator::vector() const {
// The vector of Out whose element i is the expression, in which x, y and z are the operands' elements as In.
#define CONVERT(In, Out, expression)                                                                         \
    generate<Out>([&](unsigned i) {                                                                          \
        [[maybe_unused]] const In x = element<In>(a, i), y = element<In>(b, i), z = element<In>(c, i);       \
        return expression;                                                                                   \
    })
#define EACH(T, expression) CONVERT(T, T, expression)
    const uint64_t imm = instr.imm;
    switch (instr.op) {
    case Op::splat: return EACH(uint32_t, a[0]);
    case Op::mask_to_vector: return EACH(uint32_t, a[0] >> i & 1 ? ~0u : 0);
    case Op::select: return EACH(uint32_t, a[0] >> i & 1 ? y : z);
    case Op::blend: return EACH(uint32_t, imm >> i & 1 ? y : x);

    case Op::fadd: return EACH(float, x + y);
    case Op::fsub: return EACH(float, x - y);
    case Op::fmul: return EACH(float, (x * y));
    case Op::fdiv: return EACH(float, x / y);
    case Op::fma: return EACH(float, std::fma(x, y, z));
    case Op::fms: return EACH(float, std::fma(x, y, -z));
    case Op::fnma: return EACH(float, std::fma(-x, y, z));
    case Op::fmin: return CONVERT(float, uint32_t, x < y ? a[i] : b[i]);
    case Op::fmax: return CONVERT(float, uint32_t, x > y ? a[i] : b[i]);
    case Op::fsqrt: return EACH(float, std::sqrt(x));
    case Op::ffloor: return EACH(float, std::floor(x));
    case Op::fceil: return EACH(float, std::ceil(x));
    case Op::ftrunc: return EACH(float, std::trunc(x));
    case Op::fround: return EACH(float, std::nearbyint(x));
    case Op::i2f: return CONVERT(int32_t, float, x);
    case Op::f2i: return CONVERT(float, uint32_t, to_integer(x));
    case Op::f2i_round: return CONVERT(float, uint32_t, to_integer(std::nearbyint(x)));
    case Op::half_to_float: return EACH(uint32_t, widen_half(x));
    case Op::float_to_half: return CONVERT(float, uint32_t, float_to_half(x));

    case Op::fadd64: return EACH(double, x + y);
    case Op::fsub64: return EACH(double, x - y);
    case Op::fmul64: return EACH(double, (x * y));
    case Op::fdiv64: return EACH(double, x / y);
    case Op::fma64: return EACH(double, std::fma(x, y, z));
    case Op::fsqrt64: return EACH(double, std::sqrt(x));
    case Op::ffloor64: return EACH(double, std::floor(x));
    case Op::fceil64: return EACH(double, std::ceil(x));
    case Op::ftrunc64: return EACH(double, std::trunc(x));
    case Op::fround64: return EACH(double, std::nearbyint(x));
    case Op::fmin64: return CONVERT(double, uint64_t, element<uint64_t>(x < y ? a : b, i));
    case Op::fmax64: return CONVERT(double, uint64_t, element<uint64_t>(x > y ? a : b, i));
    case Op::feq64: return CONVERT(double, int64_t, -(x == y));
    case Op::flt64: return CONVERT(double, int64_t, -(x < y));
    case Op::fle64: return CONVERT(double, int64_t, -(x <= y));
    case Op::float_to_double: return EACH(double, element<float>(a, 2 * i));
    case Op::double_to_float:
        return CONVERT(double, uint64_t, std::bit_cast<uint32_t>(static_cast<float>(x)));

    case Op::iadd: return EACH(uint32_t, x + y);
    case Op::isub: return EACH(uint32_t, x - y);
    case Op::imul: return EACH(uint32_t, (x * y));
    case Op::imin: return EACH(int32_t, std::min(x, y));
    case Op::imax: return EACH(int32_t, std::max(x, y));
    case Op::umin: return EACH(uint32_t, std::min(x, y));
    case Op::umax: return EACH(uint32_t, std::max(x, y));
    case Op::iabs: return EACH(uint32_t, x >> 31 ? -x : x);
    case Op::iand: return EACH(uint32_t, (x & y));
    case Op::ior: return EACH(uint32_t, x | y);
    case Op::ixor: return EACH(uint32_t, x ^ y);
    case Op::and_not: return EACH(uint32_t, x & ~y);
    case Op::shl: return EACH(uint32_t, y < 32 ? x << y : 0);
    case Op::shr: return EACH(uint32_t, y < 32 ? x >> y : 0);
    case Op::sar: return EACH(int32_t, x >> std::min(b[i], 31u));
    case Op::umul_even64: return EACH(uint64_t, uint64_t{a[2 * i]} * b[2 * i]);
    case Op::imul_even64: return EACH(int64_t, sign_extend(x, 32) * sign_extend(y, 32));

    case Op::add16: return EACH(uint16_t, x + y);
    case Op::sub16: return EACH(uint16_t, x - y);
    case Op::mul16: return EACH(int16_t, (x * y));
    case Op::umul_high16: return EACH(uint16_t, uint32_t{x} * y >> 16);
    case Op::mul_round16: return EACH(int16_t, (x * y + 0x4000) >> 15);
    case Op::shl16: return EACH(uint16_t, imm < 16 ? x << imm : 0);
    case Op::shr16: return EACH(uint16_t, imm < 16 ? x >> imm : 0);
    case Op::sar16: return EACH(int16_t, x >> std::min<uint64_t>(imm, 15));
    case Op::dot16: return EACH(uint32_t, (dot<int16_t, int16_t>(i)));
    case Op::dot8: return EACH(int16_t, saturate<int16_t>(dot<uint8_t, int8_t>(i)));
    case Op::add_sat_u8: return EACH(uint8_t, saturate<uint8_t>(x + y));
    case Op::sub_sat_u8: return EACH(uint8_t, saturate<uint8_t>(x - y));
    case Op::average_u8: return EACH(uint8_t, (x + y + 1) / 2);

    case Op::narrow_to_u8: return narrow<uint8_t, int16_t>();
    case Op::narrow_to_u16: return narrow<uint16_t, int32_t>();
    case Op::zip_low8: return zip<uint8_t>(false);
    case Op::zip_high8: return zip<uint8_t>(true);
    case Op::zip_low16: return zip<uint16_t>(false);
    case Op::zip_high16: return zip<uint16_t>(true);
    case Op::zip_low32: return zip<uint32_t>(false);
    case Op::zip_high32: return zip<uint32_t>(true);
    case Op::zip_low64: return zip<uint64_t>(false);
    case Op::zip_high64: return zip<uint64_t>(true);
    case Op::shuffle8:
        return EACH(uint8_t, y >> 7 ? 0 : element<uint8_t>(a, i - i % kQuadBytes + y % kQuadBytes));
    case Op::permute_in_quad: return EACH(uint32_t, quad_lane(a, i, y));
    case Op::quad_swizzle: return EACH(uint32_t, quad_lane(a, i, selector(i)));
    case Op::quad_shuffle: return EACH(uint32_t, quad_lane(i % kQuadLanes < 2 ? a : b, i, selector(i)));
    case Op::permute: return EACH(uint32_t, a[y % lanes]);
    default: internal_error("%s is not arithmetic", info(instr.op).name);
    }
#undef EACH
#undef CONVERT
}

} // namespace

Lanes evaluate(const Instr& instr, unsigned lanes, const Lanes& a, const Lanes& b, const Lanes& c) {
    const Evaluator evaluator{instr, lanes, a, b, c};
    return instr.type == Type::Vector ? evaluator.vector() : from_scalar(evaluator.scalar());
}

} // namespace tepui::cpu::simd
