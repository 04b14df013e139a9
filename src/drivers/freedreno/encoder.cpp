// A submit's start and end, and its caches.

#include "drivers/freedreno/encoder.h"

#include <cstring>

namespace tepui::freedreno {

namespace {

constexpr size_t kLongStream = 1 << 16; // words
constexpr uint32_t kCommandAlignment = 32, kQuarter = 2;

// The values that an Adreno 630 wants, and those that turn off what the driver does not use.
constexpr std::pair<Register<Word>, uint32_t> kSettings[] = {{reg::kCacheTuning, 0x10000001},
                                                             {reg::kCachePrefetch, 4},
                                                             {reg::kConservative, 0},
                                                             {reg::kScanControl, 2},
                                                             {reg::kRasterSamplePattern, 0},
                                                             {reg::kScanTuning, 0},
                                                             {reg::kCoarseDepth, 0},
                                                             {reg::kCoarseDepthTuning, 2},
                                                             {reg::kRasterTuning, 0x880},
                                                             {reg::kSamplePattern, 0},
                                                             {reg::kDither, 0},
                                                             {reg::kTargetTuning, 0x10},
                                                             {reg::kTargetReserved0, 0},
                                                             {reg::kTargetReserved1, 0},
                                                             {reg::kTargetReserved2, 0},
                                                             {reg::kTargetReserved3, 0},
                                                             {reg::kTargetReserved4, 0},
                                                             {reg::kTargetReserved5, 0},
                                                             {reg::kTargetReserved6, 0},
                                                             {reg::kTargetCoarseDepth, 0},
                                                             {reg::kTransferTuning, 0},
                                                             {reg::kTransferReserved, 0},
                                                             {reg::kBackEndMode, 1},
                                                             {reg::kBackEndTuning, kBackEndTuning},
                                                             {reg::kVaryingReserved0, 0},
                                                             {reg::kVaryingReserved1, 0},
                                                             {reg::kVaryingReserved2, 0},
                                                             {reg::kVaryingTuning, 0},
                                                             {reg::kVaryingReserved3, 0},
                                                             {reg::kAssemblyMode, 0x1f},
                                                             {reg::kAssemblyConservative, 0},
                                                             {reg::kAssemblyViews, 0},
                                                             {reg::kAssemblyReserved, 0},
                                                             {reg::kControlRegisters, 0xfcfc},
                                                             {reg::kEvaluationRegisters, 0xfcfcfcfc},
                                                             {reg::kReservedRegisters, 0xfc},
                                                             {reg::kGeometryRegisters, 0xfcfc},
                                                             {reg::kFetchMode, 0},
                                                             {reg::kFetchViews, 0},
                                                             {reg::kFragmentReserved, 0},
                                                             {reg::kGraphicsImageCount, 0},
                                                             {reg::kShaderTuning, 0},
                                                             {reg::kShaderWorkarounds, 0x1430},
                                                             {reg::kShaderCounters, 0x3f},
                                                             {reg::kTextureReserved0, 0},
                                                             {reg::kTextureReserved1, 0},
                                                             {reg::kTexturePattern, 0},
                                                             {reg::kTextureModes, 0xa2},
                                                             {reg::kTextureTuning, 0x108000},
                                                             {reg::kTextureReserved2, 0x44},
                                                             {reg::kPrimitiveThreshold, 7},
                                                             {reg::kLineRegisters, 0xfcfc},
                                                             {reg::kSequencerReserved0, 0x80},
                                                             {reg::kSequencerReserved1, 0},
                                                             {reg::kSequencerTuning, 0x80000}};
constexpr uint32_t kRenderControl = 0x10, kTracksRenderControl = 2, kFetchesAsOpenGl = 2;

// Another process may have left anything in the registers.
void set_up_gpu(Commands& commands) {
    commands.run(Opcode::SetStateTiming, 0u);
    commands.run(Opcode::SetDrawState, StateGroup{.disable_all = true});
    commands.signal(EventKind::InvalidateCache);
    commands.set(reg::kInvalidation, {0x3f, 0b11, true, 0x1f, 0x1f, true});
    commands.run(Opcode::WaitForIdle);
    for (const auto& [target, value] : kSettings)
        commands.set(target, {value});
    // The firmware keeps this one across a switch of context.
    commands.run(Opcode::WriteTrackedRegister, kTracksRenderControl, reg::kRenderControl.address,
                 kRenderControl);
    for (Register<Switch> off : {reg::kInvertsPointCoordinates, reg::kCaptureIsOff, reg::kNumbersPrimitives,
                                 reg::kFetchNumbersPrimitives, reg::kSharesConstants})
        commands.set(off, {});
    for (Register<StageResources> unused :
         {reg::kControlResources, reg::kEvaluationResources, reg::kGeometryResources})
        commands.set(unused, {});
    for (uint32_t stage = 0; stage < 3; ++stage)
        commands.set(reg::kLaterConstants[stage], {});
    for (uint32_t buffer = 0; buffer < hal::kMaxVertexBuffers; ++buffer)
        commands.set(reg::kVertexBytes[buffer], {});
    commands.set(reg::kAlphaTest, {});
    commands.set(reg::kStreamControl, {});
    commands.set(reg::kIndexOffsets, {.in_vertex_register = true});
    commands.set(reg::kShaderModes, {true, kFetchesAsOpenGl});
    commands.set(reg::kFloatModes, {});
    commands.set(reg::kCachePlaces, {.color_offset = kDirectCacheBytes});
    commands.run(Opcode::SkipInvisible, 0u);
    commands.run(Opcode::IgnoreVisibility, 1u);
}

} // namespace

void Encoder::reset() {
    vulkan_tier::Encoder::reset();
    for (Stream* stream : {&main_, &draws_}) {
        stream->commands.clear();
        stream->sealed.clear();
    }
    epilogue_.clear();
    changed_groups_.clear();
    open_queries_.clear();
    has_started_ = is_closed_ = is_in_pass_ = caches_suit_tiles_ = is_counting_ = is_capturing_ = false;
    scratch_ = 0;
    pipeline_ = {};
}

Commands& Encoder::main() {
    if (!std::exchange(has_started_, true))
        set_up_gpu(main_.commands);
    seal_if_long(main_);
    return main_.commands;
}

CallCommand Encoder::copy_out(const Commands& commands) {
    const Upload place = upload(commands.words.size() * sizeof(uint32_t), kCommandAlignment);
    std::ranges::copy(commands.words, reinterpret_cast<uint32_t*>(place.data));
    return {place.address, static_cast<uint32_t>(commands.words.size())};
}

void Encoder::seal(Stream& stream) {
    if (!stream.commands.empty())
        stream.sealed.push_back(copy_out(stream.commands));
    stream.commands.clear();
}

void Encoder::seal_if_long(Stream& stream) {
    if (stream.commands.words.size() > kLongStream)
        seal(stream);
}

uint64_t Encoder::word_in_memory(uint32_t value) {
    const Upload place = upload(sizeof(value), kCommandAlignment);
    std::memcpy(place.data, &value, sizeof(value));
    return place.address;
}

uint64_t Encoder::scratch() {
    return scratch_ = scratch_ ? scratch_ : word_in_memory(0);
}

void Encoder::flush_attachment_caches(Commands& commands) {
    commands.signal(EventKind::FlushColor, scratch());
    commands.signal(EventKind::FlushDepth, scratch());
    commands.signal(EventKind::InvalidateColor);
    commands.signal(EventKind::InvalidateDepth);
}

void Encoder::flush_all(Commands& commands) {
    flush_attachment_caches(commands);
    commands.signal(EventKind::FlushCache, scratch());
    commands.signal(EventKind::InvalidateCache);
    commands.run(Opcode::WaitForIdle);
    commands.wait_for_writes();
}

void Encoder::place_caches(bool for_tiles) {
    Commands& commands = main();
    if (std::exchange(caches_suit_tiles_, for_tiles) == for_tiles)
        return;
    flush_attachment_caches(commands);
    commands.run(Opcode::WaitForIdle);
    commands.set(reg::kCachePlaces,
                 for_tiles ? CachePlaces{0, kQuarter, device_.gpu_node.gmem_bytes - kTiledCacheBytes}
                           : CachePlaces{.color_offset = kDirectCacheBytes});
}

void Encoder::barrier(const hal::Barrier&) {
    // Shaders cannot see what is still in a tile.
    plan_.must_be_direct |= is_in_pass_;
    flush_all(current());
}

bool Encoder::close() {
    if (has_started_ && !is_closed_) {
        flush_all(main());
        seal(main_);
        is_closed_ = true;
    }
    return has_started_;
}

int Encoder::submit(uint32_t sync_object, const vulkan_tier::Gpu::Residents& residents) {
    return device_.gpu_node.submit(main_.sealed, sync_object, residents);
}

} // namespace tepui::freedreno
