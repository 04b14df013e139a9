#include "ir/random/run.h"

#include "compiler/ir/interpret.h"
#include "drivers/cpu/shader/compute.h"
#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/simd/text.h"
#include "drivers/cpu/simd/validate.h"
#include "util/bits.h"
#include "util/log.h"
#include "util/options.h"

#include <cmath>

namespace tepui::test {

namespace {

using namespace cpu;
using simd::Load;

constexpr size_t kGuardBytes = 64;
constexpr uint8_t kGuard = 0xa5;
constexpr uint32_t kCoverageRow = ir::kMaxComponents;

bool is_compute(const Program& program) {
    return program.shader->stage == ir::Stage::Compute;
}

Outcome initial_state(const Program& program) {
    Outcome outcome = {program.buffers};
    for (std::vector<uint8_t>& buffer : outcome.buffers)
        buffer.resize(buffer.size() + kGuardBytes, kGuard);
    if (!is_compute(program))
        outcome.outputs.resize((kCoverageRow + 1) * program.invocations);
    return outcome;
}

class Host final : public ir::InterpreterHost {
public:
    Host(const Program& program, Outcome& outcome) : outcome_(outcome), constants_(program.constants) {
        push_constants = constants_;
    }

    std::span<uint8_t> buffer(ir::Mode, const ir::ResourceName& name) override {
        std::vector<uint8_t>& bytes = outcome_.buffers.at(name.binding + name.element);
        return std::span(bytes).first(bytes.size() - kGuardBytes);
    }

private:
    Outcome& outcome_;
    std::vector<uint8_t> constants_;
};

void interpret_fragments(const Program& program, const ir::Shader& shader, Host& host, Outcome& outcome) {
    const uint32_t count = program.invocations;
    std::vector<ir::Invocation> fragments(count);
    for (uint32_t index = 0; index < program.inputs.size(); ++index)
        fragments[index % count].inputs.at(0, index / count) = program.inputs[index];
    for (uint32_t index = 0; index < count; ++index)
        fragments[index].is_helper = !program.coverage[index];
    ir::interpret(shader, host, fragments, outcome.error);
    for (uint32_t index = 0; index < outcome.outputs.size(); ++index) {
        ir::Invocation& fragment = fragments[index % count];
        if (!fragment.is_helper)
            outcome.outputs[index] =
                index / count == kCoverageRow ? ~0u : fragment.outputs[0].at(0, index / count);
    }
}

struct FragmentJob {
    const Bindings* bindings;
    const uint32_t* inputs;
    const uint32_t* coverage;
    uint32_t* outputs;
};

// A loop over the program's fragments, as the driver's has over a tile's.
class FragmentLoop final : public StageInterface {
public:
    FragmentLoop(simd::Builder& b, uint32_t count) : b_(b), count_(count) {}

    void emit(const ir::Shader& shader, const Environment& environment) {
        const simd::Variable next = b_.variable(b_.scalar(0));
        b_.do_while([&] {
            first_ = b_.get(next);
            outputs_.fill(b_.imm(0));
            const simd::Value covered =
                b_.sign_mask(b_.load(row(offsetof(FragmentJob, coverage), 0), Load::Constant));
            const simd::Value survivors = translate_shader(b_, shader, environment, *this,
                                                           pointer(offsetof(FragmentJob, bindings)), covered);
            outputs_[kCoverageRow] = b_.imm(~0u);
            for (uint32_t index = 0; index < outputs_.size(); ++index)
                b_.store(row(offsetof(FragmentJob, outputs), index),
                         b_.select(survivors, outputs_[index], b_.imm(0)));
            b_.set(next, b_.s_add(first_, b_.scalar(b_.lanes())));
            return b_.s_ult(b_.get(next), b_.scalar(count_));
        });
    }

    simd::Value load_input(const ir::Immediates& imm) override {
        return b_.load(row(offsetof(FragmentJob, inputs), imm.location * ir::kMaxComponents + imm.component),
                       Load::Constant);
    }
    simd::Value load_system_value(ir::Builtin, unsigned) override { return b_.imm(0); }
    void store_output(const ir::Immediates& imm, simd::Value value) override {
        outputs_.at(imm.component) = value;
    }

private:
    simd::Value pointer(int64_t member) {
        return b_.load_scalar({b_.argument(), member}, sizeof(void*), Load::Invariant);
    }
    simd::Address row(int64_t member, uint32_t index) {
        return {pointer(member), index * count_ * kWordBytes, first_, kWordBytes};
    }

