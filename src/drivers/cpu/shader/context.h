#pragma once

#include "drivers/cpu/shader/coroutine.h"
#include "drivers/cpu/shader/plan.h"
#include "drivers/cpu/shader/translate.h"

#include <optional>
#include <unordered_map>

namespace tepui::cpu::translation {

// What the caller provides for one vector of invocations.
struct Setting {
    simd::Builder& b;
    const ir::Shader& shader;
    const Plan& plan;
    const ShaderEnvironment& environment;
    StageInterface& stage;
    Value bindings;
    Value active;
    Value scratch; // scratch_bytes() of it
    Value shared;
    Coroutine* coroutine = nullptr;
};

// The size of one vector's scratch memory.
uint32_t scratch_bytes(const ir::Shader& shader, unsigned lanes);

// The state of a translation: what the IR's values have become, and which lanes run.
//
// Every instruction computes all lanes, so a value that the plan calls uniform is equal in all of them, and
// lanes that do not run hold whatever their sources gave.
class Context : public Setting {
public:
    explicit Context(const Setting& setting);

    Lanes get(const ir::Instr* value, unsigned component = 0) const;
    void define(const ir::Instr& value, const Operand& operand);
    // A uniform value of up to 32 bits, as a scalar.
    Value get_scalar(const ir::Instr* value) const;

    // The lanes that control flow has brought here, active or not. It is constant where control flow is
    // uniform.
    Value running;
    // Whether a derivative may yet be taken.
    bool needs_helpers = false;

    // The active lanes that have not been discarded.
    Value live() const;
    // The running lanes that may write to memory.
    Value writing() const;
    // The running lanes whose results matter. Without any, code is skipped and loops end.
    Value needed() const;
    void discard(Value condition, bool keeps_helping);

    // Outputs are handed over after the last branch has joined.
    void declare_outputs();
    void set_output(const ir::Intrinsic& store);
    void store_outputs();

private:
    struct Saved {
        unsigned cuts_before;
        std::vector<Cell> components;
    };
    struct Output {
        const ir::Intrinsic* store;
        std::vector<Cell> components;
    };

    std::vector<uint32_t> first_lanes_; // by id, into lanes_
    std::vector<Lanes> lanes_;
    std::unordered_map<const ir::Instr*, Saved> saved_;
    std::vector<Output> outputs_;
    size_t outputs_set_ = 0;
    std::optional<Cell> live_; // both only if the shader discards
    std::optional<Cell> terminated_;
};

// Emits the whole shader, and gives the lanes that are live at its end.
Value emit_shader(const Setting& setting);
// Any instruction but a construct, a jump or a barrier that yields.
void emit_instr(Context& context, const ir::Instr& instr);

} // namespace tepui::cpu::translation
