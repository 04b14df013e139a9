// Rebuilds the nesting that merge instructions declare. A branch to a merge block, a continue target or a
// loop header becomes a labelled exit; a branch to any other block carries on there. Phis become variables.

#include "compiler/spirv/bounds.h"
#include "compiler/spirv/instructions.h"

namespace tepui::spirv {
namespace {

using ir::Construct;

struct Switch;

// What a branch to a block means while the construct that claims the block is open.
struct Exit {
    enum class Kind : uint8_t { None, Break, Continue, Fallthrough };

    Kind kind = Kind::None;
    Construct* construct = nullptr;
    Switch* owner = nullptr; // of a fallthrough
};

struct Case {
    uint32_t block = 0;
    Exit outer_exit; // if the label is not a case of its own, but leaves the switch
    std::vector<uint64_t> literals;
    Construct* test = nullptr;
    Case* falls_into = nullptr;
    ir::Variable* entered = nullptr; // set by the case that falls into this one
};

// A block that holds an `if` for each case, so that its depth does not grow with their number.
struct Switch {
    Value selector = nullptr;
    Construct* block = nullptr;
    std::vector<Case> cases; // the default is first
    std::unordered_map<uint32_t, size_t> case_by_block;
    Case* current = nullptr;
};

class Nested {
public:
    explicit Nested(Context& context) : depth_(context.nesting) {
        if (++depth_ > kMaxNesting)
            fail("control flow and calls nest past the limit of %u levels", kMaxNesting);
    }
    ~Nested() { --depth_; }

private:
    uint32_t& depth_;
};

// Ends a block. One whose only exit is at its end is replaced by its contents, which so stay visible.
void end_or_dissolve(ir::Builder& b, Construct* block) {
    b.end(block);
    const ir::Jump* exit = block->first_jump;
    if (exit != block->body().last || exit->next_to_target)
        return;
    for (ir::Instr* instr : block->body()) {
        if (instr == exit)
            break;
        instr->unlink();
        b.insert(instr);
    }
    block->remove();
}

// One inlined copy of a function.
class Activation {
public:
    Activation(Context& context, Function& function)
        : context_(context), b_(context.b), function_(function), exits_(function.blocks.size()),
          is_emitted_(function.blocks.size()) {}

    // The returned value; Undefined if there is none.
    Object run() {
        require(!function_.is_being_translated, "the function calls itself");
        context_.spend(function_.blocks.size());
        const Nested nested(context_);
        function_.is_being_translated = true;
        body_ = b_.begin_block();
        emit_from(0);
        end_or_dissolve(b_, body_);
        function_.is_being_translated = false;
        return return_slot_.storage ? view(context_, return_slot_) : returned_;
    }

private:
    // The block to carry on with, if any.
    using Next = std::optional<uint32_t>;

    void emit_from(Next next) {
        while (next) {
            const Block& block = function_.blocks[*next];
            require(!is_emitted_[*next], "the control flow is not structured");
            is_emitted_[*next] = true;
            const bool is_loop = block.merge && block.merge->op == spv::OpLoopMerge;
            next = is_loop ? emit_loop(*next) : emit_block(block);
        }
    }

    Next branch(uint32_t target) { return take(exits_[target], target); }

    Next take(const Exit& exit, uint32_t target) {
        switch (exit.kind) {
        case Exit::Kind::None: return target;
        case Exit::Kind::Break: b_.break_(exit.construct); break;
        case Exit::Kind::Continue: b_.continue_(exit.construct); break;
        case Exit::Kind::Fallthrough: fall_through(*exit.owner, target); break;
        }
        return std::nullopt;
    }

    // Emits a construct whose breaks lead to `merge`, and then goes there if any does.
    template <typename Body>
    Next merge_at(uint32_t merge, Construct* construct, const Body& body) {
        const Nested nested(context_);
        const Exit outer = std::exchange(exits_[merge], {Exit::Kind::Break, construct});
        body();
        exits_[merge] = outer;
        // Closing a region that a kill left open adds a break, which does not count.
        const bool is_reached = has_break(construct);
        if (construct->op == ir::Op::block)
            end_or_dissolve(b_, construct);
        else
            b_.end(construct);
        return is_reached ? branch(merge) : std::nullopt;
    }

    static bool has_break(const Construct* construct) {
        const ir::Jump* jump = construct->first_jump;
        while (jump && jump->op != ir::Op::break_)
            jump = jump->next_to_target;
        return jump;
    }

