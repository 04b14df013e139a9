#include "drivers/cpu/simd/validate.h"

#include "util/log.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace tepui::cpu::simd {

namespace {

bool has_valid_sizes(const Function& function, const Instr& instr) {
    const auto power_of_two_in = [](unsigned value, unsigned low, unsigned high) {
        return std::has_single_bit(value) && value >= low && value <= high;
    };
    const bool needs_address = std::string_view(info(instr.op).operands).starts_with("Ss");
    if (needs_address && !(power_of_two_in(instr.scale, 1, 8) && std::in_range<int32_t>(instr.imm)))
        return false;
    const unsigned vector_bytes = function.lanes * kLaneBytes;
    switch (instr.op) {
    case Op::load_scalar:
    case Op::store_scalar: return power_of_two_in(instr.bytes, 1, 8);
    case Op::load:
    case Op::store: return instr.bytes == vector_bytes;
    case Op::load_splat:
    case Op::load_piece:
    case Op::store_piece:
        return power_of_two_in(instr.bytes, kLaneBytes, kQuadBytes) &&
               instr.piece * instr.bytes < vector_bytes;
    case Op::atomic_add:
    case Op::atomic_exchange:
    case Op::atomic_compare_exchange: return power_of_two_in(instr.bytes, 4, 8);
    case Op::lane: return instr.imm >= 0 && instr.imm < function.lanes;
    default: return !instr.has_address();
    }
}

class Validator {
public:
    explicit Validator(const Function& function) : function_(function), defined_(function.instrs.size()) {}

    std::string run() {
        for (BlockId id = 0; id < function_.blocks.size() && error_.empty(); ++id)
            check_edges(id);
        for (BlockId id = 0; id < function_.blocks.size() && error_.empty(); ++id)
            check_code(id);
        for (BlockId id = 0; id < function_.blocks.size() && error_.empty(); ++id)
            for (Id phi : function_.blocks[id].phis)
                check_phi(phi);
        return error_;
    }

private:
    void require(bool holds, const char* what, uint32_t which) {
        if (!holds && error_.empty())
            error_ = strprintf("%s%u", what, which);
    }

    void require_of(Id value, bool holds, const char* what) {
        if (!holds && error_.empty())
            error_ = strprintf("%s in b%u %s", info(function_[value].op).name, function_[value].block, what);
    }

    bool is_available(Id value, BlockId block) const {
        if (!value || value >= defined_.size())
            return false;
        const Instr& instr = function_[value];
        return instr.is_constant() || (defined_[value] && function_.dominates(instr.block, block));
    }

    void check_edges(BlockId id) {
        const BasicBlock& block = function_.blocks[id];
        require(block.predecessors.empty() == (id == 0), "wrong predecessors for b", id);
        require((block.successors[1] != kNoBlock) == (block.condition != 0),
                "a branch needs two targets in b", id);
        for (BlockId target : block.successors)
            if (target != kNoBlock)
                require(target < function_.blocks.size() &&
                            std::ranges::count(function_.blocks[target].predecessors, id) == 1,
                        "an edge is not listed once at its target, from b", id);
        for (BlockId source : block.predecessors)
            require(std::ranges::count(function_.blocks[source].successors, id) == 1,
                    "a false predecessor of b", id);
        if (block.loop != kNoBlock)
            require(function_.dominates(block.loop, id), "a loop is entered past its header, at b", id);
        if (block.is_loop_header())
            require(id > 0 && block.predecessors[0] + 1 == id && block.predecessors[1] >= id &&
                        !function_.blocks[id - 1].condition,
                    "no preheader before b", id);
    }

    void check_code(BlockId id) {
        const BasicBlock& block = function_.blocks[id];
        for (Id phi : block.phis) {
            require_of(phi, function_[phi].op == Op::phi && function_[phi].block == id && !defined_[phi],
                       "is misplaced, or defined twice");
            defined_[phi] = true;
        }
        for (Id value : block.code) {
            const Instr& instr = function_[value];
            require_of(value, instr.block == id && !defined_[value] && instr.op != Op::phi,
                       "is misplaced, or defined twice");
            require_of(value, (instr.op == Op::argument) == (id == 0 && value == block.code[0]),
                       "breaks the rule that the argument comes first");
            for (Id arg : instr.args)
                require_of(value, !arg || is_available(arg, id), "has an operand that does not dominate it");
            require_of(value, has_valid_operands(function_, instr), "has wrong operands");
            defined_[value] = true;
        }
        if (block.condition)
            require(is_available(block.condition, id) && function_[block.condition].type == Type::Scalar,
                    "a wrong condition in b", id);
    }

    void check_phi(Id phi) {
        const std::vector<BlockId>& predecessors = function_.blocks[function_[phi].block].predecessors;
        for (size_t i = 0; i < predecessors.size(); ++i) {
            const Id input = function_.inputs(phi)[i];
            require_of(phi,
                       is_available(input, predecessors[i]) && function_[input].type == function_[phi].type,
                       "has a wrong input");
        }
    }

    const Function& function_;
    std::vector<bool> defined_;
    std::string error_;
};

} // namespace

bool has_valid_operands(const Function& function, const Instr& instr) {
    const char* letter = info(instr.op).operands;
    for (Id arg : instr.args) {
        const char expected = *letter ? *letter++ : 0;
        if (!arg) {
            if (expected >= 'A' && expected <= 'Z')
                return false;
            continue;
        }
        if (!expected || arg >= function.instrs.size())
            return false;
        const Instr& operand = function[arg];
        if (operand.type != type_named(expected) || info(operand.op).result == 'N')
            return false;
    }
    return has_valid_sizes(function, instr);
}

std::string validate(const Function& function) {
    return Validator(function).run();
}

} // namespace tepui::cpu::simd
