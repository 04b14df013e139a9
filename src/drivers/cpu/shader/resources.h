#pragma once

#include "drivers/cpu/shader/context.h"

namespace tepui::cpu::translation {

// The array element that a `resource` instruction names. It stands for the resource.
Value emit_resource(Context& context, const ir::Intrinsic& resource);

// Pointers to the Descriptors of an instruction's resources, and the lanes that use those.
struct Descriptors {
    std::array<Value, 2> pointers;
    Value lanes;
};

// Emits `access` once if the resources are uniform, and else in a loop over the descriptors that the lanes
// name. Either resource may be null.
Operand with_descriptors(Context& context, const ir::Instr& instr, std::array<const ir::Instr*, 2> resources,
                         FunctionRef<Operand(const Descriptors&)> access);

Operand emit_image(Context& context, const ir::ImageOp& instr);

// A load, a store, an atomic operation or buffer_size.
Operand emit_memory_access(Context& context, const ir::Intrinsic& instr);

} // namespace tepui::cpu::translation
