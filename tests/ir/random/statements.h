#pragma once

#include "ir/random/pool.h"
#include "ir/random/world.h"

namespace tepui::test {

// The statements of a random function that hold no others. None of them races with another invocation.
class Statements {
public:
    Statements(World& world, ir::Builder& b, Pool& pool);

    void load();
    void store();
    void copy();
    void call(bool has_everyone);
    void atomic();
    void across_subgroup();
    void estimate();
    // Mixes a value into the hash.
    void observe(const Pool::Entry& entry);
    // Before the entry function returns.
    void report();
    // An exchange through shared memory, or a derivative. Every invocation must reach it.
    void cooperate();
    // Unlike its neighbours', and unlike the last time.
    ir::Value scattered_word();
    // Equal in all invocations, although no analysis can tell.
    ir::Value secretly_uniform_word();

private:
    void set_index();
    ir::Value index() { return b_.load(b_.deref(world_.index)); }
    ir::Deref* element(Binding binding, ir::Value index);
    ir::Deref* own_slot(Binding binding, ir::Value slot);
    ir::Deref* input_record();
    ir::Deref* private_variable();
    ir::Deref* readable(bool& is_uniform);
    // Down to a vector or a scalar, or else to the first deref of type `goal`.
    ir::Deref* descend(ir::Deref* deref, bool is_uniform, const ir::Type* goal = nullptr);
    void add_load(ir::Deref* from, bool is_uniform);
    void barrier();
    void exchange();

    World& world_;
    Dice& dice_;
    ir::Builder& b_;
    Pool& pool_;
};

} // namespace tepui::test
