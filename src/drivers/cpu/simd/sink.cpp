#include "drivers/cpu/simd/optimize.h"

#include <utility>

namespace tepui::cpu::simd {

namespace {

// Whether making the value later frees a register in between, and costs little latency at its use.
bool is_cheap(const Instr& instr) {
    switch (instr.op) {
    case Op::frame:
    case Op::lane:
    case Op::load_scalar:
    case Op::load:
    case Op::load_splat:
    case Op::quad_swizzle:
    case Op::splat:
    case Op::mask_not:
    case Op::mask_to_vector: return instr.is_pure();
    default: return false;
    }
}

class Sinker {
public:
    explicit Sinker(Function& function)
        : function_(function), live_(function.instrs.size()), home_(function.instrs.size(), kNoBlock),
          waiting_(function.instrs.size()), arrivals_(function.blocks.size()) {}

    void run() {
        mark_live();
        for (BasicBlock& block : function_.blocks) {
            std::erase_if(block.phis, [&](Id phi) { return !live_[phi]; });
            for (Id phi : block.phis)
                for (size_t i = 0; i < block.predecessors.size(); ++i)
                    note_use(function_.inputs(phi)[i], block.predecessors[i]);
        }
        for (BlockId id = function_.blocks.size(); id-- > 0;)
            choose_blocks(id);
        for (BlockId id = 0; id < function_.blocks.size(); ++id)
            order_block(id);
    }

private:
    void mark_live() {
        std::vector<Id> work;
        const auto mark = [&](Id id) {
            if (id && !std::exchange(live_[id], true))
                work.push_back(id);
        };
        for (const BasicBlock& block : function_.blocks) {
            mark(block.condition);
            for (Id id : block.code)
                if (function_[id].kind() == OpKind::Writes || function_[id].op == Op::argument)
                    mark(id);
        }
        while (!work.empty()) {
            const Id id = work.back();
            work.pop_back();
            for (Id operand : function_[id].op == Op::phi ? function_.inputs(id) : function_[id].args)
                mark(operand);
        }
    }

    void note_use(Id value, BlockId block) {
        if (value && home_[value] != block && !function_[value].is_constant())
            home_[value] = home_[value] == kNoBlock ? block : function_.common_dominator(home_[value], block);
    }

    // The latest block that dominates every use, if the move is worth it and does not enter a loop.
    BlockId destination(Id id) const {
        const Instr& instr = function_[id];
        BlockId target = home_[id];
        if (!instr.is_pure() || target == instr.block)
            return instr.block;
        const std::vector<BasicBlock>& blocks = function_.blocks;
        while (blocks[target].loop != kNoBlock && blocks[target].loop > instr.block)
            target = blocks[blocks[target].loop].dominator;
        const bool leaves_hot_code = blocks[target].cold && !blocks[instr.block].cold;
        return leaves_hot_code || is_cheap(instr) ? target : instr.block;
    }

    // Users come before their operands here, so whole expressions move.
    void choose_blocks(BlockId id) {
        BasicBlock& block = function_.blocks[id];
        note_use(block.condition, id);
        for (size_t i = block.code.size(); i-- > 0;) {
            const Id value = block.code[i];
            if (!live_[value])
                continue;
            Instr& instr = function_[value];
            instr.block = destination(value);
            if (instr.block != id)
                arrivals_[instr.block].push_back(value);
            for (Id arg : instr.args)
                note_use(arg, instr.block);
        }
    }

    void order_block(BlockId id) {
        std::vector<Id>& code = function_.blocks[id].code;
        std::vector<Id> order(arrivals_[id].rbegin(), arrivals_[id].rend());
        for (Id value : code)
            if (live_[value] && function_[value].block == id)
                order.push_back(value);
        code.clear();
        for (Id value : order) {
            if (can_wait(value))
                waiting_[value] = true;
            else
                place(value, code);
        }
        for (Id value : order)
            if (waiting_[value])
                place(value, code);
    }

    // Chains of waiting values are kept short, which bounds the recursion of `place`.
    bool can_wait(Id value) const {
        const Instr& instr = function_[value];
        for (Id arg : instr.args)
            if (waiting_[arg] && function_[arg].op != Op::lane && function_[arg].op != Op::frame)
                return false;
        return is_cheap(instr);
    }

    void place(Id value, std::vector<Id>& code) {
        waiting_[value] = false;
        for (Id arg : function_[value].args)
            if (waiting_[arg])
                place(arg, code);
        code.push_back(value);
    }

    Function& function_;
    std::vector<uint8_t> live_;
    // The latest block that dominates the uses seen so far.
    std::vector<BlockId> home_;
    std::vector<uint8_t> waiting_;
    // What moves into each block, last first.
    std::vector<std::vector<Id>> arrivals_;
};

} // namespace

void sink_and_sweep(Function& function) {
    Sinker(function).run();
}

} // namespace tepui::cpu::simd
