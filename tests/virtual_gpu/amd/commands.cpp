// The command processor.

#include "util/bits.h"
#include "virtual_gpu/amd/engine.h"

namespace tepui::amd {

namespace {

constexpr uint32_t kMostPackets = 1 << 24;
constexpr uint64_t kTicksPerPacket = 10;

uint64_t at(uint32_t low, uint32_t high) {
    return virtual_address(join(low, high));
}

class CommandProcessor {
public:
    explicit CommandProcessor(Engine& engine)
        : engine_(engine), memory_(engine.memory), hardware_(engine.hardware) {}

    void run(uint64_t address, uint32_t words, bool is_called) {
        std::span<const uint32_t> rest = fetch(address, words);
        while (!rest.empty()) {
            if (++packets_ == kMostPackets)
                fault("the commands do not end");
            if (rest[0] == kPaddingWord) {
                rest = rest.subspan(1);
                continue;
            }
            const auto header = engine_.usage.decode<Header>(rest.data());
            if (header.words >= rest.size())
                fault("a packet runs past the end of its command buffer");
            body_ = rest.subspan(1, header.words);
            rest = rest.subspan(1 + header.words);
            hardware_.clock += kTicksPerPacket;
            if (header.opcode == Opcode::IndirectBuffer)
                rest = follow(rest, is_called);
            else if (header.opcode == Opcode::CondExec)
                rest = rest.subspan(std::min<size_t>(words_to_skip(), rest.size()));
            else if (!header.predicated || predicate_)
                execute(header.opcode);
        }
    }

private:
    std::span<const uint32_t> fetch(uint64_t address, uint32_t words) const {
        if (address % kWordBytes)
            fault("a command buffer is not aligned");
        return {reinterpret_cast<const uint32_t*>(
                    memory_.readable(address, words * kWordBytes, "a command buffer").data()),
                words};
    }

    // The next part of the packet's body.
    template <typename Record>
    Record take() {
        if (body_.size_bytes() < Record::kBytes)
            fault("a packet is too short for %s", Record::kLayout.name);
        return engine_.usage.decode<Record>(
            std::exchange(body_, body_.subspan(Record::kBytes / kWordBytes)).data());
    }
    uint64_t take_address() {
        const auto address = take<Address>();
        return at(address.low, address.high);
    }

    std::span<const uint32_t> follow(std::span<const uint32_t> rest, bool is_called) {
        const auto target = take<IndirectBuffer>();
        if (!target.valid && target.chain)
            fault("a chained command buffer is not marked valid");
        if (target.chain)
            return fetch(at(target.low, target.high), target.words);
        if (is_called)
            fault("a command buffer that was called calls another");
        run(at(target.low, target.high), target.words, true);
        return rest;
    }

    uint32_t words_to_skip() {
        const auto packet = take<CondExec>();
        return memory_.read<uint32_t>(at(packet.low, packet.high), "a condition") ? 0 : packet.words;
    }

    void execute(Opcode opcode) {
        if (const uint32_t space = register_space(opcode))
            return set_registers(space + take<SetRegisters>().offset * kWordBytes, body_);
        switch (opcode) {
        case Opcode::ContextControl: take<ContextControl>(); break;
        case Opcode::AcquireMem: take<AcquireMem>(); break;
        case Opcode::ClearState: return engine_.clear_context();
        case Opcode::LoadShRegIndex: return load_registers(kShaderRegisters);
        case Opcode::LoadContextRegIndex: return load_registers(kContextRegisters);
        case Opcode::SetBase: {
            const auto packet = take<SetBase>();
            indirect_base_ = at(packet.low, packet.high);
            break;
        }
        case Opcode::IndexBase: index_base_ = take_address(); break;
        case Opcode::IndexBufferSize: index_count_ = take<Word>().value; break;
        case Opcode::NumInstances: instances_ = take<Word>().value; break;
        case Opcode::DispatchDirect: return serve(take<DispatchDirect>());
        case Opcode::DispatchIndirect: return serve(take<DispatchIndirect>());
        case Opcode::DrawIndexAuto: return serve(take<DrawIndexAuto>());
        case Opcode::DrawIndex2: return serve(take<DrawIndex2>());
        case Opcode::DrawIndirect:
        case Opcode::DrawIndexIndirect:
            return serve(take<DrawIndirect>(), opcode == Opcode::DrawIndexIndirect);
        case Opcode::DrawIndirectMulti:
        case Opcode::DrawIndexIndirectMulti:
            return serve(take<DrawIndirectMulti>(), opcode == Opcode::DrawIndexIndirectMulti);
        case Opcode::SetPredication: return serve(take<SetPredication>());
        case Opcode::StrmoutBufferUpdate: return serve(take<StrmoutBufferUpdate>());
        case Opcode::WriteData: return serve(take<WriteData>());
        case Opcode::CopyData: return serve(take<CopyData>());
        case Opcode::WaitRegMem: return serve(take<WaitRegMem>());
        case Opcode::EventWrite: return serve(take<EventWrite>());
        case Opcode::ReleaseMem: return serve(take<ReleaseMem>());
        case Opcode::DmaData: return serve(take<DmaData>());
        default: break;
        }
    }