    Next emit_loop(uint32_t header) {
        const Block& block = function_.blocks[header];
        context_.current = block.merge;
        const uint32_t merge = function_.block_index((*block.merge)[0]);
        const uint32_t continuing = function_.block_index((*block.merge)[1]);
        require(merge != header && merge != continuing, "the merge block is part of the loop");
        Construct* loop = b_.begin_loop();
        return merge_at(merge, loop, [&] {
            const Exit outer = std::exchange(exits_[header], {Exit::Kind::Continue, loop});
            const auto emit_body = [&] { emit_from(emit_block(block)); };
            if (continuing == header)
                emit_body();
            else
                emit_from(merge_at(continuing, b_.begin_block(), emit_body));
            exits_[header] = outer;
        });
    }

    Next emit_block(const Block& block) {
        for (const Instruction& instruction : block.body) {
            context_.current = &instruction;
            if (instruction.op == spv::OpPhi)
                context_.define(instruction.result, load(context_, phi_slot(instruction)));
            else
                translate_instruction(context_, instruction);
        }
        // A slot is read only on entering its block, so filling those of every successor does no harm.
        for (const Block::PhiSource& source : block.phi_sources) {
            context_.current = source.phi;
            context_.spend(2);
            store(context_, phi_slot(*source.phi), context_.value(source.value));
        }
        context_.current = block.terminator;
        context_.spend(1 + block.terminator->size());
        return emit_terminator(block, *block.terminator);
    }

    const Place& phi_slot(const Instruction& phi) {
        Place& slot = phi_slots_[&phi];
        if (!slot.storage)
            slot = context_.add_temporary(context_.value_type(phi.type));
        return slot;
    }

    Next emit_terminator(const Block& block, const Instruction& instruction) {
        Next merge;
        if (block.merge && block.merge->op == spv::OpSelectionMerge)
            merge = function_.block_index((*block.merge)[0]);
        switch (instruction.op) {
        case spv::OpBranch: return branch(function_.block_index(instruction[0]));
        case spv::OpBranchConditional: return emit_if(instruction, merge);
        case spv::OpSwitch:
            require(merge.has_value(), "the switch has no OpSelectionMerge");
            return emit_switch(instruction, *merge);
        case spv::OpKill:
        case spv::OpTerminateInvocation:
            require(context_.shader.stage == ir::Stage::Fragment, "only a fragment shader can be killed");
            b_.intrinsic(ir::Op::terminate, {b_.imm_bool(true)});
            return std::nullopt;
        case spv::OpReturnValue: set_result(context_.value(instruction[0])); [[fallthrough]];
        default: b_.break_(body_); return std::nullopt;
        }
    }

    void set_result(Object& value) {
        if (function_.return_count == 1) {
            returned_ = value;
            return;
        }
        if (!return_slot_.storage)
            return_slot_ = context_.add_temporary(value.type);
        store(context_, return_slot_, value);
    }

    Next emit_if(const Instruction& instruction, Next merge) {
        const Value condition = context_.scalar(instruction[0], Class::Bool);
        const uint32_t on_true = function_.block_index(instruction[1]);
        const uint32_t on_false = function_.block_index(instruction[2]);
        Construct* choice = b_.begin_if(on_true == on_false ? b_.imm_bool(true) : condition);
        const auto emit_arms = [&] {
            emit_from(branch(on_true));
            b_.begin_else(choice);
            if (on_true != on_false)
                emit_from(branch(on_false));
        };
        if (merge)
            return merge_at(*merge, choice, emit_arms);

        // Without a merge, one side is an exit as a rule, and the other carries on at this depth.
        const bool true_leaves = exits_[on_true].kind != Exit::Kind::None;
        const bool false_leaves = exits_[on_false].kind != Exit::Kind::None;
        if (!true_leaves && !false_leaves && on_true != on_false) {
            const Nested nested(context_);
            emit_arms();
            b_.end(choice);
            return std::nullopt;
        }
        const bool stays_on_true = false_leaves && (!true_leaves || is_continue(on_true));
        if (stays_on_true)
            b_.begin_else(choice);
        branch(stays_on_true ? on_false : on_true);
        b_.end(choice);
        return branch(stays_on_true ? on_true : on_false);
    }

    bool is_continue(uint32_t target) const { return exits_[target].kind == Exit::Kind::Continue; }

    Case& case_of(Switch& state, uint32_t block) {
        const auto [entry, is_new] = state.case_by_block.try_emplace(block, state.cases.size());
        if (is_new)
            state.cases.push_back({.block = block});
        return state.cases[entry->second];
    }

    void read_cases(Switch& state, const Instruction& instruction) {
        const size_t literal_words = state.selector->bit_size > 32 ? 2 : 1;
        case_of(state, function_.block_index(instruction[1]));
        for (size_t index = 2; index < instruction.size(); index += literal_words + 1) {
            const uint64_t high = literal_words == 2 ? instruction[index + 1] : 0;
            case_of(state, function_.block_index(instruction[index + literal_words]))
                .literals.push_back(high << 32 | instruction[index]);
        }
    }

