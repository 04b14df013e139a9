// Transform feedback.

#include "util/bits.h"
#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/intel/vertices.h"

namespace tepui::intel::model {

namespace {

class Stream {
public:
    Stream(const Machine& machine, unsigned number) : machine_(machine), state_(machine.get<Capture>()) {
        const Words words = machine.words<CaptureList>();
        const auto list = unpack<CaptureList>(words.data());
        const uint32_t count = read_bits(&list.entries_by_stream, number * 8, 8);
        if (CaptureList::kBits + count * kStreams * CaptureEntry::kBits > words.size_bytes() * 8)
            fault("CaptureList is too short");
        for (uint32_t row = 0; row < count; ++row)
            entries_.push_back(machine.usage.decode<CaptureEntry>(
                words.data(), CaptureList::kBits + (row * kStreams + number) * CaptureEntry::kBits));
        for (unsigned index : SetBits(read_bits(&list.buffers_by_stream, number * kStreams, kStreams))) {
            if (!machine.context.capture_buffers[index])
                fault("a CaptureBuffer is used, and was never set");
            buffers_ |= machine.context.capture_buffers[index]->enabled << index;
        }
        read_vectors_ = 2 * std::array{state_.read_length0, state_.read_length1, state_.read_length2,
                                       state_.read_length3}[number];
    }

    bool has_room(unsigned vertices) const {
        for (unsigned index : SetBits(buffers_)) {
            if (uint64_t{offset(index)} + vertices * stride(index) >
                uint64_t{buffer(index).words} * sizeof(uint32_t))
                return false;
        }
        return true;
    }

    void write(const Vertex& vertex) const {
        std::array<uint32_t, kStreams> written{};
        for (const CaptureEntry& entry : entries_) {
            if (!entry.is_hole && entry.vector >= read_vectors_)
                fault("a captured vector is beyond the length that is read");
            for (unsigned component : SetBits(entry.components)) {
                if (!entry.is_hole && buffers_ >> entry.buffer & 1)
                    store(buffer(entry.buffer).address + offset(entry.buffer) + written[entry.buffer],
                          vertex.at(entry.vector, component));
                written[entry.buffer] += sizeof(uint32_t);
            }
        }
        for (unsigned index : SetBits(buffers_))
            offset(index) += stride(index);
    }

    void save_offsets() const {
        for (unsigned index : SetBits(buffers_)) {
            if (buffer(index).has_counter)
                store(buffer(index).counter, offset(index));
        }
    }

private:
    const CaptureBuffer& buffer(unsigned index) const { return *machine_.context.capture_buffers[index]; }
    uint32_t& offset(unsigned index) const { return machine_.reg(Register::CaptureOffset, index); }
    uint32_t stride(unsigned index) const {
        return std::array{state_.stride0, state_.stride1, state_.stride2, state_.stride3}[index];
    }
    void store(uint64_t address, uint32_t word) const {
        machine_.memory.write(address & kAddressMask, word, "a capture");
    }

    const Machine& machine_;
    const Capture state_;
    std::vector<CaptureEntry> entries_;
    uint32_t buffers_ = 0, read_vectors_ = 0;
};

} // namespace

void capture(const Machine& machine, const Run& run) {
    const auto state = machine.get<Capture>();
    const Stream stream(machine, run.stream);
    for (const virtual_gpu::Corners& corners : virtual_gpu::assemble(run.topology, run.vertices.size())) {
        machine.count(Register::PrimitivesToCapture, state.statistics, run.stream);
        if (!stream.has_room(corners.count))
            continue;
        machine.count(Register::PrimitivesCaptured, state.statistics, run.stream);
        const unsigned first = state.keeps_last_vertex ? 0 : corners.first_provoking;
        for (unsigned corner = 0; corner < corners.count; ++corner)
            stream.write(*run.vertices[corners.at[(first + corner) % corners.count]]);
    }
    stream.save_offsets();
}

} // namespace tepui::intel::model
