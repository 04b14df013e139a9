#pragma once

#include "gl/context/context.h"

// For commands that draw with state of their own, and must put the application's back even if they throw.
namespace tepui::gl {

template <typename T>
class ScopedValue {
public:
    ScopedValue(T& variable, std::type_identity_t<T> value)
        : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
    ScopedValue(const ScopedValue&) = delete;
    ~ScopedValue() { variable_ = std::move(saved_); }

private:
    T& variable_;
    T saved_;
};

// Sets flags at both ends of a scope.
class ScopedDirty {
public:
    ScopedDirty(Context& context, DirtyFlags flags) : context_(context), flags_(flags) {
        context.dirty |= flags;
    }
    ScopedDirty(const ScopedDirty&) = delete;
    ~ScopedDirty() { context_.dirty |= flags_; }

private:
    Context& context_;
    DirtyFlags flags_;
};

} // namespace tepui::gl
