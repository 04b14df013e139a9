#include "compiler/analysis/derefs.h"
#include "compiler/opt/passes.h"
#include "util/bits.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// If each scalar of a variable is only ever given one constant, it may as well hold that from the start: a
// read before the store was undefined.
struct Table {
    bool is_constant = true;
    std::vector<std::optional<uint64_t>> scalars;

    void add_store(const Intrinsic* store, const Variable& variable) {
        const Deref* deref = accessed_deref(store);
        is_constant &= is_direct(deref);
        if (!is_constant)
            return;
        scalars.resize(variable.type->scalar_count());
        const uint32_t first = position_in_variable(deref, &Type::scalar_count);
        for (unsigned lane : SetBits(store->imm.write_mask)) {
            const auto bits = constant_bits(store->source(1), lane);
            const auto earlier = std::exchange(scalars[first + lane], bits);
            is_constant &= bits && (!earlier || earlier == bits);
        }
    }
};

} // namespace

bool promote_constant_arrays(Shader& shader) {
    std::vector<Table> tables(number_locals(shader));
    if (tables.empty())
        return false;
    for_each_instr(shader, [&](const Instr* instr) {
        if (const Variable* local = instr->op == Op::store_deref ? accessed_local(instr) : nullptr)
            tables[local->scratch].add_store(instr->as<Intrinsic>(), *local);
    });

    bool changed = false;
    for (const auto& local : shader.entry->locals) {
        const Table& table = tables[local->scratch];
        if (!table.is_constant || table.scalars.empty())
            continue;
        local->mode = Mode::mem_constant;
        for (const auto& bits : table.scalars)
            local->initializer.push_back(bits.value_or(0));
        changed = true;
    }
    if (!changed)
        return false;
    settle_variables(shader);
    for_each_instr(shader, [](Instr* instr) {
        if (instr->op == Op::store_deref && accessed_deref(instr)->mode == Mode::mem_constant)
            instr->remove();
    });
    return true;
}

} // namespace tepui::compiler
