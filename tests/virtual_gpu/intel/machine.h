#pragma once

#include "drivers/intel/hardware/commands.h"
#include "virtual_gpu/host/kernel.h"

#include <algorithm>
#include <unordered_map>

namespace tepui::intel::model {

using virtual_gpu::fault;
using virtual_gpu::kPoison;
using Words = std::span<const uint32_t>;

constexpr uint64_t kAddressMask = (uint64_t{1} << 48) - 1;
constexpr unsigned kStreams = 4, kVertexBufferCount = 33, kElementCount = 34;

struct Program;

// What the hardware saves between batches. Nothing has a default, but counters start at zero.
struct Context {
    std::unordered_map<uint32_t, std::vector<uint32_t>> packets; // the last of each opcode
    std::unordered_map<uint32_t, uint32_t> registers;
    std::optional<Pipeline> pipeline;
    BaseAddresses bases;
    std::array<std::optional<VertexBuffer>, kVertexBufferCount> vertex_buffers;
    std::array<std::optional<Instancing>, kElementCount> instancing;
    std::array<std::optional<CaptureBuffer>, kStreams> capture_buffers;
    std::array<std::optional<Constants>, kStageCount> constants; // those that have taken effect
    std::map<uint64_t, std::shared_ptr<const Program>> programs; // by address
};

// The GPU while it runs a batch.
class Machine {
public:
    Context& context;
    const virtual_gpu::Memory& memory;
    virtual_gpu::Usage& usage;

    // The last packet of the kind, with what follows it.
    template <typename Record>
    Words words(Stage stage = Stage::Vertex) const {
        return packet(Record::kLayout, stage);
    }
    template <typename Record>
    Record get(Stage stage = Stage::Vertex) const {
        return unpack<Record>(words<Record>(stage).data());
    }

    template <typename Record>
    Record read(uint64_t address) const {
        return usage.decode<Record>(
            memory.readable(address & kAddressMask, Record::kBytes, Record::kLayout.name).data());
    }
    uint64_t dynamic_address(uint64_t offset) const;
    template <typename Record>
    Record dynamic(uint64_t offset, unsigned index = 0) const {
        return read<Record>(dynamic_address(offset + index * Record::kBytes));
    }

    uint32_t& reg(uint32_t offset) const;
    uint32_t& reg(Register which, unsigned word = 0) const {
        return reg(static_cast<uint32_t>(which) + word * sizeof(uint32_t));
    }
    uint64_t wide(Register which, unsigned index = 0) const {
        return reg(which, 2 * index) | uint64_t{reg(which, 2 * index + 1)} << 32;
    }
    void set_wide(Register which, unsigned index, uint64_t value) const;
    void count(Register which, uint64_t amount, unsigned index = 0) const {
        set_wide(which, index, wide(which, index) + amount);
    }

private:
    Words packet(const BitLayout& layout, Stage stage) const;
};

// The reverse of to_hardware.
template <typename Enum, typename Code, size_t Count>
Enum meaning(const Code (&codes)[Count], Code code) {
    const auto found = std::ranges::find(codes, code);
    if (found == std::end(codes))
        fault("state that is in use has the meaningless value %u", static_cast<uint32_t>(code));
    return static_cast<Enum>(found - codes);
}

void run_batch(const Machine& machine, uint64_t address);
void run_draw(const Machine& machine, Draw draw);
void run_dispatch(const Machine& machine, Dispatch dispatch);
// In ticks of 12 MHz.
uint64_t timestamp();

} // namespace tepui::intel::model
