#include "drivers/cpu/machine_code.h"

#include "util/log.h"

namespace tepui::cpu {

std::string print(const MachineCode& code) {
    constexpr size_t kBytesPerLine = 16;
    const std::span<const uint8_t> bytes = code.instructions();
    std::string text = strprintf("# %zu bytes, %u of constants, %u of spill slots", bytes.size(), code.entry,
                                 code.spill_bytes);
    for (size_t i = 0; i < bytes.size(); ++i)
        text += strprintf("%c0x%02x", i % kBytesPerLine ? ' ' : '\n', bytes[i]);
    return text + "\n";
}

} // namespace tepui::cpu
