#pragma once

#include "compiler/ir/builder.h"
#include "ir/random/dice.h"

namespace tepui::test {

// A float that passes may rewrite inexactly and back ends may approximate, with bounds that hold however they
// do.
struct Estimate {
    ir::Value value;
    double lowest;
    double highest;
    double error;
};

// A well-conditioned expression of inexact and Approximate operations on the two 32-bit floats.
Estimate build_estimate(ir::Builder& b, Dice& dice, ir::Value x, ir::Value y);

} // namespace tepui::test
