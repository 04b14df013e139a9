#pragma once

#include "compiler/glsl/input_limits.h"
#include "compiler/glsl/source.h"

namespace tepui::glsl {

// Counts one level of recursion for as long as it lives, so that no input overflows the stack.
class Nesting {
public:
    Nesting(unsigned& depth, Offset offset) : depth_(depth) {
        if (depth >= kMaxNesting)
            fail(offset, "the nesting is deeper than the limit of %u levels", kMaxNesting);
        ++depth;
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

private:
    unsigned& depth_;
};

} // namespace tepui::glsl
