#pragma once

#include "drivers/lima/compiler/compile.h"
#include "drivers/lima/instructions_table.h"

// The fragment processor's back end. A variable is a vector of up to four lanes, which the allocator may put
// in any components of a register.
namespace tepui::lima::fragment {

enum class Opcode : uint8_t {
    Move,
    Multiply,
    Add,
    Min,
    Max,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    Floor,
    Ceiling,
    Fraction,
    Sum3,
    Sum4,
    AddAcross,
    AddDown,
    Select,
    Reciprocal,
    Root,
    InverseRoot,
    Exp2,
    Log2,
    Sine,
    Cosine,
    LoadVarying,
    Store,
    Branch,
};

// Which units have an operation, and their codes for it.
struct OpcodeInfo {
    std::optional<MultiplyOp> multiply;
    std::optional<AddOp> add;
    std::optional<FunctionOp> function;
    bool commutes = false;
};
const OpcodeInfo& info(Opcode op);

constexpr bool is_comparison(Opcode op) {
    return op >= Opcode::Greater && op <= Opcode::NotEqual;
}

using Lanes = std::array<uint8_t, 4>;
constexpr Lanes kInOrder{0, 1, 2, 3};

struct Operand {
    // Texel and Memory are what the operation itself samples or loads.
    enum Kind : uint8_t { None, Variable, Words, Texel, Memory };

    Kind kind = None;
    uint8_t count = 0;
    bool absolute = false;
    bool negate = false;
    uint32_t variable = 0;
    Lanes lanes = kInOrder;
    std::array<Word, 4> words{};

    static Operand of(uint32_t variable, uint8_t count) {
        return {.kind = Variable, .count = count, .variable = variable};
    }
    // Lane i of the result is lane picks[i] of this.
    Operand pick(const Lanes& picks, uint8_t new_count) const;
    uint8_t lane_mask() const;
};

enum Role : uint8_t { A, B, TestA, TestB, Coordinates, Lod, Offset, RoleCount };

// With all the loads that only it can read.
struct Operation {
    Opcode op = Opcode::Move;
    Operand destination; // a Variable, or None
    Clamp clamp = Clamp::None;
    std::array<Operand, RoleCount> operands;
    Opcode test = Opcode::NotEqual; // of a select or a branch, which always branches without a TestA
    bool inverted = false;
    uint32_t target = 0;
    std::optional<LoadVarying> varying; // less its destination
    std::optional<SampleTexture> sample;
    std::optional<LoadUniform> memory; // also where a Store writes
};

// The words of an instruction: two sets of literals, and one of uniforms.
struct WordSets {
    static constexpr unsigned kUniforms = 2;

    std::array<WordSet, 3> sets;
    bool loads_memory = false;

    // Each says whether there was room.
    bool add(const Operand& operand);
    bool add(const Operation& operation);
    // The set that an added operand is in.
    unsigned find(const Operand& operand) const;
};

struct Variable {
    uint8_t count = 1;
    bool starts_at_x = false;
    bool may_spill = true;
};

struct Block {
    std::vector<Operation> operations; // a branch is last
    std::vector<uint32_t> successors;
};

struct Program {
    std::vector<Block> blocks;
    std::vector<Variable> variables;
    std::vector<Operand> outputs; // the colour, and any depth
    uint32_t stack_vectors = 0;

    Operand add_variable(const Variable& variable);
};

// How many operations write each variable, and how many operands read it.
struct Counts {
    uint32_t writes = 0;
    uint32_t reads = 0;
};
std::vector<Counts> count_accesses(const Program& program);

struct Placed {
    Operation operation;
    FragmentUnit unit;
    bool a_is_product = false; // a multiplier's result then has no register
    bool is_product = false;
};
using Bundle = std::vector<Placed>;

// When a unit runs. The two multipliers run together, as do the two adders.
unsigned stage_of(FragmentUnit unit);
unsigned reading_stage(const Placed& placed, Role role);

struct Schedule {
    std::vector<std::vector<Bundle>> blocks;
    std::vector<std::pair<uint8_t, Lanes>> places; // by variable: a register, and a component for each lane
};

// The steps, in order. The first and the last fill in the code.
Program select_operations(const ir::Shader& shader, FragmentCode& code);
void simplify(Program& program);
std::vector<std::vector<Bundle>> bundle(const Program& program, uint32_t window);
Schedule allocate(Program& program);
void encode(const Schedule& schedule, const Program& program, FragmentCode& code);

} // namespace tepui::lima::fragment
