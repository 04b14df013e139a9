#pragma once

#include "compiler/ir/shader.h"

// The fixed lists of passes between a front end and a back end, in the order of their use.
namespace tepui::compiler {

// Inlines every call, brings variables to SSA form and removes dead code. Interface variables stay, even
// unused ones. Returns false, with the cause in `error`, on recursion, on a call to an undefined function,
// or past a limit of analysis/shader_limits.h.
//
// A prepared shader has only its entry function, with one return, at the end. It has no `block`. A break to
// an `if` ends that if's own region; any other break or continue goes to the innermost loop. A loop need not
// have a continue. Later passes keep all this true.
bool prepare(ir::Shader& shader, std::string& error);

// Runs the value and variable passes a bounded number of times. Any prepared shader will do.
void optimize(ir::Shader& shader);

// Optimises the interface of two adjacent stages, matched by location and component: removes what the
// consumer does not read, propagates constants and packs the rest. An input that nothing writes reads zero.
// A null consumer reads nothing. Built-ins stay variables; the other varyings become store_output and
// load_input. A consumer that is not a fragment shader is left alone, with its producer.
void link_stages(ir::Shader& producer, ir::Shader* consumer);

// Removes the variables of these modes that no instruction names.
void remove_unused_variables(ir::Shader& shader, ir::Modes modes);

struct BackendOptions {
    bool scalar = true;          // split arithmetic, derivatives, phis and loads into scalars
    bool fuse_fma = true;        // turn inexact multiply-adds into ffma, alike in every shader
    bool narrow_mediump = false; // compute `relaxed` floats in 16 bits; inputs, outputs and memory keep 32
    bool scratch = true;         // else indexed locals become selects, up to 256 scalars each
    bool wide_multiply = true;   // divide integers by constants with imul_high and umul_high
};

// Replaces every variable and deref of a prepared shader by the explicit operations of ir/ops.def, and
// optimises. Inputs and outputs are 32-bit scalars. Outputs are stored once, at the top level
// just before the return. Opaque variables and buffers must have their set and binding, and no other
// `uniform` variable may be left.
void lower_for_backend(ir::Shader& shader, const BackendOptions& options);

// Prints the shader under TEPUI_DEBUG=ir.
void dump(const ir::Shader& shader, const char* when);

} // namespace tepui::compiler
