#pragma once

#include "drivers/lima/instructions_table.h"
#include "virtual_gpu/lima/jobs.h"

namespace tepui::virtual_gpu::mali {

// A scalar operand is one whose swizzle repeats its lane.
struct AluOperand {
    uint8_t index = 0;
    uint8_t swizzle = 0;
    bool absolute = false;
    bool negate = false;
};

template <typename Op>
struct Alu {
    Op op{};
    AluOperand a, b;
    uint8_t destination = 0;
    uint8_t mask = 0;
    Clamp clamp = Clamp::None;
    bool a_is_product = false;
};

// Arrays of two hold the vector unit, and then the scalar one.
struct FragmentInstruction {
    uint32_t address = 0;
    Control control;
    std::optional<LoadVarying> varying;
    std::optional<LoadCoordinates> coordinates;
    std::optional<SampleTexture> sample;
    std::optional<LoadUniform> uniform;
    std::array<std::optional<Alu<MultiplyOp>>, 2> multipliers;
    std::array<std::optional<Alu<AddOp>>, 2> adders;
    std::optional<Alu<FunctionOp>> function;
    std::optional<StoreStack> store;
    std::optional<Branch> branch;
    bool discards = false;
    std::array<Constants, 2> constants;
    // Found when first needed.
    mutable const FragmentInstruction* next = nullptr;
    mutable const FragmentInstruction* target = nullptr;
};

// Decodes and checks each instruction of a job when it is first reached.
class FragmentCode {
public:
    explicit FragmentCode(const JobContext& job) : job_(job) {}

    // The hardware fetches `announced_words` before it has seen the instruction.
    const FragmentInstruction& at(uint32_t address, uint32_t announced_words);

private:
    const JobContext& job_;
    std::map<uint32_t, FragmentInstruction> instructions_;
};

unsigned source_count(MultiplyOp op);
unsigned source_count(AddOp op);
AluOperand scalar_operand(uint32_t number, bool absolute = false, bool negate = false);

} // namespace tepui::virtual_gpu::mali
