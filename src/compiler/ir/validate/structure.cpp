// Declarations, scoping, control flow and the lists that link instructions.
#include "compiler/ir/validate.h"
#include "compiler/ir/validate/rules.h"
#include "util/bits.h"
#include "util/log.h"

#include <unordered_set>

namespace tepui::ir {

namespace {

using namespace rules;

constexpr uint32_t kLargestWorkgroup = 1 << 16; // past every device's limit
constexpr uint32_t kLargestBuiltin = 8;         // scalars

// How many of an instruction's first sources may be derefs.
unsigned deref_source_count(const Instr& instr) {
    switch (instr.op) {
    case Op::deref_member:
    case Op::deref_array:
    case Op::load_deref:
    case Op::store_deref:
    case Op::atomic_deref:
    case Op::array_length:
    case Op::interpolate_deref: return 1;
    case Op::copy_deref:
    case Op::call: return instr.source_count;
    default: return instr.as<ImageOp>() ? instr.source_count : 0;
    }
}

ValueKind kind_of(Scalar scalar) {
    return scalar == Scalar::Bool    ? ValueKind::Bool
           : scalar == Scalar::Float ? ValueKind::Float
                                     : ValueKind::Int;
}

class Validator {
public:
    explicit Validator(const Shader& shader) : shader_(shader), states_(shader.value_count) {}

    std::optional<Violation> run() {
        try {
            check_shader();
            return std::nullopt;
        } catch (const Broken& broken) {
            return Violation{subject_.empty() ? broken.message
                                              : std::string(subject_) + ": " + broken.message,
                             culprit_, function_};
        }
    }

private:
    struct State {
        const Instr* instr = nullptr;
        uint32_t references = 0; // uses of a value, or jumps to a construct
        bool is_visible = false;
    };

    void blame(const void* culprit, std::string_view subject) {
        culprit_ = culprit;
        subject_ = subject;
    }

    void blame(const Instr& instr) { blame(&instr, info(instr.op).name); }

    void check_shader() {
        uint64_t invocations = 1;
        for (uint32_t size : shader_.info.workgroup_size) {
            invocations *= size;
            if (invocations == 0 || invocations > kLargestWorkgroup)
                throw Broken{strprintf("a workgroup has from 1 to %u invocations", kLargestWorkgroup)};
        }
        for (const auto& variable : shader_.variables)
            declare(*variable, false);
        for (const auto& function : shader_.functions) {
            blame(function.get(), function->name);
            functions_.insert(function.get());
            for (const Parameter& parameter : function->parameters)
                check_type(parameter.type);
        }
        blame(nullptr, {});
        require(!shader_.entry || functions_.contains(shader_.entry),
                "the entry is not a function of the shader");
        for (const auto& function : shader_.functions)
            check_function(*function);
    }

    void check_type(const Type* type) {
        require(type && type->kind != Type::Kind::Void, "a type is missing or void");
        if (type->is_vector())
            return require(is_size_of(kind_of(type->scalar), type->bit_size),
                           "a scalar type has the wrong size");
        if (type->depth() > kMaxNesting)
            throw Broken{strprintf("types nest deeper than the limit of %u", kMaxNesting)};
        if (!types_.insert(type).second)
            return;
        if (type->is_matrix()) {
            require(type->element->is_vector() && type->scalar == Scalar::Float && type->components >= 2 &&
                        type->length >= 2 && type->length <= kMaxComponents,
                    "a matrix has two to four rows and columns of floats");
        }
        if (type->element)
            check_type(type->element);
        for (const Member& member : type->members)
            check_type(member.type);
    }

    void declare(const Variable& variable, bool is_local) {
        blame(&variable, variable.name.empty() ? std::string_view("a variable") : variable.name);
        variables_.insert(&variable);
        check_type(variable.type);
        require(is_local == (variable.mode == Mode::function_temp),
                "locals, and only they, are function_temp");
        require(variable.initializer.empty() || variable.initializer.size() == variable.type->scalar_count(),
                "the initialiser does not have one value for each scalar");
        require(variable.component < kMaxComponents, "the component does not exist");
        require(variable.mode != Mode::system_value || variable.builtin != Builtin::None,
                "a system value is a built-in");
        if (variable.builtin == Builtin::None)
            return;
        const bool is_per_vertex = shader_.stage > Stage::Vertex && shader_.stage < Stage::Fragment;
        require(variable.type->without_arrays()->is_vector() &&
                    (is_per_vertex || variable.type->scalar_count() <= kLargestBuiltin),
                "the type does not suit a built-in");
    }

