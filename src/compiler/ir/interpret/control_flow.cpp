#include "compiler/ir/interpret/workgroup.h"
#include "compiler/ir/validate.h"

#include <algorithm>
#include <numeric>

namespace tepui::ir {

namespace {

using namespace interpreter;

// The numbers of the invocations that run together.
using Party = std::vector<uint32_t>;

class Interpreter {
public:
    Interpreter(const Shader& shader, InterpreterHost& host, std::span<Invocation> invocations)
        : shader_(shader), host_(host), group_(shader, host, invocations), leaving_(invocations.size()) {}

    void run() {
        if (!shader_.entry)
            throw Failure{"the shader has no entry function"};
        Party everyone(leaving_.size());
        std::iota(everyone.begin(), everyone.end(), 0);
        group_.memory.load_inputs();
        run_function(*shader_.entry, nullptr, everyone);
        group_.memory.store_outputs();
    }

private:
    struct Activation {
        const Function* function;
        const Call* call;
    };

    void run_function(const Function& function, const Call* call, const Party& party) {
        if (!function.is_defined())
            throw Failure{"function " + function.name + " is not defined"};
        if (std::any_of(stack_.begin(), stack_.end(),
                        [&](const Activation& outer) { return outer.function == &function; }))
            throw Failure{"function " + function.name + " is recursive"};
        for (uint32_t invocation : party) {
            for (const auto& local : function.locals)
                group_.memory.initialize(*local, invocation);
        }
        stack_.push_back({&function, call});
        run_region(function.body, party);
        stack_.pop_back();
        for (uint32_t invocation : party) {
            if (leaving_[invocation]->op == Op::return_)
                leaving_[invocation] = nullptr;
        }
    }

    // All the phis change at once, since one may feed another.
    void feed_phis(const Instr& giver, std::span<Phi*> phis, uint32_t invocation) {
        incoming_.clear();
        for (const Phi* phi : phis)
            incoming_.push_back(group_.bits(giver.source(phi->index), invocation));
        for (const Phi* phi : phis)
            group_.bits(phi, invocation) = incoming_[phi->index];
    }

    // Those of the party whose jump of this kind has reached the construct. They are no longer leaving.
    Party receive(const Construct& construct, Op op, const Party& party) {
        Party arrived;
        for (uint32_t invocation : party) {
            const Instr* jump = leaving_[invocation];
            if (jump && jump->op == op && static_cast<const Jump*>(jump)->target == &construct) {
                feed_phis(*jump, op == Op::break_ ? construct.results : construct.header, invocation);
                leaving_[invocation] = nullptr;
                arrived.push_back(invocation);
            }
        }
        return arrived;
    }

    void run_construct(const Construct& construct, const Party& party) {
        if (construct.op == Op::if_) {
            std::array<Party, 2> branches;
            for (uint32_t invocation : party)
                branches[!group_.bits(construct.source(0), invocation)[0]].push_back(invocation);
            run_region(construct.regions()[0], branches[0]);
            run_region(construct.regions()[1], branches[1]);
        } else {
            for (uint32_t invocation : party)
                feed_phis(construct, construct.header, invocation);
            for (Party inside = party; !inside.empty(); inside = receive(construct, Op::continue_, inside))
                run_region(construct.regions()[0], inside);
        }
        receive(construct, Op::break_, party);
    }

    void run_instr(const Instr& instr, uint32_t invocation) {
        if (instr.op == Op::deref_param) {
            const Instr* argument = stack_.back().call->source(static_cast<const Deref&>(instr).index);
            group_.pointer(&instr, invocation) = group_.pointer(argument, invocation);
            return;
        }
        if (!instr.as<Jump>())
            group_.execute(instr, invocation);
        if (instr.as<Jump>() || (instr.op == Op::terminate && group_.bits(instr.source(0), invocation)[0]))
            leaving_[invocation] = &instr;
    }

    void run_region(const Region& region, Party party) {
        if (++depth_ > 2 * kMaxNesting)
            throw Failure{"calls and constructs nest deeper than the limit of " +
                          std::to_string(2 * kMaxNesting)};
        for (const Instr* instr = region.first; instr && !party.empty(); instr = instr->next) {
            if (++steps_ > host_.step_limit)
                throw Failure{"the shader ran past the limit of " + std::to_string(host_.step_limit) +
                              " steps"};
            if (const Construct* construct = instr->as<Construct>()) {
                run_construct(*construct, party);
            } else if (const Call* call = instr->as<Call>()) {
                run_function(*call->callee, call, party);
            } else {
                group_.party = party;
                for (uint32_t invocation : party)
                    run_instr(*instr, invocation);
            }
            std::erase_if(party, [&](uint32_t invocation) { return leaving_[invocation]; });
        }
        --depth_;
    }

    const Shader& shader_;
    InterpreterHost& host_;
    Workgroup group_;
    std::vector<const Instr*> leaving_; // the jump or terminate that each invocation is following; or null
    std::vector<Activation> stack_;
    std::vector<Bits> incoming_;
    uint64_t steps_ = 0;
    unsigned depth_ = 0;
};

} // namespace

bool interpret(const Shader& shader, InterpreterHost& host, std::span<Invocation> invocations,
               std::string& error) {
    try {
        Interpreter(shader, host, invocations).run();
        return true;
    } catch (const Failure& failure) {
        error = failure.message;
        return false;
    }
}

std::vector<Invocation> make_workgroup(const Shader& shader, std::array<uint32_t, 3> id,
                                       std::array<uint32_t, 3> count) {
    std::vector<Invocation> invocations(shader.info.workgroup_invocations());
    for (uint32_t index = 0; index < invocations.size(); ++index) {
        Locations& inputs = invocations[index].inputs;
        inputs.at(Builtin::LocalInvocationIndex) = inputs.at(Builtin::SubgroupInvocation) = index;
        inputs.at(Builtin::SubgroupSize) = invocations.size();
        inputs.at(Builtin::SubgroupCount) = 1;
        for (uint32_t axis = 0, rest = index; axis < id.size(); ++axis) {
            const uint32_t size = shader.info.workgroup_size[axis];
            inputs.at(Builtin::LocalInvocationId, axis) = rest % size;
            inputs.at(Builtin::GlobalInvocationId, axis) = id[axis] * size + rest % size;
            inputs.at(Builtin::WorkgroupId, axis) = id[axis];
            inputs.at(Builtin::WorkgroupCount, axis) = count[axis];
            rest /= size;
        }
    }
    return invocations;
}

} // namespace tepui::ir
