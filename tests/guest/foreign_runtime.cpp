// Stands in for a host's own C++ library and LLVM, which a driver must not call.

#include <cstdlib>

#define FORBIDDEN(name)                                                                                      \
    extern "C" void forbidden_##name() asm(#name);                                                           \
    void forbidden_##name() {                                                                                \
        std::abort();                                                                                        \
    }

FORBIDDEN(_Znwm) // operator new
FORBIDDEN(_ZdlPv)
FORBIDDEN(_ZdlPvm)
FORBIDDEN(_ZNSt18condition_variable10notify_allEv)
FORBIDDEN(_ZNSt6chrono3_V212steady_clock3nowEv)
FORBIDDEN(__cxa_allocate_exception)
FORBIDDEN(__cxa_guard_acquire)
FORBIDDEN(__cxa_throw)
FORBIDDEN(__gxx_personality_v0)
FORBIDDEN(LLVMContextCreate)
FORBIDDEN(_ZN4llvm11LLVMContextC1Ev)
