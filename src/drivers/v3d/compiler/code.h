#pragma once

#include "drivers/v3d/compiler/compile.h"
#include "util/function_ref.h"

#include <map>

// A shader as single operations on variables, before they are packed into instructions.
namespace tepui::v3d {

constexpr uint32_t kNoVariable = UINT32_MAX;
// The first variables are the registers of the payload.
constexpr uint32_t kFirstVariable = kPayloadRegisters;

struct Operand {
    enum Kind : uint8_t { None, Variable, Uniform, VaryingConstant };

    Kind kind = None;
    uint32_t index = 0;
    Unpack unpack = Unpack::None;

    static Operand variable(uint32_t index) { return {Variable, index}; }
    explicit operator bool() const { return kind != None; }
    bool operator==(const Operand&) const = default;
};

// An operation, or a signal.
struct Step {
    Opcode opcode = Opcode::Nop;
    std::array<Operand, 2> sources;
    uint32_t to = kNoVariable;
    Special special = Special::Nothing;
    FlagUse flags;
    std::optional<Signal> signal;
    Operand taken; // the uniform that the signal or the special register takes from the stream
    // Of the switch before the tile buffer is used, or the shader ends. It goes if an earlier one can be the
    // last.
    bool is_last_switch = false;
    bool is_glued = false; // to the step before it: no spill may come between them

    bool is_conditional() const { return flags.condition != Condition::Always; }
    bool reads_flags() const { return is_conditional() || flags.update != Update::Push; }
    bool has_side_effect() const;
    // A conditional write counts.
    void for_each_read(FunctionRef<void(uint32_t)> visit) const;
};

struct BlockExit {
    uint32_t label;
    BranchCondition condition = BranchCondition::Always;
};

struct Block {
    std::vector<Step> steps;
    std::vector<uint32_t>
        declared; // variables that hold nothing yet, and may be written in part from here on
    std::optional<BlockExit> jump;
    bool runs_once = true;
    unsigned loop_depth = 0;
};

class Code {
public:
    uint32_t new_variable() { return variable_count++; }
    Operand uniform(const Uniform& which);
    Operand literal(uint32_t bits) { return uniform({UniformKind::Literal, bits}); }
    // What port B would hold for it.
    std::optional<uint8_t> immediate(const Operand& operand) const;
    // The address of the lane's first word of scratch memory, which the first block then computes.
    Operand scratch_base();
    std::vector<uint32_t> successors(uint32_t block) const;

    std::vector<Block> blocks{1};
    std::vector<uint32_t> labels; // the block of each
    std::vector<Uniform> uniforms;
    uint32_t variable_count = kFirstVariable;
    uint32_t scratch_variable = kNoVariable;
    uint32_t scratch_words = 0; // of each lane
    bool needs_two_threads = false;
    bool must_switch = false;

private:
    std::map<Uniform, uint32_t> uniform_indices_;
};

// Where each variable is used.
struct Lifetime {
    static constexpr uint32_t kUnused = UINT32_MAX, kMany = UINT32_MAX - 1;

    // It is written whole before it is read, and no other block has it.
    bool is_local() const { return block < kMany; }

    uint32_t block = kUnused;
    uint32_t first = 0, last = 0; // steps
    uint32_t accesses = 0;
};
std::vector<Lifetime> find_lifetimes(const Code& code);

// Removes dead steps, and most moves.
void simplify(Code& code);
// Keeps the variables in scratch memory.
void spill(Code& code, std::span<const uint32_t> variables);
// By variable; kNeverSpill where it would not help.
std::vector<float> find_spill_costs(const Code& code);

} // namespace tepui::v3d
