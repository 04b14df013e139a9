#include "compiler/analysis/derefs.h"
#include "compiler/lower/passes.h"

#include <algorithm>

namespace tepui::compiler {

using namespace ir;

namespace {

// Variables past these stay in memory. The first, for one construct, keeps a jump's sources countable even
// after scalarising. The second bounds the product of variables and jumps.
constexpr size_t kMaxPhis = 8192;
constexpr size_t kMaxJumpSources = 1 << 20;

struct Local {
    const Type* type = nullptr;
    bool promoted = false;
    // The region whose first access is a whole store and that holds all the others: no construct around it
    // needs a phi. Depth 0 is the function.
    const Region* home = nullptr;
    uint32_t home_depth = 0;
    uint32_t last_store = 0;
    uint32_t last_access = 0;
    Value value = nullptr; // while renaming; null before any store
};

// Positions count the accesses in program order.
struct ConstructInfo {
    uint32_t start = 0;
    uint32_t end = 0;
    uint32_t depth = 0;
    uint32_t jumps = 0;
    size_t old_phis = 0;
    bool in_loop = false;
    std::vector<uint32_t> stored;  // the locals that it may change
    std::vector<uint32_t> carried; // those of them that get a result
};

// In structured code, a variable needs a phi at each construct that stores to it. One walk finds those
// constructs, and a second follows each variable's current value.
class Promotion {
public:
    explicit Promotion(Shader& shader) : b_(shader, *shader.entry), locals_(number_locals(shader)) {
        for (const auto& variable : b_.function.locals)
            locals_[variable->scratch] = {.type = variable->type, .promoted = variable->type->is_vector()};
    }

    bool run() {
        survey(b_.function.body, false);
        rename(b_.function.body);
        return std::erase_if(b_.function.locals,
                             [&](const auto& variable) { return locals_[variable->scratch].promoted; });
    }

private:
    Local* promoted_local(const Instr* instr) {
        if (instr->op != Op::deref_var)
            return nullptr;
        const auto* deref = static_cast<const Deref*>(instr);
        Local* local = deref->mode == Mode::function_temp ? &locals_[deref->variable->scratch] : nullptr;
        return local && local->promoted ? local : nullptr;
    }

    void survey_access(const Instr* instr, Local& local) {
        const auto depth = static_cast<uint32_t>(open_.size() - 1);
        if (!local.last_access && is_whole_store(instr)) {
            local.home = open_.back();
            local.home_depth = depth;
        } else if (local.home_depth > depth || open_[local.home_depth] != local.home) {
            local.home_depth = 0;
        }
        local.last_access = ++position_;
        if (instr->op == Op::load_deref)
            return;
        local.promoted = instr->op == Op::store_deref;
        for (uint32_t level = depth; level > 0; --level) {
            ConstructInfo& around = constructs_[open_[level]->parent->scratch];
            if (local.last_store > around.start)
                break;
            around.stored.push_back(&local - locals_.data());
            jump_sources_ += around.jumps;
            local.promoted &=
                around.old_phis + around.stored.size() <= kMaxPhis && jump_sources_ <= kMaxJumpSources;
        }
        local.last_store = position_;
    }

    void survey_construct(Construct* construct, bool in_loop) {
        const ConstructInfo info = {.start = position_,
                                    .depth = static_cast<uint32_t>(open_.size()),
                                    .jumps = count_jumps(construct, Op::break_) +
                                             count_jumps(construct, Op::continue_),
                                    .old_phis = std::max(construct->header.size(), construct->results.size()),
                                    .in_loop = in_loop};
        jump_sources_ += info.jumps * info.old_phis;
        construct->scratch = constructs_.size();
        constructs_.push_back(info);
        for (Region& nested : construct->regions())
            survey(nested, in_loop || construct->op == Op::loop);
        constructs_[construct->scratch].end = position_;
    }

