#pragma once

#include "compiler/ir/interpret.h"

#include <unordered_map>

namespace tepui::ir::interpreter {

struct Failure {
    std::string message;
};

// What a deref or an explicit address names. Accesses outside `bytes` read zero and write nothing.
struct Pointer {
    std::span<uint8_t> bytes;
    uint32_t offset = 0;
    const Type* type = nullptr;
    Mode mode = Mode::function_temp;
    // Without an explicit layout, scalars follow each other and take eight bytes each.
    bool has_layout = true;
    uint32_t component_stride = 0; // in a row-major matrix
    // Of an opaque variable or a buffer. While `in_block_array` holds, indexing picks another buffer.
    ResourceName resource;
    bool in_block_array = false;
};

uint64_t read(const Pointer& pointer, unsigned component, unsigned bit_size);
void write(const Pointer& pointer, unsigned component, unsigned bit_size, uint64_t bits);

// The variables and the explicit memory of one workgroup.
class Memory {
public:
    Memory(const Shader& shader, InterpreterHost& host, std::span<Invocation> invocations);

    Pointer variable(const Variable& variable, uint32_t invocation);
    Pointer child(Pointer parent, uint32_t index) const;
    // `base` is an address for mem_global; `resource` counts only for buffers.
    Pointer explicit_address(Mode mode, const ResourceName& resource, uint64_t base, uint32_t invocation);

    void copy(const Pointer& to, const Pointer& from) const;
    void initialize(const Variable& variable, uint32_t invocation);
    // Between the invocations' locations and the variables of the interface.
    void load_inputs();
    void store_outputs();

private:
    std::span<uint8_t> storage(const void* key, uint64_t size, bool is_shared, uint32_t invocation);
    void transfer(const Variable& variable, uint32_t invocation);
    void transfer(const Pointer& pointer, const Variable& variable, Locations& locations,
                  uint32_t& slot) const;

    const Shader& shader_;
    InterpreterHost& host_;
    std::span<Invocation> invocations_;
    std::unordered_map<const void*, std::vector<uint8_t>> storage_;
    uint64_t allocated_ = 0;
};

} // namespace tepui::ir::interpreter
