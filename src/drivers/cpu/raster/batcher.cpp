#include "drivers/cpu/raster/batcher.h"

#include "util/bits.h"

namespace tepui::cpu {

// Two quads of a vector at one position would each overwrite what the other drew. A primitive's own quads
// never overlap and may go in any order, so only the vector that it shares with earlier ones needs care.
void Batcher::separate_overlaps(uint32_t first) {
    const uint32_t vector = first & -quads_per_vector_;
    const uint32_t vector_end = vector + quads_per_vector_;
    const auto overlaps = [&](uint32_t quad) {
        bool found = false;
        for (uint32_t earlier = vector; earlier < first; ++earlier)
            found |= static_cast<uint16_t>(list.entries[earlier] ^ list.entries[quad]) == 0;
        return found;
    };
    for (uint32_t quad = first; quad < vector_end && quad < count; ++quad) {
        if (!overlaps(quad))
            continue;
        if (count <= vector_end || overlaps(count - 1)) {
            pad_to(vector_end);
            pad_to(count + 1);
        }
        std::swap(list.entries[quad], list.entries[count - 1]);
        std::swap(list.later_samples[quad], list.later_samples[count - 1]);
    }
}

void Batcher::pad_to(uint32_t end) {
    for (; count < end; ++count) {
        list.entries[count] = kSpareQuadOffset;
        list.later_samples[count] = 0;
        list.primitives[count] = list.primitives[count - 1];
    }
}

void Batcher::flush() {
    if (count == 0)
        return;
    pad_to(align_up(count, quads_per_vector_));
    run(Batch::Quads, list.entries.data(), list.primitives.data(), std::exchange(count, 0));
}

void Batcher::run_spans(const Primitive& primitive, std::span<const Span> spans) {
    flush();
    const Primitive* only = &primitive;
    run(Batch::Spans, spans.data(), &only, spans.size());
}

void Batcher::run(Batch batch, const void* data, const Primitive* const* primitives, uint32_t length) {
    const FragmentVariant& variant = *shading_.state->fragment;
    const Routine& routine = variant.routine(batch);
    tile_.prepare(variant.used, variant.written);
    uint64_t samples_passed = 0;
    FragmentJob job{.bindings = shading_.bindings,
                    .constants = &shading_.state->constants,
                    .planes = tile_.planes,
                    .batch = data,
                    .later_samples = list.later_samples.data(),
                    .primitives = primitives,
                    .samples_passed = &samples_passed,
                    .count = length,
                    .tile_x = static_cast<float>(tile_.x),
                    .tile_y = static_cast<float>(tile_.y)};
    const unsigned runs = variant.key.per_sample ? variant.key.sample_mask : variant.key.sample_mask != 0;
    for (unsigned sample : SetBits(runs)) {
        const SamplePosition position = sample_position(variant.key.layout.samples, sample);
        job.sample = sample;
        job.sample_x = static_cast<float>(position.x) / kSubpixels;
        job.sample_y = static_cast<float>(position.y) / kSubpixels;
        routine.run(&job);
    }
    if (const Counters* counters = shading_.counters) {
        counters->add(hal::QueryType::SamplesPassed, samples_passed);
        if (counters->counts(hal::QueryType::FragmentInvocations) && variant.program.fragment.shader)
            counters->add(hal::QueryType::FragmentInvocations,
                          count_pixels(batch, data, length) * std::popcount(runs));
    }
}

// Those that the early tests will drop count too.
uint64_t Batcher::count_pixels(Batch batch, const void* data, uint32_t length) const {
    uint64_t pixels = 0;
    if (batch == Batch::Spans) {
        for (const Span& span : std::span(static_cast<const Span*>(data), length))
            pixels += (span.end - span.begin) / sizeof(uint32_t);
        return pixels;
    }
    const bool has_later_samples = shading_.state->fragment->key.layout.samples > kEntrySamples;
    for (uint32_t quad = 0; quad < length; ++quad) {
        const uint32_t samples =
            (list.entries[quad] | (has_later_samples ? list.later_samples[quad] : 0)) >> kQuadCoverageShift;
        pixels += std::popcount((samples | samples >> 4 | samples >> 8 | samples >> 12) & 0xf);
    }
    return pixels;
}

} // namespace tepui::cpu
