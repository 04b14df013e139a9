#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

#include <cmath>

namespace tepui::compiler {

using namespace ir;

namespace {

constexpr double kLargestHalf = 65504;
constexpr double kSmallestNormalHalf = 0x1p-14;

template <typename Predicate>
bool all_floats(const Constant& constant, Predicate holds) {
    for (unsigned lane = 0; lane < constant.components; ++lane) {
        if (!holds(bits_to_float(constant.bits[lane], 32)))
            return false;
    }
    return true;
}

bool is_in_half_range(double value) {
    return value == 0 || (std::fabs(value) >= kSmallestNormalHalf && std::fabs(value) <= kLargestHalf);
}

bool is_exact_half(double value) {
    return bits_to_float(float_to_bits(value, 16), 16) == value;
}

// The front end marks an operation `relaxed` only if none of its operands is highp.
bool is_mediump_operation(const Instr* instr) {
    if (!instr->relaxed || instr->exact || !is_alu(instr->op) ||
        info(instr->op).source_kind != ValueKind::Float || info(instr->op).result_size == ResultSize::Given ||
        instr->source(0)->bit_size != 32)
        return false;
    for (unsigned index = 0; index < instr->source_count; ++index) {
        const Constant* constant = instr->source(index)->as<Constant>();
        if (constant && !all_floats(*constant, is_in_half_range))
            return false;
    }
    return true;
}

// These have no type of their own, and can be narrow only where all that they pass on is.
bool only_moves(const Instr* instr) {
    return instr->op == Op::vec || instr->op == Op::swizzle || instr->op == Op::bcsel || instr->op == Op::phi;
}

template <typename Visitor>
void for_each_operand(Instr* instr, Visitor&& visit) {
    if (const Phi* phi = instr->as<Phi>())
        return for_each_incoming(phi, visit);
    for (unsigned index = instr->op == Op::bcsel; index < instr->source_count; ++index)
        visit(instr->sources[index]);
}

class Narrowing {
public:
    explicit Narrowing(Shader& shader) : b_(shader, *shader.entry), is_narrow_(shader.value_count) {}

    bool run() {
        for_each_instr(b_.shader, [&](Instr* instr) {
            if (is_mediump_operation(instr))
                add(instr);
        });
        spread();
        retreat();
        std::erase_if(narrow_, [&](const Instr* instr) { return !is_narrow(instr); });
        for (Instr* instr : narrow_)
            for_each_operand(instr, [&](Use& use) { narrow_operand(use); });
        for (Instr* instr : narrow_)
            narrow_result(instr);
        return !narrow_.empty();
    }

private:
    bool is_narrow(const Instr* instr) const {
        return instr->id < is_narrow_.size() && is_narrow_[instr->id];
    }

    void add(Instr* instr) {
        is_narrow_[instr->id] = true;
        narrow_.push_back(instr);
    }

    // Hopes that every move of a narrow value is narrow, so that cycles of phis can be.
    void spread() {
        for (size_t index = 0; index < narrow_.size(); ++index) {
            for (const Use* use = narrow_[index]->first_use; use; use = use->next) {
                Instr* user = receiver(*use);
                if (use->value->bit_size == 32 && only_moves(user) && !is_narrow(user))
                    add(user);
            }
        }
    }

    bool loses_nothing(Instr* move) const {
        bool lossless = true;
        for_each_operand(move, [&](const Use& use) {
            const Constant* constant = use.value->as<Constant>();
            lossless &= constant ? all_floats(*constant, is_exact_half)
                                 : is_narrow(use.value) || use.value->op == Op::undef;
        });
        return lossless;
    }

    void retreat() {
        for (std::vector<Instr*> pending = narrow_; !pending.empty();) {
            Instr* instr = pending.back();
            pending.pop_back();
            if (!only_moves(instr) || !is_narrow(instr) || loses_nothing(instr))
                continue;
            is_narrow_[instr->id] = false;
            for (const Use* use = instr->first_use; use; use = use->next)
                pending.push_back(receiver(*use));
        }
    }

    // Converts where the value is defined, so that a loop does not repeat it.
    void narrow_operand(Use& use) {
        if (is_narrow(use.value))
            return;
        b_.move_after(use.value);
        use.set(b_.convert(Op::f2f, use.value, 16));
    }

    void narrow_result(Instr* instr) {
        if (instr->bit_size != 32)
            return;
        instr->bit_size = 16;
        Value wide = nullptr;
        for (Use* next = instr->first_use; next;) {
            Use* use = std::exchange(next, next->next);
            if (is_narrow(receiver(*use)))
                continue;
            if (!wide) {
                b_.move_after(instr);
                wide = b_.create(Op::f2f, {&instr, 1}, instr->components, 32);
                b_.insert(wide);
            }
            use->set(wide);
        }
    }

    Builder b_;
    std::vector<bool> is_narrow_;
    std::vector<Instr*> narrow_;
};

} // namespace

bool narrow_mediump(Shader& shader) {
    return Narrowing(shader).run();
}

} // namespace tepui::compiler
