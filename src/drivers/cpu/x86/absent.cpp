// What a build for another CPU has in place of this folder.

#include "drivers/cpu/x86/compile.h"
#include "drivers/cpu/x86/cpu_features.h"
#include "util/log.h"

namespace tepui::cpu::x86 {

std::string missing_features(unsigned) {
    return "x86-64";
}

MachineCode compile(const simd::Function&) {
    log_message("only a build for x86-64 can write its code");
    return {};
}

} // namespace tepui::cpu::x86
