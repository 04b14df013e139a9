// Reads packets and calls, loads state and signals events.

#include "util/bits.h"
#include "virtual_gpu/freedreno/processor.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr unsigned kMostChains = 1 << 20;

} // namespace

void Processor::run(CallCommand buffer, unsigned depth) {
    const auto fetch = [&](const CallCommand& call) {
        if (call.address % 4)
            fault("commands at 0x%lx are misaligned", call.address);
        const size_t bytes = size_t{call.words} * 4;
        const uint8_t* first = bytes ? memory_.readable(call.address, bytes, "commands").data() : nullptr;
        return Words(reinterpret_cast<const uint32_t*>(first), call.words);
    };
    unsigned chains = 0;
    for (Words words = fetch(buffer); !words.empty();) {
        const auto consume = [&](size_t count) {
            if (count > words.size())
                fault("a packet runs past the end of its buffer");
            return std::exchange(words, words.subspan(count)).first(count);
        };
        const uint32_t first = consume(1)[0];
        if (is_registers_header(first)) {
            const auto header = from_word<RegistersHeader>(first);
            if (header.count_parity != parity_bit(header.count) ||
                header.first_parity != parity_bit(header.first))
                fault("the header 0x%08x has the wrong parity", first);
            engine_.write(header.first, consume(header.count));
            continue;
        }
        const auto header = usage_.decode<CommandHeader>(&first);
        if (header.count_parity != parity_bit(header.count) ||
            header.opcode_parity != parity_bit(static_cast<uint32_t>(header.opcode)))
            fault("the header 0x%08x has the wrong parity", first);
        Body body(usage_, header.opcode, consume(header.count));
        if (header.opcode != Opcode::Chain)
            consume(execute(header.opcode, body, depth));
        else if (++chains < kMostChains)
            words = fetch(body.take<CallCommand>());
        else
            fault("a chain of command buffers does not end");
        if (!body.is_empty())
            fault("%s has too many words", body.name());
    }
}

uint32_t Processor::execute(Opcode opcode, Body& body, unsigned depth) {
    using enum Opcode;
    switch (opcode) {
    case WaitForWrites:
    case WaitForEngine:
    case WaitForIdle: break;
    case Nop:
    case SkipInvisible:
    case SkipInvisibleLocally:
    case SetSubdrawSize:
    case SetPreemptionCommands:
    case SetPseudoRegisters: body.rest(); break;
    case IgnoreVisibility:
        if (!body.word())
            fault("the model has no streams of visibility");
        break;
    case Call:
        if (depth >= kDeepestCall)
            fault("commands are called %u deep", depth + 1);
        run(body.take<CallCommand>(), depth + 1);
        break;
    case SetMode: set_mode(body.take<ModeCommand>().mode); break;
    case SetStateTiming: runs_groups_at_once_ = body.word() & 1; break;
    case SetDrawState:
        while (!body.is_empty())
            set_group(body.take<StateGroup>());
        break;
    case LoadState:
    case LoadGeometryState:
    case LoadFragmentState: load_state(body); break;
    case Event: signal(body); break;
    case Draw: draw_directly(body); break;
    case DrawIndirect: draw_indirectly(body); break;
    case DrawCaptured: draw_captured(body); break;
    case Dispatch: {
        const auto [x, y, z] = body.take<DispatchCommand>();
        if (may_run())
            dispatch(engine_, {x, y, z});
        break;
    }
    case DispatchIndirect: {
        const auto counts =
            memory_.read<hal::Extent3D>(body.take<IndirectDispatchCommand>().address, "a dispatch");
        if (may_run())
            dispatch(engine_, counts);
        break;
    }
    case Blit:
        body.take<BlitCommand>();
        if (may_run())
            blit(engine_);
        break;
    case EnablePredicate: is_predicated_ = body.word() & 1; break;
    case EnableLocalPredicate: is_predicated_locally_ = body.word() & 1; break;
    case SetPredicate: {
        const auto command = body.take<PredicateCommand>();
        predicate_passes_ =
            (memory_.read<uint64_t>(command.address, "a predicate") == 0) == command.passes_if_zero;
        break;
    }
    case TestRegister: {
        const auto test = body.take<TestRegisterCommand>();
        flags_[test.flag] = engine_.read(test.source) >> test.bit & 1;
        break;
    }
    case RunIf: return skipped_by(body.take<RunIfCommand>());
    case RunIfMemory: {
        const auto command = body.take<RunIfMemoryCommand>();
        const bool runs = memory_.read<uint32_t>(command.first, "a condition") &&
                          memory_.read<int32_t>(command.second, "a condition") < command.reference;
        return runs ? 0 : command.words;
    }
    default: move_data(opcode, body);
    }
    return 0;
}

uint32_t Processor::skipped_by(const RunIfCommand& command) const {
    if (command.condition == RunCondition::Mode)
        return (is_in_gmem_ ? command.in_gmem : command.in_direct) ? 0 : command.words;
    const std::optional<bool> flag = flags_[command.flag];
    if (!flag)
        fault("commands depend on flag %u, which no test has set", command.flag);
    return *flag ? 0 : command.words;
}

