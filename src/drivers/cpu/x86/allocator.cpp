#include "drivers/cpu/x86/allocator.h"

namespace tepui::cpu::x86 {

namespace {

// By bank. A load is a move from memory.
constexpr Opcode kMoves[] = {Opcode::mov, Opcode::vmovups, Opcode::kmovw};
constexpr Opcode kStores[] = {Opcode::store64, Opcode::vstore, Opcode::kstore};

constexpr unsigned bank_index(Register reg) {
    return (reg >= kFirstVector) + (reg >= kFirstMask);
}

// How often a block runs, as a rank.
uint32_t heat(const simd::BasicBlock& block) {
    return block.cold ? 0 : 1 + block.loop_depth;
}

} // namespace

void Allocator::RegisterFile::put(Register reg, Value value, bool is_clean) {
    holder[reg] = value;
    occupied |= only(reg);
    clean = is_clean ? clean | only(reg) : clean & ~only(reg);
}

Register Allocator::RegisterFile::find(Value value, RegisterSet among) const {
    for (unsigned reg : SetBits(occupied & among))
        if (holder[reg] == value)
            return reg;
    return kNoRegister;
}

Allocator::Allocator(const Program& program)
    : program_(program), blocks_(program.source.blocks), liveness_(program), values_(program.values.size()) {
    const RegisterSet general = low_bits(kFirstVector) & ~only(kStackPointer) & ~only(kFramePointer);
    // k0 cannot mask an instruction.
    const RegisterSet masks = low_bits(kRegisterCount) & ~low_bits(kFirstMask + 1);
    banks_ = {general, low_bits(program.is_wide() ? 32 : 16) << kFirstVector, masks};
    for (Value value = 0; value < values_.size(); ++value)
        values_[value].bank = program.values[value].bank;
}

Allocation Allocator::run() {
    group_phis();
    result_.blocks.resize(blocks_.size());
    result_.code.reserve(program_.code.size() + program_.code.size() / 2);
    exits_.reserve(blocks_.size());
    for (block_ = 0; block_ < blocks_.size(); ++block_)
        allocate_block();
    assign_slots();
    return std::move(result_);
}

void Allocator::group_phis() {
    for (BlockId id = 0; id < blocks_.size(); ++id)
        for (const Phi& phi : program_.blocks[id].phis.of(program_.phis)) {
            Value& group = values_[phi.def].group;
            group = group ? group : phi.def;
            for (Value input : std::span(&program_.phi_inputs[phi.inputs], blocks_[id].predecessors.size()))
                if (!values_[input].group && !is_constant(input))
                    values_[input].group = group;
        }
}

void Allocator::allocate_block() {
    now_ = liveness_.start_of(block_);
    if (block_ != 0)
        adopt(choose_entry());

    const uint32_t begin = result_.code.size();
    for (const Phi& phi : program_.blocks[block_].phis.of(program_.phis))
        if (in_register(phi.def))
            result_.code.push_back({.op = Opcode::phi, .d = values_[phi.def].reg, .def = phi.def});
    for (const Instr& instr : program_.blocks[block_].code.of(program_.code)) {
        ++now_;
        allocate(instr);
    }
    result_.blocks[block_].code = {begin, static_cast<uint32_t>(result_.code.size())};

    exits_.push_back(file_);
    for (BlockId successor : blocks_[block_].successors)
        if (successor <= block_)
            connect(block_, successor, loop_entries_[successor]);
}

void Allocator::adopt(const RegisterFile& file) {
    for (unsigned reg : SetBits(file_.occupied))
        values_[file_.holder[reg]].reg = kNoRegister;
    file_ = file;
    for (unsigned reg : SetBits(file_.occupied))
        values_[file_.holder[reg]].reg = reg;
}

void Allocator::assign(Register reg, Value value, bool clean) {
    file_.put(reg, value, clean);
    values_[value].reg = reg;
}

void Allocator::release(Value value) {
    file_.remove(values_[value].reg);
    values_[value].reg = kNoRegister;
}

void Allocator::evict(Register reg) {
    save(file_, reg, block_);
    release(file_.holder[reg]);
}

bool Allocator::is_clean(const RegisterFile& file, Register reg) const {
    return (file.clean & only(reg)) || values_[file.holder[reg]].stored_at_definition;
}

// Makes sure that the register's value is in its slot.
void Allocator::save(const RegisterFile& file, Register reg, BlockId block) {
    if (is_clean(file, reg))
        return;
    const Value value = file.holder[reg];
    if (heat(blocks_[block]) >= heat(blocks_[liveness_[value].block])) {
        values_[value].stored_at_definition = true;
        return;
    }
    result_.code.push_back(store_of(reg, value));
    result_.code.back().provisional = true;
}

Register Allocator::pick_free(RegisterSet free, Value value) const {
    const Register preferred = values_[values_[value].group].preferred;
    if (free & only(preferred))
        return preferred;
    for (const RegisterSet avoided : {phi_homes_, kCalleeSaved & ~result_.used})
        if (free & ~avoided)
            free &= ~avoided;
    return std::countr_zero(free);
}

Register Allocator::pick_register(Bank bank, Value value, RegisterSet locked) {
    const RegisterSet candidates = registers_of(bank) & ~locked;
    if (const RegisterSet free = candidates & ~file_.occupied) {
        const Register reg = pick_free(free, value);
        result_.used |= only(reg);
        return reg;
    }
    Register victim = kNoRegister;
    uint32_t farthest = 0;
    for (unsigned reg : SetBits(candidates)) {
        // A value that needs no store is the cheaper to lose.
        const uint32_t distance = liveness_.distance_to_use(file_.holder[reg], block_, now_)
                                  << is_clean(file_, reg);
        if (distance >= farthest) {
            farthest = distance;
            victim = reg;
        }
    }
    evict(victim);
    return victim;
}

// Makes the instruction's memory operand the value's slot, or its place in the pool.
void Allocator::point_at(Allocated& instr, Value value) {
    if (!is_constant(value)) {
        instr.place = Place::Slot;
        instr.slot = value;
        return;
    }
    if (values_[value].offset == kUnplaced) {
        values_[value].offset = static_cast<int32_t>(result_.pool.size() * program_.vector_bytes());
        result_.pool.push_back(program_.values[value].constant);
    }
    instr.place = Place::Pool;
    instr.offset += values_[value].offset;
}

void Allocator::emit_load(Register reg, Value value) {
    Allocated load{.op = kMoves[bank_index(reg)], .d = reg};
    const simd::Lanes* lanes =
        is_constant(value) ? &program_.constants[program_.values[value].constant] : nullptr;
    if (lanes && values_[value].bank == Bank::General) {
        load.op = Opcode::mov_imm;
        load.imm = static_cast<int64_t>(simd::scalar_of(*lanes));
    } else if (lanes && values_[value].bank == Bank::Vector && *lanes == simd::Lanes{}) {
        load.op = Opcode::vzero;
    } else {
        point_at(load, value);
    }
    result_.code.push_back(load);
    result_.used |= only(reg);
}

void Allocator::emit_move(Register to, Register from) {
    result_.code.push_back({.op = kMoves[bank_index(to)], .d = to, .rm = from});
    result_.used |= only(to);
}

Allocated Allocator::store_of(Register reg, Value value) const {
    return {.op = kStores[bank_index(reg)], .a = reg, .place = Place::Slot, .slot = value};
}

Allocation allocate_registers(const Program& program) {
    return Allocator(program).run();
}

} // namespace tepui::cpu::x86
