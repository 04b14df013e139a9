#include "drivers/cpu/x86/compile.h"

#include "drivers/cpu/x86/encoder.h"
#include "util/log.h"

#include <cstring>

namespace tepui::cpu::x86 {

namespace {

constexpr size_t kLoopAlignment = 32;

// Writes the usual blocks in order, then the cold ones, then the edges whose moves could not be in line.
class Layout {
public:
    Layout(const Program& program, const Allocation& allocation, Encoder& encoder)
        : program_(program), blocks_(program.source.blocks), allocation_(allocation), encoder_(encoder),
          offsets_(blocks_.size()) {}

    void write() {
        std::vector<BlockId> order;
        for (const bool cold : {false, true})
            for (BlockId id = 0; id < blocks_.size(); ++id)
                if (blocks_[id].cold == cold)
                    order.push_back(id);
        order.push_back(kNoBlock);

        encoder_.enter(allocation_.used);
        for (size_t i = 0; order[i] != kNoBlock; ++i)
            write_block(order[i], order[i + 1]);
        for (const Detour& detour : detours_) {
            encoder_.patch_jump(detour.jump, encoder_.offset());
            write_edge(detour.from, detour.successor, kNoBlock);
        }
        for (const Jump& jump : jumps_)
            encoder_.patch_jump(jump.end, offsets_[jump.target]);
    }

private:
    struct Jump {
        size_t end;
        BlockId target;
    };
    struct Detour {
        size_t jump;
        BlockId from;
        unsigned successor;
    };

    std::span<const Allocated> moves(BlockId from, unsigned successor) const {
        return allocation_.blocks[from].edges[successor].of(allocation_.code);
    }

    void write_block(BlockId id, BlockId next) {
        const simd::BasicBlock& block = blocks_[id];
        if (block.is_loop_header() && !block.cold)
            encoder_.align(kLoopAlignment);
        offsets_[id] = encoder_.offset();
        encoder_.encode(allocation_.blocks[id].code.of(allocation_.code));
        if (block.successors[0] == kNoBlock)
            return encoder_.leave();
        if (!block.condition)
            return write_edge(id, 0, next);

        const unsigned in_line = urgency(id, 1, next) >= urgency(id, 0, next);
        const unsigned taken = !in_line;
        const Condition condition = program_.blocks[id].condition;
        encoder_.jump(taken == 0 ? condition : !condition);
        if (moves(id, taken).empty())
            jumps_.push_back({encoder_.offset(), block.successors[taken]});
        else
            detours_.push_back({encoder_.offset(), id, taken});
        write_edge(id, in_line, next);
    }

    // How much a branch's edge gains from coming straight after it.
    unsigned urgency(BlockId from, unsigned successor, BlockId next) const {
        const BlockId target = blocks_[from].successors[successor];
        const bool has_moves = !moves(from, successor).empty();
        if (target <= from)
            return has_moves ? 4 : 0;
        return target == next ? 3 : 1 + has_moves;
    }

    void write_edge(BlockId from, unsigned successor, BlockId next) {
        encoder_.encode(moves(from, successor));
        const BlockId target = blocks_[from].successors[successor];
        if (target != next) {
            encoder_.jump(std::nullopt);
            jumps_.push_back({encoder_.offset(), target});
        }
    }

    const Program& program_;
    const std::vector<simd::BasicBlock>& blocks_;
    const Allocation& allocation_;
    Encoder& encoder_;
    std::vector<size_t> offsets_;
    std::vector<Jump> jumps_;
    std::vector<Detour> detours_;
};

} // namespace

MachineCode compile(const simd::Function& function) {
    Program program = select_instructions(function);
    fold_loads_and_sweep(program);
    const Allocation allocation = allocate_registers(program);

    MachineCode code;
    code.entry = allocation.pool.size() * program.vector_bytes();
    code.spill_bytes = align_up(allocation.spill_bytes, simd::kFrameAlignment);
    // A block adds at most padding and two edges' jumps, and the routine its entry.
    const size_t calls = allocation.code.size() + 2 * program.blocks.size() + 1;
    const size_t capacity = code.entry + calls * Encoder::kMaxBytesPerCall;
    const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(capacity);
    for (size_t i = 0; i < allocation.pool.size(); ++i)
        std::memcpy(&buffer[i * program.vector_bytes()], &program.constants[allocation.pool[i]],
                    program.vector_bytes());

    Encoder encoder({buffer.get(), capacity}, code.entry, function.lanes);
    Layout(program, allocation, encoder).write();
    code.bytes.assign(buffer.get(), buffer.get() + encoder.offset());
    return code;
}

} // namespace tepui::cpu::x86
