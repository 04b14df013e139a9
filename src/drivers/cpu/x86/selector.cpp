#include "drivers/cpu/x86/selector.h"

#include <utility>

namespace tepui::cpu::x86 {

using simd::Type;

void Selector::run() {
    program_.code.reserve(function_.instrs.size());
    for (block_ = 0; block_ < function_.blocks.size(); ++block_) {
        const simd::BasicBlock& source = function_.blocks[block_];
        Block& block = program_.blocks[block_];
        extracted_.clear();
        block.code.begin = program_.code.size();
        for (Id phi : source.phis)
            values_[phi] = program_.add_value(bank_of(function_[phi].type));
        for (Id id : source.code)
            values_[id] = select(function_[id]);
        if (source.condition)
            block.condition = test(source.condition);
        block.code.end = program_.code.size();
    }

    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
        program_.blocks[id].phis.begin = program_.phis.size();
        for (Id phi : function_.blocks[id].phis) {
            program_.phis.push_back({values_[phi], static_cast<uint32_t>(program_.phi_inputs.size())});
            for (Id input : function_.inputs(phi))
                program_.phi_inputs.push_back(use(input));
        }
        program_.blocks[id].phis.end = program_.phis.size();
    }
}

Value Selector::select(const Source& source) {
    if (source.kind() == simd::OpKind::Reads || source.kind() == simd::OpKind::Writes)
        return select_memory(source);
    if (source.type == Type::Scalar)
        return select_scalar(source);
    return source.type == Type::Vector ? select_vector(source) : select_mask(source);
}

Bank Selector::bank_of(Type type) const {
    if (type == Type::Mask)
        return program_.mask_bank();
    return type == Type::Vector ? Bank::Vector : Bank::General;
}

Value Selector::import_constant(Id id) {
    const Source& source = function_[id];
    if (source.type == Type::Mask)
        return mask_constant(source.imm);
    return constant(bank_of(source.type), function_.constant_lanes(id));
}

Value Selector::constant(Bank bank, const simd::Lanes& lanes) {
    Value& value = constants_[static_cast<unsigned>(bank)][lanes];
    if (!value) {
        value = program_.add_value(bank);
        program_.values[value].is_constant = true;
        program_.values[value].constant = program_.constants.size();
        program_.constants.push_back(lanes);
    }
    return value;
}

Value Selector::vector_constant(std::span<const uint32_t> pattern) {
    simd::Lanes lanes{};
    for (unsigned i = 0; i < function_.lanes; ++i)
        lanes[i] = pattern[i % pattern.size()];
    return constant(Bank::Vector, lanes);
}

Value Selector::mask_constant(uint64_t bits) {
    if (program_.is_wide())
        return constant(Bank::Mask, simd::from_scalar(bits));
    simd::Lanes lanes{};
    for (unsigned lane : SetBits(bits))
        lanes[lane] = ~0u;
    return constant(Bank::Vector, lanes);
}

std::optional<uint64_t> Selector::bits(Id id) const {
    if (!id || function_[id].op != Op::constant)
        return std::nullopt;
    return function_[id].imm;
}

std::optional<int32_t> Selector::immediate(Id id) const {
    if (!bits(id) || !std::in_range<int32_t>(function_[id].imm))
        return std::nullopt;
    return static_cast<int32_t>(function_[id].imm);
}

Value Selector::emit(Bank bank, Instr instr) {
    instr.def = program_.add_value(bank);
    program_.code.push_back(instr);
    return instr.def;
}

Value Selector::perform(const Instr& instr) {
    program_.code.push_back(instr);
    return 0;
}

Program select_instructions(const simd::Function& function) {
    Program program(function);
    Selector(program).run();
    return program;
}

} // namespace tepui::cpu::x86
