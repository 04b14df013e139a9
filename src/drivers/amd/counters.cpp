// Queries and capture.

#include "drivers/amd/encoder.h"

namespace tepui::amd {

using hal::QueryType;
using vulkan_tier::address_of;

namespace {

// A query's samples follow its word of availability.
constexpr uint32_t kFirstSample = 16, kCount = sizeof(uint64_t);
// The place of each statistic among those that an event writes, by QueryType.
constexpr uint32_t kStatisticPlaces[] = {7, 6, 3, 4, 5, 2, 1, 0, 8, 9, 10};

// The event that samples a type of query, and the bytes from its first sample to its second.
struct Sampling {
    EventWrite event;
    uint32_t distance;
};

Sampling sampling_of(QueryType type, uint32_t stream = 0) {
    constexpr Event kStreamEvents[] = {Event::SampleStream0, Event::SampleStream1, Event::SampleStream2,
                                       Event::SampleStream3};
    if (type == QueryType::SamplesPassed)
        return {{Event::SamplePassedCount, 1}, kCount};
    if (type >= QueryType::PrimitivesGenerated)
        return {{kStreamEvents[stream], 3}, 2 * kCount};
    return {{Event::SampleStatistics, 2}, std::size(kStatisticPlaces) * kCount};
}

} // namespace

vulkan_tier::QueryLayout layout_of(QueryType type, const Node& node) {
    if (type == QueryType::Timestamp)
        return {.size = 2 * kFirstSample, .end = kFirstSample, .scale = node.tick_ns};
    if (type == QueryType::SamplesPassed)
        return {kFirstSample + node.backend_count * kBackendCountStride, kFirstSample, kFirstSample + kCount,
                node.backend_count, kBackendCountStride};
    const uint32_t place = type < QueryType::PrimitivesGenerated ? kStatisticPlaces[static_cast<size_t>(type)]
                                                                 : type == QueryType::PrimitivesCaptured;
    const uint32_t begin = kFirstSample + place * kCount, distance = sampling_of(type).distance;
    return {kFirstSample + 2 * distance, begin, begin + distance};
}

void Encoder::write_counting() {
    using enum QueryType;
    Flags<QueryType> counted;
    for (const OpenQuery& open : open_queries_)
        counted.set(open.pool->type, !state.pauses_queries && !state.is_internal);
    set(reg::kDbCountControl,
        counted.has(SamplesPassed)
            ? DbCountControl{false, true, true, static_cast<uint32_t>(std::countr_zero(pass.samples)), 1, 1,
                             1}
            : DbCountControl{.disable = true});
    const bool counts_primitives = counted.has(PrimitivesGenerated) || (is_capturing_ && !state.is_internal);
    set(reg::kVgtStrmoutConfig,
        {.streams = counts_primitives ? 0xfu : 0, .drawn_stream = key_.vertex.drawn_stream});
    const bool counts_statistics = counted.bits & low_bits(std::size(kStatisticPlaces));
    if (std::exchange(counts_statistics_, counts_statistics) != counts_statistics)
        event(counts_statistics ? Event::StartStatistics : Event::StopStatistics);
}

void Encoder::sample(const OpenQuery& open, bool is_end) {
    const Sampling sampling = sampling_of(open.pool->type, open.stream);
    const uint64_t address =
        address_of(open.pool->range(open.query)) + kFirstSample + (is_end ? sampling.distance : 0);
    packet(Opcode::EventWrite, sampling.event, Address{low_word(address), high_word(address)});
    dirty.set(Dirty::Counting);
    has_unfinished_work_ = true;
}

void Encoder::begin_query(hal::QueryPool* pool, uint32_t query, uint32_t stream) {
    open_queries_.push_back({static_cast<vulkan_tier::QueryPool*>(pool), query, stream});
    sample(open_queries_.back(), false);
}

void Encoder::end_query(hal::QueryPool* pool, uint32_t query) {
    const auto open = std::ranges::find_if(
        open_queries_, [&](const OpenQuery& each) { return each.pool == pool && each.query == query; });
    sample(*open, true);
    write_at_end(Event::BottomOfPipe, address_of(open->pool->range(query)), ReleaseValue::Word32);
    open_queries_.erase(open);
}

void Encoder::write_timestamp(hal::QueryPool* pool, uint32_t query) {
    const uint64_t address = address_of(static_cast<vulkan_tier::QueryPool*>(pool)->range(query));
    write_at_end(Event::BottomOfPipe, address + kFirstSample, ReleaseValue::Clock);
    write_at_end(Event::BottomOfPipe, address, ReleaseValue::Word32);
    has_unfinished_work_ = true;
}

// Waits until the buffers' offsets have stopped changing.
void Encoder::flush_capture() {
    write(reg::kCpStrmoutCntl.address, 0);
    event(Event::StreamoutFlush);
    packet(Opcode::WaitRegMem, WaitRegMem{.until = WaitUntil::Equal,
                                          .low = reg::kCpStrmoutCntl.address / 4,
                                          .reference = 1,
                                          .mask = 1,
                                          .interval = 4});
    dirty.set(Dirty::Counting);
    has_unfinished_work_ = true;
}

void Encoder::begin_capture(std::span<const hal::CaptureBuffer> buffers) {
    flush_capture();
    const Upload table = upload(hal::kMaxCaptureBuffers * BufferDescriptor::kBytes, sizeof(uint32_t));
    for (uint32_t index = 0; index < hal::kMaxCaptureBuffers; ++index) {
        const hal::CaptureBuffer buffer = index < buffers.size() ? buffers[index] : hal::CaptureBuffer{};
        const uint32_t size = buffer.range.memory ? buffer.range.size : 0;
        const uint64_t counter = address_of(buffer.counter);
        std::memcpy(table.data + index * BufferDescriptor::kBytes,
                    raw_descriptor(address_of(buffer.range), size).data(), BufferDescriptor::kBytes);
        set(reg::kVgtStrmoutBufferSize[index], {size / 4});
        packet(Opcode::StrmoutBufferUpdate,
               StrmoutBufferUpdate{.source = counter ? OffsetSource::Memory : OffsetSource::Packet,
                                   .in_bytes = true,
                                   .buffer = index,
                                   .from_low = low_word(counter),
                                   .from_high = high_word(counter)});
    }
    set(reg::kSpiShaderUserDataVs[CaptureBuffers], {low_word(table.address)});
    is_capturing_ = true;
}

void Encoder::end_capture(std::span<const hal::BufferRange> counters) {
    flush_capture();
    for (uint32_t index = 0; index < counters.size(); ++index) {
        if (const uint64_t counter = address_of(counters[index]))
            packet(Opcode::StrmoutBufferUpdate, StrmoutBufferUpdate{.stores_size = true,
                                                                    .source = OffsetSource::Unchanged,
                                                                    .in_bytes = true,
                                                                    .buffer = index,
                                                                    .to_low = low_word(counter),
                                                                    .to_high = high_word(counter)});
    }
    is_capturing_ = false;
}

} // namespace tepui::amd
