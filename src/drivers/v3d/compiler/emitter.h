#pragma once

#include "drivers/v3d/compiler/code.h"
#include "drivers/v3d/hardware/state_table.h"

namespace tepui::v3d {

// What a thread gives the texture unit at once. The last input starts the lookup.
struct Lookup {
    std::vector<Operand> parameters;
    std::vector<Step> inputs;
    unsigned results = 0;

    void add(Special special, Operand value) {
        inputs.push_back({.opcode = Opcode::Move, .sources = {value}, .special = special});
    }
};

// Appends steps to the code. It lets lookups gather until a result is needed, and knows what the flags hold.
class Emitter {
public:
    // Spills need the room between lookups.
    Emitter(Code& target, bool gathers_lookups) : code(target), gathers_lookups_(gathers_lookups) {}

    // Adds what its sources need: their lookup's end, a conversion, or a load.
    void emit(Step step);
    Operand compute(Opcode opcode, Operand a = {}, Operand b = {});
    Operand multiply(Operand a, Operand b);
    void assign(uint32_t to, Operand value, Condition condition = Condition::Always);
    Operand copy(Operand value);
    Operand select(Condition condition, Operand if_true, Operand if_false);
    Operand literal(uint32_t bits) { return code.literal(bits); }
    Operand number(float value) { return literal(std::bit_cast<uint32_t>(value)); }

    // Sets flag A, unless it holds that already.
    void test(Opcode opcode, Test which, Operand a, Operand b = {});
    // Narrows a condition to the lanes in which the mask is zero.
    Condition and_is_zero(Condition condition, Operand mask);

    // Returns the variables of the results.
    std::vector<Operand> start(Lookup lookup);
    void finish_lookups();
    // From here on, there are neither switches nor spills.
    void switch_for_last_time();

    uint32_t new_label();
    void place(uint32_t label);
    void jump(uint32_t label, BranchCondition condition = BranchCondition::Always);
    // Of the blocks that are begun next.
    unsigned branch_depth = 0, loop_depth = 0;

    Code& code;

private:
    void wait_for(const Operand& operand);
    Step legalized(Step step);
    void append(Step step);
    void begin_block();

    const bool gathers_lookups_;
    std::vector<uint32_t> awaited_;
    unsigned lookups_ = 0;
    bool has_stores_ = false, is_in_lookup_ = false, is_past_last_switch_ = false;
    std::optional<Step> last_test_;
};

} // namespace tepui::v3d
