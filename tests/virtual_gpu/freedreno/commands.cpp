// The command processor.

#include "virtual_gpu/freedreno/engine.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

namespace {

using Words = std::span<const uint32_t>;

// The kernel's ring calls a submit's buffers, which may call one more level.
constexpr unsigned kDeepestCall = 2;
constexpr unsigned kMostChains = 1 << 20;

// The words of a command that have yet to be read.
class Body {
public:
    Body(Usage& usage, Opcode opcode, Words words) : usage_(usage), opcode_(opcode), words_(words) {}

    Words take(size_t count) {
        if (count > words_.size())
            fault("%s has too few words", name());
        const Words taken = words_.first(count);
        words_ = words_.subspan(count);
        return taken;
    }
    template <typename Record>
    Record take() {
        return usage_.decode<Record>(take(Record::kBits / 32).data());
    }
    uint32_t word() { return take(1)[0]; }
    uint64_t address() { return unpack<Address>(take(2).data()).value; }
    Words rest() { return take(words_.size()); }
    bool is_empty() const { return words_.empty(); }
    const char* name() const { return enumerator_name(kOpcodeNames, static_cast<uint32_t>(opcode_)); }

private:
    Usage& usage_;
    const Opcode opcode_;
    Words words_;
};

class Processor {
public:
    explicit Processor(Engine& engine) : engine_(engine), memory_(engine.memory), usage_(engine.chip.usage) {}

    void run(CallCommand buffer, unsigned depth);

private:
    // Returns how many of the following words to skip.
    uint32_t execute(Opcode opcode, Body& body, unsigned depth);
    void move_data(Opcode opcode, Body& body);
    void add_memory(Body& body);
    bool poll(const Poll& test) const;
    bool may_run() const { return !is_predicated_ || !is_predicated_locally_ || predicate_passes_; }
    uint32_t skipped_by(const RunIfCommand& command) const;
    void set_mode(Mode mode);
    void set_group(const StateGroup& group);
    void run_groups();
    void load_state(Body& body);
    void signal(Body& body);
    void draw_one(const DrawCall& call);
    void draw_directly(Body& body);
    void draw_indirectly(Body& body);
    void draw_captured(Body& body);

