// The evaluator against known answers, and the CPU driver's arithmetic against the evaluator.
#include "drivers/cpu/routine.h"
#include "drivers/cpu/shader/alu.h"
#include "ir/random/dice.h"
#include "util/log.h"

#include <cfenv>
#include <cmath>
#include <gtest/gtest.h>

namespace tepui::test {
namespace {

using namespace cpu;
using namespace cpu::translation;
using ir::Op;
using ir::ValueKind;

using Sources = std::array<uint64_t, 3>;

uint64_t f32(float value) {
    return std::bit_cast<uint32_t>(value);
}

uint64_t f64(double value) {
    return std::bit_cast<uint64_t>(value);
}

TEST(Evaluate, GivesKnownAnswersInEveryRoundingMode) {
    const struct {
        Op op;
        Sources sources;
        unsigned bits;
        unsigned result_bits;
        uint64_t result;
    } kCases[] = {
        {Op::fdiv, {f32(1), f32(3)}, 32, 32, 0x3eaaaaab},
        {Op::fadd, {f32(1), f32(0x1p-30f)}, 32, 32, f32(1)},
        {Op::fround, {f32(2.5f)}, 32, 32, f32(2)},
        {Op::fmin, {f32(NAN), f32(1)}, 32, 32, f32(1)},
        // Each of these three is wrong if it is rounded twice.
        {Op::ffma, {f32(0x1.001p0f), f32(0x1.001p0f), f32(0x1p-80f)}, 32, 32, f32(0x1.002002p0f)},
        {Op::i2f, {0x4000004000000001}, 64, 32, f32(0x1.000002p62f)},
        {Op::f2f, {f64(1 + 0x1p-11 + 0x1p-40)}, 64, 16, 0x3c01},
        {Op::f2i, {f32(3e9f)}, 32, 32, 0x7fffffff},
        {Op::f2i, {f32(-300)}, 32, 8, 0x80},
        {Op::f2u, {f32(NAN)}, 32, 32, 0},
        {Op::idiv, {0x80000000, 0xffffffff}, 32, 32, 0x80000000},
        {Op::irem, {0xf9, 2}, 8, 8, 0xff},
        {Op::udiv, {5, 0}, 32, 32, 0},
        {Op::imul_high, {0xffffffff, 2}, 32, 32, 0xffffffff},
        {Op::ishr, {0x8000, 17}, 16, 16, 0xc000},
        {Op::bit_reverse, {1}, 8, 8, 0x80},
        {Op::find_msb, {0}, 32, 32, 0xffffffff},
        {Op::inot, {1}, 1, 1, 0},
    };
    for (int mode : {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST}) {
        std::fesetround(mode);
        for (const auto& known : kCases)
            EXPECT_EQ(ir::evaluate(known.op, known.sources, known.bits, known.result_bits), known.result)
                << ir::info(known.op).name;
    }
}

// One opcode at one size, as generated code.
class Kernel {
public:
    Kernel(Op op, unsigned bits, unsigned result_bits) : op_(op), bits_(bits), result_bits_(result_bits) {
        simd::Builder b(vector_lanes());
        const auto word = [&](unsigned row, unsigned half) {
            return simd::Address(b.argument(), sizeof(Words) * (2 * row + half));
        };
        Arithmetic alu = {op, bits, result_bits};
        for (int index = 0; index < ir::info(op).source_count; ++index) {
            const Value low = b.load(word(index, 0), simd::Load::Ordered);
            alu.sources[index].low = source_bits(index) == 1 ? b.ieq(low, b.imm(1)) : low;
            if (source_bits(index) == 64)
                alu.sources[index].high = b.load(word(index, 1), simd::Load::Ordered);
        }
        const Lanes result = emit_alu(b, alu);
        b.store(word(kResultRow, 0), result_bits == 1 ? b.shr(b.mask_to_vector(result.low), 31) : result.low);
        b.store(word(kResultRow, 1), result_bits == 64 ? result.high : b.imm(0));
        routine_ = compile_routine(b, "test");
    }

    unsigned source_bits(unsigned index) const {
        if (index > 0 && op_ == Op::bcsel)
            return result_bits_;
        return index > 0 && op_ >= Op::ishl && op_ <= Op::ushr ? 32 : bits_;
    }

    // The lanes take turns, so that operations across lanes show.
    uint64_t run(const Sources& sources) {
        lane_ = (lane_ + 1) % vector_lanes();
        for (size_t index = 0; index < sources.size(); ++index) {
            rows_[index][0][lane_] = sources[index];
            rows_[index][1][lane_] = sources[index] >> 32;
        }
        routine_->run(rows_);
        return uint64_t{rows_[kResultRow][1][lane_]} << 32 | rows_[kResultRow][0][lane_];
    }

private:
    using Words = uint32_t[simd::kMaxLanes];
    static constexpr unsigned kResultRow = 3;

