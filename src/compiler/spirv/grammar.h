#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp>

// What SPIR-V's grammar says of opcodes and enumerants.
namespace tepui::spirv {

enum class OpClass : uint8_t {
    Annotation,
    Arithmetic, // with conversions, comparisons, bit operations and derivatives
    Atomic,
    Barrier,
    Composite,
    Constant,
    ControlFlow,
    Debug,
    Image,
    Memory,
    Subgroup,
    Type,
    Other,
};

struct OpInfo {
    uint32_t value;
    const char* name;
    OpClass op_class;
    bool has_type;
    bool has_result;
    uint8_t required_operands; // besides the type and the result
};

// Null for an unknown number.
const OpInfo* find_opcode(uint32_t opcode);
const OpInfo* find_glsl_opcode(uint32_t opcode);

const char* builtin_name(uint32_t builtin);
const char* capability_name(uint32_t capability);
const char* execution_mode_name(uint32_t mode);
const char* storage_class_name(uint32_t storage_class);

} // namespace tepui::spirv
