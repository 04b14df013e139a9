#pragma once

#include "drivers/cpu/fragment/fragment_routine.h"

namespace tepui::cpu {

// The quads in one vector of a batch: where they are, what covers them, and their primitives.
class Quads {
public:
    // Generates the loop over the job's batch, around `body`.
    static void for_each(simd::Builder& b, Batch batch, unsigned samples, FunctionRef<void(Quads&)> body);

    // The corner of each lane's pixel, as floats.
    simd::Value x() const { return x_; }
    simd::Value y() const { return y_; }
    // A mask. The sample is a vector.
    simd::Value coverage(simd::Value sample) const;
    // The word at this offset of each quad's Primitive.
    simd::Value primitive_word(size_t offset) const;

    // `planes` points to a tile, or to a later sample of it.
    simd::Value load(simd::Value planes, int plane_offset) const;
    void store(simd::Value planes, int plane_offset, simd::Value value) const;

private:
    static constexpr unsigned kMaxQuads = simd::kMaxLanes / simd::kQuadLanes;

    Quads(simd::Builder& builder, Batch batch, unsigned samples)
        : b(builder), batch_(batch), has_later_samples_(samples > kEntrySamples) {}

    void loop_over_list(FunctionRef<void(Quads&)> body);
    void loop_over_spans(FunctionRef<void(Quads&)> body);
    void locate(simd::Value offsets, bool side_by_side);

    simd::Builder& b;
    Batch batch_;
    bool has_later_samples_;
    simd::Value x_;
    simd::Value y_;
    simd::Value entries_;
    simd::Value later_samples_;
    // Spans use the first of each.
    std::array<simd::Value, kMaxQuads> offsets_;
    std::array<simd::Value, kMaxQuads> primitives_;
};

// A word of the job's FragmentConstants, in every lane.
simd::Value fragment_constant(simd::Builder& b, size_t offset);

} // namespace tepui::cpu
