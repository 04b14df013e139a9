#pragma once

#include "compiler/ir/builder.h"
#include "tepui/hal.h"

// Programs whose vertex shader takes x and y in clip space from attribute 0, and does nothing else.
namespace tepui::meta {

// Any program of our own, from a function that builds each stage.
using StageSource = std::pair<ir::Stage, FunctionRef<void(ir::Builder&)>>;
Ref<hal::Program> create_program(hal::Device& device, std::initializer_list<StageSource> stages);

Ref<hal::Program> create_screen_program(hal::Device& device, FunctionRef<void(ir::Builder&)> emit_fragment);

// It writes the four floats at the start of the constants.
Ref<hal::Program> create_clear_program(hal::Device& device);

// For fragment shaders. The last two declare a variable.
const ir::Type* floats(unsigned components);
ir::Deref* builtin(ir::Builder& b, ir::Mode mode, ir::Builtin which, const ir::Type* type);
ir::Deref* first_location(ir::Builder& b, ir::Mode mode, const ir::Type* type);

} // namespace tepui::meta
