#pragma once

#include "compiler/spirv/context.h"

// What the files of the front end offer each other. Each translate_* takes the instructions of its OpClass.
namespace tepui::spirv {

// translate.cpp: any instruction of a block but those that steer control flow.
void translate_instruction(Context& context, const Instruction& instruction);
[[noreturn]] void fail_unsupported();

// capabilities.cpp, execution_modes.cpp
void declare_capability(Context& context, uint32_t capability);
void apply_execution_mode(Context& context, const Instruction& mode);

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
// Gives all captures of a buffer one stride, which holds them.
void settle_capture_strides(ir::Shader& shader);

// builtins.cpp
bool is_builtin_of_vertex(uint32_t decoration);
// `variable` is an input or output, without any array by vertex.
Storage* make_builtin(Context& context, ir::Variable variable, uint32_t decoration);
Value load_builtin(Context& context, spv::BuiltIn builtin);
// Starts the finished shader by computing Context::derived_inputs.
void derive_inputs(Context& context);

// pointers.cpp
Object pointer_value(Context& context, const Place& place);
Place dereference(Context& context, Id pointer_value);
// For a variable without a layout that pointer values reach.
Place place_in_workgroup_memory(Context& context, const ir::Type* type);
// Nothing unless a pointer value points to this array, and it is one of descriptors.
std::optional<Place> choose_descriptor(Context& context, const Place& array, Id index);
// What lies a number of elements from a pointer.
Place neighbour(Context& context, Id base, Id element);
Value compare_pointers(Context& context, const Instruction& instruction);
ir::Deref* deref_pointer(Context& context, const Storage& storage);
// Emits the access for each buffer that the place may be in, under a test that it is.
void for_each_buffer(Context& context, const Place& place, FunctionRef<void(const Place&)> access);

// memory.cpp
void translate_memory(Context& context, const Instruction& instruction);
ir::Variable* variable_of(Context& context, Storage& storage);
Place child(Context& context, const Place& parent, uint64_t index);
ir::Deref* deref(Context& context, const Place& place);
// The scalar that an operation on a deref of the place gives.
Value access_scalar(Context& context, const Place& place, unsigned bit_size,
                    FunctionRef<Value(ir::Deref*)> operation);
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
void translate_subgroup(Context& context, const Instruction& instruction);
void translate_glsl_std_450(Context& context, const Instruction& instruction);

// images.cpp
void translate_image(Context& context, const Instruction& instruction);
void translate_texel_pointer(Context& context, const Instruction& instruction);
Value texel_atomic(Context& context, const Object& texel, ir::AtomicOp op, Value data, Value compare);

// synchronization.cpp
void translate_atomic(Context& context, const Instruction& instruction);
void translate_barrier(Context& context, const Instruction& instruction);
ir::Immediates workgroup_barrier(ir::Mode mode);

// control_flow.cpp
void translate_call(Context& context, const Instruction& instruction);
void translate_entry_point(Context& context, Id function);

} // namespace tepui::spirv
