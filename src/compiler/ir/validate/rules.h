#pragma once

#include "compiler/ir/shader.h"

// The rules for one instruction whose sources are known to be visible values. A broken one throws Broken.
namespace tepui::ir::rules {

struct Broken {
    std::string message;
};

inline void require(bool holds, const char* otherwise) {
    if (!holds)
        throw Broken{otherwise};
}

// 1 for booleans, 16 to 64 for floats, 8 to 64 for integers.
bool is_size_of(ValueKind kind, unsigned bit_size);

inline bool has_size(const Instr* value, unsigned components, unsigned bit_size) {
    return value->components == components && value->bit_size == bit_size;
}

inline bool same_size(const Instr* one, const Instr* other) {
    return has_size(one, other->components, other->bit_size);
}

void check_alu(const Instr& instr);
void check_intrinsic(const Intrinsic& instr, Stage stage);
void check_image_op(const ImageOp& instr);

} // namespace tepui::ir::rules
