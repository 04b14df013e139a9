// A scene that fills a texel and dispatches two threads, and ways to break it that the model must notice.

#include "drivers/freedreno/commands.h"
#include "drivers/freedreno/hardware/formats.h"
#include "drivers/freedreno/hardware/instruction.h"
#include "drivers/freedreno/hardware/kernel_interface.h"
#include "drivers/freedreno/hardware/layout.h"
#include "virtual_gpu/freedreno/engine.h"
#include "virtual_gpu/host/kernel.h"
#include "virtual_gpu/tripped_checks.h"

#include <algorithm>
#include <drm.h>

namespace tepui::virtual_gpu {
extern const Gpu freedreno_gpu;
}

namespace tepui::freedreno {
namespace {

using enum Operation;
using virtual_gpu::adreno::kGmemBytes;

// Each part has a page.
enum Offset : uint32_t { Packets = 0, Code = 0x1000, Target = 0x2000, Events = 0x3000, Size = 0x4000 };
constexpr uint32_t kColor = 0x12345678, kRegisters = 4, kConstantVectors = 4;
// This register has the thread's index.
constexpr uint32_t kLocal = 4;

constexpr Operand full(uint32_t number) {
    return {Operand::Register, number};
}
constexpr Operand half(uint32_t number) {
    return {Operand::Register, number, true};
}
constexpr Operand constant(uint32_t number) {
    return {Operand::Constant, number};
}
constexpr Operand immediate(uint32_t number) {
    return {Operand::Immediate, number};
}

constexpr Instruction make(Operation operation, Operand target, Operand first, Operand second = {}) {
    return {.operation = operation, .target = target, .sources = {first, second}};
}
constexpr Instruction idle(uint8_t cycles) {
    return {.repeat = static_cast<uint8_t>(cycles - 1)};
}
constexpr Instruction access(Operation operation, int32_t offset) {
    return {.operation = operation, .target = full(0), .sources = {full(kLocal)}, .offset = offset};
}

constexpr Instruction kWrite = make(AddU, full(0), full(kLocal), immediate(1));
constexpr Instruction kRead = make(AddU, full(1), full(0), immediate(1));
constexpr Instruction kTest = make(CompareU, full(kFirstFlag), full(kLocal), immediate(1));
constexpr Instruction kBranch = {.operation = Branch, .sources = {full(kFirstFlag)}, .offset = 2};
constexpr Instruction kJoin = {.joins = true}, kEnd = {.operation = End};

struct Scene {
    Scene() {
        msm::ObjectInfo info = {listed.handle, msm::Info::Address};
        call(msm::kObjectInfo, info);
        base = info.value;
        set_up_fill();
        commands.set(reg::kShaderModes, {});
        commands.set(reg::kFloatModes, {});
        commands.set(stage.resources, {.is_enabled = true});
        commands.set(stage.constants, {kConstantVectors, true});
        commands.set(stage.entry, {});
        commands.set(stage.code, {base + Code});
        commands.set(stage.code_length, {1});
        commands.set(stage.private_memory, {});
        commands.set(reg::kSharedMemorySize, {2});
        commands.set(reg::kWorkgroupSize, {3, 2, 1, 1});
        commands.set(reg::kComputeRegisters, {kNoRegister, kNoRegister, kNoRegister, kNoRegister});
        commands.set(reg::kComputeWaves, {kLocal});
    }

    void set_up_fill() {
        const BlitControl blit = {
            .is_solid = true, .format = format, .mask = 0xf, .type = WorkingType::Int32};
        commands.set(reg::kBlitControl, blit);
        commands.set(reg::kRasterBlitControl, blit);
        commands.set(reg::kBlitAspects, {});
        commands.set(reg::kBlitConversion, {.is_unsigned = true, .format = format, .mask = 0xf});
        commands.set(reg::kBlitTargetImage, {format});
        commands.set(reg::kBlitTargetAddress, {base + Target});
        commands.set(reg::kBlitTargetPitch, {kPitchUnit});
        commands.set_corners(reg::kBlitTarget, 0, 0, 1, 1);
        for (uint32_t channel = 0; channel < 4; ++channel)
            commands.set(reg::kBlitColor[channel], {kColor});
    }

    void fill() { commands.run(Opcode::Blit, BlitCommand{}); }

    void load_tile(uint32_t color_cache, uint32_t in_gmem, uint32_t image) {
        commands.set(reg::kCachePlaces, {.color_offset = color_cache});
        commands.set(reg::kTileTransfer, {TileOperation::Load});
        commands.set(reg::kTransferImage, {.format = format});
        commands.set(reg::kTransferTile, {kTileColumns, kTileRows});
        commands.set(reg::kTransferOrigin, {});
        commands.set(reg::kTransferSamples, {});
        commands.set(reg::kTransferInGmem, {in_gmem});
        commands.set(reg::kTransferAddress, {base + image});
        commands.set(reg::kTransferPitch, {kPitchUnit});
        commands.set_corners(reg::kTransferScissor, 0, 0, 1, 1);
        commands.signal(EventKind::TransferTile);
    }

