#pragma once

#include "compiler/ir/builder.h"

namespace tepui::ir::library {

// While it lives the builder makes exact instructions, for steps that rely on rounding or on special values.
class ExactScope {
public:
    explicit ExactScope(Builder& builder)
        : builder_(builder), was_exact_(std::exchange(builder.exact, true)) {}
    ExactScope(const ExactScope&) = delete;
    ExactScope& operator=(const ExactScope&) = delete;
    ~ExactScope() { builder_.exact = was_exact_; }

private:
    Builder& builder_;
    bool was_exact_;
};

} // namespace tepui::ir::library
