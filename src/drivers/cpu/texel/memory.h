#pragma once

#include "drivers/cpu/texel/codec.h"

// Moves a texel a lane at base + offsets (unsigned bytes), which the caller has bounded. Loads may read up to
// kMemorySlack bytes past each texel.
namespace tepui::cpu {

Words load_texels(simd::Builder& b, unsigned bytes, simd::Value base, simd::Value offsets, simd::Load kind);

// For offsets that are all the same.
Words load_one_texel(simd::Builder& b, unsigned bytes, simd::Value base, simd::Value offsets,
                     simd::Load kind);

// Also gives the texel that follows each in memory, which does not change meanwhile.
std::array<Words, 2> load_texel_pairs(simd::Builder& b, unsigned bytes, simd::Value base,
                                      simd::Value offsets);

// These two are quick where each `run` lanes, 2 or 4, have consecutive texels.
Words load_texel_runs(simd::Builder& b, unsigned bytes, simd::Value base, simd::Value offsets,
                      simd::Load kind, unsigned run);
void store_texels(simd::Builder& b, unsigned bytes, simd::Value base, simd::Value offsets, const Words& words,
                  simd::Value mask, unsigned run);

// Exchanges lanes and vectors within each quad, as a 4x4 matrix.
Words transpose_quads(simd::Builder& b, const Words& rows);

} // namespace tepui::cpu