    template <typename Argument>
    void call(unsigned number, Argument& argument) {
        ASSERT_EQ(kernel.ioctl(DRM_IOWR(DRM_COMMAND_BASE + number, Argument),
                               {reinterpret_cast<const uint8_t*>(&argument), sizeof(argument)},
                               reinterpret_cast<uint64_t>(&argument)),
                  0);
    }

    // Returns the target's texel.
    uint32_t run() {
        fill();
        if (flushes)
            commands.signal(EventKind::FlushColor, base + Events);
        commands.set(reg::kComputeControl, control);
        commands.run(Opcode::Dispatch, DispatchCommand{1, 1, 1});
        const std::span<uint8_t> bytes = kernel.buffer(listed.handle)->bytes;
        std::memcpy(&bytes[Packets], commands.words.data(), commands.words.size() * sizeof(uint32_t));
        std::array<uint64_t, kCodeUnit / sizeof(uint64_t)> words{};
        std::ranges::transform(code, words.begin(), encode);
        std::memcpy(&bytes[Code], words.data(), sizeof(words));
        buffer.bytes += commands.words.size() * sizeof(uint32_t);
        call(msm::kSubmit, submit);
        kernel.finish();
        return read_bits(&bytes[Target], 0, 32);
    }

    const StageRegisters& stage = registers_of(ShaderStage::Compute);
    const uint32_t format = std::ranges::find(format_codes(), Format::R32_UINT, &FormatCode::format)->code;
    virtual_gpu::Caller caller;
    virtual_gpu::Kernel kernel{virtual_gpu::freedreno_gpu, caller};
    msm::ListedObject listed = {msm::kRead | msm::kWrite, kernel.create_buffer(Size)};
    msm::CommandBuffer buffer = {msm::kRunCommands};
    msm::Submit submit = {.flags = msm::kGraphicsPipe,
                          .object_count = 1,
                          .command_count = 1,
                          .objects = reinterpret_cast<uint64_t>(&listed),
                          .commands = reinterpret_cast<uint64_t>(&buffer)};
    uint64_t base = 0;
    Commands commands;
    WaveControl control = {.registers = kRegisters, .branch_stack = 1, .merges_registers = true};
    std::vector<Instruction> code = {kWrite, idle(3), kRead, kTest, idle(6), kBranch, idle(1), kJoin, kEnd};
    bool flushes = true;
};

struct Case {
    const char* reason;
    void (*spoil)(Scene&);
};

constexpr uint32_t kTiledCache = kGmemBytes - kTiledCacheBytes;

// clang-format off
constexpr Case kSubmits[] = {
    {"a submit has the flags", [](Scene& s) { s.submit.flags = 0; }},
    {"there is no queue", [](Scene& s) { s.submit.queue = 1; }},
    {"a listed buffer object has the flags", [](Scene& s) { s.listed.flags = 0; }},
    {"or relocations", [](Scene& s) { s.buffer.relocation_count = 1; }},
    {"which is not listed", [](Scene& s) { s.buffer.object = 1; }},
    {"ragged", [](Scene& s) { s.buffer.bytes = 2; }},
    {"a packet runs past", [](Scene& s) { s.buffer.bytes = -4; }},
    {"wrong parity", [](Scene& s) { s.commands.words[0] ^= 1; }},
    {"register 0x0 is unknown", [](Scene& s) { s.commands.set(Register<Word>{0}, {}); }},
    {"too few words", [](Scene& s) { s.commands.run(Opcode::Dispatch, 1u); }},
    {"too many words", [](Scene& s) { s.commands.run(Opcode::WaitForIdle, 1u); }},
    {"are misaligned", [](Scene& s) { s.commands.run(Opcode::Call, CallCommand{s.base + 1, 1}); }},
    {"called 3 deep", [](Scene& s) {
        s.commands.run(Opcode::Call, CallCommand{s.base + s.commands.words.size() * 4, 4});
    }},
    {"the submit has not written it", [](Scene& s) { s.commands.signal(EventKind::StoreSampleCount); }},
    {"streams of visibility", [](Scene& s) { s.commands.run(Opcode::IgnoreVisibility, 0u); }},
    {"state is loaded from", [](Scene& s) { s.commands.load_constants(ShaderStage::Compute, 0, s.base + 4, 16); }},
};

constexpr Case kTransfers[] = {
    {"the blitter's target", [](Scene& s) { s.commands.set(reg::kBlitTargetAddress, {s.base + Size}); }},
    {"the blitter's address", [](Scene& s) { s.commands.set(reg::kBlitTargetAddress, {s.base + Target + 4}); }},
    {"disagrees with", [](Scene& s) { s.commands.set(reg::kRasterBlitControl, {}); }},
    {"BlitAspects has the unknown value", [](Scene& s) { s.commands.set(reg::kBlitAspects, {1}); }},
    {"format 0x0 is unknown", [](Scene& s) { s.commands.set(reg::kBlitTargetImage, {}); }},
    {"at the end of a submit", [](Scene& s) { s.flushes = false; }},
    {"before it is invalidated", [](Scene& s) { s.fill(), s.commands.signal(EventKind::InvalidateColor); }},
    {"still in a cache", [](Scene& s) { s.fill(), s.load_tile(kTiledCache, 0, Target); }},
    {"placed for direct rendering", [](Scene& s) { s.load_tile(kDirectCacheBytes, 0, Target); }},
    {"outside GMEM", [](Scene& s) { s.load_tile(kTiledCache, kGmemBytes, Target); }},
    {"a tile's image is misaligned", [](Scene& s) { s.load_tile(kTiledCache, 0, Target + 4); }},
};

constexpr Case kStages[] = {
    {"is not enabled", [](Scene& s) { s.commands.set(s.stage.resources, {}); }},
    {"does not start at its beginning", [](Scene& s) { s.commands.set(s.stage.entry, {1}); }},
    {"only in full ones", [](Scene& s) { s.control.merges_registers = false; }},
    {"the size of a wave", [](Scene& s) { s.control.is_double = true; }},
    {"only to a uniform register", [](Scene& s) { s.commands.set(reg::kComputeRegisters, {}); }},
    {"private memory is too small", [](Scene& s) {
        s.commands.set(s.stage.private_memory, {512});
        s.commands.set(s.stage.private_total, {4096});
    }},
    {"does not fit a core", [](Scene& s) {
        s.commands.set(reg::kWorkgroupSize, {3, 1024, 1, 1});
        s.control.registers = 13;
        s.code = {{.operation = Barrier}, {.operation = End, .waits_short = true, .waits_long = true}};
    }},
    {"uses 5 registers", [](Scene& s) { s.code[2].target = full(4 * kRegisters); }},
    {"reads 5 constants", [](Scene& s) { s.code[2].sources[1] = constant(4 * kConstantVectors); }},
};

constexpr Case kShaders[] = {
    {"does not end within its length", [](Scene& s) { s.code.pop_back(); }},
    {"delay slots", [](Scene& s) { s.code[1] = idle(2); }},
    {"delay slots", [](Scene& s) { s.code[4] = idle(5); }},
    {"delay slots", [](Scene& s) { s.code[2] = make(AddU, half(2), half(1), half(1)); }},
    {"lacks (ss)", [](Scene& s) { s.code[0] = access(LoadShared, 0); }},
    {"lacks (sy)", [](Scene& s) { s.code[0] = access(LoadPrivate, 0); }},
    {"lacks (jp)", [](Scene& s) { s.code[7].joins = false; }},
    {"branch stack overflows", [](Scene& s) { s.control.branch_stack = 0; }},
    {"leaves the program", [](Scene& s) { s.code[5].offset = 9; }},
    {"two constants", [](Scene& s) { s.code[0] = make(AddU, full(0), constant(0), constant(1)); }},
    {"gives an integer", [](Scene& s) { s.code[0].operation = AddF; }},
    {"only the bits of a half", [](Scene& s) { s.code[0] = make(CountBits, full(0), full(kLocal)); }},
    {"is outside it, or misaligned", [](Scene& s) { s.code = {access(LoadShared, 2048), kEnd}; }},
};
// clang-format on

TEST(FreedrenoModel, RunsAGoodScene) {
    Scene scene;
    scene.load_tile(kTiledCache, 0, Target);
    EXPECT_EQ(scene.run(), kColor);
}

TEST(FreedrenoModel, ChecksSubmitsAndPackets) {
    virtual_gpu::expect_each_check_to_trip<Scene>(kSubmits);
}

TEST(FreedrenoModel, ChecksTransfersAndCaches) {
    virtual_gpu::expect_each_check_to_trip<Scene>(kTransfers);
}

TEST(FreedrenoModel, ChecksWhatAStageIsGiven) {
    virtual_gpu::expect_each_check_to_trip<Scene>(kStages);
}

TEST(FreedrenoModel, ChecksShaders) {
    virtual_gpu::expect_each_check_to_trip<Scene>(kShaders);
}

} // namespace
} // namespace tepui::freedreno