    simd::Builder& b_;
    uint32_t count_;
    simd::Value first_;
    std::array<simd::Value, kCoverageRow + 1> outputs_;
};

uint32_t word_at(const std::vector<uint8_t>& bytes, size_t offset) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[offset], std::min<size_t>(kWordBytes, bytes.size() - offset));
    return word;
}

bool is_near(const Program& program, size_t offset, uint32_t expected, uint32_t actual) {
    const size_t slot = offset / kWordBytes / program.invocations;
    return slot < program.tolerances.size() &&
           std::fabs(std::bit_cast<float>(expected) - std::bit_cast<float>(actual)) <=
               program.tolerances[slot];
}

} // namespace

Outcome run_in_interpreter(const Program& program, const ir::Shader& shader, unsigned lanes) {
    Outcome outcome = initial_state(program);
    Host host(program, outcome);
    if (!is_compute(program)) {
        interpret_fragments(program, shader, host, outcome);
        return outcome;
    }
    for (uint32_t workgroup = 0; workgroup < kWorkgroups; ++workgroup) {
        std::vector<ir::Invocation> invocations =
            ir::make_workgroup(shader, {workgroup, 0, 0}, {kWorkgroups, 1, 1});
        for (ir::Invocation& invocation : invocations) {
            invocation.inputs.at(ir::Builtin::SubgroupSize) = lanes;
            invocation.inputs.at(ir::Builtin::SubgroupInvocation) %= lanes;
        }
        ir::interpret(shader, host, invocations, outcome.error);
    }
    return outcome;
}

Outcome run_generated_code(const Program& program, const ir::Shader& shader, unsigned lanes, Engine engine) {
    Outcome outcome = initial_state(program);
    Environment environment;
    environment.constants_size = program.constants.size();
    simd::Builder builder(lanes);
    if (is_compute(program))
        build_compute_routine(builder, shader, environment);
    else
        FragmentLoop(builder, program.invocations).emit(shader, environment);
    simd::Function& function = builder.finish();
    outcome.error = simd::validate(function);
    if (outcome.error.empty()) {
        simd::optimize(function);
        outcome.error = simd::validate(function);
    }
    if (debug(Debug::Simd))
        log_message("SIMD IR:\n%s", simd::print(function).c_str());
    if (!outcome.error.empty())
        return outcome;

    std::vector<Descriptor> table;
    for (std::vector<uint8_t>& buffer : outcome.buffers)
        table.push_back({.buffer = {buffer.data(), buffer.size() - kGuardBytes}});
    const Bindings bindings = {program.constants.data(), {table.data()}};
    const ComputeJob compute = {&bindings, {kWorkgroups, 1, 1}, {0, 0, 0}, kWorkgroups};
    const FragmentJob fragments = {&bindings, program.inputs.data(), program.coverage.data(),
                                   outcome.outputs.data()};
    make_routine(function, engine, "test")
        ->run(is_compute(program) ? static_cast<const void*>(&compute) : &fragments);
    return outcome;
}

std::string compare(const Program& program, const Outcome& expected, const Outcome& actual) {
    if (!expected.error.empty() || !actual.error.empty())
        return expected.error + actual.error;
    for (uint32_t binding = 0; binding < kBindingCount; ++binding) {
        for (size_t offset = 0; offset < expected.buffers[binding].size(); offset += kWordBytes) {
            const uint32_t wanted = word_at(expected.buffers[binding], offset);
            const uint32_t found = word_at(actual.buffers[binding], offset);
            if (wanted != found && !(binding == kEstimates && is_near(program, offset, wanted, found)))
                return strprintf("binding %u has %#x at byte %zu, not %#x", binding, found, offset, wanted);
        }
    }
    for (size_t index = 0; index < expected.outputs.size(); ++index) {
        if (expected.outputs[index] != actual.outputs[index]) {
            return strprintf("fragment %zu has %#x in output %zu, not %#x", index % program.invocations,
                             actual.outputs[index], index / program.invocations, expected.outputs[index]);
        }
    }
    return {};
}

} // namespace tepui::test
