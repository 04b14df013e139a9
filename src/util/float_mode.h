#pragma once

#include <cfenv>

namespace tepui {

// While it lives, this thread rounds to nearest and traps on nothing, whatever the application chose. The
// application then gets back its own mode and flags. Pass a result that is not in memory through `settle`
// before the scope ends.
template <bool kFlushesDenormals>
class FloatMode {
public:
    FloatMode(const FloatMode&) = delete;
    FloatMode& operator=(const FloatMode&) = delete;

#ifdef __x86_64__
    // Every API call pays for this. Reading the register is slower than loading the value that it has.
    FloatMode() {
        asm volatile("stmxcsr %0" : "=m"(saved_) : : "memory");
        if ((saved_ & ~kStatusBits) != kMode) [[unlikely]]
            load(kMode);
    }
    ~FloatMode() {
        load(saved_);
    }
#else
    FloatMode() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
#ifdef __aarch64__
        constexpr unsigned long kFlushToZero = 1 << 24;
        if constexpr (kFlushesDenormals)
            asm volatile("msr fpcr, %0" : : "r"(kFlushToZero) : "memory");
#endif
    }
    ~FloatMode() {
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
    static constexpr unsigned kStatusBits = 0x3f;
    static constexpr unsigned kExceptionMasks = 0x1f80;
    static constexpr unsigned kFlushToZero = 0x8040; // results and operands
    static constexpr unsigned kMode = kExceptionMasks | (kFlushesDenormals ? kFlushToZero : 0);

    static void load(const unsigned& mode) {
        asm volatile("ldmxcsr %0" : : "m"(mode) : "memory");
    }

    unsigned saved_;
#else
    std::fenv_t saved_;
#endif
};

// For API calls and the compiler.
using DefaultFloatMode = FloatMode<false>;
// For the jobs of the worker pool.
using JobFloatMode = FloatMode<true>;

} // namespace tepui