    Op op_;
    unsigned bits_;
    unsigned result_bits_;
    unsigned lane_ = 0;
    Words rows_[kResultRow + 1][2] = {};
    Ref<Routine> routine_;
};

std::vector<unsigned> sizes_of(ValueKind kind) {
    switch (kind) {
    case ValueKind::Bool: return {1};
    case ValueKind::Float: return {16, 32, 64};
    case ValueKind::Any: return {1, 8, 16, 32, 64};
    default: return {8, 16, 32, 64};
    }
}

void expect_evaluator_bits(Op op, unsigned bits, unsigned result_bits) {
    const ir::OpInfo& info = ir::info(op);
    Kernel kernel(op, bits, result_bits);
    Dice dice(bits);
    for (int round = 0; round < 2000; ++round) {
        Sources sources{};
        for (int index = 0; index < info.source_count; ++index)
            sources[index] = info.source_kind == ValueKind::Float ? dice.float_bits(bits)
                                                                  : dice.integer(kernel.source_bits(index));
        const uint64_t expected = ir::evaluate(op, sources, bits, result_bits);
        const uint64_t actual = kernel.run(sources);
        const auto is_nan = [&](uint64_t result) {
            return info.result_kind == ValueKind::Float && std::isnan(ir::bits_to_float(result, result_bits));
        };
        if (actual != expected && !(is_nan(actual) && is_nan(expected))) {
            FAIL() << info.name << " from " << bits << " to " << result_bits << " bits: "
                   << strprintf("%#lx, %#lx, %#lx give %#lx, not %#lx", sources[0], sources[1], sources[2],
                                actual, expected);
        }
    }
}

TEST(GeneratedArithmetic, GivesTheEvaluatorsBitsAtEverySize) {
    for (unsigned index = 0; index < static_cast<unsigned>(Op::constant); ++index) {
        const auto op = static_cast<Op>(index);
        const ir::OpInfo& info = ir::info(op);
        if (info.algebra == ir::Algebra::Approximate)
            continue;
        for (unsigned bits : sizes_of(op == Op::bcsel ? ValueKind::Bool : info.source_kind)) {
            for (unsigned result_bits : sizes_of(info.result_kind)) {
                if (op == Op::bcsel || result_bits == ir::result_bit_size(op, bits, bits, result_bits))
                    expect_evaluator_bits(op, bits, result_bits);
            }
        }
    }
}

TEST(GeneratedArithmetic, ApproximationsAreWithinTheirBounds) {
    const struct {
        Op op;
        double lowest;
        double highest;
        double ulps;
        double absolute;
    } kBounds[] = {
        {Op::frsq, 1e-3, 1e3, 2, 0},     {Op::fexp2, -126, 127.9, 3, 0},    {Op::fexp2, -1, 1, 3, 0},
        {Op::flog2, 0.5, 2, 0, 0x1p-22}, {Op::flog2, 1e-9, 0.5, 2, 0},      {Op::flog2, 2, 64, 2, 0},
        {Op::fsin, -4, 4, 0, 0x1p-21},   {Op::fsin, -1e4, 1e4, 0, 0x1p-21}, {Op::fcos, -1e4, 1e4, 0, 0x1p-21},
        {Op::fpow, 0.01, 100, 32, 0},
    };
    constexpr int kSteps = 50000;
    constexpr float kPower = 2.2f;
    for (const auto& bound : kBounds) {
        Kernel kernel(bound.op, 32, 32);
        for (int step = 0; step <= kSteps; ++step) {
            const auto x = static_cast<float>(std::lerp(bound.lowest, bound.highest, 1.0 * step / kSteps));
            const double exact =
                std::bit_cast<double>(ir::evaluate(bound.op, Sources{f64(x), f64(kPower)}, 64, 64));
            const double allowed = bound.absolute + std::ldexp(bound.ulps, std::ilogb(exact + 1e-40) - 23);
            const double actual = ir::bits_to_float(kernel.run({f32(x), f32(kPower)}), 32);
            if (!(std::fabs(actual - exact) <= allowed))
                FAIL() << ir::info(bound.op).name << " of " << x << " is off by " << actual - exact
                       << ", past " << allowed;
        }
    }
}

TEST(GeneratedArithmetic, ApproximationsAreExactWhereShadersCountOnIt) {
    const std::tuple<Op, float, float> kCases[] = {
        {Op::fexp2, 0, 0},   {Op::fexp2, -3, 0}, {Op::fexp2, 200, 0}, {Op::fexp2, -INFINITY, 0},
        {Op::flog2, 1, 0},   {Op::flog2, 8, 0},  {Op::flog2, 0, 0},   {Op::flog2, INFINITY, 0},
        {Op::fpow, 0, 0.1f}, {Op::fpow, 0, 0},   {Op::fpow, 1, 500},  {Op::fpow, -2, 3},
        {Op::fsin, 0, 0},    {Op::fcos, 0, 0},   {Op::frsq, 4, 0},
    };
    for (const auto& [op, x, y] : kCases) {
        const Sources sources = {f32(x), f32(y)};
        EXPECT_EQ(Kernel(op, 32, 32).run(sources), ir::evaluate(op, sources, 32, 32))
            << ir::info(op).name << " " << x;
    }
}

} // namespace
} // namespace tepui::test
