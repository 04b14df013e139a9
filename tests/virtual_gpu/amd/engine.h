#pragma once

#include "virtual_gpu/amd/shader/programs.h"

namespace tepui::amd {

constexpr unsigned kEngineCount = 4, kBackendCount = 16;
constexpr unsigned kStreamCount = 4;

// In the order in which an event writes them.
struct Statistics {
    uint64_t pixel_invocations, clipper_primitives, clipper_invocations, vertex_invocations,
        geometry_invocations, geometry_primitives, input_primitives, input_vertices, control_patches,
        evaluation_invocations, compute_invocations;
};

struct StreamCounts {
    uint64_t needed, written;
};

// What outlasts a submit.
struct Hardware {
    Programs programs;
    uint64_t clock = 0;
    uint64_t samples_passed = 0;
    Statistics statistics{};
    bool counts_statistics = false;
    std::array<StreamCounts, kStreamCount> streams{};
};

// The state of one submit. A register has no value until it is written, or the context's state is cleared.
class Engine {
public:
    Engine(Hardware& gpu, const virtual_gpu::Memory& job_memory, virtual_gpu::Usage& job_usage)
        : hardware(gpu), memory(job_memory), usage(job_usage) {}

    void write(uint32_t address, uint32_t value);
    void clear_context();
    uint32_t word(uint32_t address) const;
    bool is_written(uint32_t address) const { return registers_[index_of(address)].has_value(); }

    template <typename Record>
    Record operator[](Register<Record> which) const {
        return from_word<Record>(word(which.address));
    }
    uint32_t operator[](Register<Word> which) const { return word(which.address); }
    float operator[](Register<Float> which) const { return std::bit_cast<float>(word(which.address)); }
    uint64_t shifted_address(Register<Word> low, Register<Word> high) const {
        return virtual_address(join((*this)[low], (*this)[high]) << kAddressShift);
    }

    void count(uint64_t Statistics::*which, uint64_t amount) {
        hardware.statistics.*which += hardware.counts_statistics ? amount : 0;
    }

    // Gives a wave that has been started its user registers, and returns the number of the next.
    unsigned load_user_data(Wave& wave, Register<Word> data, unsigned count, unsigned first = 0) const;
    // The offset of a wave's scratch memory.
    uint32_t scratch_offset(Register<ScratchRing> ring, unsigned wave) const;

    Hardware& hardware;
    const virtual_gpu::Memory& memory;
    virtual_gpu::Usage& usage;
    std::array<uint32_t, kStreamCount> capture_offsets{}; // in words

private:
    static size_t index_of(uint32_t address);

    std::array<std::optional<uint32_t>, 3 * kRegisterSpaceBytes / sizeof(uint32_t)> registers_;
};

// Runs a command buffer, and those that it chains to or calls.
void run_commands(Engine& engine, uint64_t address, uint32_t words);

void dispatch(Engine& engine, std::array<uint32_t, 3> size, uint32_t initiator);

struct DrawCall {
    uint32_t count = 0;
    uint32_t instances = 1;
    bool is_indexed = false;
    uint64_t indices = 0;
    uint32_t readable_indices = 0; // those after them are 0
};

void draw(Engine& engine, const DrawCall& call);

uint32_t index_bytes(const Engine& engine);

} // namespace tepui::amd
