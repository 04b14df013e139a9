#pragma once

#include "compiler/ir/builder.h"
#include "ir/random/dice.h"

namespace tepui::test {

// Booleans, unsigned integers or floats, as a scalar or vector type. The bits of a float never become an
// integer's unless they are canonical(), since NaNs may differ.
const ir::Type* random_vector_type(Dice& dice);
uint64_t random_bits(Dice& dice, const ir::Type* vector);

// The values that are visible where a function is being built, and exact arithmetic that makes more.
class Pool {
public:
    struct Entry {
        ir::Value value;
        const ir::Type* type;
        bool is_uniform; // in the whole workgroup
    };

    Pool(ir::Builder& b, Dice& dice) : b_(b), dice_(dice) {}

    void add(ir::Value value, ir::Scalar scalar, bool is_uniform = false);
    // A value of this type, most likely made from recent ones.
    ir::Value get(const ir::Type* type, bool is_uniform = false);
    ir::Value get_word(bool is_uniform = false) { return get(ir::vector_type(ir::Scalar::Uint), is_uniform); }
    ir::Value make_condition(bool is_uniform);
    // Adds the result of any opcode that is not Approximate.
    void compute();
    // Gives every NaN the same bits.
    ir::Value canonical(ir::Value value, ir::Scalar scalar);

    std::vector<Entry> entries;

private:
    ir::Value constant(const ir::Type* type);
    ir::Value convert(const Entry& entry, const ir::Type* type);
    ir::Value apply(ir::Op op, unsigned components, bool is_uniform);
    const ir::Type* type_of(ir::ValueKind kind, unsigned components);

    ir::Builder& b_;
    Dice& dice_;
};

} // namespace tepui::test
