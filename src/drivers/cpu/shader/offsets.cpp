#include "drivers/cpu/shader/offsets.h"

#include "compiler/ir/builder.h"

#include <algorithm>

namespace tepui::cpu::translation {

namespace {

using ir::Op;

// Enough for a member of an array of arrays of structs.
constexpr unsigned kSearchDepth = 8;

std::optional<uint64_t> constant_operand(const ir::Instr* instr) {
    return ir::is_alu(instr->op) && instr->source_count == 2 ? ir::constant_bits(instr->source(1))
                                                             : std::nullopt;
}

// The constant that the instruction multiplies by, or else 0.
uint32_t factor_of(const ir::Instr* instr) {
    const std::optional<uint64_t> operand = constant_operand(instr);
    if (operand && instr->op == Op::ishl)
        return 1u << (*operand % 32);
    return operand && instr->op == Op::imul ? *operand : 0;
}

// Past UINT32_MAX if the arithmetic may wrap.
uint64_t search_bound(const ir::Instr* value, unsigned depth) {
    if (const ir::Constant* constant = value->as<ir::Constant>())
        return constant->bits[0];
    const auto bound = [&](unsigned index) -> uint64_t {
        return depth ? std::min<uint64_t>(search_bound(value->source(index), depth - 1), UINT32_MAX)
                     : UINT32_MAX;
    };
    if (const uint32_t factor = factor_of(value))
        return bound(0) * factor;
    switch (value->op) {
    case Op::iadd: return bound(0) + bound(1);
    case Op::iand:
    case Op::umin: return std::min(bound(0), bound(1));
    default: return UINT32_MAX;
    }
}

} // namespace

Sum split_constant(const ir::Instr* offset) {
    const std::optional<uint64_t> addend = offset->op == Op::iadd ? constant_operand(offset) : std::nullopt;
    return addend ? Sum{offset->source(0), static_cast<uint32_t>(*addend)} : Sum{offset, 0};
}

uint32_t upper_bound(const ir::Instr* offset) {
    return std::min<uint64_t>(search_bound(offset, kSearchDepth), UINT32_MAX);
}

uint32_t known_stride(const ir::Instr* offset) {
    return std::max(factor_of(split_constant(offset).term), 1u);
}

} // namespace tepui::cpu::translation
