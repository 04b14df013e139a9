#include "drivers/cpu/geometry/positions_first.h"

namespace tepui::cpu {

namespace {

// In vector instructions.
constexpr unsigned kSecondLoopCost = 24;
constexpr unsigned kImageCost = 60;
constexpr unsigned kApproximationCost = 12;
constexpr unsigned kMoveCost = 5;
// Half of a closed mesh faces away, and vertices are skipped a vector at a time.
constexpr unsigned kSurvivingPercent = 60;

struct Role {
    bool per_vertex = false;
    bool for_position = false;
    bool for_varyings = false;
};

unsigned cost_of(const ir::Instr& instr) {
    if (instr.as<ir::ImageOp>())
        return kImageCost;
    if (instr.op == ir::Op::load_input || instr.op == ir::Op::store_output || instr.op == ir::Op::load_memory)
        return kMoveCost;
    return ir::info(instr.op).algebra == ir::Algebra::Approximate ? kApproximationCost : 1;
}

} // namespace

bool gains_from_positions_first(const ir::Shader& shader, const compiler::ShaderUsage& usage) {
    if (usage.writes_memory)
        return false;
    std::vector<Role> roles(shader.value_count);
    for (const ir::Instr* instr : shader.entry->body) {
        // Both parts would keep all branches and loops.
        if (instr->as<ir::Construct>())
            return false;
        Role& role = roles[instr->id];
        role.per_vertex = instr->op == ir::Op::load_input || instr->op == ir::Op::load_system_value;
        for (unsigned source = 0; source < instr->source_count; ++source)
            role.per_vertex |= roles[instr->source(source)->id].per_vertex;
    }

    unsigned whole = 0;
    unsigned positions = 0;
    unsigned varyings = 0;
    for (const ir::Instr* instr = shader.entry->body.last; instr; instr = instr->previous) {
        Role& role = roles[instr->id];
        if (instr->op == ir::Op::store_output) {
            role.for_varyings = instr->as<ir::Intrinsic>()->imm.location < ir::kGenericLocations;
            role.for_position = !role.for_varyings;
        }
        for (unsigned source = 0; source < instr->source_count; ++source) {
            roles[instr->source(source)->id].for_position |= role.for_position;
            roles[instr->source(source)->id].for_varyings |= role.for_varyings;
        }
        const unsigned cost = role.per_vertex ? cost_of(*instr) : 0;
        whole += cost;
        positions += role.for_position ? cost : 0;
        varyings += role.for_varyings ? cost : 0;
    }
    return positions + varyings * kSurvivingPercent / 100 + kSecondLoopCost < whole;
}

} // namespace tepui::cpu
