#include "drivers/cpu/simd/text.h"

#include "util/log.h"

#include <cinttypes>
#include <cstring>

namespace tepui::cpu::simd {

namespace {

class Printer {
public:
    explicit Printer(const Function& function) : function_(function), numbers_(function.instrs.size()) {
        uint32_t count = 0;
        for (const BasicBlock& block : function.blocks)
            for (const std::vector<Id>* list : {&block.phis, &block.code})
                for (Id id : *list)
                    if (info(function[id].op).result != 'N')
                        numbers_[id] = ++count;
    }

    std::string run() {
        text_ = strprintf("lanes %u frame %u\n", function_.lanes, function_.frame_bytes);
        for (BlockId id = 0; id < function_.blocks.size(); ++id)
            print_block(id);
        return std::move(text_);
    }

private:
    char letter(Id id) const { return kTypeLetters[static_cast<unsigned>(function_[id].type)]; }

    void print_operand(Id id) {
        const Instr& instr = function_[id];
        if (!id) {
            text_ += " _";
        } else if (instr.op == Op::constant) {
            text_ += strprintf(" %c:%" PRIx64, letter(id), instr.imm);
        } else if (instr.op == Op::pattern) {
            for (unsigned lane = 0; lane < function_.lanes; ++lane)
                text_ += strprintf(lane ? ",%x" : " v:%x", function_.patterns[instr.imm][lane]);
        } else {
            text_ += strprintf(" %c%u", letter(id), numbers_[id]);
        }
    }

    void print_attributes(const Instr& instr) {
        if (instr.imm)
            text_ += strprintf(" imm=%" PRId64, instr.imm);
        if (instr.has_address())
            text_ += strprintf(" scale=%u bytes=%u", instr.scale, instr.bytes);
        if (instr.piece)
            text_ += strprintf(" piece=%u", instr.piece);
        if (instr.load != Load::Ordered)
            (text_ += ' ') += kLoadNames[static_cast<unsigned>(instr.load)];
    }

    void print_instr(Id id) {
        const Instr& instr = function_[id];
        text_ += ' ';
        if (numbers_[id]) {
            print_operand(id);
            text_ += " =";
        }
        (text_ += ' ') += info(instr.op).name;
        if (instr.op == Op::phi) {
            for (Id input : function_.inputs(id))
                print_operand(input);
        } else {
            for (size_t i = 0; i < std::strlen(info(instr.op).operands); ++i)
                print_operand(instr.args[i]);
            print_attributes(instr);
        }
        text_ += '\n';
    }

    void print_block(BlockId id) {
        const BasicBlock& block = function_.blocks[id];
        text_ += strprintf("block b%u%s%s", id, block.cold ? " cold" : "", id ? " from" : "");
        for (BlockId predecessor : block.predecessors)
            text_ += strprintf(" b%u", predecessor);
        text_ += '\n';
        for (const std::vector<Id>* list : {&block.phis, &block.code})
            for (Id value : *list)
                print_instr(value);
        if (block.condition) {
            text_ += "  branch";
            print_operand(block.condition);
            text_ += strprintf(" b%u b%u\n", block.successors[0], block.successors[1]);
        } else {
            text_ += block.successors[0] == kNoBlock ? "  return\n"
                                                     : strprintf("  jump b%u\n", block.successors[0]);
        }
    }

    const Function& function_;
    std::vector<uint32_t> numbers_;
    std::string text_;
};

} // namespace

std::string print(const Function& function) {
    return Printer(function).run();
}

} // namespace tepui::cpu::simd
