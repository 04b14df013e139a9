#include "drivers/cpu/program/width.h"

#include "compiler/ir/combine.h"
#include "drivers/cpu/routine.h"

namespace tepui::cpu {

namespace {

// Beyond this, twice the code costs more in compile time and in the instruction cache than it gains.
constexpr unsigned kLargestWideShader = 1500;

bool is_about_subgroup(const ir::Instr& instr) {
    using enum ir::Builtin;
    constexpr Flags<ir::Builtin, uint64_t> kBuiltins{SubgroupSize, SubgroupInvocation, SubgroupId,
                                                     SubgroupCount};
    const ir::Intrinsic* intrinsic = instr.as<ir::Intrinsic>();
    return ir::is_subgroup_op(instr.op) ||
           (instr.op == ir::Op::load_system_value && kBuiltins.has(intrinsic->imm.builtin)) ||
           (instr.op == ir::Op::barrier && intrinsic->imm.execution_scope == ir::Scope::Subgroup);
}

} // namespace

unsigned choose_lanes(const ir::Shader& shader, unsigned subgroup_size) {
    unsigned size = 0;
    bool reads_images = false;
    bool sees_subgroup = false;
    ir::for_each_instr(shader.entry->body, [&](const ir::Instr* instr) {
        size += !instr->as<ir::Constant>() && !instr->as<ir::Swizzle>();
        reads_images |= instr->as<ir::ImageOp>() && instr->components;
        sees_subgroup |= is_about_subgroup(*instr);
    });
    if (sees_subgroup && subgroup_size)
        return subgroup_size;
    const bool fills_vector =
        shader.stage != ir::Stage::Compute || shader.info.workgroup_invocations() >= simd::kMaxLanes;
    return reads_images && size <= kLargestWideShader && fills_vector && !sees_subgroup ? simd::kMaxLanes
                                                                                        : vector_lanes();
}

} // namespace tepui::cpu
