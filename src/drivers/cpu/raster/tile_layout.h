#pragma once

#include "format/format.h"
#include "tepui/capabilities.h"
#include "tepui/sample_positions.h"

// A tile holds each 32-bit word of each attachment and sample in a plane of its own. A plane is rows of
// quads, and a quad is 2x2 pixels in 16 bytes, so that a quad of lanes is one load.
namespace tepui::cpu {

constexpr int kTileWidthLog2 = 6;
constexpr int kTileWidth = 1 << kTileWidthLog2;
constexpr int kMaxTileHeight = 64;
constexpr int kQuadBytes = 16;
constexpr int kQuadRowBytes = kTileWidth / 2 * kQuadBytes;
// Quads that only fill a vector are drawn past the last row. The gap also keeps planes out of each other's
// cache sets.
constexpr int kSpareQuadOffset = kMaxTileHeight / 2 * kQuadRowBytes;
constexpr int kPlaneBytes = kSpareQuadOffset + 64;

constexpr unsigned kMaxSamples = 8;
constexpr unsigned kMaxTexelWords = 4;
// Colour attachments, then depth and stencil.
constexpr unsigned kDepthAttachment = hal::kMaxColorAttachments;
constexpr unsigned kAttachments = kDepthAttachment + 1;
// With room for a resolved attachment after the last.
constexpr unsigned kMaxPlanes = (kAttachments * kMaxSamples + 1) * kMaxTexelWords;

constexpr int kSubpixelBits = 8;
constexpr int kSubpixels = 1 << kSubpixelBits;

struct SamplePosition {
    int32_t x;
    int32_t y;
};

// In subpixels.
constexpr SamplePosition sample_position(unsigned sample_count, unsigned sample) {
    const auto [x, y] = hal::sample_position(sample_count, sample);
    return {x * kSubpixels / hal::kSampleGrid, y * kSubpixels / hal::kSampleGrid};
}

// Of the quad that holds pixel (x, y) of the tile.
constexpr int quad_offset(int x, int y) {
    return (y >> 1) * kQuadRowBytes + (x >> 1) * kQuadBytes;
}

constexpr int pixel_offset(int x, int y) {
    return quad_offset(x, y) + (y & 1) * 8 + (x & 1) * 4;
}

// The formats of a pass, from which the planes follow: by attachment, then word, then sample.
struct TileLayout {
    std::array<Format, kAttachments> formats{};
    uint16_t samples = 1;

    unsigned words(unsigned attachment) const {
        return formats[attachment] == Format::Undefined ? 0
                                                        : (describe(formats[attachment]).block_bytes + 3) / 4;
    }

    // With kAttachments, the end of the planes.
    int offset(unsigned attachment, unsigned word = 0, unsigned sample = 0) const {
        for (unsigned earlier = 0; earlier < attachment; ++earlier)
            word += words(earlier);
        return static_cast<int>(word * samples + sample) * kPlaneBytes;
    }

    bool operator==(const TileLayout&) const = default;
};

} // namespace tepui::cpu
