#include "compiler/spirv/function.h"

namespace tepui::spirv {
namespace {

bool is_terminator(spv::Op op) {
    switch (op) {
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpKill:
    case spv::OpTerminateInvocation:
    case spv::OpReturn:
    case spv::OpReturnValue:
    case spv::OpUnreachable: return true;
    default: return false;
    }
}

// Debug information may stand anywhere. Between blocks, an extended instruction can be nothing else.
bool may_stand_between_blocks(const Instruction& instruction) {
    return instruction.info->op_class == OpClass::Debug || instruction.op == spv::OpExtInst;
}

void advance(const Instruction*& position, const Instruction* end) {
    require(position + 1 != end, "the module ends inside a function");
    ++position;
}

// From its label to its terminator.
Block read_block(const Instruction*& position, const Instruction* end) {
    Block block;
    const Instruction* first = position + 1;
    for (advance(position, end); !is_terminator(position->op); advance(position, end)) {
        require(position->op != spv::OpLabel && position->op != spv::OpFunctionEnd,
                "a block has no terminator");
        require(!block.merge || may_stand_between_blocks(*position), "a merge is not followed by a branch");
        if (position->op == spv::OpSelectionMerge || position->op == spv::OpLoopMerge)
            block.merge = position;
    }
    block.body = {first, block.merge ? block.merge : position};
    block.terminator = position;
    return block;
}

void gather_phi_sources(Function& function, const Instruction*& position) {
    const Instruction* const last = position;
    for (position = function.header; position != last; ++position) {
        const Instruction& phi = *position;
        for (size_t index = 0; phi.op == spv::OpPhi && index < phi.size(); index += 2)
            function.blocks[function.block_index(phi[index + 1])].phi_sources.push_back({&phi, phi[index]});
    }
}

} // namespace

uint32_t Function::block_index(Id label) const {
    const auto found = block_by_label.find(label);
    if (found == block_by_label.end())
        fail("%%%u is not a block of this function", label);
    return found->second;
}

void Function::read(const Instruction*& position, const Instruction* end) {
    header = position;
    for (advance(position, end); position->op != spv::OpFunctionEnd; advance(position, end)) {
        if (position->op == spv::OpFunctionParameter && blocks.empty()) {
            parameters.push_back(position);
        } else if (position->op == spv::OpLabel) {
            block_by_label[position->result] = blocks.size();
            blocks.push_back(read_block(position, end));
            return_count += position->op == spv::OpReturn || position->op == spv::OpReturnValue;
        } else {
            require(may_stand_between_blocks(*position), "the instruction is outside a block");
        }
    }
    require(!blocks.empty(), "the function has no body");
    gather_phi_sources(*this, position);
}

} // namespace tepui::spirv
