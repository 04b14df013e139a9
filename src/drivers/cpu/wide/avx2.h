#pragma once

// The part of wide.h that is written for AVX2. baseline.h has the same functions, and says what they do.
namespace tepui::cpu::wide {

inline D4 to_double(I4 value) {
    return _mm256_cvtepi32_pd(__m128i(value));
}

inline I4 floor_within(D4 value, int32_t limit) {
    const D4 most = _mm256_set1_pd(limit);
    return I4(_mm256_cvttpd_epi32(_mm256_max_pd(_mm256_min_pd(_mm256_floor_pd(value), most), -most)));
}

inline D4 exact_multiply_add(D4 a, D4 b, D4 c) {
    return _mm256_fmadd_pd(a, b, c);
}

inline F8 multiply_subtract(F8 a, F8 b, F8 c) {
    return F8(_mm256_fmsub_ps(__m256(a), __m256(b), __m256(c)));
}

inline unsigned signs(I4 value) {
    return _mm_movemask_ps(__m128(value));
}

inline unsigned signs(I8 value) {
    return _mm256_movemask_ps(__m256(value));
}

inline I8 join(I4 low, I4 high) {
    return I8(_mm256_set_m128i(__m128i(high), __m128i(low)));
}

inline I4 permute(I4 value, I4 lanes) {
    return I4(_mm_permutevar_ps(__m128(value), __m128i(lanes)));
}

inline I8 widen(H8 value) {
    return I8(_mm256_cvtepu16_epi32(__m128i(value)));
}

inline H8 low_halves(I8 value) {
    const auto low = __m256i(value & 0xffff);
    return H8(_mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
}

inline H8 positions_of(unsigned bits) {
    constexpr uint64_t kEachByte = 0x0101010101010101;
    const uint64_t packed = _pext_u64(0x0706050403020100, _pdep_u64(bits, kEachByte) * 0xff);
    return H8(_mm_cvtepu8_epi16(_mm_cvtsi64_si128(static_cast<int64_t>(packed))));
}

inline uint64_t bits_between(int begin, int end) {
    return _bzhi_u64(~uint64_t{0}, end - begin) << begin;
}

} // namespace tepui::cpu::wide
