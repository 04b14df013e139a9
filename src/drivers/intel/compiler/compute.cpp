// Compute shaders. After the constants, each thread has a register that starts with its first invocation.

#include "drivers/intel/compiler/translator.h"

namespace tepui::intel {

using ir::Builtin;

namespace {

constexpr unsigned kGroupWords[] = {1, 6, 7}; // of the first register

class ComputeTranslator final : public Translator {
public:
    ComputeTranslator(const ir::Shader& shader, unsigned lanes, CompiledStage& stage)
        : Translator(shader, lanes, stage), own_register_(place_constants(1)) {}

private:
    Operand system_value(Builtin builtin, unsigned component) override {
        switch (builtin) {
        case Builtin::WorkgroupId: return scalar(general(0), kGroupWords[component]);
        case Builtin::LocalInvocationIndex:
            return e_.compute(Opcode::Add, {scalar(general(own_register_)), e_.lane_numbers()});
        case Builtin::WorkgroupCount:
            return read_words(binding_index({Binding::GroupCounts}), immediate(component * sizeof(uint32_t)),
                              1);
        default: return immediate(0);
        }
    }

    void end_thread() override {
        Operation& end =
            e_.send({.unit = Unit::Spawner, .control = to_word(EndCompute{true}), .ends_thread = true},
                    std::array{Piece{general(0), 1}});
        end.lanes = kLanesPerRegister;
        end.ignores_mask = true;
    }

    const unsigned own_register_;
};

} // namespace

std::unique_ptr<Translator> compute_translator(const ir::Shader& shader, unsigned lanes,
                                               CompiledStage& stage) {
    return std::make_unique<ComputeTranslator>(shader, lanes, stage);
}

} // namespace tepui::intel
