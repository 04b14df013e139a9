// Generated memory accesses that random shaders cannot make, since the IR leaves their results open or they
// need an address.
#include "compiler/ir/text.h"
#include "ir/random/run.h"
#include "util/log.h"

#include <gtest/gtest.h>

namespace tepui::test {
namespace {

constexpr uint32_t kInvocations = 12;

// Runs lowered statements that define %result from %index, and gives each invocation's.
std::vector<uint32_t> run(const std::string& statements, unsigned lanes) {
    Program program;
    std::string error;
    program.shader = ir::parse(strprintf(R"(shader compute workgroup_x=%u shared_size=16 scratch_size=16
        constant_data 7, 0, 0, 0, 7, 0, 0, 0
        entry @main {
          %%index = load_system_value builtin=LocalInvocationIndex; %%own = ishl %%index, 2
          %s
          %%words = resource 0 resource=StorageBuffer binding=%u count=1
          store_memory %%words, %%own, %%result mode=mem_ssbo
        })",
                                         kInvocations, statements.c_str(), kWords),
                               error);
    EXPECT_EQ(error, "");
    program.constants = program.shader->constant_data;
    std::vector<uint32_t> results(kInvocations);
    program.buffers[kWords].resize(kInvocations * sizeof(uint32_t));
    const Outcome outcome =
        run_generated_code(program, *program.shader, lanes,
                           lanes == cpu::vector_lanes() ? cpu::default_engine() : cpu::Engine::Interpreter);
    EXPECT_EQ(outcome.error, "");
    std::memcpy(results.data(), outcome.buffers[kWords].data(), program.buffers[kWords].size());
    return results;
}

TEST(GeneratedMemory, WildOffsetsStayInsideMemoryOfAFixedSize) {
    const char* const kOffsets[] = {
        "%offset = constant 0x7ffffff0",
        "%offset = imul %index, 0x15555554",
        "%id = load_system_value builtin=WorkgroupId; %step = ishl %id, 2; %offset = iadd %step, -8",
        "%few = umin %index, 5; %scaled = ishl %few, 30; %offset = iadd %scaled, 4",
        "%few = iand %index, 1; %scaled = ishl %few, 2; %offset = iadd %scaled, -4",
    };
    for (const std::string mode : {"mem_push_const", "mem_constant", "mem_shared", "function_temp"}) {
        const bool is_writable = mode == "mem_shared" || mode == "function_temp";
        for (std::string statements : kOffsets) {
            if (is_writable)
                statements += "; store_memory 0, %offset, 7 mode=" + mode;
            statements += "; %result = load_memory 0, %offset mode=" + mode;
            for (unsigned lanes : {8, 16}) {
                for (uint32_t result : run(statements, lanes))
                    EXPECT_EQ(result, 7u) << statements;
            }
        }
    }
}

TEST(GeneratedMemory, OnlyRunningLanesFollowADeviceAddress) {
    std::array<uint32_t, 2> words = {100, 0};
    const std::string statements = strprintf(R"(
        %%is_odd = iand %%index, 1; %%has_address = ine %%is_odd, 0
        %%valid:64 = constant %zu; %%null:64 = constant 0
        %%address = bcsel %%has_address, %%valid, %%null
        %%result = if %%has_address {
          %%old = atomic_memory %%address, 4, 1 mode=mem_global
          %%word = load_memory %%address, 0 mode=mem_global
          yield %%word
        } else { yield 5 })",
                                             reinterpret_cast<uintptr_t>(words.data()));
    const std::vector<uint32_t> results = run(statements, cpu::vector_lanes());
    for (uint32_t index = 0; index < kInvocations; ++index)
        EXPECT_EQ(results[index], index % 2 ? 100u : 5u);
    EXPECT_EQ(words[1], kWorkgroups * kInvocations / 2);
}

} // namespace
} // namespace tepui::test
