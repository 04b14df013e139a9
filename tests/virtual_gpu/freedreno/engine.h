#pragma once

#include "drivers/freedreno/hardware/registers.h"
#include "drivers/gpu_base/viewport.h"
#include "tepui/resources.h"
#include "virtual_gpu/freedreno/shader/program.h"
#include "virtual_gpu/host/kernel.h"

#include <bitset>
#include <map>

namespace tepui::virtual_gpu::adreno {

constexpr uint64_t kGmemAddress = 0x100000;
constexpr uint32_t kGmemBytes = 1 << 20;
constexpr uint32_t kConstantWords = 2048;
// The constants from here on are those that all stages share.
constexpr uint32_t kFirstSharedConstant = 504 * 4;

// What outlasts a submit.
struct Chip {
    explicit Chip(Usage& recorder) : usage(recorder), programs(recorder) {}

    Usage& usage;
    Programs programs;
    uint64_t samples_passed = 0;
};

uint64_t read_clock();

enum class Cache : uint8_t { Color, Depth };

struct StageMemory {
    std::vector<uint32_t> constants = std::vector<uint32_t>(kConstantWords, kPoison);
    std::map<uint32_t, UniformBufferDescriptor> uniform_buffers;
};

// The state of one submit, which starts with nothing in its registers or in GMEM.
class Engine {
public:
    Engine(Chip& gpu, const Memory& mapped);

    void write(uint32_t address, std::span<const uint32_t> values);
    uint32_t read(uint32_t address) const;
    template <typename Record>
    Record get(Register<Record> source) const {
        std::array<uint32_t, Record::kBits / 32> words;
        for (uint32_t index = 0; index < words.size(); ++index)
            words[index] = read(source.address + index);
        return unpack<Record>(words.data());
    }
    template <typename Record>
    auto value(Register<Record> source) const {
        return get(source).value;
    }
    // Faults unless two units have been given the same word.
    template <typename Record>
    Record get_agreed(Register<Record> source, Register<Record> copy) const {
        require_equal(source.address, copy.address, ~0u);
        return get(source);
    }
    void require_equal(uint32_t address, uint32_t other, uint32_t mask) const;
    // From a first and a last pixel.
    hal::Rect rectangle(Register<Position> corners) const;

    // From the address to the end of its buffer, or of GMEM.
    std::span<uint8_t> bytes_from(uint64_t address, bool writes, const char* what);

    std::span<uint8_t> tile_memory(uint32_t offset);

    // What is drawn or blitted stays in a cache until an event flushes it. An image is known by its address.
    void hold_in(Cache cache, uint64_t address, const hal::Rect& pixels);
    void flush(Cache cache) { unflushed_[static_cast<size_t>(cache)].clear(); }
    void require_flushed(Cache cache, const char* when) const;
    // Of all its pixels, or of some.
    void require_in_memory(uint64_t address, const hal::Rect& pixels = {0, 0, INT32_MAX, INT32_MAX}) const;
    bool holds_any_of(uint64_t address) const {
        return unflushed_[0].contains(address) || unflushed_[1].contains(address);
    }

    StageMemory& stage(ShaderStage which) { return stages_[static_cast<size_t>(which)]; }
    void count(uint32_t counter, uint64_t more);

    Chip& chip;
    const Memory& memory;
    std::array<CapturePair, 256> capture_program{};
    uint64_t primitives_captured = 0, primitives_to_capture = 0;
    bool counts_primitives = false;

private:
    void act_on(uint32_t address, uint32_t word);

    std::vector<uint32_t> registers_;
    std::bitset<kRegisterCount> is_written_;
    std::vector<uint32_t> gmem_;
    std::array<StageMemory, 3> stages_;
    std::array<std::map<uint64_t, hal::Rect>, 2> unflushed_; // the bounds of the pixels
    uint8_t capture_cursor_ = 0;
};

using gpu_base::intersect;

struct DrawCall {
    DrawKind kind;
    uint32_t instances = 0, vertices = 0, first_index = 0;
    IndexRange indices;
};

void run_commands(Engine& engine, std::span<const CallCommand> buffers);
void draw(Engine& engine, const DrawCall& call);
void dispatch(Engine& engine, const hal::Extent3D& workgroups);
void blit(Engine& engine);
void transfer_tile(Engine& engine);

} // namespace tepui::virtual_gpu::adreno