    void survey(Region& region, bool in_loop) {
        open_.push_back(&region);
        for (Instr* instr : region) {
            for (unsigned index = 0; index < instr->source_count; ++index) {
                if (Local* local = promoted_local(instr->source(index)))
                    survey_access(instr, *local);
            }
            if (Construct* construct = instr->as<Construct>())
                survey_construct(construct, in_loop);
        }
        open_.pop_back();
    }

    Value current(const Local& local) {
        return local.value ? local.value : b_.undef(local.type->components, local.type->bit_size);
    }

    void append_values(Instr* carrier, std::span<const uint32_t> indices) {
        b_.move_before(carrier);
        for (uint32_t index : indices)
            carrier->append_source(b_.shader.arena, current(locals_[index]));
    }

    void rename_store(Intrinsic* store, Local& local) {
        Value value = store->source(1);
        if (!is_whole_store(store)) {
            b_.move_before(store);
            const Value old = current(local);
            std::array<Value, kMaxComponents> lanes{};
            for (unsigned lane = 0; lane < value->components; ++lane)
                lanes[lane] = b_.channel(store->imm.write_mask >> lane & 1 ? value : old, lane);
            value = b_.vec(std::span(lanes.data(), value->components));
        }
        local.value = value;
        store->remove();
    }

    void rename_construct(Construct* construct) {
        ConstructInfo& info = constructs_[construct->scratch];
        std::erase_if(info.stored, [&](uint32_t index) {
            return !locals_[index].promoted || locals_[index].home_depth >= info.depth;
        });
        for (uint32_t index : info.stored) {
            if (info.in_loop || locals_[index].last_access > info.end)
                info.carried.push_back(index);
        }
        if (construct->op == Op::loop) {
            append_values(construct, info.stored);
            for (uint32_t index : info.stored) {
                Local& local = locals_[index];
                local.value = b_.add_header_phi(construct, local.type->components, local.type->bit_size);
            }
        }

        const size_t first_saved = saved_.size();
        for (uint32_t index : info.stored)
            saved_.push_back(locals_[index].value);
        for (Region& nested : construct->regions()) {
            for (size_t index = 0; index < info.stored.size(); ++index)
                locals_[info.stored[index]].value = saved_[first_saved + index];
            rename(nested);
        }
        saved_.resize(first_saved);

        for (uint32_t index : info.carried) {
            Local& local = locals_[index];
            local.value = b_.add_result(construct, local.type->components, local.type->bit_size);
        }
    }

    void rename_access(Instr* instr) {
        Value deref = instr->source(0);
        Local* local = promoted_local(deref);
        if (!local)
            return;
        if (instr->op == Op::store_deref) {
            rename_store(instr->as<Intrinsic>(), *local);
        } else {
            b_.move_before(instr);
            replace(instr, current(*local));
        }
        if (!deref->is_used())
            deref->remove();
    }

    void rename(Region& region) {
        for (Instr* instr : region) {
            if (instr->op == Op::load_deref || instr->op == Op::store_deref) {
                rename_access(instr);
            } else if (instr->op == Op::break_ || instr->op == Op::continue_) {
                const ConstructInfo& target = constructs_[instr->as<Jump>()->target->scratch];
                append_values(instr, instr->op == Op::break_ ? target.carried : target.stored);
            } else if (Construct* construct = instr->as<Construct>()) {
                rename_construct(construct);
            } else if (!instr->is_used() && promoted_local(instr)) {
                instr->remove();
            }
        }
    }

    Builder b_;
    std::vector<Local> locals_;
    std::vector<ConstructInfo> constructs_;
    std::vector<const Region*> open_;
    std::vector<Value> saved_;
    uint32_t position_ = 0;
    size_t jump_sources_ = 0;
};

} // namespace

bool vars_to_ssa(Shader& shader) {
    const auto is_vector = [](const auto& local) { return local->type->is_vector(); };
    return std::ranges::any_of(shader.entry->locals, is_vector) && Promotion(shader).run();
}

} // namespace tepui::compiler
