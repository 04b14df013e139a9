// Checks register allocation at both widths on any CPU. The program and its allocation follow one random path
// with tokens for values, and each instruction must read the same tokens in both.

#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/x86/allocation.h"
#include "drivers/cpu/x86/liveness.h"
#include "simd/random_program.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace tepui::cpu::x86 {
namespace {

using Token = uint64_t;

Token mix(Token token) {
    return std::rotl(token * 0x9e3779b97f4a7c15, 29);
}

// A scalar is its own token, and so is a vector of zeros.
Token token_of(const simd::Lanes& lanes) {
    Token rest = 0;
    for (size_t i = 2; i < lanes.size(); ++i)
        rest = mix(rest + lanes[i]);
    return simd::scalar_of(lanes) + rest;
}

// Operands may be exchanged, so a trace holds each instruction's sum of them.
struct SsaWalk {
    explicit SsaWalk(const Program& source) : program(source), tokens(source.values.size()) {
        for (Value value = 0; value < tokens.size(); ++value)
            if (program.values[value].is_constant)
                tokens[value] = token_of(program.constants[program.values[value].constant]);
    }

    void run(BlockId block) {
        for (const Instr& instr : program.blocks[block].code.of(program.code)) {
            Token sum = 0;
            for (Value operand : instr.operands())
                sum += tokens[operand];
            trace.push_back(sum);
            if (instr.def)
                tokens[instr.def] = mix(trace.size());
        }
    }

    void take_edge(BlockId from, BlockId to) {
        const std::vector<Token> before = tokens;
        for (const Phi& phi : program.blocks[to].phis.of(program.phis))
            tokens[phi.def] = before[program.phi_inputs[phi.inputs + edge_index(program, from, to)]];
    }

    const Program& program;
    std::vector<Token> tokens;
    std::vector<Token> trace;
};

struct RegisterWalk {
    static bool is_spill(const Allocated& instr) {
        return instr.place == Place::Address && instr.base == kFramePointer && instr.offset < 0;
    }

    Token read_rm(const Allocated& instr) {
        if (instr.place == Place::Pool)
            return token_of(program.constants[allocation.pool[instr.offset / program.vector_bytes()]]);
        if (is_spill(instr))
            return slots.at(instr.offset);
        return instr.place == Place::Address ? registers[instr.base] + registers[instr.index]
                                             : registers[instr.rm];
    }

    // Whether it was one of the allocator's own instructions.
    bool run_inserted(const Allocated& instr) {
        if (instr.def || (instr.d == kNoRegister && !(is_spill(instr) && has(instr.op, trait::Writes))))
            return false;
        if (instr.d == kNoRegister)
            slots[instr.offset] = registers[instr.a];
        else if (instr.op == Opcode::xchg)
            std::swap(registers[instr.d], registers[instr.rm]);
        else if (instr.op == Opcode::mov_imm)
            registers[instr.d] = instr.imm;
        else
            registers[instr.d] = registers[instr.a] ^ read_rm(instr);
        return true;
    }

    void run(Range range) {
        for (const Allocated& instr : range.of(allocation.code)) {
            if (run_inserted(instr))
                continue;
            const Token first = registers[has(instr.op, trait::Tied) ? instr.d : instr.a];
            if (instr.temporary != kNoRegister)
                registers[instr.temporary] = registers[instr.d] = 1;
            trace.push_back(first + registers[instr.c] + read_rm(instr));
            if (instr.def)
                registers[instr.d] = mix(trace.size());
            if (has(instr.op, trait::Calls))
                for (unsigned reg : SetBits(low_bits(kRegisterCount) & ~kCalleeSaved))
                    registers[reg] = 1;
        }
    }

    const Program& program;
    const Allocation& allocation;
    std::array<Token, kNoRegister + 1> registers{};
    std::map<int32_t, Token> slots{{INT32_MIN, 1}};
    std::vector<Token> trace;
};

TEST(X86Allocation, EveryOperandGetsItsValue) {
    for (uint32_t seed = 0; seed < 400; ++seed) {
        simd::Builder b(seed % 4 ? 16 : 8);
        simd::build_random_program(b, seed, 30 << seed % 5);
        simd::Function& function = b.finish();
        simd::optimize(function);
        Program program = select_instructions(function);
        fold_loads_and_sweep(program);
        const Allocation allocation = allocate_registers(program);

        SsaWalk expected(program);
        RegisterWalk actual{program, allocation};
        std::minstd_rand random(seed + 1);
        for (BlockId block = 0, steps = 0; block != kNoBlock && steps < 1000; ++steps) {
            expected.run(block);
            actual.run(allocation.blocks[block].code);
            const unsigned successor = function.blocks[block].condition && random() / 16 % 2;
            const BlockId next = function.blocks[block].successors[successor];
            if (next != kNoBlock)
                expected.take_edge(block, next);
            actual.run(allocation.blocks[block].edges[successor]);
            block = next;
        }
        ASSERT_TRUE(actual.trace == expected.trace) << "program " << seed;
    }
}

} // namespace
} // namespace tepui::cpu::x86