    Engine& engine_;
    const Memory& memory_;
    Usage& usage_;
    std::array<StateGroup, 32> groups_{};
    uint32_t dirty_groups_ = 0;
    std::array<std::optional<bool>, 32> flags_;
    bool is_in_gmem_ = false;
    bool runs_groups_at_once_ = false;
    bool is_predicated_ = false, is_predicated_locally_ = true, predicate_passes_ = true;
};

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

bool Processor::poll(const Poll& test) const {
    const uint32_t word =
        test.reads_memory ? memory_.read<uint32_t>(test.address, "a poll") : engine_.read(test.address);
    const uint32_t value = word & test.mask, reference = test.reference;
    const bool outcomes[] = {true, value<reference, value <= reference, value == reference,
                                         value != reference, value >= reference, value>
                                       reference};
    return outcomes[static_cast<size_t>(test.test)];
}

void Processor::move_data(Opcode opcode, Body& body) {
    using enum Opcode;
    switch (opcode) {
    case WriteMemory: {
        const uint64_t address = body.address();
        const Words words = body.rest();
        std::memcpy(memory_.writable(address, words.size_bytes(), body.name()).data(), words.data(),
                    words.size_bytes());
        return;
    }
    case CopyMemory: {
        const auto [words, from, to] = body.take<CopyMemoryCommand>();
        const size_t bytes = size_t{words} * 4;
        std::ranges::copy(memory_.readable(from, bytes, body.name()),
                          memory_.writable(to, bytes, body.name()).begin());
        return;
    }
    case AddMemory: return add_memory(body);
    case StoreRegisters: {
        const auto command = body.take<StoreRegistersCommand>();
        if (command.first == reg::kClock.address)
            return memory_.write(command.address, read_clock(), body.name());
        for (uint32_t index = 0; index < std::max(command.count, 1u); ++index)
            memory_.write(command.address + 4ul * index, engine_.read(command.first + index), body.name());
        return;
    }
    case LoadRegisters: {
        const auto command = body.take<LoadRegistersCommand>();
        for (uint32_t index = 0; index < std::max(command.count, 1u); ++index) {
            const uint32_t word = memory_.read<uint32_t>(command.address + 4ul * index, body.name()) *
                                  (command.times_four ? 4 : 1);
            engine_.write(command.first + index, {&word, 1});
        }
        return;
    }
    case ModifyRegister: {
        const auto command = body.take<ModifyRegisterCommand>();
        const uint32_t kept = engine_.read(command.target) &
                              (command.mask_is_register ? engine_.read(command.mask) : command.mask);
        const uint32_t operand =
            command.operand_is_register ? engine_.read(command.operand) : command.operand;
        const uint32_t word = command.adds ? kept + operand : kept | operand;
        return engine_.write(command.target, {&word, 1});
    }
    case WriteTrackedRegister: body.word(); [[fallthrough]];
    case SetRegisterPairs:
        while (!body.is_empty()) {
            const uint32_t address = body.word();
            engine_.write(address, body.take(1));
        }
        return;
    case WriteIf: {
        const auto test = body.take<Poll>();
        const auto write = unpack<EventWrite>(body.take(3).data());
        if (poll(test))
            test.writes_memory ? memory_.write(write.address, write.value, body.name())
                               : engine_.write(write.address, {&write.value, 1});
        return;
    }
    case WaitUntil:
        if (!poll(body.take<Poll>()))
            fault("a wait for a value would never end");
        body.word();
        return;
    case WaitUntilAtLeast: {
        body.word();
        const auto wanted = unpack<EventWrite>(body.take(3).data());
        if (static_cast<int32_t>(memory_.read<uint32_t>(wanted.address, body.name()) - wanted.value) < 0)
            fault("a wait for a value would never end");
        return;
    }
    default: fault("%s cannot be used here", body.name());
    }
}

void Processor::add_memory(Body& body) {
    const auto command = body.take<AddMemoryCommand>();
    const uint64_t target = body.address();
    uint64_t sum = 0;
    for (unsigned index = 0; !body.is_empty() && index < 3; ++index) {
        const uint64_t address = body.address();
        const uint64_t term = command.is_wide ? memory_.read<uint64_t>(address, body.name())
                                              : memory_.read<uint32_t>(address, body.name());
        sum += command.negated >> index & 1 ? -term : term;
    }
    if (command.is_wide)
        memory_.write(target, sum, body.name());
    else
        memory_.write(target, static_cast<uint32_t>(sum), body.name());
}

void Processor::set_mode(Mode mode) {
    if (mode != Mode::Direct && mode != Mode::Gmem)
        return;
    is_in_gmem_ = mode == Mode::Gmem;
    dirty_groups_ = ~0u;
}

void Processor::set_group(const StateGroup& group) {
    if (group.disable_all) {
        groups_ = {};
        return;
    }
    if (!group.disable && (group.run_now || runs_groups_at_once_))
        return run({group.address, group.words}, kDeepestCall);
    StateGroup& known = groups_[group.group];
    // The processor skips a group that it has just run.
    if (group.is_dirty || known.address != group.address || known.words != group.words ||
        known.in_gmem != group.in_gmem || known.in_direct != group.in_direct)
        dirty_groups_ |= 1u << group.group;
    known = group.disable ? StateGroup{} : group;
}

void Processor::run_groups() {
    for (unsigned index : SetBits(std::exchange(dirty_groups_, 0))) {
        if (const StateGroup group = groups_[index]; is_in_gmem_ ? group.in_gmem : group.in_direct)
            run({group.address, group.words}, kDeepestCall);
    }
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

void Processor::draw_one(const DrawCall& call) {
    if (may_run())
        draw(engine_, call);
}

void Processor::draw_directly(Body& body) {
    DrawCall call = {body.take<DrawKind>()};
    const auto counts = body.take<DrawCounts>();
    call.instances = counts.instances;
    call.vertices = counts.vertices;
    if (call.kind.source == IndexSource::Buffer) {
        call.first_index = body.word();
        call.indices = body.take<IndexRange>();
    }
    run_groups();
    draw_one(call);
}

void Processor::draw_indirectly(Body& body) {
    using enum IndirectLayout;
    DrawCall call = {body.take<DrawKind>()};
    auto [layout, parameters, count] = body.take<IndirectDraws>();
    const bool is_indexed = layout == Indexed || layout == CountedIndexed;
    if (is_indexed)
        call.indices = body.take<IndexRange>();
    const uint64_t commands = body.address();
    if (layout >= Counted)
        count = std::min(count, memory_.read<uint32_t>(body.address(), "a count of draws"));
    const uint64_t stride = body.word();
    run_groups();
    for (uint32_t index = 0; index < count; ++index) {
        const auto word = [&](uint64_t place) {
            return memory_.read<uint32_t>(commands + index * stride + 4 * place, "an indirect draw");
        };
        call.vertices = word(0);
        call.instances = word(1);
        call.first_index = is_indexed ? word(2) : 0;
        const uint32_t values[] = {index, word(2 + is_indexed), word(3 + is_indexed), 0};
        engine_.write(reg::kFirstVertex.address, std::span(values).subspan(1, 2));
        if (parameters && parameters < kConstantWords / 4)
            std::ranges::copy(values, engine_.stage(ShaderStage::Vertex).constants.begin() + 4l * parameters);
        draw_one(call);
    }
}

void Processor::draw_captured(Body& body) {
    const auto kind = body.take<DrawKind>();
    const auto command = body.take<CapturedDrawCommand>();
    const uint32_t end = memory_.read<uint32_t>(command.counter, "a counter of capture");
    run_groups();
    if (command.stride && end > command.offset)
        draw_one({kind, command.instances, (end - command.offset) / command.stride});
}

} // namespace

void run_commands(Engine& engine, std::span<const CallCommand> buffers) {
    Processor processor(engine);
    for (const CallCommand& buffer : buffers)
        processor.run(buffer, 1);
    // The kernel invalidates both before the next submit.
    engine.require_flushed(Cache::Color, "at the end of a submit");
    engine.require_flushed(Cache::Depth, "at the end of a submit");
}

} // namespace tepui::virtual_gpu::adreno
