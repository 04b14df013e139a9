#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tepui {

// The switches of TEPUI_DEBUG: enumerator, name, meaning.
#define TEPUI_DEBUG_SWITCHES(X)                                                                              \
    X(Help, "help", "list these switches")                                                                   \
    X(Errors, "errors", "print each API error with its cause")                                               \
    X(Hud, "hud", "draw a graph of frame times over each window")                                            \
    X(Source, "source", "print GLSL source as it is compiled")                                               \
    X(Ir, "ir", "print the IR after the front end, after linking and as the back end gets it")               \
    X(Passes, "passes", "print the IR after each pass that changes it")                                      \
    X(Validate, "validate", "validate the IR after each pass")                                               \
    X(Scaling, "scaling", "print how long the CPU driver's jobs would take with a core for each thread")     \
    X(Simd, "simd", "print the CPU driver's SIMD IR")                                                        \
    X(Code, "code", "print generated machine code")                                                          \
    X(Commands, "commands", "print the commands that a hardware driver submits")                             \
    X(Perf, "perf", "name generated code for perf, in /tmp/perf-PID.map")                                    \
    X(Avx2, "avx2", "generate code as for a CPU that has no AVX-512")                                        \
    X(Avx512, "avx512", "generate 16 lanes, as pairs of AVX2 vectors if need be")                            \
    X(Llvm, "llvm", "run the CPU driver as on a CPU without AVX2, with code from LLVM")                      \
    X(Interpret16, "interpret16", "run 16 lanes in the SIMD IR's interpreter, to test them on any CPU")

enum class Debug : uint8_t {
#define X(enumerator, name, meaning) enumerator,
    TEPUI_DEBUG_SWITCHES(X)
#undef X
};

// Whether TEPUI_DEBUG names the switch. The variable is read once.
bool debug(Debug which);

// One bit per Debug value in a comma-separated list. Each unknown name adds a line to `complaints`.
uint32_t parse_debug_switches(std::string_view list, std::string& complaints);

// How many threads run jobs at once: the setting, or else the CPUs that affinity and control groups allow.
unsigned thread_count();

// The machine's memory in bytes, or the control group's limit if that is less.
uint64_t usable_memory();

// The driver that the user has named, or an empty string.
std::string_view requested_device();

} // namespace tepui
