#include "compiler/analysis/usage.h"

#include "compiler/ir/rewrite.h"

#include <algorithm>

namespace tepui::compiler {
namespace {

using namespace ir;

void add_components(std::vector<IoUsage>& list, const Immediates& imm, unsigned count) {
    for (unsigned lane = 0; lane < count; ++lane) {
        const auto component = static_cast<uint8_t>(imm.component + lane);
        list.push_back({imm.location, component, imm.blend_index, imm.interpolation, imm.sampling});
    }
}

uint32_t end_of_load(const Intrinsic& load) {
    const auto offset = constant_bits(load.source(1));
    if (!offset)
        return UINT32_MAX;
    return std::min<uint64_t>(*offset + load.components * load.bit_size / 8, UINT32_MAX);
}

void add_intrinsic(ShaderUsage& usage, const Intrinsic& instr) {
    const Immediates& imm = instr.imm;
    switch (instr.op) {
    case Op::load_input: add_components(usage.inputs, imm, instr.components); break;
    case Op::store_output: add_components(usage.outputs, imm, instr.source(0)->components); break;
    case Op::load_system_value: usage.system_values.set(imm.builtin); break;
    case Op::resource:
        usage.resources.push_back(
            {imm.resource, imm.set, imm.binding, imm.count, constant_bits(instr.source(0)).has_value()});
        break;
    case Op::load_memory:
        if (imm.mode == Mode::mem_push_const)
            usage.push_constant_bytes = std::max(usage.push_constant_bytes, end_of_load(instr));
        break;
    case Op::store_memory:
    case Op::atomic_memory:
        usage.writes_memory |= imm.mode == Mode::mem_ssbo || imm.mode == Mode::mem_global;
        break;
    case Op::terminate:
    case Op::demote: usage.discards = true; break;
    case Op::barrier: usage.has_workgroup_barrier |= imm.execution_scope == Scope::Workgroup; break;
    default: break;
    }
}

template <typename T, typename Equal>
void sort_unique(std::vector<T>& list, Equal equal) {
    std::sort(list.begin(), list.end());
    list.erase(std::unique(list.begin(), list.end(), equal), list.end());
}

unsigned component_mask(const std::vector<IoUsage>& list, uint32_t location, unsigned blend_index) {
    unsigned mask = 0;
    for (const IoUsage& entry : list) {
        if (entry.location == location && entry.blend_index == blend_index)
            mask |= 1u << entry.component;
    }
    return mask;
}

} // namespace

unsigned ShaderUsage::input_mask(uint32_t location) const {
    return component_mask(inputs, location, 0);
}

unsigned ShaderUsage::output_mask(uint32_t location, unsigned blend_index) const {
    return component_mask(outputs, location, blend_index);
}

ShaderUsage gather_usage(const Shader& shader) {
    ShaderUsage usage;
    for_each_instr(shader, [&](const Instr* instr) {
        if (const Intrinsic* intrinsic = instr->as<Intrinsic>())
            add_intrinsic(usage, *intrinsic);
        usage.writes_memory |= instr->op == Op::image_store || instr->op == Op::image_atomic;
        usage.uses_derivatives |= shader.stage == Stage::Fragment && instr->effect() == Effect::Convergent;
    });
    sort_unique(usage.inputs, std::equal_to());
    sort_unique(usage.outputs, std::equal_to());
    // An access with a varying index sorts first, and so is the one that stays.
    sort_unique(usage.resources, [](const ResourceUsage& a, const ResourceUsage& b) {
        return a.kind == b.kind && a.set == b.set && a.binding == b.binding && a.count == b.count;
    });
    return usage;
}

} // namespace tepui::compiler
