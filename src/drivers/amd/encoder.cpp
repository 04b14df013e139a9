// A recording's start and end, its links and its barriers.

#include "drivers/amd/encoder.h"

#include "util/log.h"
#include "util/options.h"

#include <algorithm>

namespace tepui::amd {

namespace {

constexpr uint32_t kBufferAlignmentWords = 8, kLinkWords = 1 + IndirectBuffer::kBits / 32;
constexpr uint32_t kFlushIndex = 4, kEndOfPipeIndex = 5;
constexpr uint32_t kPollInterval = 4;

struct Setting {
    Register<Word> which;
    uint32_t value;
};

// What never changes, beyond the cleared context. Most are the hardware's tuning.
constexpr Setting kSettings[] = {{reg::kSpiShaderPgmRsrc3Ps, 0x3f03ff},
                                 {reg::kSpiShaderPgmRsrc4Ps, 0},
                                 {reg::kSpiShaderReqCtrlPs, 7},
                                 {reg::kSpiShaderPgmRsrc3Vs, 0x3ffffd},
                                 {reg::kSpiShaderPgmRsrc4Vs, 0xffff},
                                 {reg::kSpiShaderReqCtrlVs, 0},
                                 {reg::kSpiShaderLateAllocVs, 0x28},
                                 {reg::kSpiShaderPgmRsrc3Gs, 0x3fffff},
                                 {reg::kSpiShaderPgmRsrc4Gs, 0xffff},
                                 {reg::kComputeResourceLimits, 0},
                                 {reg::kComputePgmRsrc3, 0},
                                 {reg::kComputeDispatchTunnel, 0},
                                 {reg::kComputeUnitsLow[0], ~0u},
                                 {reg::kComputeUnitsLow[1], ~0u},
                                 {reg::kComputeUnitsHigh[0], ~0u},
                                 {reg::kComputeUnitsHigh[1], ~0u},
                                 {reg::kDbRenderOverride2, 0x8000000},
                                 {reg::kDbDfsmControl, 2},
                                 {reg::kDbRmiL2CacheControl, 0x150055},
                                 {reg::kCbRmiGl2CacheControl, 0x550055},
                                 {reg::kPaScBinnerCntl0, 0x19fc0122},
                                 {reg::kPaScBinnerCntl1, 0x3ff0154},
                                 {reg::kPaSuSmallPrimFilterCntl, 1},
                                 {reg::kPaClVrsCntl, 0x201},
                                 {reg::kSxPsDownconvertControl, 0xff},
                                 {reg::kSxBlendOptControl, 0x33333333},
                                 {reg::kVgtVertexReuseBlockCntl, 14},
                                 {reg::kCpCoherStartDelay, 0x20},
                                 {reg::kGeMinVtxIndx, 0},
                                 {reg::kGeMaxVtxIndx, ~0u},
                                 {reg::kGeIndxOffset, 0},
                                 {reg::kVgtInstanceBaseId, 0},
                                 {reg::kGeStereoCntl, 0},
                                 {reg::kPaSuLineStippleValue, 0},
                                 {reg::kPaScLineStippleState, 0},
                                 {reg::kGeUserVgprEn, 0},
                                 {reg::kGePcAlloc, 0x1ff}};

constexpr AcquireMem kInvalidateReadCaches{.size_low = ~0u,
                                           .size_high = 0xffffff,
                                           .interval = 10,
                                           .invalidate_scalar = true,
                                           .invalidate_vector = true,
                                           .invalidate_l1 = true};

// So that `reserved` more words end the buffer at a multiple of its alignment.
uint32_t* pad(const uint32_t* first, uint32_t* end, uint32_t reserved) {
    return std::fill_n(end, -(end - first + reserved) & (kBufferAlignmentWords - 1), kPaddingWord);
}

} // namespace

void Encoder::write(uint32_t address, uint32_t value) {
    const uint32_t offset = address % kRegisterSpaceBytes / sizeof(uint32_t);
    // The firmware keeps its own copy of these two, and is told which it is given.
    const uint32_t index = address == reg::kVgtPrimitiveType.address ? 1
                           : address == reg::kVgtIndexType.address   ? 2
                                                                     : 0;
    const Opcode opcode = index                          ? Opcode::SetUconfigRegIndex
                          : address >= kConfigRegisters  ? Opcode::SetUconfigReg
                          : address >= kContextRegisters ? Opcode::SetContextReg
                                                         : Opcode::SetShReg;
    packet(opcode, SetRegisters{offset, index}, Word{value});
    values_[place_of(address)] = kKnown | value;
}

void Encoder::set_address(Register<Word> low, Register<Word> high, uint64_t address) {
    set(low, {low_word(address >> kAddressShift)});
    set(high, {high_word(address >> kAddressShift)});
}

void Encoder::event(Event event) {
    packet(Opcode::EventWrite, EventWrite{event});
}

void Encoder::write_at_end(Event event, uint64_t address, ReleaseValue value) {
    constexpr uint32_t kAfterConfirmation = 3;
    packet(Opcode::ReleaseMem, ReleaseMem{.event = event,
                                          .index = kEndOfPipeIndex,
                                          .interrupt = kAfterConfirmation,
                                          .value = value,
                                          .low = low_word(address),
                                          .high = high_word(address),
                                          .value_low = 1});
}

void Encoder::forget_state() {
    values_.fill(0);
    pipelines_ = {};
    instances_.reset();
    open_link_ = nullptr;
    has_unfinished_work_ = true;
    is_predicated_ = is_capturing_ = counts_statistics_ = false;
    open_queries_.clear();
}

void Encoder::start() {
    packet(Opcode::ContextControl, ContextControl{true, true});
    packet(Opcode::ClearState, Word{});
    AcquireMem caches = kInvalidateReadCaches;
    caches.invalidate_instructions = 1;
    caches.invalidate_l2 = caches.write_back_l2 = caches.invalidate_metadata = caches.write_back_metadata =
        true;
    packet(Opcode::AcquireMem, caches);
    // Another process may have left the primitive shaders on.
    event(Event::VgtFlush);
    event(Event::StopStatistics);
    for (const Setting& setting : kSettings)
        set(setting.which, {setting.value});
    set_address(reg::kTaBcBaseAddr[0], reg::kTaBcBaseAddr[1], border_colors_);
    set_address(reg::kTaCsBcBaseAddr[0], reg::kTaCsBcBaseAddr[1], border_colors_);
    set(reg::kVgtGsvsRingSize, {kGeometryRingBytes >> kAddressShift});
    set(reg::kPaClVteCntl, {.transforms = 0x3f, .w_is_plain = true});
    set(reg::kPaSuVtxCntl, {.centers_at_half = true, .rounding = 2, .quantization = 5});
}

// Every barrier drains the GPU, and flushes the caches that are not coherent with its L2.
void Encoder::barrier(const hal::Barrier&) {
    if (!std::exchange(has_unfinished_work_, false))
        return;
    const uint64_t fence = upload(sizeof(uint32_t), sizeof(uint64_t)).address;
    packet(
        Opcode::WriteData,
        WriteData{.place = Place::Memory, .confirm = true, .low = low_word(fence), .high = high_word(fence)},
        Word{});
    write_at_end(Event::FlushTargetsAtEnd, fence, ReleaseValue::Word32);
    packet(Opcode::WaitRegMem, WaitRegMem{.until = WaitUntil::Equal,
                                          .in_memory = true,
                                          .low = low_word(fence),
                                          .high = high_word(fence),
                                          .reference = 1,
                                          .mask = ~0u,
                                          .interval = kPollInterval});
    packet(Opcode::AcquireMem, kInvalidateReadCaches);
    packet(Opcode::PfpSyncMe, Word{});
}

uint32_t Encoder::close(uint32_t* first, uint32_t* end) {
    const auto words = static_cast<uint32_t>(end - first);
    if (open_link_)
        *open_link_ = words_of(IndirectBuffer{.words = words, .chain = true, .valid = true}).back();
    if (debug(Debug::Commands))
        log_message("%s", print_commands({first, end}).c_str());
    return words;
}

uint32_t Encoder::link(std::span<uint32_t> used, uint64_t next) {
    uint32_t* end = pad(used.data(), used.data() + used.size(), kLinkWords);
    end = put(end, {.opcode = Opcode::IndirectBuffer}, IndirectBuffer{low_word(next), high_word(next)});
    const uint32_t words = close(used.data(), end);
    open_link_ = end - 1;
    return words;
}

int Encoder::submit_stream(const vulkan_tier::Commands& commands, uint32_t sync_object,
                           const Node::Residents& residents) {
    return static_cast<Node&>(device->gpu).submit(commands, sync_object, residents);
}

// The kernel's fence flushes the caches, but does not keep the next job from starting.
uint32_t Encoder::finish(std::span<uint32_t> used) {
    uint32_t* end = used.data() + used.size();
    if (is_predicated_)
        end = put(end, {.opcode = Opcode::SetPredication}, SetPredication{});
    for (Event flush : {Event::PixelPartialFlush, Event::ComputePartialFlush})
        end = put(end, {.opcode = Opcode::EventWrite}, EventWrite{flush, kFlushIndex});
    return close(used.data(), pad(used.data(), end, 0));
}

std::string print_commands(std::span<const uint32_t> words) {
    std::string text;
    for (size_t at = 0; at < words.size(); ++at) {
        if (words[at] == kPaddingWord)
            continue;
        const auto header = from_word<Header>(words[at]);
        const std::span<const uint32_t> body = words.subspan(at + 1, header.words);
        at += header.words;
        if (const uint32_t space = register_space(header.opcode)) {
            const uint32_t address = space + from_word<SetRegisters>(body[0]).offset * sizeof(uint32_t);
            const RegisterInfo& info = *find_register(address);
            text += strprintf("%s[%u]: %s\n", info.name, (address - info.address) / info.stride,
                              describe(info.layout ? *info.layout : Word::kLayout, &body[1]).c_str());
            continue;
        }
        text += enumerator_name(kOpcodeNames, static_cast<uint32_t>(header.opcode));
        for (uint32_t word : body)
            text += strprintf(" 0x%x", word);
        text += "\n";
    }
    return text;
}

} // namespace tepui::amd
