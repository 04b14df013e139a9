#include "virtual_gpu/intel/machine.h"

namespace tepui::intel::model {

namespace {

constexpr uint64_t kMostPackets = 1 << 26;
constexpr unsigned kGeneralRegisters = 16;
constexpr uint32_t kFirstStateOpcode = 0x6000;

class CommandStreamer {
public:
    CommandStreamer(const Machine& machine, uint64_t address)
        : machine_(machine), context_(machine.context), next_(address) {}

    void run() {
        for (uint64_t count = 0; !has_ended_; ++count) {
            const auto first = machine_.memory.read<uint32_t>(next_, "a command");
            const BitLayout* layout = find_packet(first);
            if (!layout)
                fault("the command 0x%08x is unknown", first);
            if (count == kMostPackets)
                fault("a batch never ends");
            const size_t bytes = packet_words(*layout, first) * sizeof(uint32_t);
            if (bytes < layout->bytes())
                fault("%s is too short", layout->name);
            words_ = {reinterpret_cast<const uint32_t*>(
                          machine_.memory.readable(next_, bytes, layout->name).data()),
                      bytes / sizeof(uint32_t)};
            next_ += bytes;
            machine_.usage.note(*layout, words_.data());
            if (first >> 16 >= kFirstStateOpcode)
                context_.packets[first >> 16].assign(words_.begin(), words_.end());
            execute_any<BatchEnd, BatchStart, SetPredicate, Math, StoreData, LoadRegisters, StoreRegister,
                        LoadRegister, CopyRegister, CopyWord, WaitForWord, PipeControl, SelectPipeline,
                        BaseAddresses, VertexBuffers, Instancing, CaptureBuffer, Bindings, ComputeFrontEnd,
                        Draw, Dispatch>(layout);
            follows_empty_control_ = layout == &PipeControl::kLayout && words_[1] == 0;
        }
    }

private:
    template <typename... Records>
    void execute_any(const BitLayout* layout) {
        ((layout == &Records::kLayout ? execute(unpack<Records>(words_.data())) : void()), ...);
    }

    // The records after a packet's first word.
    template <typename Record>
    std::vector<Record> list() const {
        constexpr size_t kWords = Record::kBytes / sizeof(uint32_t);
        if ((words_.size() - 1) % kWords)
            fault("a packet ends inside a %s", Record::kLayout.name);
        std::vector<Record> records;
        for (size_t at = 1; at < words_.size(); at += kWords)
            records.push_back(machine_.usage.decode<Record>(&words_[at]));
        return records;
    }

    uint32_t load(uint64_t address) const {
        return machine_.memory.read<uint32_t>(address & kAddressMask, "a command's load");
    }
    template <typename Value>
    void store(uint64_t address, Value value) const {
        if (address % sizeof(value))
            fault("a command's store is not aligned");
        machine_.memory.write(address & kAddressMask, value, "a command's store");
    }
    bool runs(bool is_predicated) const {
        return !is_predicated || machine_.reg(Register::PredicateResult) & 1;
    }

    void execute(const BatchEnd&) {
        has_ended_ = !return_address_;
        next_ = std::exchange(return_address_, 0);
    }
    void execute(const BatchStart& packet) {
        if (packet.is_call && !return_address_)
            return_address_ = next_;
        next_ = packet.address & kAddressMask;
    }
    void execute(const StoreData& packet) {
        if (words_.size() != StoreData::kBytes / sizeof(uint32_t) + 1 + packet.is_wide)
            fault("StoreData has the wrong length");
        for (size_t at = StoreData::kBytes; at < words_.size_bytes(); at += sizeof(uint32_t))
            store(packet.address + at - StoreData::kBytes, words_[at / sizeof(uint32_t)]);
    }
    void execute(const LoadRegisters&) {
        for (const RegisterValue& entry : list<RegisterValue>())
            machine_.reg(entry.offset) = entry.value;
    }
    void execute(const StoreRegister& packet) {
        if (Register{packet.offset} == Register::Timestamp)
            machine_.set_wide(Register::Timestamp, 0, timestamp());
        if (runs(packet.predicated))
            store(packet.address, machine_.reg(packet.offset));
    }
    void execute(const LoadRegister& packet) { machine_.reg(packet.offset) = load(packet.address); }
    void execute(const CopyRegister& packet) { machine_.reg(packet.to) = machine_.reg(packet.from); }
    void execute(const CopyWord& packet) { store(packet.to, load(packet.from)); }
    void execute(const WaitForWord& packet) {
        if (load(packet.address) != packet.value)
            fault("a wait for a word would never end");
    }

    void execute(const SetPredicate& packet) {
        uint32_t& result = machine_.reg(Register::PredicateResult);
        const bool test =
            packet.test == PredicateTest::SourcesEqual
                ? machine_.wide(Register::PredicateSource0) == machine_.wide(Register::PredicateSource1)
                : packet.test == PredicateTest::True;
        const bool old = result & 1;
        const bool combined[] = {test, old && test, old || test, old != test};
        if (packet.load != PredicateLoad::Keep)
            result =
                combined[static_cast<size_t>(packet.combine)] != (packet.load == PredicateLoad::LoadInverted);
    }

