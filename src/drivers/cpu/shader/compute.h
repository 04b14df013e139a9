#pragma once

#include "drivers/cpu/shader/translate.h"

namespace tepui::cpu {

// The argument of a compute routine, which runs `count` workgroups along x, starting at `first`.
struct ComputeJob {
    const Bindings* bindings;
    std::array<uint32_t, 3> workgroup_count;
    std::array<uint32_t, 3> first;
    uint32_t count;
};

// Shared memory and the state of waiting invocations live in the routine's frame.
void build_compute_routine(simd::Builder& b, const ir::Shader& shader, const ShaderEnvironment& environment,
                           unsigned abreast = 1);

// How many workgroups can share each vector, so that its lanes lie along x although one workgroup is
// narrower. It is 1 if the invocations could tell.
unsigned most_workgroups_abreast(const ir::Shader& shader, unsigned lanes);

} // namespace tepui::cpu
