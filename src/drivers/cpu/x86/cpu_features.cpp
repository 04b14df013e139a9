#include "drivers/cpu/x86/cpu_features.h"

#include "drivers/cpu/simd/builder.h"

#include <cpuid.h>

namespace tepui::cpu::x86 {

namespace {

// Older compilers have no name for it in __builtin_cpu_supports.
bool has_f16c() {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
}

} // namespace

std::string missing_features(unsigned lanes) {
    std::string missing;
    const auto require = [&](bool present, const char* name) {
        if (!present)
            (missing += missing.empty() ? "" : ", ") += name;
    };
    __builtin_cpu_init();
    require(__builtin_cpu_supports("avx2"), "AVX2");
    require(__builtin_cpu_supports("fma"), "FMA");
    require(has_f16c(), "F16C");
    require(__builtin_cpu_supports("popcnt"), "POPCNT");
    require(__builtin_cpu_supports("bmi"), "BMI1");
    require(__builtin_cpu_supports("bmi2"), "BMI2");
    if (lanes == simd::kMaxLanes) {
        require(__builtin_cpu_supports("avx512f"), "AVX-512 F");
        require(__builtin_cpu_supports("avx512bw"), "AVX-512 BW");
        require(__builtin_cpu_supports("avx512dq"), "AVX-512 DQ");
        require(__builtin_cpu_supports("avx512vl"), "AVX-512 VL");
    }
    return missing;
}

} // namespace tepui::cpu::x86
