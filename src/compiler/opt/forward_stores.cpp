#include "compiler/analysis/derefs.h"
#include "compiler/opt/passes.h"

#include <algorithm>

namespace tepui::compiler {

using namespace ir;

namespace {

// Bounds the time for each access.
constexpr size_t kMaxKnown = 16;

// Looks at one run of instructions at a time. After number_values, equal derefs are one instruction.
class Forwarding {
public:
    bool visit(Instr* instr) {
        Deref* deref = accessed_deref(instr);
        if (!deref) {
            if (info(instr->op).effect >= Effect::Writes)
                known_.clear();
            return false;
        }
        constexpr Modes kTracked = {Mode::function_temp, Mode::mem_shared};
        if (!kTracked.has(deref->mode))
            return false;
        auto* access = instr->as<Intrinsic>();
        if (access->imm.access.has_any({Access::Volatile, Access::Coherent})) {
            known_.clear();
            return false;
        }
        return instr->op == Op::store_deref ? visit_store(access, deref) : visit_load(access, deref);
    }

private:
    struct Known {
        const Deref* deref;
        const Variable* variable;
        Value value;
        Instr* unread_store; // that put it there, while nothing may have read it
    };

    Known* find(const Deref* deref) {
        const auto found = std::ranges::find(known_, deref, &Known::deref);
        return found == known_.end() ? nullptr : &*found;
    }

    void remember(const Known& known) {
        if (known_.size() == kMaxKnown)
            known_.erase(known_.begin());
        known_.push_back(known);
    }

    bool visit_load(Intrinsic* load, const Deref* deref) {
        if (const Known* known = find(deref)) {
            replace(load, known->value);
            return true;
        }
        const Variable* variable = deref->root_variable();
        for (Known& other : known_) {
            if (other.variable == variable)
                other.unread_store = nullptr;
        }
        remember({deref, variable, load, nullptr});
        return false;
    }

    bool visit_store(Intrinsic* store, const Deref* deref) {
        const Known* earlier = is_whole_store(store) ? find(deref) : nullptr;
        const bool overwrites = earlier && earlier->unread_store;
        if (overwrites)
            earlier->unread_store->remove();
        const Variable* variable = deref->root_variable();
        std::erase_if(known_, [&](const Known& other) { return other.variable == variable; });
        if (is_whole_store(store))
            remember({deref, variable, store->source(1), store});
        return overwrites;
    }

    std::vector<Known> known_;
};

} // namespace

bool forward_stores(Shader& shader) {
    Forwarding forwarding;
    return rewrite_instrs(shader, [&](Builder&, Instr* instr) { return forwarding.visit(instr); });
}

} // namespace tepui::compiler
