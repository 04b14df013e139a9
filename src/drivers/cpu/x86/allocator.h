#pragma once

#include "drivers/cpu/x86/allocation.h"
#include "drivers/cpu/x86/liveness.h"

#include <unordered_map>

namespace tepui::cpu::x86 {

// The state of allocate_registers, whose parts are allocator.cpp and the files allocate_*.cpp.
//
// It walks the blocks in order, and when it runs out of registers takes the one whose value is needed last.
// A live value that is in no register is in its slot, or is a constant. A value that is evicted on a path as
// hot as its definition is stored once, at the definition; otherwise it is stored where it is evicted.
class Allocator {
public:
    explicit Allocator(const Program& program);

    Allocation run();

private:
    struct RegisterFile {
        std::array<Value, kRegisterCount> holder{};
        RegisterSet occupied = 0;
        // Those whose values are also in their slots.
        RegisterSet clean = 0;

        void put(Register reg, Value value, bool is_clean);
        void remove(Register reg) { occupied &= ~only(reg); }
        Register find(Value value, RegisterSet among) const;
    };

    struct ValueState {
        Bank bank = Bank::General;
        Register reg = kNoRegister;
        // The register that the group last had; only its leader's is used.
        Register preferred = kNoRegister;
        bool stored_at_definition = false;
        // Values that phis join are a group, and try to share a register.
        Value group = 0;
        // In the pool for a constant, or else from the frame pointer.
        int32_t offset = kUnplaced;
        // While a loop's registers are chosen: what having one would save.
        uint32_t benefit = 0;
    };
    static constexpr int32_t kUnplaced = INT32_MIN;

    // One assignment of an edge's parallel move: a value to a register, or to a phi's slot.
    struct Move {
        Value value;
        Register from;
        Register to;
        Value phi = 0;
    };

    // allocator.cpp: the registers at the current position.
    void group_phis();
    void allocate_block();
    void adopt(const RegisterFile& file);
    void assign(Register reg, Value value, bool clean);
    void release(Value value);
    void evict(Register reg);
    void save(const RegisterFile& file, Register reg, BlockId block);
    bool is_clean(const RegisterFile& file, Register reg) const;
    Register pick_register(Bank bank, Value value, RegisterSet locked);
    Register pick_free(RegisterSet free, Value value) const;
    RegisterSet registers_of(Bank bank) const { return banks_[static_cast<unsigned>(bank)]; }
    RegisterSet registers_for(Value value) const { return registers_of(values_[value].bank); }
    bool is_constant(Value value) const {
        return value < program_.values.size() && program_.values[value].is_constant;
    }
    bool in_register(Value value) const { return values_[value].reg != kNoRegister; }
    bool dies(Value value) const { return liveness_[value].end <= now_; }
    void point_at(Allocated& instr, Value value);
    void emit_load(Register reg, Value value);
    void emit_move(Register to, Register from);
    Allocated store_of(Register reg, Value value) const;

    // allocate_instr.cpp
    void allocate(Instr instr);
    void arrange_operands(Instr& instr) const;
    void arrange_fused(Instr& instr) const;
    bool can_fold(const Instr& instr) const;
    Register fetch(Value value, RegisterSet& locked);
    Register place_result(const Instr& instr, Allocated& out, RegisterSet locked, bool tied_was_loaded);
    void release_dead(const Instr& instr);

    // allocate_join.cpp: the registers at the start of a block.
    RegisterFile choose_entry();
    BlockId main_predecessor() const;
    bool is_live_into(Value value, BlockId block) const;
    void merge_predecessors(RegisterFile& entry, BlockId main) const;
    void choose_loop_residents(RegisterFile& entry, std::vector<Value>& missing);
    std::vector<Value> rank_loop_inputs();
    void place_phis(RegisterFile& entry, BlockId main);

    // allocate_edge.cpp
    void connect(BlockId from, BlockId to, const RegisterFile& entry);
    void write_phi_slots(RegisterSet occupied, Position position);
    void copy_slot(Value to, Value from, RegisterSet occupied, Position position);
    void shuffle_registers();
    void emit_swap(Register a, Register b);
    Value add_temporary_slot(Bank bank, Position position);

    // allocate_slots.cpp
    void assign_slots();
    Range finish_code(Range range, std::vector<Allocated>& code) const;

    const Program& program_;
    const std::vector<simd::BasicBlock>& blocks_;
    Liveness liveness_;
    std::array<RegisterSet, kRegisterBanks> banks_;
    // The program's values, then temporary slots.
    std::vector<ValueState> values_;
    std::vector<Position> temporary_positions_;
    // For each block; entries only for loop headers.
    std::vector<RegisterFile> exits_;
    std::unordered_map<BlockId, RegisterFile> loop_entries_;
    std::vector<Move> moves_;
    Allocation result_;

    RegisterFile file_;
    BlockId block_ = 0;
    Position now_ = 0;
    // Where the current loop's phis live, which other values avoid.
    RegisterSet phi_homes_ = 0;
};

} // namespace tepui::cpu::x86
