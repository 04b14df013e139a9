#pragma once

#include "drivers/cpu/x86/allocation.h"

#include <memory>
#include <optional>

namespace tepui::cpu::x86 {

// Turns instructions into bytes. The constant pool is at the start of the buffer.
class Encoder {
public:
    // No Allocated takes more, and neither does any other single call.
    static constexpr size_t kMaxBytesPerCall = 64;

    // Code starts `offset` bytes into the buffer.
    Encoder(std::span<uint8_t> buffer, size_t offset, unsigned lanes);
    ~Encoder();

    size_t offset() const;
    void encode(std::span<const Allocated> code);
    // The routine is called as `void (const void* argument, void* frame_pointer)`.
    void enter(RegisterSet used);
    void leave();
    void align(size_t bytes);
    // The jump ends at the new offset, and has no target until it is patched.
    void jump(std::optional<Condition> condition);
    void patch_jump(size_t end, size_t target);

private:
    class Assembler;

    std::unique_ptr<Assembler> assembler_;
};

} // namespace tepui::cpu::x86
