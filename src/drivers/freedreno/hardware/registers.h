#pragma once

#include "drivers/freedreno/hardware/packets_table.h"
#include "drivers/freedreno/hardware/registers_table.h"
#include "drivers/gpu_base/register.h"

#include <bit>

namespace tepui::freedreno {

using gpu_base::Register;

namespace reg {
#define ROW(name, address, record, count, stride) constexpr Register<record> k##name{address, stride};
#define ONE(name, address, record) ROW(name, address, record, 1, 1)
#define SETTING(name, address) ONE(name, address, Word)
#define UNUSED(name, address, words) ONE(name, address, Word)
#include "drivers/freedreno/hardware/registers.def"
#undef UNUSED
#undef SETTING
#undef ONE
#undef ROW
} // namespace reg

enum class ShaderStage : uint8_t { Vertex, Fragment, Compute };

// What every stage has, each at its own address.
struct StageRegisters {
    Register<Word> entry;
    Register<Address> code;
    Register<Word> code_length;
    Register<PrivateMemory> private_memory;
    Register<Address> private_address;
    Register<PrivateTotal> private_total;
    Register<StackOffset> stack_offset;
    Register<StageResources> resources;
    Register<StageConstants> constants;
    Register<Address> samplers, textures, borders;
    Register<BindlessBase> bindless, bindless_copy;
    StateBlock block;
    Opcode loader;
};
const StageRegisters& registers_of(ShaderStage stage);

struct RegisterInfo {
    enum Kind : uint8_t { Fields, Setting, Unused };

    const char* name;
    Kind kind;
    const BitLayout* layout;
    uint32_t address, count, stride;
};

constexpr uint32_t kRegisterCount = 0xc000;
// That which holds the word. Null if it is unknown.
const RegisterInfo* find_register(uint32_t address);

// Shaders and the blitter reach GMEM at an address that the kernel tells. Its tiles have a size that is a
// multiple of the first two of these, and it moves to and from memory in blocks of the others.
constexpr uint32_t kTileColumns = 32, kTileRows = 16, kTransferColumns = 16, kTransferRows = 4;
constexpr uint32_t kNoRegister = 0xfc, kNoPlace = 0xff;
constexpr uint32_t kVertexWords = 128;
// The caches of colour and depth take this much of GMEM each. With tiles, colour has less, at the end.
constexpr uint32_t kDirectCacheBytes = 128 << 10, kTiledCacheBytes = 32 << 10;
constexpr uint32_t kBindlessBytes = 64, kBindlessSizeCode = 3;
constexpr uint32_t kCodeUnit = 128; // the bytes in which code is aligned and measured
constexpr uint32_t kLanesPerCore = 2048, kCores = 2;
constexpr uint32_t kDirectRendering = 3; // for TileControl::is_direct
constexpr uint32_t kClockHertz = 19200000;
// Among PipelineCounters, of two words each.
constexpr uint32_t kClipperInputCounter = 7;
// For BlitAspects, with 24 bits of depth.
constexpr uint32_t kBlitOnlyDepth = 0x08000041, kBlitOnlyStencil = 0x00084001;

constexpr bool is_registers_header(uint32_t word) {
    return word >> 28 == 4;
}

constexpr bool parity_bit(uint32_t field) {
    return std::popcount(field) % 2 == 0;
}

constexpr uint32_t sample_count(SampleCount count) {
    return 1u << static_cast<uint32_t>(count);
}

} // namespace tepui::freedreno
