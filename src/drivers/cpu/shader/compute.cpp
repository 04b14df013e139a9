#include "drivers/cpu/shader/compute.h"

#include "compiler/ir/builder.h"
#include "drivers/cpu/shader/context.h"
#include "util/bits.h"

namespace tepui::cpu {

namespace {

using namespace translation;
using ir::Builtin;

// Runs the body for the multiples of `step` below `count`, and at least once.
void count_up(simd::Builder& b, Value count, unsigned step, FunctionRef<void(Value)> body) {
    if (uint64_t constant = 0; b.is_constant(count, &constant) && constant == 1)
        return body(b.scalar(0));
    const simd::Variable counter = b.variable(b.scalar(0));
    b.do_while([&] {
        const Value index = b.get(counter);
        body(index);
        b.set(counter, b.s_add(index, b.scalar(step)));
        return b.s_ult(b.get(counter), count);
    });
}

bool loads(const ir::Instr& instr, Builtin builtin) {
    return instr.op == ir::Op::load_system_value && instr.as<ir::Intrinsic>()->imm.builtin == builtin;
}

std::vector<ir::Instr*> readers_of_workgroup_x(const ir::Shader& shader) {
    std::vector<ir::Instr*> readers;
    ir::for_each_instr(shader.entry->body, [&](ir::Instr* instr) {
        for (const ir::Use* use = instr->first_use; use && loads(*instr, Builtin::WorkgroupId);
             use = use->next) {
            const ir::Swizzle* swizzle = use->user->as<ir::Swizzle>();
            if (!swizzle || swizzle->components > 1 || swizzle->lanes[0] == 0)
                readers.push_back(swizzle ? use->user : instr);
        }
    });
    return readers;
}

bool works_with_other_invocations(const ir::Instr& instr) {
    using enum Builtin;
    return instr.op == ir::Op::barrier || instr.op == ir::Op::atomic_memory ||
           instr.op == ir::Op::image_atomic || instr.effect() == ir::Effect::Convergent ||
           loads(instr, SubgroupInvocation) || loads(instr, SubgroupId) || loads(instr, SubgroupCount);
}

// A workgroup is cut into vectors in the order of LocalInvocationIndex, and each vector is a subgroup. Or a
// vector has the same row of several workgroups that are abreast.
class ComputeRoutine final : public StageInterface {
public:
    ComputeRoutine(simd::Builder& b, const ir::Shader& shader, const ShaderEnvironment& environment,
                   unsigned abreast)
        : b_(b), shader_(shader), environment_(environment), abreast_(abreast),
          own_lanes_(b.lanes() / abreast), invocations_(shader.info.workgroup_invocations()),
          vectors_(divide_up(invocations_, own_lanes_)),
          plan_(shader, vectors_ > 1,
                abreast > 1 ? readers_of_workgroup_x(shader) : std::vector<ir::Instr*>()) {}

    void emit() {
        const uint32_t scratch_size = scratch_bytes(shader_, b_.lanes()) * (plan_.cut_count() ? vectors_ : 1);
        scratch_ = scratch_size ? b_.frame(scratch_size) : Value();
        shared_ = shader_.info.shared_size ? b_.frame(shader_.info.shared_size) : Value();
        bindings_ = b_.load_scalar({b_.argument(), offsetof(ComputeJob, bindings)}, sizeof(void*),
                                   simd::Load::Invariant);
        const Value count = job_word(offsetof(ComputeJob, count));
        b_.if_(count, [&] {
            count_up(b_, count, abreast_, [&](Value workgroup) {
                workgroup_ = workgroup;
                if (plan_.cut_count())
                    run_in_turns();
                else
                    for_each_vector([&] { run_vector(scratch_, nullptr); });
            });
        });
    }

    Value load_input(const ir::Immediates&) override { return b_.imm(0); }
    void store_output(const ir::Immediates&, Value) override {}