    void check_function(const Function& function) {
        function_ = &function;
        for (const auto& local : function.locals)
            declare(*local, true);
        blame(&function, {});
        if (&function == shader_.entry)
            require(function.is_defined() && function.parameters.empty(),
                    "the entry has a body and no parameters");
        if (function.is_defined())
            check_region(function.body, nullptr, 0);
        for (const auto& local : function.locals)
            variables_.erase(local.get());
    }

    bool is_visible(const Instr* instr) const {
        return instr && instr->id < states_.size() && states_[instr->id].instr == instr &&
               states_[instr->id].is_visible;
    }

    void open_scope(const Instr& instr) {
        require(instr.id < states_.size() && !states_[instr.id].instr, "its id is not unique");
        states_[instr.id] = {.instr = &instr, .is_visible = true};
        if (!info(instr.op).has_result)
            return require(instr.components == 0, "it has no result");
        require(instr.components >= 1 && instr.components <= kMaxComponents &&
                    is_size_of(ValueKind::Any, instr.bit_size),
                "the result has an impossible size");
    }

    // By now every use has been seen, so the list must hold just as many.
    void close_scope(const Instr& instr) {
        State& state = states_[instr.id];
        state.is_visible = false;
        for (const Use* use = instr.first_use; use; use = use->next) {
            if (use->value != &instr || state.references-- == 0) {
                blame(instr);
                throw Broken{"it is used by " + std::string(info(use->user->op).name) + " outside its scope"};
            }
        }
    }

    void check_region(const Region& region, const Construct* parent, unsigned depth) {
        if (depth > kMaxNesting)
            throw Broken{strprintf("constructs nest deeper than the limit of %u", kMaxNesting)};
        require(region.parent == parent && region.is_closed(), "a region does not end in a jump");
        const Instr* previous = nullptr;
        for (const Instr* instr = region.first; instr; previous = instr, instr = instr->next) {
            require(instr->op < Op::Count, "an opcode does not exist");
            blame(*instr);
            require(instr->region == &region && instr->previous == previous &&
                        (instr->next || instr == region.last),
                    "it is not linked into its region");
            require(!instr->as<Jump>() || !instr->next, "nothing may follow a jump");
            check_sources(*instr);
            open_scope(*instr);
            if (const Construct* construct = instr->as<Construct>())
                check_construct(*construct, depth);
            else
                check_instr(*instr);
        }
        for (const Instr* instr : region) {
            if (const Construct* construct = instr->as<Construct>())
                close_phis(construct->results);
            else
                close_scope(*instr);
        }
    }

    void check_sources(const Instr& instr) {
        const int expected = info(instr.op).source_count;
        require(expected < 0 || instr.source_count == expected, "wrong number of sources");
        for (unsigned index = 0; index < instr.source_count; ++index) {
            const Use& use = instr.sources[index];
            require(is_visible(use.value) && use.value->components,
                    "a source is not a value that is visible here");
            require(use.user == &instr && use.link && *use.link == &use,
                    "a source is not in its value's list of uses");
            require(!use.value->as<Deref>() || index < deref_source_count(instr),
                    "a deref is used as a value");
            ++states_[use.value->id].references;
        }
    }

    void open_phis(const Construct& construct, bool in_header) {
        const std::span<Phi*> phis = in_header ? construct.header : construct.results;
        for (size_t index = 0; index < phis.size(); ++index) {
            const Phi& phi = *phis[index];
            require(phi.op == Op::phi && phi.construct == &construct && phi.index == index &&
                        phi.in_header == in_header,
                    "a phi is not linked to it");
            open_scope(phi);
        }
    }

    void close_phis(std::span<Phi*> phis) {
        for (const Phi* phi : phis)
            close_scope(*phi);
    }

    static void check_feeds(const Instr& instr, std::span<Phi*> phis) {
        require(instr.source_count == phis.size(), "it does not have one value for each phi");
        for (unsigned index = 0; index < instr.source_count; ++index)
            require(same_size(instr.source(index), phis[index]), "a value's size differs from its phi's");
    }

    void check_construct(const Construct& construct, unsigned depth) {
        require(construct.op == Op::loop || construct.header.empty(), "only a loop has header phis");
        if (construct.op == Op::if_)
            require(has_size(construct.source(0), 1, 1), "the condition is one boolean");
        else
            check_feeds(construct, construct.header);
        open_phis(construct, true);
        for (const Region& region : construct.regions()) {
            check_region(region, &construct, depth + 1);
            blame(construct);
        }
        close_phis(construct.header);
        State& state = states_[construct.id];
        state.is_visible = false;
        for (const Jump* jump = construct.first_jump; jump; jump = jump->next_to_target)
            require(jump->target == &construct && state.references-- > 0,
                    "its list of jumps holds a stray one");
        require(state.references == 0, "its list of jumps lacks one");
        open_phis(construct, false);
    }

