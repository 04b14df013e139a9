#include "ir/random/estimates.h"

#include <algorithm>
#include <cmath>

namespace tepui::test {

namespace {

using ir::Op;

// Of one operation, relative to the largest number in it. It leaves room for the approximations.
constexpr double kRounding = 0x1p-19;
constexpr double kLargest = 1000;
constexpr double kLeastDivisor = 0.1;

constexpr Op kOps[] = {Op::fneg, Op::fabs, Op::fsat, Op::fsqrt, Op::frsq, Op::fexp2, Op::flog2,
                       Op::fsin, Op::fcos, Op::fpow, Op::fadd,  Op::fadd, Op::fsub,  Op::fsub,
                       Op::fmul, Op::fmul, Op::fdiv, Op::fmin,  Op::fmax, Op::ffma};

double size_of(const Estimate& x) {
    return std::max(std::fabs(x.lowest), std::fabs(x.highest));
}

double apply(Op op, std::array<double, 3> numbers) {
    return std::bit_cast<double>(ir::evaluate(op, std::bit_cast<std::array<uint64_t, 3>>(numbers), 64, 64));
}

// Where the operation is defined, it takes its extremes at the ends of its sources' ranges, or else `bound`
// knows.
bool is_defined(Op op, std::span<const Estimate> sources) {
    const bool needs_positive = op == Op::fsqrt || op == Op::frsq || op == Op::flog2 || op == Op::fpow;
    if (op == Op::fdiv)
        return sources[1].lowest > kLeastDivisor || sources[1].highest < -kLeastDivisor;
    return !needs_positive || sources[0].lowest > kLeastDivisor;
}

// A bound on how fast the result changes with any one source.
double steepness(Op op, std::span<const Estimate> sources, double result_size) {
    switch (op) {
    case Op::fmul:
    case Op::ffma: return std::max({size_of(sources[0]), size_of(sources[1]), 1.0});
    case Op::fdiv:
        return std::max(result_size, 1.0) /
               std::min(std::fabs(sources[1].lowest), std::fabs(sources[1].highest));
    case Op::fsqrt:
    case Op::frsq:
    case Op::flog2: return 2 * std::max(result_size, 1.0) / sources[0].lowest;
    case Op::fexp2: return result_size;
    case Op::fpow: return result_size * (size_of(sources[1]) / sources[0].lowest + std::log(kLargest));
    default: return 1;
    }
}

Estimate bound(Op op, std::span<const Estimate> sources) {
    Estimate result = {nullptr, INFINITY, -INFINITY, 0};
    for (unsigned corner = 0; corner < 1u << sources.size(); ++corner) {
        std::array<double, 3> numbers{};
        for (size_t index = 0; index < sources.size(); ++index)
            numbers[index] = corner >> index & 1 ? sources[index].highest : sources[index].lowest;
        result.lowest = std::min(result.lowest, apply(op, numbers));
        result.highest = std::max(result.highest, apply(op, numbers));
    }
    if (op == Op::fsin || op == Op::fcos)
        result = {nullptr, -1, 1, 0};
    if (op == Op::fabs && sources[0].lowest < 0)
        result.lowest = 0;
    result.error = kRounding * std::max(size_of(result), 1.0);
    for (const Estimate& source : sources)
        result.error +=
            (source.error + kRounding * size_of(source)) * steepness(op, sources, size_of(result));
    return result;
}

class EstimateBuilder {
public:
    EstimateBuilder(ir::Builder& b, Dice& dice, ir::Value x, ir::Value y)
        : b_(b), dice_(dice), leaves_{confine(x, 0.5, 2), confine(y, -1.5, 3)} {}

    Estimate build(unsigned depth) {
        if (depth == 0)
            return dice_.pick(leaves_);
        const Op op = dice_.pick(kOps);
        std::vector<Estimate> sources;
        for (int index = 0; index < ir::info(op).source_count; ++index) {
            // The algebraic rules look for constants and for repeated sources.
            if (ir::info(op).source_count > 1 && dice_.one_in(3))
                sources.push_back(constant());
            else
                sources.push_back(index > 0 && dice_.one_in(4) ? sources[0] : build(depth - 1));
        }
        // The first leaf is positive, as roots, logarithms and powers need.
        if (!is_defined(op, sources))
            sources[0] = leaves_[0];
        if (!is_defined(op, sources))
            return sources[0];
        Estimate result = bound(op, sources);
        if (size_of(result) > kLargest || result.error > kLeastDivisor / 10)
            return sources[0];
        std::vector<ir::Value> values;
        for (const Estimate& source : sources)
            values.push_back(source.value);
        b_.exact = false;
        result.value = b_.alu(op, values);
        b_.exact = true;
        return result;
    }

private:
    // The exact comparisons also take NaNs away.
    Estimate confine(ir::Value value, double lowest, double highest) {
        const ir::Value above = b_.fmax(value, b_.imm_float(lowest));
        return {b_.fmin(above, b_.imm_float(highest)), lowest, highest, 0};
    }

    Estimate constant() {
        const double number = dice_.pick<double>({0, 0, 1, 1, -1, 0.5, -0.5, 2, 3, 5, 6, 0.375});
        return {b_.imm_float(number), number, number, 0};
    }

    ir::Builder& b_;
    Dice& dice_;
    std::array<Estimate, 2> leaves_;
};

} // namespace

Estimate build_estimate(ir::Builder& b, Dice& dice, ir::Value x, ir::Value y) {
    return EstimateBuilder(b, dice, x, y).build(1 + dice.below(3));
}

} // namespace tepui::test
