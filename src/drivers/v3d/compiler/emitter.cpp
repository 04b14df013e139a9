#include "drivers/v3d/compiler/emitter.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

// Of the texture unit's queues, for each of four threads.
constexpr unsigned kShare = kQueueWords / kThreadsPerQpu;
constexpr unsigned kMostLookups = 8;

} // namespace

void Emitter::append(Step step) {
    step.is_glued |= lookups_ || is_in_lookup_ || is_past_last_switch_;
    const auto is_overwritten = [&](const Operand& source) {
        return source.kind == Operand::Variable && source.index == step.to;
    };
    if (step.flags.test != Test::None ||
        (last_test_ && std::ranges::any_of(last_test_->sources, is_overwritten)))
        last_test_.reset();
    code.blocks.back().steps.push_back(step);
}

void Emitter::wait_for(const Operand& operand) {
    if (operand.kind == Operand::Variable && std::ranges::count(awaited_, operand.index))
        finish_lookups();
}

// An operation reads at most one uniform, and one small constant.
Step Emitter::legalized(Step step) {
    for (Operand& source : step.sources) {
        wait_for(source);
        if (source && !takes(step.opcode, source.unpack) && step.opcode != Opcode::Move)
            source = compute(Opcode::FMove, source);
    }
    auto& [a, b] = step.sources;
    if (step.opcode == Opcode::Move && a.unpack != Unpack::None)
        step.opcode = Opcode::FMove;
    if (a.kind == Operand::Uniform && b.kind == Operand::Uniform && a.index != b.index &&
        code.immediate(a).has_value() == code.immediate(b).has_value()) {
        const uint32_t loaded = code.new_variable();
        append({.to = loaded,
                .signal = Signal::Uniform,
                .taken = {Operand::Uniform, a.index},
                .is_glued = step.is_glued});
        a = {Operand::Variable, loaded, a.unpack};
    }
    return step;
}

void Emitter::emit(Step step) {
    append(legalized(step));
}

Operand Emitter::compute(Opcode opcode, Operand a, Operand b) {
    const uint32_t result = code.new_variable();
    emit({.opcode = opcode, .sources = {a, b}, .to = result});
    return Operand::variable(result);
}

Operand Emitter::multiply(Operand a, Operand b) {
    Step step = legalized({.opcode = Opcode::MultiplyTop, .sources = {a, b}});
    append(step);
    append(
        {.opcode = Opcode::Multiply24, .sources = step.sources, .to = code.new_variable(), .is_glued = true});
    return Operand::variable(code.blocks.back().steps.back().to);
}

void Emitter::assign(uint32_t to, Operand value, Condition condition) {
    emit({.opcode = Opcode::Move, .sources = {value}, .to = to, .flags = {condition}});
}

Operand Emitter::copy(Operand value) {
    return compute(Opcode::Move, value);
}

Operand Emitter::select(Condition condition, Operand if_true, Operand if_false) {
    const Operand result = copy(if_false);
    assign(result.index, if_true, condition);
    return result;
}

void Emitter::test(Opcode opcode, Test which, Operand a, Operand b) {
    const Step step{.opcode = opcode, .sources = {a, b}, .flags = {.test = which}};
    if (last_test_ && last_test_->opcode == opcode && last_test_->sources == step.sources &&
        last_test_->flags == step.flags)
        return;
    emit(step);
    last_test_ = step;
}

Condition Emitter::and_is_zero(Condition condition, Operand mask) {
    emit({.opcode = Opcode::Move,
          .sources = {mask},
          .flags = {.test = Test::Zero,
                    .update = condition == Condition::IfA ? Update::And : Update::NorNot}});
    return Condition::IfA;
}

std::vector<Operand> Emitter::start(Lookup lookup) {
    for (Step& input : lookup.inputs)
        input = legalized(input);
    if (awaited_.size() + lookup.results > kShare || lookups_ == kMostLookups)
        finish_lookups();
    code.needs_two_threads |= lookup.inputs.size() > kShare;
    for (const Operand& parameter : lookup.parameters) {
        append({.signal = Signal::LookupParameter, .taken = parameter});
        is_in_lookup_ = true;
    }
    for (const Step& input : lookup.inputs) {
        append(input);
        is_in_lookup_ = true;
    }
    is_in_lookup_ = false;
    ++lookups_;
    has_stores_ |= lookup.results == 0;
    std::vector<Operand> results;
    while (results.size() < lookup.results)
        results.push_back(Operand::variable(awaited_.emplace_back(code.new_variable())));
    if (!gathers_lookups_)
        finish_lookups();
    return results;
}

void Emitter::finish_lookups() {
    if (!lookups_)
        return;
    append({.signal = Signal::Switch});
    for (uint32_t variable : std::exchange(awaited_, {}))
        append({.to = variable, .signal = Signal::LookupResult});
    if (std::exchange(has_stores_, false))
        append({.opcode = Opcode::WaitForStores});
    lookups_ = 0;
}

void Emitter::switch_for_last_time() {
    if (is_past_last_switch_)
        return;
    finish_lookups();
    append({.signal = Signal::Switch, .is_last_switch = true});
    is_past_last_switch_ = true;
}

uint32_t Emitter::new_label() {
    code.labels.emplace_back();
    return code.labels.size() - 1;
}

void Emitter::begin_block() {
    code.blocks.push_back({.runs_once = branch_depth == 0, .loop_depth = loop_depth});
    last_test_.reset();
}

void Emitter::place(uint32_t label) {
    finish_lookups();
    begin_block();
    code.labels[label] = code.blocks.size() - 1;
}

void Emitter::jump(uint32_t label, BranchCondition condition) {
    finish_lookups();
    code.blocks.back().jump = {label, condition};
    begin_block();
}

} // namespace tepui::v3d