    void execute(const Math&) {
        std::map<uint32_t, uint64_t> inner;
        const auto at = [&](MathOperand operand) -> uint64_t& {
            return inner[static_cast<uint32_t>(operand)];
        };
        const auto produce = [&](uint64_t result, bool carries) {
            at(MathOperand::Result) = result;
            at(MathOperand::Zero) = -uint64_t{result == 0};
            at(MathOperand::Carry) = -uint64_t{carries};
        };
        for (const auto [from, to, operation] : list<MathStep>()) {
            const uint64_t a = at(MathOperand::A), b = at(MathOperand::B);
            const uint64_t value =
                from < kGeneralRegisters ? machine_.wide(Register::General, from) : inner[from];
            switch (operation) {
                using enum MathOperation;
            case Noop: break;
            case Load: inner[to] = value; break;
            case LoadInverted: inner[to] = ~value; break;
            case LoadZero: inner[to] = 0; break;
            case LoadOnes: inner[to] = ~uint64_t{0}; break;
            case Add: produce(a + b, a + b < a); break;
            case Subtract: produce(a - b, a < b); break;
            case And: produce(a & b, false); break;
            case Or: produce(a | b, false); break;
            case Xor: produce(a ^ b, false); break;
            case Store: machine_.set_wide(Register::General, to, value); break;
            case StoreInverted: machine_.set_wide(Register::General, to, ~value); break;
            }
        }
    }

    void execute(const PipeControl& packet) {
        if (packet.invalidate_vertices && !follows_empty_control_)
            fault("the vertex cache is invalidated without an empty PipeControl before it");
        if (packet.write == PostSync::SamplesPassed && !packet.stall_at_depth)
            fault("passed samples are written without a stall at the depth test");
        is_stalled_ |= packet.stall;
        is_flushed_ |= packet.stall && packet.flush_targets && packet.flush_depth;
        if (packet.write != PostSync::None)
            store(packet.address, packet.write == PostSync::Immediate ? packet.data
                                  : packet.write == PostSync::Timestamp
                                      ? timestamp()
                                      : machine_.wide(Register::SamplesPassed));
    }

    void execute(const SelectPipeline& packet) {
        if (!is_flushed_ && context_.pipeline != packet.pipeline)
            fault("the pipeline changes without a flush and a stall");
        context_.pipeline = packet.pipeline;
    }
    void execute(const ComputeFrontEnd&) const {
        if (!is_stalled_)
            fault("ComputeFrontEnd comes without a stall");
    }

    void execute(const BaseAddresses& packet) {
        if (!is_stalled_)
            fault("base addresses change without a stall");
        using B = BaseAddresses;
        const auto update = [&](bool B::*sets, auto B::*member) {
            context_.bases.*sets |= packet.*sets;
            if (packet.*sets)
                context_.bases.*member = packet.*member;
        };
        update(&B::sets_general, &B::general);
        update(&B::sets_surfaces, &B::surfaces);
        update(&B::sets_dynamic, &B::dynamic);
        update(&B::sets_code, &B::code);
        update(&B::sets_bindless, &B::bindless);
        update(&B::sets_dynamic_size, &B::dynamic_size);
        update(&B::sets_code_size, &B::code_size);
    }

    void execute(const VertexBuffers&) {
        for (const VertexBuffer& buffer : list<VertexBuffer>()) {
            if (buffer.index >= kVertexBufferCount || !buffer.sets_address)
                fault("a vertex buffer has no such index, or sets no address");
            context_.vertex_buffers[buffer.index] = buffer;
        }
    }
    void execute(const Instancing& packet) {
        context_.instancing[std::min(packet.element, kElementCount - 1)] = packet;
    }
    void execute(const CaptureBuffer& packet) {
        context_.capture_buffers[packet.index] = packet;
        if (packet.enabled && packet.sets_offset)
            machine_.reg(Register::CaptureOffset, packet.index) =
                packet.offset == ~0u ? load(packet.counter) : packet.offset;
    }
    void execute(const Bindings& packet) {
        const size_t stage =
            static_cast<uint32_t>(packet.opcode) - static_cast<uint32_t>(BindingsStage::Vertex);
        if (context_.packets.contains(kConstantsStageNames[stage].value))
            context_.constants[stage] = machine_.get<Constants>(static_cast<Stage>(stage));
    }

    bool start_work(Pipeline pipeline, bool is_predicated) {
        if (context_.pipeline != pipeline)
            fault("work is started on a pipeline that is not selected");
        is_stalled_ = is_flushed_ = false;
        return runs(is_predicated);
    }
    void execute(const Draw& packet) {
        if (start_work(Pipeline::Graphics, packet.predicated))
            run_draw(machine_, packet);
    }
    void execute(const Dispatch& packet) {
        if (start_work(Pipeline::Compute, packet.predicated))
            run_dispatch(machine_, packet);
    }

    const Machine& machine_;
    Context& context_;
    Words words_;
    uint64_t next_, return_address_ = 0;
    bool has_ended_ = false, follows_empty_control_ = false;
    bool is_stalled_ = true, is_flushed_ = true; // since the last work; the kernel does both between batches
};

} // namespace

void run_batch(const Machine& machine, uint64_t address) {
    CommandStreamer(machine, address).run();
}

} // namespace tepui::intel::model
