#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tepui::cpu {

// Position-independent code for `void (const void* argument, void* frame_pointer)`. It wants its bytes and
// its frame pointer aligned to simd::kFrameAlignment, with `spill_bytes` below the pointer and the function's
// frame_bytes above it.
struct MachineCode {
    // The constants, then the instructions.
    std::vector<uint8_t> bytes;
    uint32_t entry = 0;
    uint32_t spill_bytes = 0;

    std::span<const uint8_t> instructions() const { return std::span(bytes).subspan(entry); }
};

// The instructions' bytes, in the form that `llvm-mc --disassemble` reads.
std::string print(const MachineCode& code);

} // namespace tepui::cpu
