#pragma once

#include "compiler/ir/instr.h"

// What can be told of a 32-bit byte offset from the arithmetic that makes it. It holds in every lane, running
// or not.
namespace tepui::cpu::translation {

struct Sum {
    const ir::Instr* term;
    uint32_t addend;
};

// The components of a vector share a term, and so the work of making it an address.
Sum split_constant(const ir::Instr* offset);

uint32_t upper_bound(const ir::Instr* offset);

// What the varying part is multiplied by.
uint32_t known_stride(const ir::Instr* offset);

} // namespace tepui::cpu::translation
