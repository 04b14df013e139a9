#pragma once

#include "drivers/cpu/x86/machine.h"
#include "util/hash.h"

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

namespace tepui::cpu::x86 {

// The state of select_instructions, whose parts are the files select_*.cpp.
class Selector {
public:
    explicit Selector(Program& program)
        : program_(program), function_(program.source), values_(function_.instrs.size()) {}

    void run();

private:
    using Id = simd::Id;
    using Op = simd::Op;
    using Source = simd::Instr;

    // Each emits the code for an instruction, and gives its value.
    Value select(const Source& source);
    Value select_scalar(const Source& source);
    Value select_vector(const Source& source);
    Value select_mask(const Source& source);
    Value select_memory(const Source& source);

    Value extract_lane(Value vector, unsigned lane);
    Value binary_scalar(Opcode op, const Source& source);
    Value shift_scalar(Opcode op, const Source& source);
    // Each sets the flags, and gives the condition under which the value is nonzero.
    Condition test(Id condition);
    Condition compare_scalars(const Source& source);
    Condition test_mask(const Source& source);

    Value shift_vector(Opcode by_lane, Opcode by_immediate, const Source& source);
    Value splat(Value scalar);
    Value widen_halves(Id lanes);
    Value blend(const Source& source);
    Value choose(const Source& source);
    Value compare_doubles(const Source& source);
    Value compare_vectors(const Source& source, bool invert);
    // A vector whose sign bits are the 8-lane mask.
    Value sign_bits(Id mask);

    // An instruction with the address of a memory access.
    Instr at(Opcode op, const Source& access);
    Instr at(Opcode op, Id base, Id index, unsigned scale, int64_t offset);
    bool is_scaling(Id id) const;
    Value load_splat(const Source& source);
    Value load_piece(const Source& source);
    Value store_piece(const Source& source);
    Value extract_quad(Value vector, unsigned quad);

    Value use(Id id) { return values_[id] || !id ? values_[id] : values_[id] = import_constant(id); }
    Value import_constant(Id id);
    Value constant(Bank bank, const simd::Lanes& lanes);
    Value vector_constant(std::span<const uint32_t> pattern);
    Value mask_constant(uint64_t bits);
    std::optional<uint64_t> bits(Id id) const;
    std::optional<int32_t> immediate(Id id) const;
    // The instruction, if it is in this block: one from elsewhere may have been hoisted, and stays there.
    const Source* local(Id id) const { return function_[id].block == block_ ? &function_[id] : nullptr; }
    Bank bank_of(simd::Type type) const;

    Value emit(Bank bank, Instr instr);
    Value emit_vector(const Instr& instr) { return emit(Bank::Vector, instr); }
    Value emit_scalar(const Instr& instr) { return emit(Bank::General, instr); }
    // For an instruction with no result.
    Value perform(const Instr& instr);

    enum class Extracted : uint8_t { Pair, Quad };

    Program& program_;
    const simd::Function& function_;
    BlockId block_ = 0;
    std::vector<Value> values_;
    std::array<std::unordered_map<simd::Lanes, Value, HashBytes>, kRegisterBanks> constants_;
    // The parts of vectors that this block has taken out, by their numbers.
    std::map<std::tuple<Value, Extracted, unsigned>, Value> extracted_;
};

} // namespace tepui::cpu::x86
