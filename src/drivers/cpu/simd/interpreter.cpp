#include "drivers/cpu/simd/interpreter.h"

#include "drivers/cpu/simd/evaluate.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace tepui::cpu::simd {

namespace {

template <typename T>
uint64_t run_atomic(Op op, std::byte* address, T value, T expected) {
    const std::atomic_ref<T> target(*reinterpret_cast<T*>(address));
    if (op == Op::atomic_add)
        return target.fetch_add(value);
    if (op == Op::atomic_exchange)
        return target.exchange(value);
    target.compare_exchange_strong(expected, value);
    return expected;
}

std::byte* bytes_of(Lanes& lanes) {
    return reinterpret_cast<std::byte*>(lanes.data());
}

class Interpreter {
public:
    Interpreter(const Function& function, const void* argument, std::byte* frame)
        : function_(function), argument_(argument), frame_(frame), values_(function.instrs.size()) {
        for (Id id = 1; id < values_.size(); ++id)
            if (function[id].is_constant())
                values_[id] = function.constant_lanes(id);
    }

    void run() {
        for (BlockId id = 0;;) {
            const BasicBlock& block = function_.blocks[id];
            for (Id value : block.code)
                values_[value] = execute(function_[value]);
            const BlockId next = block.successors[block.condition && !scalar(block.condition)];
            if (next == kNoBlock)
                return;
            take_edge(id, function_.blocks[next]);
            id = next;
        }
    }

private:
    uint64_t scalar(Id id) const { return scalar_of(values_[id]); }

    std::byte* address(const Instr& instr) const {
        return reinterpret_cast<std::byte*>(scalar(instr.args[0]) + scalar(instr.args[1]) * instr.scale +
                                            instr.imm);
    }

    void take_edge(BlockId from, const BasicBlock& to) {
        const size_t edge = std::ranges::find(to.predecessors, from) - to.predecessors.begin();
        incoming_.clear();
        for (Id phi : to.phis)
            incoming_.push_back(values_[function_.inputs(phi)[edge]]);
        for (size_t i = 0; i < incoming_.size(); ++i)
            values_[to.phis[i]] = incoming_[i];
    }

    Lanes gather(const Instr& instr) const {
        const auto [base, offsets, mask, unused] = instr.args;
        Lanes result{};
        for (unsigned lane : SetBits(mask ? scalar(mask) : function_.full_mask())) {
            const uint64_t source = scalar(base) + sign_extend(values_[offsets][lane], 32);
            std::memcpy(&result[lane], reinterpret_cast<const void*>(source), kLaneBytes);
        }
        return result;
    }

    Lanes execute(const Instr& instr) {
        const auto [a, b, c, d] = instr.args;
        const size_t piece_offset = size_t{instr.piece} * instr.bytes;
        Lanes result{};
        switch (instr.op) {
        case Op::argument: return from_scalar(reinterpret_cast<uintptr_t>(argument_));
        case Op::frame: return from_scalar(reinterpret_cast<uintptr_t>(frame_ + instr.imm));
        case Op::gather: return gather(instr);
        case Op::load_scalar:
        case Op::load:
        case Op::load_piece:
            result = values_[c];
            std::memcpy(bytes_of(result) + piece_offset, address(instr), instr.bytes);
            break;
        case Op::load_splat:
            for (unsigned offset = 0; offset < function_.lanes * kLaneBytes; offset += instr.bytes)
                std::memcpy(bytes_of(result) + offset, address(instr), instr.bytes);
            break;
        case Op::store_scalar:
        case Op::store:
        case Op::store_piece:
            std::memcpy(address(instr), bytes_of(values_[c]) + piece_offset, instr.bytes);
            break;
        case Op::atomic_add:
        case Op::atomic_exchange:
        case Op::atomic_compare_exchange:
            if (instr.bytes == sizeof(uint32_t))
                return from_scalar(run_atomic<uint32_t>(instr.op, address(instr), scalar(c), scalar(d)));
            return from_scalar(run_atomic<uint64_t>(instr.op, address(instr), scalar(c), scalar(d)));
        case Op::fence: std::atomic_thread_fence(std::memory_order_seq_cst); break;
        case Op::call: reinterpret_cast<void (*)(uint64_t, uint64_t)>(scalar(a))(scalar(b), scalar(c)); break;
        default: return evaluate(instr, function_.lanes, values_[a], values_[b], values_[c]);
        }
        return result;
    }

    const Function& function_;
    const void* argument_;
    std::byte* frame_;
    // An absent operand reads the zeros at index 0.
    std::vector<Lanes> values_;
    std::vector<Lanes> incoming_;
};

} // namespace

void interpret(const Function& function, const void* argument, std::byte* frame) {
    Interpreter(function, argument, frame).run();
}

} // namespace tepui::cpu::simd
