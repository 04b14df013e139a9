#pragma once

#include "drivers/cpu/shader/lanes.h"

#include <vector>

namespace tepui::cpu::translation {

// Lets one vector of a workgroup stop at a barrier, and go on once the others have reached it. The code is
// cut at each barrier and at the head of each loop around one. A dispatcher in front jumps to the cut that
// the vector's saved state names, so control flow stays reducible. No SIMD value survives a cut: Cells do.
class Coroutine {
public:
    // Emits the dispatcher. `states` holds a word for each vector, 0 at first; `vector` is the one to run.
    Coroutine(simd::Builder& b, unsigned cut_count, Value states, Value vector, unsigned vector_count);

    // A cut that does not stop. Gives its number, for restart().
    unsigned cut();
    void restart(unsigned cut);
    void yield();
    // Where all paths join, after the shader's end. Gives 1 if the vector stopped at a barrier, else 0.
    Value finish();

    unsigned cuts_made() const { return cuts_made_; }
    // Room for one SIMD vector, which belongs to the running vector of invocations.
    simd::Address allocate();

private:
    void dispatch(Value state, unsigned first, unsigned count);
    void stop(unsigned state, bool is_waiting);

    simd::Builder& b_;
    simd::Address saved_state_;
    Value vector_offset_;
    unsigned vector_count_;
    simd::Variable state_;
    simd::Variable is_waiting_;
    simd::Block dispatcher_;
    simd::Block exit_;
    std::vector<simd::Block> entries_; // by state: the start, the cuts, and the end
    unsigned cuts_made_ = 0;
};

// A mutable name for lanes of one bit size. With a coroutine it lives in memory, and so survives cuts.
class Cell {
public:
    Cell(simd::Builder& b, Lanes initial, Coroutine* coroutine);

    Lanes get() const;
    void set(Lanes lanes) const;

private:
    struct Word {
        simd::Variable variable;
        simd::Address address = Value();
    };

    Value read(const Word& word) const;
    void write(const Word& word, Value value) const;

    simd::Builder* b_;
    simd::Type type_;
    bool is_wide_;
    Word low_;
    Word high_;
};

} // namespace tepui::cpu::translation
