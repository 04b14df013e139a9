#include "drivers/cpu/raster/planes.h"

#include "util/bits.h"

#include "drivers/cpu/wide.h"

namespace tepui::cpu {

using namespace wide;

namespace {

// Vectors move two rows of this many pixels.
constexpr int kBlockWidth = 8;

// Calls `whole` for the largest part of the box that is made of blocks, and `rest` for the strips around it.
template <typename Whole, typename Rest>
void split_into_blocks(const Box& box, Whole whole, Rest rest) {
    const Box inner{align_up(box.x0, kBlockWidth), align_up(box.y0, 2), box.x1 & -kBlockWidth, box.y1 & -2};
    if (inner.empty())
        return rest(box);
    whole(inner);
    if (inner == box)
        return;
    rest({box.x0, box.y0, box.x1, inner.y0});
    rest({box.x0, inner.y0, inner.x0, inner.y1});
    rest({inner.x1, inner.y0, box.x1, inner.y1});
    rest({box.x0, inner.y1, box.x1, box.y1});
}

template <bool kStore, unsigned kBytes>
void move_texels(const PlaneWindow window, const Box box) {
    constexpr unsigned kPiece = kBytes < sizeof(uint32_t) ? kBytes : sizeof(uint32_t);
    for (int y = box.y0; y < box.y1; ++y) {
        uint8_t* row = window.rows + y * window.row_pitch;
        for (int x = box.x0; x < box.x1; ++x) {
            for (unsigned word = 0; word < kBytes / kPiece; ++word) {
                uint8_t* in_plane = window.planes + word * window.word_pitch + pixel_offset(x, y);
                uint8_t* in_row = row + x * kBytes + word * kPiece;
                uint32_t bits = 0;
                std::memcpy(&bits, kStore ? in_plane : in_row, kPiece);
                if constexpr (kStore)
                    std::memcpy(in_row, &bits, kPiece);
                else
                    store(in_plane, bits);
            }
        }
    }
}

// Eight texels of a row, as the same word of each.
template <unsigned kBytes>
struct Row {
    static constexpr unsigned kWords = (kBytes + 3) / 4;

    std::array<I8, kWords> words;

    void read(const uint8_t* texels) {
        if constexpr (kBytes == 2) {
            words[0] = widen(load<H8>(texels));
        } else if constexpr (kBytes == 4) {
            words[0] = load<I8>(texels);
        } else {
            const I8 low = load<I8>(texels);
            const I8 high = load<I8>(texels + sizeof(I8));
            words[0] = __builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14);
            words[1] = __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
        }
    }