    void set_registers(uint32_t address, std::span<const uint32_t> values) {
        for (size_t index = 0; index < values.size(); ++index)
            engine_.write(address + index * kWordBytes, values[index]);
    }

    void load_registers(uint32_t space) {
        const auto packet = take<LoadRegisters>();
        set_registers(space + packet.offset * kWordBytes, fetch(at(packet.low, packet.high), packet.count));
    }

    void serve(const DispatchDirect& packet) {
        dispatch(engine_, {packet.x, packet.y, packet.z}, packet.initiator);
    }
    void serve(const DispatchIndirect& packet) {
        dispatch(
            engine_,
            memory_.read<std::array<uint32_t, 3>>(indirect_base_ + packet.offset, "an indirect dispatch"),
            packet.initiator);
    }

    void start(DrawCall call, uint32_t initiator_word) {
        const auto initiator = engine_.usage.decode<DrawInitiator>(&initiator_word);
        if (call.is_indexed != (initiator.source == IndexSource::Memory))
            fault("a draw's packet and its initiator disagree about indices");
        if (!instances_)
            fault("a draw has no count of instances");
        if (initiator.from_capture) {
            const uint32_t size = engine_[reg::kVgtStrmoutDrawOpaqueSize],
                           offset = engine_[reg::kVgtStrmoutDrawOpaqueOffset];
            const uint32_t stride = engine_[reg::kVgtStrmoutDrawOpaqueStride];
            call.count = size > offset && stride ? (size - offset) / stride : 0;
        }
        call.instances = *instances_;
        draw(engine_, call);
    }

    void serve(const DrawIndexAuto& packet) { start({packet.count}, packet.initiator); }
    void serve(const DrawIndex2& packet) {
        start({packet.count, 1, true, at(packet.low, packet.high), packet.max_count}, packet.initiator);
    }
    void serve(const DrawIndirect& packet, bool is_indexed) {
        serve({.offset = packet.offset,
               .base_vertex_register = packet.base_vertex_register,
               .first_instance_register = packet.first_instance_register,
               .count = 1,
               .initiator = packet.initiator},
              is_indexed);
    }

    void serve(const DrawIndirectMulti& packet, bool is_indexed) {
        const auto set_user_data = [&](uint32_t word, uint32_t value) {
            if (word)
                engine_.write(kShaderRegisters + word * kWordBytes, value);
        };
        const uint32_t limit = packet.has_count_word
                                   ? memory_.read<uint32_t>(at(packet.low, packet.high), "a count of draws")
                                   : packet.count;
        for (uint32_t index = 0; index < std::min(packet.count, limit); ++index) {
            const std::span<const uint32_t> command =
                fetch(indirect_base_ + packet.offset + uint64_t{index} * packet.stride, 4 + is_indexed);
            set_user_data(packet.base_vertex_register, command[2 + is_indexed]);
            set_user_data(packet.first_instance_register, command.back());
            set_user_data(packet.writes_draw_index ? packet.draw_index_register : 0, index);
            instances_ = command[1];
            const uint32_t first = std::min(command[2], index_count_);
            start({command[0], 1, is_indexed,
                   is_indexed ? index_base_ + uint64_t{first} * index_bytes(engine_) : 0,
                   index_count_ - first},
                  packet.initiator);
        }
    }

    bool is_true(Predication source, uint64_t address) const {
        const auto count = [&](unsigned index) {
            return memory_.read<uint64_t>(address + index * sizeof(uint64_t), "a predicate");
        };
        switch (source) {
        case Predication::Word32: return memory_.read<uint32_t>(address, "a predicate");
        case Predication::Word64: return count(0);
        case Predication::Overflow: return count(2) - count(0) == count(3) - count(1);
        default: return count(0) != count(1);
        }
    }

    void serve(const SetPredication& packet) {
        if (packet.source == Predication::Clear) {
            predicate_ = true;
            return;
        }
        const bool value = is_true(packet.source, at(packet.low, packet.high));
        const bool needs_all = packet.source == Predication::Overflow;
        condition_ = !packet.accumulate ? value : needs_all ? condition_ && value : condition_ || value;
        predicate_ = condition_ == packet.draw_if_true;
    }

    void serve(const StrmoutBufferUpdate& packet) {
        uint32_t& offset = engine_.capture_offsets[packet.buffer];
        const uint32_t units_per_word = packet.in_bytes ? kWordBytes : 1;
        if (packet.stores_size)
            memory_.write(at(packet.to_low, packet.to_high), offset * units_per_word, "a capture's size");
        if (packet.source == OffsetSource::Packet)
            offset = packet.from_low;
        else if (packet.source == OffsetSource::Memory)
            offset = memory_.read<uint32_t>(at(packet.from_low, packet.from_high), "a capture's size") /
                     units_per_word;
    }

