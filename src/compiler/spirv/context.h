#pragma once

#include "compiler/spirv/decorations.h"
#include "compiler/spirv/function.h"
#include "compiler/spirv/object.h"
#include "compiler/spirv/translate.h"

#include <deque>
#include <map>
#include <unordered_set>

namespace tepui::spirv {

// What an instruction counts against kMaxExpansion besides its operands: the IR makes more of it than a word.
constexpr unsigned kInstructionCost = 8;

constexpr uint32_t kMaxStreams = 4;

// The variables that pointer values point into. An access needs them all, so a module that has any is
// translated twice.
struct PointerTargets {
    std::vector<Id> buffers;
    std::vector<Id> shared;

    bool operator==(const PointerTargets&) const = default;
};

// The state of one translation. Calls are inlined as they are met, so that pointers, images and samplers can
// be passed without ever being values of the IR, and the shader has one function. Each lookup fails unless
// the id is what the caller asks for.
class Context {
public:
    Context(const Options& options, ir::Shader& shader, std::span<const Instruction> instructions);

    const Options& options;
    ir::Shader& shader;
    ir::Builder b;
    Arena arena;
    DecorationTable decorations;
    std::unordered_set<uint32_t> capabilities;
    std::deque<Function> functions;
    const Instruction* current = nullptr; // what a message blames
    uint32_t nesting = 0;
    std::vector<Place> zeroed_variables;                       // of the workgroup
    std::vector<std::pair<Storage*, uint32_t>> derived_inputs; // with their built-ins
    bool has_captures = false;
    PointerTargets targets;
    std::map<std::pair<const Storage*, const ir::Type*>, Storage*> views; // by buffer and pointee

    Object& object(Id id);
    bool is_defined(Id id) const { return id < objects_.size() && objects_[id]; }
    void define(Id id, const Object& object);
    // Defines the instruction's result, which must have its result type.
    void define_result(const Instruction& instruction, const Object& object);
    void define_result(const Instruction& instruction, const Matrix& columns);
    void define_result(const Instruction& instruction, Value vector);

    const Type& type(Id id);
    const Type& type_of(Id value);
    // Without its layout.
    const ir::Type* value_type(Id id);
    // Of a scalar or vector result.
    const ir::Type* result_vector(const Instruction& instruction, Class wanted = Class::Any);

    // These two turn a pointer into its number, and back.
    Object& value(Id id);
    Place pointer(Id id);
    // A value or a pointer, as it is.
    const Object& operand(Id id);
    // Zero `components` takes any number.
    Value vector(Id id, Class wanted = Class::Any, unsigned components = 0);
    Value scalar(Id id, Class wanted) { return vector(id, wanted, 1); }
    // An integer scalar or vector, brought to 32 bits.
    Value word(Id id, unsigned components = 1);
    Matrix matrix(Id id);
    uint64_t constant_integer(Id id);
    // The columns of a vector or matrix, usable at the cursor.
    Matrix columns(const Object& object);
    // The IR hides a value once its region ends, and SPIR-V does not. Such a value comes through a variable.
    Value in_scope(Value value);

    Storage* add_storage(ir::Variable description);
    Place add_temporary(const ir::Type* type);

    // Counts work against kMaxExpansion.
    void spend(uint64_t amount);

private:
    std::vector<Object*> objects_;
    std::vector<Id> type_ids_;
    std::deque<Storage> storage_;
    std::unordered_map<Value, ir::Variable*> escaped_;
    uint64_t spent_ = 0;
};

Object numbers(const ir::Type* type, const Matrix& columns);
// Fails unless the values have one size and one number of components.
void require_same_shape(std::span<const Value> values);

} // namespace tepui::spirv
