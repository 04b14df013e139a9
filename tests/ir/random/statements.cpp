#include "ir/random/statements.h"

#include "compiler/ir/subgroups.h"
#include "ir/random/estimates.h"
#include "util/bits.h"

namespace tepui::test {

using namespace ir;

Statements::Statements(World& world, Builder& b, Pool& pool)
    : world_(world), dice_(world.dice), b_(b), pool_(pool) {
    for (unsigned left = 1 + dice_.below(3); left > 0; --left)
        world.initialize(b.function.add_local(dice_.pick(world.types), "local"));
    if (&b.function == b.shader.entry)
        set_index();
    pool_.add(index(), Scalar::Uint);
    for (unsigned member : {0, 1}) {
        add_load(b_.deref_member(b_.deref(member ? world_.constants : world_.buffers[kUniforms]), member),
                 true);
        Deref* inputs = b_.deref_member(b_.deref_child(b_.deref(world_.buffers[kInputs]), 0), 0);
        add_load(b_.deref_member(b_.deref_array(inputs, index()), member), false);
    }
}

void Statements::set_index() {
    Value index = b_.channel(b_.load(b_.deref(world_.inputs[0])), 0);
    if (world_.is_compute()) {
        const Value first = b_.imul(index, b_.imm(b_.shader.info.workgroup_invocations()));
        index = b_.iadd(first, b_.load(b_.deref(world_.local_index)));
    }
    b_.store(b_.deref(world_.index), index);
}

Deref* Statements::element(Binding binding, Value index) {
    return b_.deref_array(b_.deref_member(b_.deref(world_.buffers[binding]), 0), index);
}

Deref* Statements::own_slot(Binding binding, Value slot) {
    Deref* row = element(binding, slot);
    return b_.deref_array(row, index());
}

// Its index is often far out of bounds.
Deref* Statements::input_record() {
    const Value which = pool_.get_word(dice_.one_in(2));
    const Value block = b_.umod(which, b_.imm(kBindingCount - kInputs));
    Deref* records = b_.deref_member(b_.deref_array(b_.deref(world_.buffers[kInputs]), block), 0);
    if (dice_.one_in(4))
        pool_.add(b_.intrinsic(Op::array_length, {records}, {}, 1), Scalar::Uint);
    return b_.deref_array(records, dice_.one_in(2) ? index() : pool_.get_word(dice_.one_in(2)));
}

Deref* Statements::private_variable() {
    const Function& function = b_.function;
    if (!function.parameters.empty() && dice_.one_in(2))
        return b_.deref_param(dice_.below(function.parameters.size()));
    return b_.deref(dice_.one_in(4) ? dice_.pick(world_.globals)
                                    : function.locals[dice_.below(function.locals.size())].get());
}

Deref* Statements::readable(bool& is_uniform) {
    is_uniform = false;
    switch (dice_.below(10)) {
    case 0:
    case 1:
        is_uniform = dice_.one_in(2);
        return b_.deref(dice_.pick({world_.constants, world_.buffers[kUniforms], world_.table}));
    case 2: return input_record();
    case 3: return element(kRecords, index());
    case 4: return b_.deref(dice_.pick(world_.inputs));
    default: return private_variable();
    }
}

Deref* Statements::descend(Deref* deref, bool is_uniform, const Type* goal) {
    while (deref->type->without_layout() != goal && !deref->type->is_scalar() &&
           !(deref->type->is_vector() && !dice_.one_in(4))) {
        if (deref->type->is_struct() || dice_.one_in(2)) {
            deref = b_.deref_child(deref, dice_.below(deref->type->length));
        } else {
            const Value word = pool_.get_word(is_uniform || dice_.one_in(3));
            deref = b_.deref_array(deref, b_.umod(word, b_.imm(deref->type->length)));
        }
    }
    return deref;
}

void Statements::add_load(Deref* from, bool is_uniform) {
    pool_.add(b_.load(from), from->type->scalar, is_uniform);
}

void Statements::load() {
    if (dice_.one_in(4))
        return add_load(b_.deref(world_.hash), false);
    bool is_uniform = false;
    Deref* root = readable(is_uniform);
    add_load(descend(root, is_uniform), is_uniform);
}

void Statements::store() {
    Deref* root = nullptr;
    switch (dice_.below(8)) {
    case 0: root = element(kRecords, index()); break;
    case 1: {
        const Value word = pool_.get_word(!dice_.one_in(4));
        root = own_slot(kWords, b_.umod(word, b_.imm(kWordSlots - 1)));
        break;
    }
    case 2: root = world_.output ? b_.deref(world_.output) : private_variable(); break;
    default: root = private_variable(); break;
    }
    Deref* to = descend(root, false);
    const Value value = pool_.get(to->type, dice_.one_in(8));
    const unsigned write_mask = dice_.one_in(2) ? ~0u : 1 + dice_.below(low_bits(value->components));
    b_.store(to, to->mode == Mode::mem_ssbo ? pool_.canonical(value, to->type->scalar) : value, write_mask);
}

void Statements::copy() {
    Deref* to = private_variable();
    for (int attempt = 0; attempt < 4; ++attempt) {
        bool is_uniform = false;
        Deref* root = readable(is_uniform);
        if (Deref* from = descend(root, is_uniform, to->type); from->type->without_layout() == to->type)
            return b_.copy(to, from);
    }
}

void Statements::call(bool has_everyone) {
    if (world_.callees.empty())
        return;
    const World::Callee callee = dice_.pick(world_.callees);
    if (callee.needs_everyone && !has_everyone)
        return;
    std::vector<Value> arguments;
    for (const Parameter& parameter : callee.function->parameters) {
        Deref* argument = private_variable();
        if (argument->type != parameter.type || argument->mode != parameter.mode)
            argument = b_.deref(world_.initialize(b_.function.add_local(parameter.type, "argument")));
        arguments.push_back(argument);
    }
    b_.call(callee.function, arguments);
}

void Statements::atomic() {
    const auto op = static_cast<AtomicOp>(dice_.below(static_cast<unsigned>(AtomicOp::CompareExchange) + 1));
    const bool is_contended = op < AtomicOp::Exchange && dice_.one_in(2);
    Deref* place = is_contended ? b_.deref_child(element(kCounters, b_.imm(static_cast<unsigned>(op))), 0)
                                : own_slot(kWords, b_.imm(0));
    std::vector<Value> sources = {place, pool_.get_word()};
    if (op == AtomicOp::CompareExchange)
        sources.push_back(dice_.one_in(2) ? b_.load(place) : pool_.get_word());
    const Value old = b_.intrinsic(Op::atomic_deref, sources, {.atomic = op}, 1);
    // What a helper gets is undefined.
    if (!is_contended && world_.is_compute())
        pool_.add(old, Scalar::Uint);
}

// Floats are left out, as the order in which they are combined is not defined.
void Statements::across_subgroup() {
    const auto op = static_cast<ReduceOp>(dice_.below(static_cast<unsigned>(ReduceOp::FAdd)));
    const Value value = pool_.get(vector_type(Scalar::Uint, 1 + dice_.below(2), dice_.pick({8, 16, 32, 64})));
    Value result = nullptr;
    switch (dice_.below(4)) {
    case 0: result = subgroup::ballot(b_, pool_.make_condition(dice_.one_in(4))); break;
    case 1: result = subgroup::read_first(b_, value); break;
    case 2: result = subgroup::reduce(b_, op, value, dice_.pick({0, 0, 1, 2, 4})); break;
    default: result = subgroup::inclusive_scan(b_, op, value); break;
    }
    pool_.add(result, Scalar::Uint);
    observe(pool_.entries.back());
}

void Statements::estimate() {
    std::vector<double>& tolerances = world_.program.tolerances;
    if (tolerances.size() == kEstimateSlots)
        return;
    const Value x = pool_.get(vector_type(Scalar::Float));
    const Estimate estimate =
        build_estimate(b_, dice_, x, pool_.get(vector_type(Scalar::Float), dice_.one_in(2)));
    b_.store(own_slot(kEstimates, b_.imm(tolerances.size())), estimate.value);
    // Both sides of a comparison may err.
    tolerances.push_back(2 * estimate.error);
}

void Statements::observe(const Pool::Entry& entry) {
    Value words = pool_.canonical(entry.value, entry.type->scalar);
    if (words->bit_size == 64)
        words = b_.ixor(words, b_.ushr(words, b_.imm(32)));
    words = b_.convert(words->bit_size == 1 ? Op::b2i : Op::u2u, words, 32);
    Deref* hash = b_.deref(world_.hash);
    Value mixed = b_.load(hash);
    for (unsigned component = 0; component < words->components; ++component) {
        mixed = b_.imul(mixed, b_.imm(1000003));
        mixed = b_.iadd(mixed, b_.channel(words, component));
    }
    b_.store(hash, mixed);
}

void Statements::report() {
    const Value hash = b_.load(b_.deref(world_.hash));
    if (world_.output)
        b_.store(b_.deref_child(b_.deref(world_.output), 0), hash);
    else
        b_.store(own_slot(kWords, b_.imm(kWordSlots - 1)), hash);
}

void Statements::barrier() {
    const Immediates imm = {.modes = Mode::mem_shared,
                            .execution_scope = Scope::Workgroup,
                            .memory_scope = Scope::Workgroup,
                            .semantics = Semantics::AcquireRelease};
    b_.intrinsic(Op::barrier, {}, imm);
}

void Statements::exchange() {
    Deref* array = b_.deref(dice_.pick(world_.shared));
    const Type* type = array->type->element;
    const auto any_element = [&](bool is_uniform) {
        const Value word = pool_.get_word(is_uniform);
        return b_.deref_array(array, b_.umod(word, b_.imm(array->type->length)));
    };
    const Value value = pool_.get(type);
    b_.store(b_.deref_array(array, b_.load(b_.deref(world_.local_index))), value);
    barrier();
    if (type == vector_type(Scalar::Uint) && dice_.one_in(2)) {
        const auto op = static_cast<AtomicOp>(dice_.below(static_cast<unsigned>(AtomicOp::Exchange)));
        b_.intrinsic(Op::atomic_deref, {any_element(false), pool_.get_word()}, {.atomic = op}, 1);
        barrier();
    }
    const bool is_uniform = dice_.one_in(3);
    add_load(any_element(is_uniform), is_uniform);
    barrier();
}

void Statements::cooperate() {
    if (world_.is_compute()) {
        exchange();
    } else {
        // The hash has been through all the control flow so far, in the helpers too.
        const Value value = dice_.one_in(2) ? b_.u2f(b_.load(b_.deref(world_.hash)))
                                            : pool_.get(vector_type(Scalar::Float, 1 + dice_.below(2)));
        const Op op = dice_.pick({Op::ddx, Op::ddy});
        pool_.add(b_.intrinsic(op, {value}, {.fine = dice_.one_in(2)}, value->components), Scalar::Float);
    }
    observe(pool_.entries.back());
}

Value Statements::scattered_word() {
    const Value own = index();
    const Value sum = b_.iadd(own, b_.load(b_.deref(world_.hash)));
    const Value product = b_.imul(sum, b_.imm(dice_.bits() | 1));
    return b_.ushr(product, b_.imm(24));
}

Value Statements::secretly_uniform_word() {
    const Value word = pool_.get_word(true);
    const Value own = index();
    const Value sum = b_.iadd(word, own);
    return b_.isub(sum, b_.umin(own, b_.imm(world_.program.invocations)));
}

} // namespace tepui::test
