#pragma once

#include "drivers/cpu/fragment/quads.h"

namespace tepui::cpu {

// The stencil and depth tests of one sample, and then its writes. They are apart so that a shader that
// discards can run between them.
class DepthStencilTest {
public:
    // `planes` is the sample's. `stencil_reference` replaces the state's, unless it is empty.
    DepthStencilTest(simd::Builder& builder, const Quads& quads, const FragmentKey& key, simd::Value planes,
                     simd::Value depth, simd::Value stencil_reference);

    simd::Value passed() const { return b.mask_and(stencil_passed_, depth_passed_); }
    void write(simd::Value covered);

private:
    simd::Value load_field(const Channel& field);
    void replace_field(const Channel& field, simd::Value mask, simd::Value value);
    simd::Value encode_depth(simd::Value depth);
    simd::Value by_face(FunctionRef<simd::Value(unsigned face)> value_of);
    simd::Value stencil_constant(size_t offset);
    simd::Value apply(hal::StencilOp op);

    simd::Builder& b;
    const Quads& quads_;
    const FragmentKey& key_;
    const FormatInfo& format_;
    simd::Value planes_;
    std::array<simd::Value, 2> words_;
    simd::Value depth_;
    simd::Value stencil_;
    simd::Value reference_;
    simd::Value in_bounds_;
    simd::Value depth_passed_;
    simd::Value stencil_passed_;
};

// The bits that generated code stores for this depth, so that a clear compares equal to a draw.
uint32_t encode_depth(const Channel& field, float depth);

} // namespace tepui::cpu