    Value load_system_value(Builtin builtin, unsigned component) override {
        const unsigned axis = std::min(component, 2u);
        switch (builtin) {
        case Builtin::LocalInvocationIndex: return local_index();
        case Builtin::WorkgroupId:
            return b_.iadd(b_.splat(workgroup_id(axis)), axis == 0 ? place_abreast() : b_.imm(0));
        case Builtin::WorkgroupCount:
            return b_.splat(job_word(offsetof(ComputeJob, workgroup_count) + axis * kWordBytes));
        case Builtin::SubgroupId: return b_.splat(vector_);
        case Builtin::SubgroupCount: return b_.imm(vectors_);
        default: return b_.imm(0);
        }
    }

private:
    Value job_word(int64_t offset) const {
        return b_.load_scalar({b_.argument(), offset}, kWordBytes, simd::Load::Invariant);
    }

    Value workgroup_id(unsigned axis) const {
        const Value first = job_word(offsetof(ComputeJob, first) + axis * kWordBytes);
        return axis == 0 ? b_.s_add(first, workgroup_) : first;
    }

    Value place_abreast() const { return b_.shr(b_.lane_index(), std::countr_zero(own_lanes_)); }

    Value local_index() const {
        return b_.iadd(b_.splat(b_.s_mul(vector_, b_.scalar(own_lanes_))),
                       b_.iand(b_.lane_index(), b_.imm(own_lanes_ - 1)));
    }

    Value active_lanes() const {
        if (abreast_ > 1)
            return b_.ilt(place_abreast(),
                          b_.splat(b_.s_sub(job_word(offsetof(ComputeJob, count)), workgroup_)));
        return invocations_ % b_.lanes() ? b_.ilt(local_index(), b_.imm(invocations_)) : b_.mask(true);
    }

    void for_each_vector(FunctionRef<void()> body) {
        count_up(b_, b_.scalar(vectors_), 1, [&](Value vector) {
            vector_ = vector;
            active_ = active_lanes();
            body();
        });
    }

    void run_vector(Value scratch, Coroutine* coroutine) {
        emit_shader(
            {b_, shader_, plan_, environment_, *this, bindings_, active_, scratch, shared_, coroutine});
    }

    // In each turn, every vector runs to its next barrier or to its end.
    void run_in_turns() {
        const Value states = b_.frame(vectors_ * kWordBytes);
        for_each_vector([&] { b_.store_scalar({states, 0, vector_, kWordBytes}, kWordBytes, b_.scalar(0)); });
        b_.do_while([&] {
            const simd::Variable is_any_waiting = b_.variable(b_.scalar(0));
            for_each_vector([&] {
                const Value own_scratch = b_.s_mul(vector_, b_.scalar(scratch_bytes(shader_, b_.lanes())));
                const Value scratch = scratch_ ? b_.s_add(scratch_, own_scratch) : Value();
                Coroutine coroutine(b_, plan_.cut_count(), states, vector_, vectors_);
                run_vector(scratch, &coroutine);
                const Value is_waiting = coroutine.finish();
                b_.set(is_any_waiting, b_.s_or(b_.get(is_any_waiting), is_waiting));
            });
            return b_.get(is_any_waiting);
        });
    }

    simd::Builder& b_;
    const ir::Shader& shader_;
    const ShaderEnvironment& environment_;
    unsigned abreast_;
    unsigned own_lanes_; // of each workgroup
    uint32_t invocations_;
    uint32_t vectors_;
    Plan plan_;
    Value bindings_;
    Value scratch_;
    Value shared_;
    Value workgroup_; // counted from the job's first
    Value vector_;
    Value active_;
};

} // namespace

void build_compute_routine(simd::Builder& b, const ir::Shader& shader, const ShaderEnvironment& environment,
                           unsigned abreast) {
    ComputeRoutine(b, shader, environment, abreast).emit();
}

unsigned most_workgroups_abreast(const ir::Shader& shader, unsigned lanes) {
    const uint32_t width = shader.info.workgroup_size[0];
    // Four lanes in a row are enough for loads and stores to move them together.
    const bool is_narrow = width < simd::kQuadLanes || shader.info.workgroup_invocations() < lanes;
    if (!is_narrow || !std::has_single_bit(width) || shader.info.shared_size)
        return 1;
    bool can_tell = false;
    ir::for_each_instr(shader.entry->body,
                       [&](const ir::Instr* instr) { can_tell |= works_with_other_invocations(*instr); });
    return can_tell ? 1 : lanes / width;
}

} // namespace tepui::cpu
