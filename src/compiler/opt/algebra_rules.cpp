#include "compiler/opt/algebra_rules.h"

#include "compiler/opt/exactness.h"

#include <bit>
#include <cmath>

namespace tepui::compiler::algebra {
namespace {

using namespace ir;
using enum Accuracy;

// Squaring this often is still quicker than a logarithm and an exponential, and as accurate.
constexpr double kMaxExpandedPower = 256;

bool is_power_of_two(const Instr&, uint64_t k) {
    return std::has_single_bit(k);
}

bool has_normal_reciprocal(const Instr& root, uint64_t k) {
    const double largest = root.bit_size == 16 ? 0x1p14 : 0x1p126;
    const double size = std::fabs(bits_to_float(k, root.bit_size));
    return size >= 1 / largest && size <= largest;
}

bool has_exact_reciprocal(const Instr& root, uint64_t k) {
    int exponent = 0;
    return has_normal_reciprocal(root, k) &&
           std::fabs(std::frexp(bits_to_float(k, root.bit_size), &exponent)) == 0.5;
}

bool may_use_reciprocal(const Instr& root, uint64_t k) {
    return root.bit_size <= 32 && has_normal_reciprocal(root, k) && !is_rounded_to_whole(&root);
}

template <int Remainder>
bool is_small_power(const Instr& root, uint64_t k) {
    const double power = bits_to_float(k, root.bit_size);
    return power >= 2 && power <= kMaxExpandedPower && std::fmod(power, 2) == Remainder;
}

// Rules for one opcode stand together. Sources of a commutative opcode match in either order. No chain of
// rules may lead back to its start.
// clang-format off
constexpr Rule kRules[] = {
    {Exact,   "fneg(fneg(a))",             "a"},
    {Inexact, "fneg(fsub(a, b))",          "fsub(b, a)"},
    {Exact,   "fneg(fmul(a, k))",          "fmul(a, fneg(k))"},

    {Exact,   "fabs(fneg(a))",             "fabs(a)"},
    {Exact,   "fabs(fabs(a))",             "fabs(a)"},
    {Exact,   "fabs(fsat(a))",             "fsat(a)"},
    {Exact,   "fabs(fmax(a, 0.0))",        "fmax(a, 0.0)"},
    {Inexact, "fabs(fmax(0.0, a))",        "fmax(0.0, a)"},
    {Inexact, "fabs(fmul(a, a))",          "fmul(a, a)"},

    {Exact,   "fsat(fsat(a))",             "fsat(a)"},
    {Exact,   "fsat(b2f(a))",              "b2f(a)"},
    {Exact,   "fsat(fmax(a, 0.0))",        "fsat(a)"},

    {Exact,   "ffloor(ffloor(a))",         "ffloor(a)"},

    {Inexact, "fexp2(flog2(a))",           "a"},
    {Inexact, "flog2(fexp2(a))",           "a"},

    {Exact,   "fpow(a, 0.0)",              "1.0"},
    {Inexact, "fpow(a, 1.0)",              "fabs(a)"},
    {Inexact, "fpow(a, 0.5)",              "fsqrt(fabs(a))"},
    {Inexact, "fpow(a, -0.5)",             "frsq(fabs(a))"},
    {Inexact, "fpow(a, -1.0)",             "fdiv(1.0, fabs(a))"},
    {Inexact, "fpow(a, k)",                "fpow(fmul(a, a), fmul(k, 0.5))", is_small_power<0>},
    {Inexact, "fpow(a, k)",                "fmul(fabs(a), fpow(a, fsub(k, 1.0)))", is_small_power<1>},
    {Inexact, "fpow(k, a)",                "fexp2(fmul(a, flog2(fabs(k))))", has_normal_reciprocal},

    {Inexact, "fadd(a, 0.0)",              "a"},
    {Exact,   "fadd(a, fneg(b))",          "fsub(a, b)"},
    {Inexact, "fadd(fadd(a, k), m)",       "fadd(a, fadd(k, m))"},

    {Inexact, "fsub(0.0, a)",              "fneg(a)"},
    {Exact,   "fsub(a, 0.0)",              "a"},
    {Exact,   "fsub(a, k)",                "fadd(a, fneg(k))"},
    {Exact,   "fsub(a, fneg(b))",          "fadd(a, b)"},
    {Inexact, "fsub(a, a)",                "0.0"},
    {Exact,   "fsub(a, ffloor(a))",        "ffract(a)"},
    {Inexact, "fsub(a, fsub(a, b))",       "b"},
    {Exact,   "fsub(1.0, b2f(a))",         "b2f(inot(a))"},

    {Exact,   "fmul(a, 1.0)",              "a"},
    {Exact,   "fmul(a, -1.0)",             "fneg(a)"},
    {Inexact, "fmul(a, 0.0)",              "0.0"},
    {Exact,   "fmul(fneg(a), fneg(b))",    "fmul(a, b)"},
    {Exact,   "fmul(fneg(a), k)",          "fmul(a, fneg(k))"},
    {Exact,   "fmul(fabs(a), fabs(a))",    "fmul(a, a)"},
    {Inexact, "fmul(fmul(a, k), m)",       "fmul(a, fmul(k, m))"},
    {Exact,   "fmul(b2f(a), b2f(b))",      "b2f(iand(a, b))"},
    {Inexact, "fmul(fsqrt(a), fsqrt(a))",  "fabs(a)"},

    {Exact,   "fdiv(a, k)",                "fmul(a, fdiv(1.0, k))", has_exact_reciprocal},
    {Inexact, "fdiv(a, k)",                "fmul(a, fdiv(1.0, k))", may_use_reciprocal},
    {Inexact, "fdiv(1.0, fsqrt(a))",       "frsq(a)"},
    {Inexact, "fdiv(0.0, a)",              "0.0"},

    {Exact,   "fmin(a, a)",                "a"},
    {Exact,   "fmin(fmax(a, 0.0), 1.0)",   "fsat(a)"},
    {Inexact, "fmin(fmax(0.0, a), 1.0)",   "fsat(a)"},
    {Inexact, "fmin(1.0, fmax(a, 0.0))",   "fsat(a)"},
    {Inexact, "fmin(1.0, fmax(0.0, a))",   "fsat(a)"},
    {Exact,   "fmin(b2f(a), b2f(b))",      "b2f(iand(a, b))"},
    {Exact,   "fmin(fsat(a), 1.0)",        "fsat(a)"},

    {Exact,   "fmax(a, a)",                "a"},
    {Inexact, "fmax(fabs(a), 0.0)",        "fabs(a)"},
    {Inexact, "fmax(fmin(a, 1.0), 0.0)",   "fsat(a)"},
    {Inexact, "fmax(0.0, fmin(a, 1.0))",   "fsat(a)"},
    {Inexact, "fmax(0.0, fmin(1.0, a))",   "fsat(a)"},
    {Exact,   "fmax(b2f(a), b2f(b))",      "b2f(ior(a, b))"},
    {Exact,   "fmax(fsat(a), 0.0)",        "fsat(a)"},

    {Inexact, "ffma(a, 0.0, b)",           "b"},
    {Exact,   "ffma(a, 1.0, b)",           "fadd(a, b)"},
    {Inexact, "ffma(a, b, 0.0)",           "fmul(a, b)"},

    {Exact,   "feq(b2f(a), 0.0)",          "inot(a)"},
    {Exact,   "feq(b2f(a), 1.0)",          "a"},
    {Exact,   "fne(b2f(a), 0.0)",          "a"},
    {Exact,   "flt(0.0, b2f(a))",          "a"},
    {Exact,   "flt(0.5, b2f(a))",          "a"},
    {Exact,   "flt(fneg(a), k)",           "flt(fneg(k), a)"},
    {Exact,   "fge(fneg(a), k)",           "fge(fneg(k), a)"},

    {Exact,   "ieq(a, a)",                 "-1"},
    {Exact,   "ieq(b2i(a), 0)",            "inot(a)"},
    {Exact,   "ieq(b2i(a), 1)",            "a"},
    {Exact,   "ine(a, a)",                 "0"},
    {Exact,   "ine(b2i(a), 0)",            "a"},
    {Exact,   "ilt(a, a)",                 "0"},
    {Exact,   "ige(a, a)",                 "-1"},
    {Exact,   "ult(a, 0)",                 "0"},
    {Exact,   "uge(a, 0)",                 "-1"},

    {Exact,   "ineg(ineg(a))",             "a"},
    {Exact,   "iabs(ineg(a))",             "iabs(a)"},

    {Exact,   "iadd(a, 0)",                "a"},
    {Exact,   "iadd(a, ineg(b))",          "isub(a, b)"},
    {Exact,   "iadd(iadd(a, k), m)",       "iadd(a, iadd(k, m))"},

    {Exact,   "isub(a, a)",                "0"},
    {Exact,   "isub(0, a)",                "ineg(a)"},
    {Exact,   "isub(a, k)",                "iadd(a, ineg(k))"},
    {Exact,   "isub(a, ineg(b))",          "iadd(a, b)"},

    {Exact,   "imul(a, 0)",                "0"},
    {Exact,   "imul(a, -1)",               "ineg(a)"},
    {Exact,   "imul(imul(a, k), m)",       "imul(a, imul(k, m))"},
    {Exact,   "imul(iadd(a, k), m)",       "iadd(imul(a, m), imul(k, m))"},
    {Exact,   "imul(a, k)",                "ishl(a, find_lsb(k))", is_power_of_two},

    {Exact,   "idiv(a, 1)",                "a"},
    {Exact,   "irem(a, 1)",                "0"},
    {Exact,   "udiv(a, k)",                "ushr(a, find_lsb(k))", is_power_of_two},
    {Exact,   "umod(a, k)",                "iand(a, isub(k, 1))", is_power_of_two},

    {Exact,   "imin(a, a)",                "a"},
    {Exact,   "imax(a, a)",                "a"},
    {Exact,   "umin(a, a)",                "a"},
    {Exact,   "umin(a, 0)",                "0"},
    {Exact,   "umax(a, a)",                "a"},
    {Exact,   "umax(a, 0)",                "a"},

    {Exact,   "inot(inot(a))",             "a"},
    {Exact,   "inot(feq(a, b))",           "fne(a, b)"},
    {Exact,   "inot(fne(a, b))",           "feq(a, b)"},
    {Exact,   "inot(ieq(a, b))",           "ine(a, b)"},
    {Exact,   "inot(ine(a, b))",           "ieq(a, b)"},
    {Exact,   "inot(ilt(a, b))",           "ige(a, b)"},
    {Exact,   "inot(ige(a, b))",           "ilt(a, b)"},
    {Exact,   "inot(ult(a, b))",           "uge(a, b)"},
    {Exact,   "inot(uge(a, b))",           "ult(a, b)"},

    {Exact,   "iand(a, a)",                "a"},
    {Exact,   "iand(a, 0)",                "0"},
    {Exact,   "iand(a, -1)",               "a"},
    {Exact,   "iand(a, inot(a))",          "0"},
    {Exact,   "iand(iand(a, k), m)",       "iand(a, iand(k, m))"},

    {Exact,   "ior(a, a)",                 "a"},
    {Exact,   "ior(a, 0)",                 "a"},
    {Exact,   "ior(a, -1)",                "-1"},
    {Exact,   "ior(a, inot(a))",           "-1"},

    {Exact,   "ixor(a, a)",                "0"},
    {Exact,   "ixor(a, 0)",                "a"},
    {Exact,   "ixor(a, -1)",               "inot(a)"},

    {Exact,   "ishl(a, 0)",                "a"},
    {Exact,   "ishr(a, 0)",                "a"},
    {Exact,   "ushr(a, 0)",                "a"},

    {Exact,   "bcsel(-1, a, b)",           "a"},
    {Exact,   "bcsel(0, a, b)",            "b"},
    {Exact,   "bcsel(a, b, b)",            "b"},
    {Exact,   "bcsel(inot(a), b, c)",      "bcsel(a, c, b)"},
    {Exact,   "bcsel(a, bcsel(a, b, d), c)", "bcsel(a, b, c)"},
    {Exact,   "bcsel(a, b, bcsel(a, d, c))", "bcsel(a, b, c)"},
    {Exact,   "bcsel(a, true, b)",         "ior(a, b)"},
    {Exact,   "bcsel(a, false, b)",        "iand(inot(a), b)"},
    {Exact,   "bcsel(a, b, true)",         "ior(inot(a), b)"},
    {Exact,   "bcsel(a, b, false)",        "iand(a, b)"},
    {Exact,   "bcsel(flt(a, b), a, b)",    "fmin(a, b)"},
    {Exact,   "bcsel(flt(b, a), a, b)",    "fmax(a, b)"},

    {Exact,   "f2i(b2f(a))",               "b2i(a)"},
    {Exact,   "f2i(ftrunc(a))",            "f2i(a)"},
    {Exact,   "i2f(b2i(a))",               "b2f(a)"},
    {Exact,   "u2f(b2i(a))",               "b2f(a)"},
};
// clang-format on

struct Range {
    uint16_t first = 0;
    uint16_t count = 0;
};

constexpr auto kRanges = [] {
    std::array<Range, static_cast<size_t>(Op::constant)> ranges{};
    for (uint16_t index = 0; index < std::size(kRules); ++index) {
        Range& range = ranges[static_cast<size_t>(kRules[index].pattern.root()->op)];
        if (range.count == 0)
            range.first = index;
        if (range.first + range.count++ != index)
            throw "rules for one opcode must stand together";
    }
    return ranges;
}();

} // namespace

std::span<const Rule> rules_for(Op op) {
    const Range& range = kRanges[static_cast<size_t>(op)];
    return {kRules + range.first, range.count};
}

} // namespace tepui::compiler::algebra
