#pragma once

#include "drivers/cpu/simd/folder.h"

namespace tepui::cpu::simd {

// Turns assignments into SSA form while a function is being built, placing a phi where a read needs one. A
// loop's phi may turn out to be trivial; the optimiser removes those.
class Variables {
public:
    Variables(Function& function, Folder& folder) : function_(function), folder_(folder) {}

    uint32_t declare(Type type);
    Type type(uint32_t variable) const { return variables_[variable].type; }
    // These two are at the end of the function's last block, or in kNoBlock.
    Id read(uint32_t variable, BlockId block);
    void write(uint32_t variable, BlockId block, Id value);

    // A loop is open until all the jumps back to its header are known.
    void open_loop(BlockId header) { open_loops_.push_back({header}); }
    void close_loop(BlockId header);
    // Notes which loop the function's new last block is in.
    void enter(BlockId block);

private:
    // What a variable holds at the end of a block.
    struct Definition {
        BlockId block;
        Id value;
    };
    struct History {
        Type type;
        // Ordered by block.
        std::vector<Definition> definitions;
    };
    struct EmptyPhi {
        uint32_t variable;
        Id phi;
    };
    struct OpenLoop {
        BlockId header;
        std::vector<EmptyPhi> phis;
    };

    Id find(uint32_t variable, BlockId block);
    Id add_phi(uint32_t variable, BlockId block, size_t position);
    void fill_phis();
    OpenLoop* find_open_loop(BlockId header);

    Function& function_;
    Folder& folder_;
    std::vector<History> variables_{1};
    std::vector<OpenLoop> open_loops_;
    std::vector<EmptyPhi> ready_phis_;
};

} // namespace tepui::cpu::simd