    Value matches_any(const Switch& state, std::span<const Case> cases) {
        Value result = nullptr;
        for (const Case& each : cases) {
            for (uint64_t literal : each.literals) {
                const Value equal = b_.ieq(state.selector, b_.imm(literal, state.selector->bit_size));
                result = result ? b_.ior(result, equal) : equal;
            }
        }
        return result ? result : b_.imm_bool(false);
    }

    Value is_selected(const Switch& state, const Case& which) {
        if (&which == &state.cases.front())
            return b_.inot(matches_any(state, std::span(state.cases).subspan(1)));
        return matches_any(state, {&which, 1});
    }

    void fall_through(Switch& state, uint32_t target) {
        Case& from = *state.current;
        Case& to = case_of(state, target);
        if (from.falls_into != &to) {
            require(!from.falls_into && !to.entered && &from != &to, "the switch's cases are not structured");
            from.falls_into = &to;
            to.entered = b_.function.add_local(ir::vector_type(ir::Scalar::Bool));
        }
        b_.store(b_.deref(to.entered), b_.imm_bool(true));
        b_.break_(from.test);
    }

    // Which case falls into which is known only once they are emitted. Each then moves behind its source.
    void chain_cases(Switch& state) {
        for (Case& head : state.cases) {
            for (Case* from = &head; !head.entered && from->falls_into; from = from->falls_into) {
                const Case& to = *from->falls_into;
                to.test->unlink();
                b_.move_after(from->test);
                const Value is_entered = b_.load(b_.deref(to.entered));
                to.test->set_source(0, b_.ior(is_entered, is_selected(state, to)));
                b_.insert(to.test);
            }
        }
        b_.move_to_start(state.block->body());
        for (const Case& each : state.cases) {
            if (each.entered)
                b_.store(b_.deref(each.entered), b_.imm_bool(false));
        }
    }

    void emit_cases(Switch& state) {
        for (Case& each : state.cases) {
            each.outer_exit = exits_[each.block];
            if (each.outer_exit.kind == Exit::Kind::None)
                exits_[each.block] = {.kind = Exit::Kind::Fallthrough, .owner = &state};
        }
        const Nested nested(context_);
        for (Case& each : state.cases) {
            state.current = &each;
            each.test = b_.begin_if(is_selected(state, each));
            emit_from(take(each.outer_exit, each.block));
            b_.end(each.test);
        }
        for (const Case& each : state.cases)
            exits_[each.block] = each.outer_exit;
        chain_cases(state);
    }

    Next emit_switch(const Instruction& instruction, uint32_t merge) {
        Switch state = {.selector = context_.scalar(instruction[0], Class::Integer)};
        read_cases(state, instruction);
        state.block = b_.begin_block();
        return merge_at(merge, state.block, [&] { emit_cases(state); });
    }

    Context& context_;
    ir::Builder& b_;
    Function& function_;
    std::vector<Exit> exits_; // by block
    std::vector<bool> is_emitted_;
    std::unordered_map<const Instruction*, Place> phi_slots_;
    Construct* body_ = nullptr;
    Object returned_;   // by the only return
    Place return_slot_; // if there are several
};

Function& function_of(Context& context, Id id) {
    const Object& object = context.object(id);
    if (object.kind != Object::Kind::Function)
        fail("%%%u is not a function", id);
    return *object.function;
}

void pass_arguments(Context& context, const Function& callee, std::span<const Id> arguments) {
    require(arguments.size() == callee.parameters.size(), "the number of arguments is wrong");
    for (size_t index = 0; index < arguments.size(); ++index) {
        const Instruction& parameter = *callee.parameters[index];
        const Object& argument = context.operand(arguments[index]);
        const Type& declared = context.type(parameter.type);
        const Type* type = argument.is_value() ? &declared : declared.pointee;
        if (!type || !type->laid_out || argument.type != type->laid_out->without_layout())
            fail("argument %zu has the wrong type", index);
        context.define(parameter.result, argument);
    }
}

} // namespace

void translate_call(Context& context, const Instruction& instruction) {
    Function& callee = function_of(context, instruction[0]);
    pass_arguments(context, callee, instruction.operands.subspan(1));
    const Object result = Activation(context, callee).run();
    context.current = &instruction;
    if (context.type(instruction.type).laid_out == ir::void_type())
        return;
    // A function that never returns has no value to give.
    const bool has_value = result.is_value();
    context.define_result(instruction,
                          has_value ? result : null_constant(context, context.value_type(instruction.type)));
}

void translate_entry_point(Context& context, Id id) {
    Function& function = function_of(context, id);
    require(function.parameters.empty(), "the entry point has parameters");
    Activation(context, function).run();
    context.b.return_();
}

} // namespace tepui::spirv
