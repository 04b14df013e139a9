#include "format/byte_swizzle.h"

#include "format/channel.h"

#include <algorithm>

#ifdef __x86_64__
#include <tmmintrin.h>
#endif

namespace tepui {

std::optional<ByteSwizzle> ByteSwizzle::find(const FormatInfo& to, const FormatInfo& from,
                                             const Swizzle4& swizzle) {
    if (to.color[0].bits != 8 || from.color[0].bits != 8 || to.color[0].type != from.color[0].type)
        return {};
    uint8_t one = 0;
    write_channel({to.color[0].type, 8, 0}, 1, &one);

    ByteSwizzle result;
    result.to_bytes_ = to.block_bytes;
    result.from_bytes_ = from.block_bytes;
    result.sources_.fill(kNoSource);
    result.constants_.fill(0xff);
    for (unsigned texel = 0; texel < kVectorTexels; ++texel) {
        for (unsigned i = 0; i < 4 && to.color[i].bits; ++i) {
            const unsigned byte = texel * to.block_bytes + to.color[i].offset / 8;
            const Channel source =
                swizzle[i] <= Swizzle::W ? from.color[static_cast<unsigned>(swizzle[i])] : Channel{};
            if (source.bits)
                result.sources_[byte] = texel * from.block_bytes + source.offset / 8;
            const bool is_one = !source.bits && (swizzle[i] == Swizzle::W || swizzle[i] == Swizzle::One);
            result.constants_[byte] = is_one ? one : 0;
        }
    }
    return result;
}

#ifdef __x86_64__
[[gnu::target("ssse3")]] uint32_t ByteSwizzle::convert_vectors(uint8_t* to, const uint8_t* from,
                                                               uint32_t width) const {
    const __m128i sources = _mm_loadu_si128(reinterpret_cast<const __m128i*>(sources_.data()));
    const __m128i constants = _mm_loadu_si128(reinterpret_cast<const __m128i*>(constants_.data()));
    const size_t to_bytes = to_bytes_;
    const size_t from_bytes = from_bytes_;
    const uint32_t reach = divide_up(kVectorBytes, std::min(to_bytes, from_bytes));
    uint32_t x = 0;
    for (; x + reach <= width; x += kVectorTexels) {
        const __m128i texels = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + x * from_bytes));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to + x * to_bytes),
                         _mm_or_si128(_mm_shuffle_epi8(texels, sources), constants));
    }
    return x;
}
#endif

void ByteSwizzle::convert_row(uint8_t* to, const uint8_t* from, uint32_t width) const {
    size_t x = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("ssse3"))
        x = convert_vectors(to, from, width);
#endif
    for (; x < width; ++x) {
        for (unsigned i = 0; i < to_bytes_; ++i)
            to[x * to_bytes_ + i] =
                sources_[i] == kNoSource ? constants_[i] : from[x * from_bytes_ + sources_[i]];
    }
}

} // namespace tepui
