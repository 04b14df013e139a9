// The builder's folding, the optimiser and the text form.

#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/simd/text.h"
#include "simd/random_program.h"

#include <gtest/gtest.h>

#include <random>

namespace tepui::cpu::simd {
namespace {

std::string optimized(std::string_view text) {
    std::string error;
    std::optional<Function> function = parse(text, error);
    if (!function)
        return error;
    optimize(*function);
    return "\n" + print(*function);
}

TEST(SimdBuilder, FoldsAndMerges) {
    Builder b(8);
    const Value x = b.load(b.argument(), Load::Constant);
    const Value y = b.load({b.argument(), 32}, Load::Constant);
    const Value less = b.flt(x, y);
    EXPECT_EQ(b.fmul(b.imm_float(1.5f), b.imm_float(4)), b.imm_float(6));
    EXPECT_EQ(b.fadd(x, y), b.fadd(y, x));
    EXPECT_EQ(b.load({b.s_add(b.argument(), b.scalar(8)), 24}, Load::Constant), y);
    EXPECT_NE(b.load(b.argument(), Load::Ordered), b.load(b.argument(), Load::Ordered));
    EXPECT_EQ(b.iadd(b.iadd(x, b.imm(1)), b.imm(-1)), x);
    EXPECT_EQ(b.select(b.mask_not(less), x, y), b.select(less, y, x));
    EXPECT_EQ(b.fma(b.fneg(x), y, x), b.fnma(x, y, x));
    // These would change -0, and infinities.
    EXPECT_NE(b.fadd(x, b.imm_float(0)), x);
    EXPECT_FALSE(b.is_constant(b.fmul(x, b.imm_float(0))));
}

TEST(SimdBuilder, ConstantBranchesLeaveOneBlock) {
    Builder b(8);
    const Variable result = b.variable(b.scalar(1));
    b.if_else(
        b.any(b.mask(false)), [&] { b.set(result, b.scalar(2)); }, [&] { b.set(result, b.scalar(3)); });
    EXPECT_EQ(b.get(result), b.scalar(3));
    EXPECT_EQ(b.finish().blocks.size(), 1u);
}

TEST(SimdOptimizer, HoistsWhatIsSafeAndNotCold) {
    EXPECT_EQ(optimized(R"(
lanes 8 frame 0
block b0
  s1 = argument
  jump b1
block b1 from b0 b4
  s2 = load_scalar s1 _ scale=1 bytes=4
  branch s2 b2 b3
block b2 from b1
  v3 = load_splat s1 _ imm=4 scale=1 bytes=4 invariant
  v4 = fsqrt v3
  v5 = load s1 _ imm=8 scale=1 bytes=32 constant
  v6 = fadd v4 v5
  store s1 _ v6 scale=1 bytes=32
  jump b4
block b3 cold from b1
  v7 = splat s1
  store s1 _ v7 scale=1 bytes=32
  jump b4
block b4 from b2 b3
  branch s2 b1 b5
block b5 from b4
  return
)"),
              R"(
lanes 8 frame 0
block b0
  s1 = argument
  v2 = load_splat s1 _ imm=4 scale=1 bytes=4 invariant
  v3 = fsqrt v2
  jump b1
block b1 from b0 b4
  s4 = load_scalar s1 _ scale=1 bytes=4
  branch s4 b2 b3
block b2 from b1
  v5 = load s1 _ imm=8 scale=1 bytes=32 constant
  v6 = fadd v3 v5
  store s1 _ v6 scale=1 bytes=32
  jump b4
block b3 cold from b1
  v7 = splat s1
  store s1 _ v7 scale=1 bytes=32
  jump b4
block b4 from b2 b3
  branch s4 b1 b5
block b5 from b4
  return
)");
}

TEST(SimdOptimizer, DropsTrivialPhisAndDeadCyclesAndSinksIntoColdCode) {
    EXPECT_EQ(optimized(R"(
lanes 8 frame 0
block b0
  s1 = argument
  s2 = s_mul s1 s1
  jump b1
block b1 from b0 b1
  s3 = phi s:6 s3
  s4 = phi s:0 s5
  s5 = s_add s4 s:1
  s6 = s_mul s3 s:7
  s7 = atomic_add s1 _ s6 scale=1 bytes=4
  branch s7 b1 b2
block b2 from b1
  branch s1 b3 b4
block b3 cold from b2
  store_scalar s1 _ s2 scale=1 bytes=8
  jump b4
block b4 from b2 b3
  return
)"),
              R"(
lanes 8 frame 0
block b0
  s1 = argument
  jump b1
block b1 from b0 b1
  s2 = atomic_add s1 _ s:2a scale=1 bytes=4
  branch s2 b1 b2
block b2 from b1
  branch s1 b3 b4
block b3 cold from b2
  s3 = s_mul s1 s1
  store_scalar s1 _ s3 scale=1 bytes=8
  jump b4
block b4 from b2 b3
  return
)");
}

TEST(SimdText, NamesWhatIsWrong) {
    const std::string start = "lanes 8 frame 0\r\nblock b0\r\n s1 = argument\r\n";
    EXPECT_EQ(optimized(start + "v2 = wobble s1"), "line 4: expected an operation, not 'wobble'");
    EXPECT_EQ(optimized(start + "v2 = fsqrt s1\nreturn"), "fsqrt in b0 has wrong operands");
    EXPECT_EQ(optimized(start + "v2 = fsqrt v2\nreturn"),
              "fsqrt in b0 has an operand that does not dominate it");
}

TEST(SimdText, RoundTripsAndSurvivesDamage) {
    std::minstd_rand random;
    for (uint32_t seed = 0; seed < 100; ++seed) {
        Builder b(4 << seed % 3);
        build_random_program(b, seed, 60);
        const std::string text = print(b.finish());
        std::string error;
        const std::optional<Function> parsed = parse(text, error);
        ASSERT_TRUE(parsed) << error;
        ASSERT_EQ(print(*parsed), text);
        for (unsigned attempt = 0; attempt < 20; ++attempt) {
            std::string damaged = text;
            damaged[random() % text.size()] = text[random() % text.size()];
            const bool accepted = parse(damaged, error).has_value();
            ASSERT_EQ(accepted, error.empty());
        }
    }
}

} // namespace
} // namespace tepui::cpu::simd