    void check_jump(const Jump& jump) {
        if (jump.op == Op::return_)
            return require(!jump.target, "it has no target");
        require(is_visible(jump.target), "its target is not around it");
        require(jump.op == Op::break_ || jump.target->op == Op::loop, "its target is not a loop");
        ++states_[jump.target->id].references;
        check_feeds(jump, jump.op == Op::break_ ? jump.target->results : jump.target->header);
    }

    void check_call(const Call& call) {
        require(functions_.contains(call.callee), "the callee is not a function of the shader");
        require(call.source_count == call.callee->parameters.size(), "wrong number of arguments");
        for (unsigned index = 0; index < call.source_count; ++index) {
            const Deref* argument = call.source(index)->as<Deref>();
            const Parameter& parameter = call.callee->parameters[index];
            require(argument && argument->mode == parameter.mode &&
                        argument->type->without_layout() == parameter.type->without_layout(),
                    "an argument is not a deref of its parameter's type and mode");
        }
    }

    void check_deref(const Deref& deref) {
        const auto follows = [&](const Type* type, Mode mode) {
            require(deref.type == type && deref.mode == mode,
                    "its type or mode does not follow from its origin");
        };
        require(has_size(&deref, 1, 32), "a deref is a 32-bit scalar");
        const Deref* parent = deref.parent();
        switch (deref.op) {
        case Op::deref_var:
            require(variables_.contains(deref.variable), "the variable is not of this shader or function");
            return follows(deref.variable->type, deref.variable->mode);
        case Op::deref_param:
            require(deref.index < function_->parameters.size(), "the parameter does not exist");
            return follows(function_->parameters[deref.index].type, function_->parameters[deref.index].mode);
        case Op::deref_member:
            require(parent && deref.index < parent->type->members.size(), "the member does not exist");
            return follows(parent->type->child(deref.index), parent->mode);
        case Op::deref_array:
            require(parent && parent->type->element, "the parent is not an array, a matrix or a vector");
            require(has_size(deref.source(1), 1, 32), "the index is a 32-bit scalar");
            return follows(parent->type->element, parent->mode);
        default:
            check_type(deref.type);
            require(has_size(deref.source(0), 1, 64), "the address is a 64-bit scalar");
            return follows(deref.type, Mode::mem_global);
        }
    }

    static void check_vector(const Instr& instr) {
        require(instr.source_count == instr.components, "it does not have one source for each component");
        for (unsigned index = 0; index < instr.source_count; ++index)
            require(has_size(instr.source(index), 1, instr.bit_size),
                    "a source is not a scalar of the result's bit size");
    }

    static void check_swizzle(const Swizzle& swizzle) {
        require(swizzle.bit_size == swizzle.source(0)->bit_size, "the result has the wrong bit size");
        for (unsigned index = 0; index < swizzle.components; ++index)
            require(swizzle.lanes[index] < swizzle.source(0)->components, "the source lacks a component");
    }

    void check_instr(const Instr& instr) {
        switch (info(instr.op).instr_class) {
        case InstrClass::Constant:
            for (uint64_t bits : static_cast<const Constant&>(instr).bits)
                require(bits <= low_bits(instr.bit_size), "it has bits above its size");
            return;
        case InstrClass::Swizzle: return check_swizzle(static_cast<const Swizzle&>(instr));
        case InstrClass::Phi: throw Broken{"it stands in a region"};
        case InstrClass::Jump: return check_jump(static_cast<const Jump&>(instr));
        case InstrClass::Call: return check_call(static_cast<const Call&>(instr));
        case InstrClass::Deref: return check_deref(static_cast<const Deref&>(instr));
        case InstrClass::Intrinsic:
            return check_intrinsic(static_cast<const Intrinsic&>(instr), shader_.stage);
        case InstrClass::ImageOp: return check_image_op(static_cast<const ImageOp&>(instr));
        default:
            if (is_alu(instr.op))
                check_alu(instr);
            else if (instr.op == Op::vec)
                check_vector(instr);
        }
    }

    const Shader& shader_;
    std::vector<State> states_;
    std::unordered_set<const Variable*> variables_;
    std::unordered_set<const Function*> functions_;
    std::unordered_set<const Type*> types_;
    const Function* function_ = nullptr;
    const void* culprit_ = nullptr;
    std::string_view subject_;
};

} // namespace

std::optional<Violation> find_violation(const Shader& shader) {
    return Validator(shader).run();
}

std::string validate(const Shader& shader) {
    const std::optional<Violation> violation = find_violation(shader);
    if (!violation)
        return {};
    return violation->function ? "in " + violation->function->name + ": " + violation->message
                               : violation->message;
}

} // namespace tepui::ir