    void write(uint8_t* texels) const {
        if constexpr (kBytes == 2) {
            store(texels, low_halves(words[0]));
        } else if constexpr (kBytes == 4) {
            store(texels, words[0]);
        } else {
            store(texels, __builtin_shufflevector(words[0], words[1], 0, 8, 1, 9, 2, 10, 3, 11));
            store(texels + sizeof(I8),
                  __builtin_shufflevector(words[0], words[1], 4, 12, 5, 13, 6, 14, 7, 15));
        }
    }
};

template <bool kStore, unsigned kBytes>
void move_blocks(const PlaneWindow window, const Box box) {
    for (int y = box.y0; y < box.y1; y += 2) {
        uint8_t* texels = window.rows + y * window.row_pitch + box.x0 * kBytes;
        uint8_t* block = window.planes + quad_offset(box.x0, y);
        for (int x = box.x0; x < box.x1; x += kBlockWidth) {
            Row<kBytes> upper;
            Row<kBytes> lower;
            if constexpr (!kStore) {
                upper.read(texels);
                lower.read(texels + window.row_pitch);
            }
            for (unsigned word = 0; word < Row<kBytes>::kWords; ++word) {
                auto* quads = reinterpret_cast<I4*>(block + word * window.word_pitch);
                if constexpr (kStore) {
                    const I8 even = join(quads[0], quads[2]);
                    const I8 odd = join(quads[1], quads[3]);
                    upper.words[word] = __builtin_shufflevector(even, odd, 0, 1, 8, 9, 4, 5, 12, 13);
                    lower.words[word] = __builtin_shufflevector(even, odd, 2, 3, 10, 11, 6, 7, 14, 15);
                } else {
                    const I8 top = upper.words[word];
                    const I8 bottom = lower.words[word];
                    store(quads, __builtin_shufflevector(top, bottom, 0, 1, 8, 9, 2, 3, 10, 11));
                    store(quads + 2, __builtin_shufflevector(top, bottom, 4, 5, 12, 13, 6, 7, 14, 15));
                }
            }
            if constexpr (kStore) {
                upper.write(texels);
                lower.write(texels + window.row_pitch);
            }
            texels += kBlockWidth * kBytes;
            block += quad_offset(kBlockWidth, 0);
        }
    }
}

template <bool kStore, unsigned kBytes>
void move_box(const PlaneWindow& window) {
    split_into_blocks(
        window.box, [&](const Box& box) { move_blocks<kStore, kBytes>(window, box); },
        [&](const Box& box) { move_texels<kStore, kBytes>(window, box); });
}

template <bool kStore>
void move(const PlaneWindow& window) {
    switch (window.texel_bytes) {
    case 1: return move_texels<kStore, 1>(window, window.box);
    case 2: return move_box<kStore, 2>(window);
    case 4: return move_box<kStore, 4>(window);
    case 8: return move_box<kStore, 8>(window);
    default: return move_texels<kStore, 16>(window, window.box);
    }
}

} // namespace

void load_planes(const PlaneWindow& window) {
    move<false>(window);
}

void store_planes(const PlaneWindow& window) {
    move<true>(window);
}

void fill_rows(const PlaneWindow& window, const TexelWords& value) {
    std::array<uint8_t, sizeof(I8)> texels;
    for (size_t byte = 0; byte < texels.size(); ++byte)
        texels[byte] = reinterpret_cast<const uint8_t*>(value.data())[byte & (window.texel_bytes - 1)];
    const I8 pattern = load<I8>(texels.data());
    const size_t row_bytes = (window.box.x1 - window.box.x0) * window.texel_bytes;
    const size_t in_vectors = row_bytes / sizeof(I8) * sizeof(I8);
    for (int y = window.box.y0; y < window.box.y1; ++y) {
        uint8_t* row = window.rows + y * window.row_pitch + window.box.x0 * window.texel_bytes;
        for (size_t byte = 0; byte < in_vectors; byte += sizeof(I8))
            store(row + byte, pattern);
        if (in_vectors < row_bytes)
            std::memcpy(row + in_vectors, texels.data(), row_bytes - in_vectors);
    }
}

void fill_plane(uint8_t* plane, const Box& box, uint32_t value, uint32_t mask) {
    const auto whole = [=](const Box inner) {
        const I8 set = splat(static_cast<int32_t>(value & mask));
        const I8 kept = splat(static_cast<int32_t>(~mask));
        for (int y = inner.y0; y < inner.y1; y += 2) {
            auto* vector = reinterpret_cast<I8*>(plane + quad_offset(inner.x0, y));
            for (int x = inner.x0; x < inner.x1; x += kBlockWidth, vector += 2) {
                vector[0] = mask == ~0u ? set : set | (vector[0] & kept);
                vector[1] = mask == ~0u ? set : set | (vector[1] & kept);
            }
        }
    };
    const auto rest = [=](const Box strip) {
        for (int y = strip.y0; y < strip.y1; ++y) {
            for (int x = strip.x0; x < strip.x1; ++x) {
                uint8_t* word = plane + pixel_offset(x, y);
                store(word, (value & mask) | (load<uint32_t>(word) & ~mask));
            }
        }
    };
    split_into_blocks(box, whole, rest);
}

} // namespace tepui::cpu
