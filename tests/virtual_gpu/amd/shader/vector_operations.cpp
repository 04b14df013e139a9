#include "virtual_gpu/amd/shader/vector_operations.h"

#include "util/half.h"
#include "virtual_gpu/amd/shader/bit_operations.h"
#include "virtual_gpu/amd/shader/instruction.h"
#include "virtual_gpu/core/texture.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>

namespace tepui::amd {

namespace {

constexpr double kTurn = 2 * std::numbers::pi;

template <Type kType>
using Number = std::tuple_element_t<
    static_cast<size_t>(kType),
    std::tuple<int, uint32_t, uint16_t, int16_t, float, uint32_t, int32_t, float, uint64_t, int64_t, double>>;

constexpr int64_t wide(int64_t value) {
    return value;
}
constexpr int64_t i24(int32_t value) {
    return sign_extend(value, 24);
}
constexpr uint64_t u24(uint32_t value) {
    return value & low_bits(24);
}
constexpr uint32_t halves(uint16_t low, uint16_t high) {
    return uint32_t{high} << 16 | low;
}

template <typename T>
bool is_nan(T value) {
    if constexpr (std::is_floating_point_v<T>)
        return std::isnan(value);
    return false;
}

// A NaN loses.
template <typename T>
T least(T a, T b) {
    return a < b || is_nan(b) ? a : b;
}
template <typename T>
T most(T a, T b) {
    return a > b || is_nan(b) ? a : b;
}
template <typename T>
T median(T a, T b, T c) {
    return is_nan(a) || is_nan(b) || is_nan(c) ? least(least(a, b), c)
                                               : most(least(a, b), least(most(a, b), c));
}

template <typename Integer>
Integer saturate(double value) {
    using Limits = std::numeric_limits<Integer>;
    return std::isnan(value) ? 0
                             : static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

template <typename Integer>
Integer normalize(float value) {
    return saturate<Integer>(
        std::nearbyint(double{most(value, -1.0f)} * std::numeric_limits<Integer>::max()));
}

uint16_t truncate_to_half(float value) {
    const uint16_t nearest = float_to_half(value);
    return nearest - (std::abs(half_to_float(nearest)) > std::abs(value));
}

template <typename Float>
Float fraction(Float value) {
    return std::min(value - std::floor(value), 1 - std::numeric_limits<Float>::epsilon() / 2);
}

int exponent(double value) {
    return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0;
}

virtual_gpu::TexCoord on_cube(float x, float y, float z) {
    return virtual_gpu::turn_to_face({x, y, z}, virtual_gpu::cube_face({x, y, z}));
}

// A selector takes a byte, or else repeats the sign of a half, or is zeros or ones.
uint32_t permute(uint64_t bytes, uint32_t selectors) {
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        const uint8_t which = selectors >> shift;
        const bool is_ones = which < 12 ? which >= 8 && bytes >> (16 * (which - 8) + 15) & 1 : which > 12;
        result |= static_cast<uint8_t>(which < 8 ? bytes >> 8 * which : is_ones * UINT8_MAX) << shift;
    }
    return result;
}

template <typename T>
uint32_t relation(T a, T b) {
    return a < b ? 1 : a == b ? 2 : a > b ? 4 : 8;
}

// Signalling and quiet NaNs, and then from minus to plus infinity.
unsigned float_class(uint64_t bits, unsigned size, unsigned mantissa_size) {
    const uint64_t magnitude = bits & low_bits(size - 1),
                   infinity = low_bits(size - 1) & ~low_bits(mantissa_size);
    if (magnitude > infinity)
        return bits >> (mantissa_size - 1) & 1;
    const unsigned rank = magnitude == infinity ? 3 : magnitude >> mantissa_size ? 2 : magnitude != 0;
    return magnitude != bits ? 5 - rank : 6 + rank;
}

float flushed(float value, const Computation& computation) {
    return std::abs(value) < std::numeric_limits<float>::min() && computation.flushes_denormals
               ? std::copysign(0.0f, value)
               : value;
}

template <Type kType>
Number<kType> load(const Computation& computation, unsigned source, unsigned lane) {
    const Values& values = computation.sources[source];
    if constexpr (kType == Type::N)
        return 0;
    else if constexpr (kType == Type::H)
        return half_to_float(values.low[lane]);
    else if constexpr (kType == Type::F)
        return flushed(std::bit_cast<float>(values.low[lane]), computation);
    else if constexpr (bit_size(kType) == 64)
        return std::bit_cast<Number<kType>>(join(values.low[lane], values.high[lane]));
    else
        return static_cast<Number<kType>>(values.low[lane]);
}

template <Type kType, typename Value>
uint64_t to_bits(const Computation& computation, Value value) {
    using Result = Number<kType>;
    if constexpr (std::is_floating_point_v<Result>) {
        Result result = static_cast<Result>(value) * computation.scale;
        if (computation.clamps)
            result = result > 0 ? least<Result>(result, 1) : 0;
        if constexpr (kType == Type::D)
            return std::bit_cast<uint64_t>(result);
        else
            return kType == Type::H ? float_to_half(result)
                                    : std::bit_cast<uint32_t>(flushed(result, computation));
    } else if constexpr (bit_size(kType) < 64) {
        return computation.clamps ? saturate<Result>(value) : static_cast<Result>(value);
    } else {
        return value;
    }
}

template <Type kResult, Type kA, Type kB, Type kC, Form kForm, typename Expression>
void compute(Computation& computation, Expression expression) {
    for (unsigned lane = 0; lane < computation.lane_count; ++lane) {
        const auto value = expression(load<kA>(computation, 0, lane), load<kB>(computation, 1, lane),
                                      load<kC>(computation, 2, lane), lane);
        const uint64_t bits = to_bits<kResult>(computation, value);
        computation.low[lane] = low_word(bits);
        if constexpr (bit_size(kResult) == 64)
            computation.high[lane] = high_word(bits);
        if constexpr (kForm == Form::Carries)
            computation.carries |= static_cast<uint64_t>(value >> bit_size(kResult) & 1) << lane;
    }
}

#define UNUSED [[maybe_unused]]
constexpr VectorOperation kOperations[] = {
#define VECTOR(opcode, name, R, A, B, C, form, ...)                                                          \
    {opcode, #name, Type::R, {Type::A, Type::B, Type::C}, Form::form, [](Computation& computation) {         \
         compute<Type::R, Type::A, Type::B, Type::C, Form::form>(                                            \
             computation, [](Number<Type::A> a, UNUSED Number<Type::B> b, UNUSED Number<Type::C> c,          \
                             UNUSED unsigned lane) { return __VA_ARGS__; });                                 \
     }},
#include "virtual_gpu/amd/shader/vector.def"
#undef VECTOR
};
#undef UNUSED

} // namespace

const VectorOperation& find_vector_operation(uint32_t opcode) {
    return find_operation(kOperations, opcode, "the vector unit");
}

} // namespace tepui::amd
