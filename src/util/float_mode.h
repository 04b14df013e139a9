#pragma once

#include <cfenv>

namespace tepui {

// While it lives, this thread rounds to nearest, keeps denormals and traps on nothing, whatever the
// application chose. Pass a result that is not in memory through `settle` before the scope ends.
class DefaultFloatMode {
public:
    DefaultFloatMode(const DefaultFloatMode&) = delete;
    DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

#ifdef __x86_64__
    DefaultFloatMode() {
        asm volatile("stmxcsr %0" : "=m"(saved_) : : "memory");
        if (must_switch())
            load(kDefault);
    }
    ~DefaultFloatMode() {
        if (must_switch())
            load(saved_);
    }
#else
    DefaultFloatMode() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultFloatMode() {
        std::fesetenv(&saved_);
    }
#endif

    // Keeps the compiler from moving arithmetic on `value` across this point.
    template <typename T>
    static T settle(T value) {
        asm volatile("" : "+m"(value) : : "memory");
        return value;
    }

private:
#ifdef __x86_64__
    static constexpr unsigned kDefault = 0x1f80;
    static constexpr unsigned kStatusBits = 0x3f;

    bool must_switch() const {
        return (saved_ & ~kStatusBits) != kDefault;
    }
    static void load(unsigned mode) {
        asm volatile("ldmxcsr %0" : : "m"(mode) : "memory");
    }

    unsigned saved_;
#else
    std::fenv_t saved_;
#endif
};

} // namespace tepui
