#pragma once

#include "virtual_gpu/v3d/machine.h"

namespace tepui::virtual_gpu::videocore6 {

constexpr unsigned kMostResultWords = 4;

// The lanes of each quad that has any.
constexpr LaneMask whole_quads(LaneMask lanes) {
    const unsigned pairs = lanes | lanes >> 1;
    return ((pairs | pairs >> 2) & 0x1111) * 0xf;
}

// What a thread has given for one lookup or access.
struct Request {
    static constexpr unsigned kMostParameters = 3;

    bool has(Special input) const { return written >> slot_of(input) & 1; }
    const Lanes& operator[](Special input) const { return inputs[slot_of(input)]; }
    static unsigned slot_of(Special input) {
        return input < Special::SampleS || starts_lookup(input)
                   ? 0
                   : static_cast<unsigned>(input) - static_cast<unsigned>(Special::SampleS);
    }

    Special start = Special::Nothing; // the write that started it
    std::array<Lanes, 7> inputs;
    uint8_t written = 0;
    std::array<Lanes, kMostResultWords> data;
    unsigned data_count = 0;
    std::array<uint32_t, kMostParameters> parameters{};
    unsigned parameter_count = 0;
    LaneMask enabled = 0, covered = 0;

    LaneMask lanes(bool masks_each_pixel) const {
        return enabled & (masks_each_pixel ? covered : whole_quads(covered));
    }
};

struct Reply {
    std::array<Lanes, kMostResultWords> words;
    unsigned count = 0;
    bool has_stored = false;
};

Reply access_memory(Machine& machine, const Request& request, const MemoryAccess& access);
Reply look_up(Machine& machine, const Request& request);
// Returns the word as it was.
uint32_t combine_in_memory(MemoryOperation operation, const Request& request, unsigned lane, uint8_t* word);

// One thread's share of the queues to and from the texture unit.
class TextureUnit {
public:
    struct Context {
        std::optional<uint32_t> accesses;
        LaneMask enabled, covered;
    };

    TextureUnit(Machine& machine, unsigned threads) : machine_(machine), capacity_(kQueueWords / threads) {}

    void add_parameter(uint32_t word);
    void write(Special to, const Lanes& value, const Context& context);
    Lanes take_result();
    void wait_for_stores() { has_unfinished_stores_ = false; }
    void switch_threads(bool is_barrier) const;
    void finish() const;

private:
    void start();
    bool is_half_written() const {
        return request_.written || request_.data_count || request_.parameter_count;
    }

    Machine& machine_;
    const unsigned capacity_;
    Request request_;
    uint32_t accesses_ = UINT32_MAX;
    std::array<Lanes, kQueueWords> results_;
    unsigned results_given_ = 0, results_taken_ = 0;
    bool has_unfinished_stores_ = false;
};

} // namespace tepui::virtual_gpu::videocore6
