#pragma once

#include "compiler/ir/interpret/memory.h"

namespace tepui::ir::interpreter {

// The values of a group of invocations, and the instructions that do not change the flow of control.
class Workgroup {
public:
    Workgroup(const Shader& shader, InterpreterHost& host, std::span<Invocation> invocations);

    Bits& bits(const Instr* value, uint32_t invocation) { return slot(values_, value, invocation); }
    Pointer& pointer(const Instr* deref, uint32_t invocation) { return slot(pointers_, deref, invocation); }

    void execute(const Instr& instr, uint32_t invocation);

    Memory memory;
    std::span<const uint32_t> party; // the invocations that run the current instruction, in order

private:
    template <typename T>
    T& slot(std::vector<std::vector<T>>& table, const Instr* instr, uint32_t invocation) {
        table[instr->id].resize(invocations_.size());
        return table[instr->id][invocation];
    }

    Bits compute(const Instr& instr, uint32_t invocation);
    Bits compute_intrinsic(const Intrinsic& instr, uint32_t invocation);
    Pointer follow(const Deref& deref, uint32_t invocation);
    Pointer address(const Intrinsic& access, uint32_t invocation);
    ResourceName resource_name(const Instr* handle, uint32_t invocation);
    bool may_write(const Pointer& pointer, uint32_t invocation) const;
    Bits load(const Intrinsic& instr, uint32_t invocation);
    void store(const Intrinsic& instr, uint32_t invocation);
    uint64_t atomic(const Intrinsic& instr, uint32_t invocation);
    Bits derivative(const Instr* value, uint32_t invocation, bool along_y, bool is_fine);
    uint64_t across_subgroup(const Intrinsic& instr, uint32_t invocation);
    Bits access_image(const ImageOp& instr, uint32_t invocation);

    const Shader& shader_;
    InterpreterHost& host_;
    std::span<Invocation> invocations_;
    uint64_t clock_ = 0;
    // By id, then by invocation.
    std::vector<std::vector<Bits>> values_;
    std::vector<std::vector<Pointer>> pointers_;
};

} // namespace tepui::ir::interpreter
