#pragma once

#include "compiler/spirv/context.h"

// What the files of the front end offer each other. Each translate_* takes the instructions of its OpClass.
namespace tepui::spirv {

// translate.cpp: any instruction of a block but those that steer control flow.
void translate_instruction(Context& context, const Instruction& instruction);
[[noreturn]] void fail_unsupported();

// types.cpp
void declare_type(Context& context, const Instruction& instruction);
// Fails unless a private variable could have the type.
void require_storable(const ir::Type* type);

// constants.cpp
void declare_constant(Context& context, const Instruction& instruction);
Object make_constant(Context& context, const ir::Type* type, std::span<const uint64_t> bits);
Object null_constant(Context& context, const ir::Type* type);

// variables.cpp
void declare_local(Context& context, const Instruction& instruction);
// Turns a global OpVariable's id into a pointer.
void resolve_variable(Context& context, const Instruction& instruction);

// zero_fill.cpp: starts the finished shader by clearing Context::zeroed_variables.
void zero_workgroup_variables(Context& context);

// interface.cpp
Storage* make_interface(Context& context, const Type& type, const Decorations& decorations, bool is_input);
Place builtin_input(Context& context, spv::BuiltIn builtin);

// memory.cpp
void translate_memory(Context& context, const Instruction& instruction);
Place child(Context& context, const Place& parent, uint64_t index);
ir::Deref* deref(Context& context, const Place& place);
Object load(Context& context, const Place& from, ir::AccessFlags access = {});
void store(Context& context, const Place& to, Object& value, ir::AccessFlags access = {});
void require_writable(const Place& place);
// What is at a place that will not change, without a copy.
Object view(Context& context, const Place& place);

// composites.cpp
void translate_composite(Context& context, const Instruction& instruction);
void translate_select(Context& context, const Instruction& instruction);
// Defines a result that is a struct of two vectors.
void define_pair(Context& context, const Instruction& instruction, Value first, Value second);

void translate_arithmetic(Context& context, const Instruction& instruction);
void translate_dot_product(Context& context, const Instruction& instruction);
void translate_glsl_std_450(Context& context, const Instruction& instruction);

// images.cpp
void translate_image(Context& context, const Instruction& instruction);
void translate_texel_pointer(Context& context, const Instruction& instruction);
Value texel_atomic(Context& context, const Object& texel, ir::AtomicOp op, Value data, Value compare);

// synchronization.cpp
void translate_atomic(Context& context, const Instruction& instruction);
void translate_barrier(Context& context, const Instruction& instruction);

// control_flow.cpp
void translate_call(Context& context, const Instruction& instruction);
void translate_entry_point(Context& context, Id function);

} // namespace tepui::spirv
