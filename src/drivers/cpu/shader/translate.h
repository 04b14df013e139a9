#pragma once

#include "compiler/ir/shader.h"
#include "drivers/cpu/bindings.h"
#include "drivers/cpu/simd/builder.h"

namespace tepui::cpu {

// Of a `resource` instruction whose array starts at `first`.
DescriptorRange reachable_descriptors(const ir::Instr& resource, DescriptorIndex first);

// What a shader's code is specialised for.
class ShaderEnvironment {
public:
    virtual DescriptorIndex locate(ir::ResourceKind kind, uint32_t set, uint32_t binding) const = 0;
    virtual ImageClasses classes(const DescriptorRange& range) const = 0;

    uint32_t constants_size = 0;

protected:
    ~ShaderEnvironment() = default;
};

// How a graphics stage's loop feeds its shader. A value is a vector, or a mask for a boolean. Loads are asked
// for where the shader first needs them, perhaps more than once, and emit no control flow.
class StageInterface {
public:
    // One component: `immediates.component` is the one wanted.
    virtual simd::Value load_input(const ir::Immediates& immediates) = 0;
    virtual simd::Value load_system_value(ir::Builtin builtin, unsigned component) = 0;
    // Where the samples with these numbers lie in the pixel, from 0 to 1. Empty if all are at its centre.
    virtual simd::Value load_sample_position(simd::Value /*samples*/, unsigned /*axis*/) { return {}; }
    virtual simd::Value load_attachment(const ir::Immediates& /*immediates*/) { return {}; }
    // Once for each component, outside all control flow; in a geometry shader, before each vertex that it
    // emits.
    virtual void store_output(const ir::Immediates& immediates, simd::Value value) = 0;
    virtual void emit_vertex(unsigned /*stream*/, simd::Value /*lanes*/) {}
    virtual void end_primitive(unsigned /*stream*/, simd::Value /*lanes*/) {}

protected:
    ~StageInterface() = default;
};

// Emits a shader that has been through compiler::lower_for_backend, for one vector of invocations. Only the
// lanes in `active` store or are waited for; the others hold arbitrary inputs and never fault. In a fragment
// shader each quad of lanes is 2x2 pixels, row by row, and its inactive lanes are helpers that feed
// derivatives. `bindings` points to a Bindings. The shader outlives the code. Returns the active lanes that
// did not terminate or demote.
simd::Value translate_shader(simd::Builder& b, const ir::Shader& shader, const ShaderEnvironment& environment,
                             StageInterface& stage, simd::Value bindings, simd::Value active);

} // namespace tepui::cpu