void Processor::set_mode(Mode mode) {
    if (mode != Mode::Direct && mode != Mode::Gmem)
        return;
    is_in_gmem_ = mode == Mode::Gmem;
    dirty_groups_ = ~0u;
}

void Processor::load_state(Body& body) {
    using enum StateBlock;
    const auto command = body.take<LoadStateCommand>();
    const bool is_shared = command.block >= GraphicsImages && command.kind == StateKind::ConstantsOrTextures;
    const bool is_of_shader =
        command.block == VertexShader || command.block == FragmentShader || command.block == ComputeShader;
    const bool is_uniform_buffers = is_of_shader && command.kind == StateKind::UniformBuffers;
    if (!is_shared && !is_uniform_buffers &&
        !(is_of_shader && command.kind == StateKind::ConstantsOrTextures)) {
        // The rest only fill caches.
        body.rest();
        return;
    }
    const uint32_t unit = is_shared ? 1 : is_uniform_buffers ? 2 : 4, count = command.count * unit;
    if (command.source == StateSource::Bindless || count == 0)
        return;
    if (command.source == StateSource::Memory && command.address % (size_t{4} * unit))
        fault("state is loaded from 0x%lx, which is misaligned", command.address);
    const Words words = command.source == StateSource::Inline
                            ? body.take(count)
                            : Words(reinterpret_cast<const uint32_t*>(
                                        memory_.readable(command.address, 4ul * count, "constants").data()),
                                    count);
    const uint32_t first = command.first * unit + (is_shared ? kFirstSharedConstant : 0);
    if (first + count > kConstantWords)
        fault("constants are loaded past their end");
    for (ShaderStage stage : {ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute}) {
        const bool shares = is_shared && (command.block == ComputeImages) == (stage == ShaderStage::Compute);
        if (!shares && registers_of(stage).block != command.block)
            continue;
        StageMemory& memory = engine_.stage(stage);
        if (!is_uniform_buffers)
            std::ranges::copy(words, memory.constants.begin() + first);
        for (size_t index = 0; is_uniform_buffers && index < command.count; ++index)
            memory.uniform_buffers[command.first + index] =
                usage_.decode<UniformBufferDescriptor>(&words[2 * index]);
    }
}

void Processor::signal(Body& body) {
    using enum EventKind;
    const auto [event, writes_time] = body.take<EventCommand>();
    if (event == FlushCache || event == RenderingDone || event == FlushResolves || event == FlushDepth ||
        event == FlushColor) {
        const auto write = unpack<EventWrite>(body.take(3).data());
        if (writes_time)
            memory_.write(write.address, read_clock(), "a timestamp");
        else
            memory_.write(write.address, write.value, "an event");
    }
    switch (event) {
    case FlushColor: return engine_.flush(Cache::Color);
    case FlushDepth: return engine_.flush(Cache::Depth);
    case InvalidateColor: return engine_.require_flushed(Cache::Color, "before it is invalidated");
    case InvalidateDepth: return engine_.require_flushed(Cache::Depth, "before it is invalidated");
    case TransferTile: return transfer_tile(engine_);
    case StartPrimitiveCounters:
    case StopPrimitiveCounters: engine_.counts_primitives = event == StartPrimitiveCounters; return;
    case StoreSampleCount: {
        const uint64_t address = engine_.value(reg::kSampleCountAddress);
        if (address % 16 || !engine_.get(reg::kSampleCounting).stores)
            fault("the count of samples is not set to be stored, or its address is misaligned");
        return memory_.write(address, engine_.chip.samples_passed, "the count of samples");
    }
    case StoreCaptureCounts: {
        const uint64_t address = engine_.value(reg::kCaptureCountsAddress);
        if (address % 32)
            fault("the counts of capture are stored at 0x%lx, which is misaligned", address);
        const std::array<uint64_t, 8> counts = {engine_.primitives_captured, engine_.primitives_to_capture};
        return memory_.write(address, counts, "the counts of capture");
    }
    default: break;
    }
    if (event >= StoreCaptureOffset0 && event <= StoreCaptureOffset3) {
        const uint32_t buffer = static_cast<uint32_t>(event) - static_cast<uint32_t>(StoreCaptureOffset0);
        memory_.write(engine_.value(reg::kCaptureOffsetAddress[buffer]),
                      engine_.value(reg::kCaptureOffset[buffer]) / 4, "the offset of capture");
    }
}

void run_commands(Engine& engine, std::span<const CallCommand> buffers) {
    Processor processor(engine);
    for (const CallCommand& buffer : buffers)
        processor.run(buffer, 1);
    // The kernel invalidates both before the next submit.
    engine.require_flushed(Cache::Color, "at the end of a submit");
    engine.require_flushed(Cache::Depth, "at the end of a submit");
}

} // namespace tepui::virtual_gpu::adreno
