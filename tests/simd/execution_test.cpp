// Machine code, and optimised code, against the interpreter running the program as it was written.

#include "drivers/cpu/routine.h"
#include "drivers/cpu/simd/halve.h"
#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/simd/text.h"
#include "drivers/cpu/simd/validate.h"
#include "simd/random_program.h"

#include <gtest/gtest.h>

#include <cstring>

namespace tepui::cpu::simd {
namespace {

struct Target {
    unsigned lanes;
    Engine engine;
    bool halved = false;
};

class Execution : public testing::TestWithParam<Target> {
protected:
    void SetUp() override {
        const std::string missing = missing_for(GetParam().engine, GetParam().lanes >> GetParam().halved);
        if (!missing.empty())
            GTEST_SKIP() << "missing: " << missing;
    }

    // LLVM takes about this much longer to compile.
    static unsigned scaled(unsigned work) { return GetParam().engine == Engine::Llvm ? work / 10 : work; }

    static Ref<Routine> make(FunctionRef<void(Builder&)> build, Engine engine, bool optimised) {
        Builder b(GetParam().lanes, optimised);
        build(b);
        Function& function = b.finish();
        EXPECT_EQ(validate(function), "");
        if (optimised)
            optimize(function);
        if (GetParam().halved && engine == Engine::MachineCode)
            function = halve(function);
        EXPECT_EQ(validate(function), "");
        const Ref<Routine> routine = make_routine(function, engine, "test");
        EXPECT_EQ(routine->listing().starts_with("lanes"), engine == Engine::Interpreter);
        return routine;
    }

