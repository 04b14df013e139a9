#pragma once

#include "drivers/lima/compiler/fragment/program.h"

namespace tepui::lima::fragment {

// Where one component of a value is. Swizzles, vectors, signs and loads only rearrange these.
struct Scalar {
    enum Kind : uint8_t { Uniform, Variable, Input };

    Kind kind = Uniform;
    uint32_t index = 0; // of the variable, or the varying
    uint8_t lane = 0;
    VaryingSource source = VaryingSource::Plain;
    Word word;
    bool absolute = false;
    bool negate = false;

    // Whether one operand can hold both.
    bool goes_with(const Scalar& other) const;
    bool operator==(const Scalar&) const = default;
};

using Scalars = std::vector<Scalar>;

Scalars scalars_of(const Operand& variable);
// The least that holds the lanes in the mask, and the first lane that it loads.
std::pair<LoadVarying, uint8_t> varying_load(const Scalar& input, unsigned mask);

// Appends operations to a block, with the moves and loads that their operands need.
class Emitter {
public:
    explicit Emitter(Program& program) : program_(program) {}

    void start_block(uint32_t index) { block_ = &program_.blocks[index]; }

    Operand operand(const Scalars& scalars);
    // Without modifiers, and in a variable unless `may_be_words`.
    Operand plain(const Operand& operand, bool may_be_words = false);
    void move(const Operand& destination, const Scalars& scalars);
    void append(Operation operation);
    // Gives the operation a new variable to write.
    Operand compute(Operation operation, uint8_t count);
    // Sets the operation's test to whether the scalar is not zero.
    void set_test(Operation& operation, const Scalar& condition);

private:
    Operand load_input(const Scalars& scalars);

    Program& program_;
    Block* block_ = nullptr;
    std::vector<std::optional<Operation>> comparisons_; // by the variable that they write
    size_t operation_count_ = 0;
};

} // namespace tepui::lima::fragment
