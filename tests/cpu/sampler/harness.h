#pragma once

#include "drivers/cpu/resource/resources.h"
#include "drivers/cpu/routine.h"
#include "drivers/cpu/sampler/emit.h"

#include <random>

namespace tepui::cpu::test {

constexpr unsigned kLanes = simd::kMaxLanes;
using Lanes = std::array<uint32_t, kLanes>;
using Operand = std::array<Lanes, 4>;

class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    uint32_t bits() { return engine_(); }
    unsigned below(unsigned count) { return engine_() % count; }
    bool one_in(unsigned count) { return below(count) == 0; }
    float between(float low, float high) { return low + (high - low) * (engine_() >> 8) * 0x1p-24f; }
    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

private:
    std::mt19937 engine_;
};

// An image of random texels, with no accessible page within a 32-bit offset of either end.
class GuardedImage {
public:
    GuardedImage(const hal::ImageDesc& desc, Random& random);
    ~GuardedImage();

    hal::Image* get() const { return image_.get(); }
    uint8_t* texel(unsigned level, unsigned x, unsigned y, unsigned z, unsigned sample = 0) const;

private:
    Ref<hal::Image> image_;
    uint8_t* data_;
    size_t mapping_size_;
    void* mapping_;
};

// One image operation on 16 invocations.
struct Invocations {
    ir::Op op = ir::Op::tex_sample;
    ir::ImageInfo image;
    hal::Descriptor descriptor;
    uint8_t components_used = 0xf;
    uint16_t active = 0xffff;
    std::array<Operand, static_cast<size_t>(ir::ImageSource::Count)> sources{};
    std::array<uint8_t, static_cast<size_t>(ir::ImageSource::Count)> source_sizes{};

    void set(ir::ImageSource which, unsigned component, unsigned lane, uint32_t bits);
    void set_float(ir::ImageSource which, unsigned component, unsigned lane, float value) {
        set(which, component, lane, std::bit_cast<uint32_t>(value));
    }
    bool has(ir::ImageSource which) const { return source_sizes[static_cast<size_t>(which)]; }
    uint32_t get(ir::ImageSource which, unsigned component, unsigned lane) const {
        return sources[static_cast<size_t>(which)][component][lane];
    }
    float get_float(ir::ImageSource which, unsigned component, unsigned lane) const {
        return std::bit_cast<float>(get(which, component, lane));
    }

    // Components that are not used are zero.
    Operand run(unsigned width, bool know_classes = true) const;
};

// Runs generated code over all 16 lanes, `width` at a time. `emit` gets a pointer to the current lanes of
// `memory`, whose rows are Lanes.
void run_lanes(unsigned width, void* memory, FunctionRef<void(simd::Builder&, simd::Value pointer)> emit);

} // namespace tepui::cpu::test