    void store(Place place, uint32_t low, uint32_t high, std::span<const uint32_t> words) {
        if (place == Place::Register)
            return set_registers(low * kWordBytes, words);
        if (low % kWordBytes)
            fault("a packet writes to an address that is not aligned");
        std::memcpy(memory_.writable(at(low, high), words.size_bytes(), "a packet's data").data(),
                    words.data(), words.size_bytes());
    }

    void serve(const WriteData& packet) { store(packet.place, packet.low, packet.high, body_); }

    void serve(const CopyData& packet) {
        std::array<uint32_t, 2> words{packet.from_low, packet.from_high};
        const std::span<uint32_t> used = std::span(words).first(1 + packet.is_64_bit);
        if (packet.source == CopySource::Clock)
            words = {low_word(hardware_.clock), high_word(hardware_.clock)};
        else if (packet.source == CopySource::Register)
            fault("a copy from a register is unknown");
        else if (packet.source != CopySource::Packet)
            std::ranges::copy(fetch(at(packet.from_low, packet.from_high), used.size()), used.begin());
        store(packet.place, packet.to_low, packet.to_high, used);
    }

    // Everything before it has finished, so what does not hold now never will.
    void serve(const WaitRegMem& packet) {
        if (!packet.in_memory && packet.low * kWordBytes != reg::kCpStrmoutCntl.address)
            fault("a wait for the register 0x%x is unknown", packet.low * kWordBytes);
        const uint32_t value =
            packet.mask & (packet.in_memory ? memory_.read<uint32_t>(at(packet.low, packet.high), "a wait")
                                            : engine_[reg::kCpStrmoutCntl]);
        const bool holds = packet.until == WaitUntil::GreaterEqual
                               ? value >= packet.reference
                               : (value == packet.reference) == (packet.until == WaitUntil::Equal);
        if (!holds)
            fault("a wait for 0x%x would never end", packet.reference);
    }

    void serve(const EventWrite& packet) {
        switch (packet.event) {
        case Event::StartStatistics:
        case Event::StopStatistics:
            hardware_.counts_statistics = packet.event == Event::StartStatistics;
            break;
        case Event::StreamoutFlush: return engine_.write(reg::kCpStrmoutCntl.address, 1);
        case Event::SampleStatistics:
            return memory_.write(take_address(), hardware_.statistics, "statistics");
        case Event::SamplePassedCount: {
            const uint64_t address = take_address();
            for (unsigned backend = 0; backend < kBackendCount; ++backend)
                memory_.write(address + backend * kBackendCountStride,
                              kCountIsValid | (backend ? 0 : hardware_.samples_passed), "a count of samples");
            break;
        }
        case Event::SampleStream0:
        case Event::SampleStream1:
        case Event::SampleStream2:
        case Event::SampleStream3: {
            const StreamCounts& counts =
                hardware_.streams[static_cast<unsigned>(packet.event) % kStreamCount];
            return memory_.write(take_address(),
                                 StreamCounts{kCountIsValid | counts.needed, kCountIsValid | counts.written},
                                 "a stream's counts");
        }
        default: break;
        }
    }

    void serve(const ReleaseMem& packet) {
        const uint64_t value =
            packet.value == ReleaseValue::Clock ? hardware_.clock : join(packet.value_low, packet.value_high);
        const uint32_t words[] = {low_word(value), high_word(value)};
        if (packet.value != ReleaseValue::None)
            store(Place::Memory, packet.low, packet.high,
                  {words, packet.value == ReleaseValue::Word32 ? 1u : 2u});
    }

    void serve(const DmaData& packet) {
        if (packet.target == DmaTarget::Nowhere || !packet.bytes)
            return;
        const std::span<uint8_t> target =
            memory_.writable(at(packet.to_low, packet.to_high), packet.bytes, "a DMA");
        if (packet.source != DmaSource::Packet) {
            std::memmove(
                target.data(),
                memory_.readable(at(packet.from_low, packet.from_high), packet.bytes, "a DMA").data(),
                packet.bytes);
            return;
        }
        if ((packet.to_low | packet.bytes) % kWordBytes)
            fault("a DMA fills what is not whole words");
        std::fill_n(reinterpret_cast<uint32_t*>(target.data()), packet.bytes / kWordBytes, packet.from_low);
    }

    Engine& engine_;
    const virtual_gpu::Memory& memory_;
    Hardware& hardware_;
    std::span<const uint32_t> body_;
    uint32_t packets_ = 0;
    uint64_t indirect_base_ = virtual_gpu::kPoison, index_base_ = virtual_gpu::kPoison;
    uint32_t index_count_ = virtual_gpu::kPoison;
    std::optional<uint32_t> instances_;
    bool condition_ = false, predicate_ = true;
};

} // namespace

void run_commands(Engine& engine, uint64_t address, uint32_t words) {
    CommandProcessor(engine).run(address, words, false);
}

} // namespace tepui::amd