    static void compare(FunctionRef<void(Builder&)> build, uint32_t first_seed, unsigned runs) {
        const Ref<Routine> reference = make(build, Engine::Interpreter, false);
        for (const bool optimised : {false, true}) {
            const Ref<Routine> routine = make(build, GetParam().engine, optimised);
            for (uint32_t seed = first_seed; seed < first_seed + runs; ++seed) {
                TestMemory expected(seed);
                TestMemory actual = expected;
                reference->run(&expected);
                routine->run(&actual);
                ASSERT_TRUE(actual == expected)
                    << (optimised ? "optimised" : "as written") << ", data " << seed;
            }
        }
    }
};

Value load_operand(Builder& b, Type type, unsigned offset) {
    const Address address(b.argument(), offset);
    if (type == Type::Scalar)
        return b.load_scalar(address, offset % 3 ? 8 : 4, Load::Constant);
    const Value vector = b.load(address, Load::Constant);
    // One mask in four is full or empty.
    return type == Type::Vector ? vector
                                : b.sign_mask(offset % 7 < 2 ? b.splat(b.first_lane(vector)) : vector);
}

Value constant_operand(Builder& b, Type type, uint32_t bits) {
    if (type == Type::Vector)
        return b.imm(bits);
    const Value scalar = b.scalar(static_cast<int32_t>(bits));
    return type == Type::Mask ? b.bits_to_mask(scalar) : scalar;
}

// Applies the operation to each mix of loaded, repeated and constant operands.
void build_opcode_test(Builder& b, Op op) {
    constexpr uint32_t kConstants[] = {0, 1, 8, 32, 0x3f800000, 0x80000000, 0xffffffff};
    unsigned output = 0;
    const auto store = [&](Value value) {
        const Address address(b.argument(), offsetof(TestMemory, output) + 64 * output++);
        if (b.type(value) == Type::Scalar)
            b.store_scalar(address, 8, value);
        else
            b.store(address, b.type(value) == Type::Mask ? b.mask_to_vector(value) : value);
    };
    const size_t count = std::strlen(info(op).operands);
    const auto type = [&](size_t i) { return type_named(info(op).operands[i]); };
    const auto loaded = [&](unsigned stride) {
        std::array<Value, 3> operands;
        for (size_t i = 0; i < count; ++i)
            operands[i] = load_operand(b, type(i), 64 * (output + stride * i));
        return operands;
    };
    store(apply_with_one_nan(b, op, loaded(0)));
    for (size_t position = 0; position < count; ++position) {
        for (const uint32_t bits : kConstants) {
            store(apply_with_one_nan(b, op, loaded(5)));
            std::array<Value, 3> operands = loaded(7);
            operands[position] = constant_operand(b, type(position), bits);
            store(apply_with_one_nan(b, op, operands));
        }
    }
}

TEST_P(Execution, EveryOpcodeOnEdgeValues) {
    for (unsigned index = 0; index < kPlainOpCount; ++index) {
        const auto op = static_cast<Op>(index);
        SCOPED_TRACE(info(op).name);
        compare([&](Builder& b) { build_opcode_test(b, op); }, 0, 20);
    }
}

// The exact sum is just short of halfway between two floats, and a double would round it to halfway.
TEST_P(Execution, AFusedMultiplyAddRoundsOnce) {
    const auto build = [](Builder& b) {
        const auto operand = [&](int index) {
            return b.load_splat({b.argument(), 4 * index}, 4, Load::Ordered);
        };
        b.store_scalar(b.argument(), 4, b.first_lane(b.fma(operand(0), operand(1), operand(2))));
    };
    const Ref<Routine> routine = make(build, GetParam().engine, true);
    for (const float sign : {1.0f, -1.0f}) {
        float operands[] = {sign * 0x1.000002p-24f, 0x1.fffffcp-1f, sign * 0x1.000002p0f};
        routine->run(operands);
        EXPECT_EQ(operands[0], sign * 0x1.000002p0f);
    }
}

TEST_P(Execution, RandomPrograms) {
    // --gtest_repeat goes on to new programs.
    static uint32_t seed = 0;
    for (unsigned count = 0; count < scaled(400) && !HasFailure(); ++count, ++seed) {
        SCOPED_TRACE(testing::Message() << "program " << seed);
        compare([&](Builder& b) { build_random_program(b, seed, 20 << seed % 6); }, seed, 3);
    }
}

TEST_P(Execution, AVeryLongProgram) {
    compare([](Builder& b) { build_random_program(b, 5, scaled(30000)); }, 0, 1);
}

TEST_P(Execution, AFrameLargerThanAnyStack) {
    constexpr uint32_t kBytes = 64 << 20;
    const auto build = [](Builder& b) {
        const Value frame = b.frame(kBytes);
        b.store_scalar({frame, 0}, 4, b.scalar(3));
        b.store_scalar({frame, kBytes - 4}, 4, b.scalar(4));
        const Value first = b.load_scalar({frame, 0}, 4, Load::Ordered);
        b.store_scalar(b.argument(), 4, b.s_mul(first, b.load_scalar({frame, kBytes - 4}, 4, Load::Ordered)));
    };
    uint32_t product = 0;
    make(build, GetParam().engine, true)->run(&product);
    EXPECT_EQ(product, 12u);
}

TEST_P(Execution, MaskedLanesAndGuardedLoadsReadNothing) {
    const auto build = [](Builder& b) {
        const Value null = b.load_scalar(b.argument(), 8, Load::Invariant);
        const Variable sum = b.variable(b.imm(7));
        const Variable left = b.variable(b.scalar(3));
        b.do_while([&] {
            b.if_(null, [&] { b.set(sum, b.load(null, Load::Constant)); });
            b.set(sum,
                  b.iadd(b.get(sum), b.gather(null, b.lane_index(), b.bits_to_mask(null), Load::Constant)));
            b.set(left, b.s_sub(b.get(left), b.scalar(1)));
            return b.get(left);
        });
        b.store_scalar(b.argument(), 8, b.first_lane(b.get(sum)));
    };
    uint64_t word = 0;
    make(build, GetParam().engine, true)->run(&word);
    EXPECT_EQ(word, 7u);
}

std::string target_name(const testing::TestParamInfo<Target>& target) {
    if (target.param.halved)
        return "Halved16";
    constexpr const char* kEngines[] = {"Native", "Llvm", "Interpreted"};
    return kEngines[static_cast<unsigned>(target.param.engine)] + std::to_string(target.param.lanes);
}

INSTANTIATE_TEST_SUITE_P(Simd, Execution,
                         testing::Values(Target{8, Engine::MachineCode}, Target{16, Engine::MachineCode},
                                         Target{16, Engine::MachineCode, true}, Target{8, Engine::Llvm},
                                         Target{16, Engine::Llvm}, Target{16, Engine::Interpreter}),
                         target_name);

} // namespace
} // namespace tepui::cpu::simd
