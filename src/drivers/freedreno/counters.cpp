// Transform feedback and queries.

#include "drivers/freedreno/encoder.h"

namespace tepui::freedreno {

using vulkan_tier::address_of;

namespace {

constexpr uint32_t kCaptureAlignment = 32;
constexpr uint32_t kPending = 0xffffffff, kPollCycles = 16;

uint64_t slot_of(hal::QueryPool* pool, uint32_t query) {
    return address_of(static_cast<vulkan_tier::QueryPool*>(pool)->range(query));
}

} // namespace

// Every tile would capture the same primitives again.
void Encoder::begin_capture(std::span<const hal::CaptureBuffer> buffers) {
    Commands& commands = current();
    plan_.must_be_direct = is_capturing_ = true;
    dirty.set(vulkan_tier::Dirty::Counting);
    commands.run(Opcode::WaitForIdle);
    for (uint32_t index = 0; index < hal::kMaxCaptureBuffers; ++index) {
        const hal::CaptureBuffer buffer = index < buffers.size() ? buffers[index] : hal::CaptureBuffer{};
        const uint32_t skipped = capture_skips_[index] = address_of(buffer.range) % kCaptureAlignment;
        commands.set(reg::kCaptureAddress[index], {address_of(buffer.range) - skipped});
        commands.set(
            reg::kCaptureSize[index],
            {static_cast<uint32_t>(std::min<uint64_t>(buffer.range.size + skipped, UINT32_MAX)) & ~3u});
        commands.set(reg::kCaptureOffset[index], {skipped});
        if (!buffer.counter.memory)
            continue;
        const uint64_t offset = word_in_memory(0);
        commands.add(false, 0, offset, address_of(buffer.counter), word_in_memory(skipped));
        commands.wait_for_writes();
        commands.run(Opcode::LoadRegisters, LoadRegistersCommand{.first = reg::kCaptureOffset[index].address,
                                                                 .waits = true,
                                                                 .address = offset});
    }
}

void Encoder::end_capture(std::span<const hal::BufferRange> counters) {
    Commands& commands = current();
    is_capturing_ = false;
    dirty.set(vulkan_tier::Dirty::Counting);
    for (uint32_t index = 0; index < counters.size(); ++index) {
        if (!counters[index].memory)
            continue;
        // The hardware stores a count of words, which two additions make bytes.
        const uint64_t count = word_in_memory(0);
        commands.set(reg::kCaptureOffsetAddress[index], {count});
        commands.signal(
            static_cast<EventKind>(static_cast<uint32_t>(EventKind::StoreCaptureOffset0) + index));
        flush_all(commands);
        commands.add(false, 0, count, count, count);
        commands.add(false, 0b100, address_of(counters[index]), count, count,
                     word_in_memory(capture_skips_[index]));
        commands.wait_for_writes();
    }
}

void Encoder::sample_counter(const OpenQuery& query, uint64_t address) {
    Commands& commands = draws_.commands;
    if (query.type == hal::QueryType::SamplesPassed) {
        // The back end writes when the draws before have passed it, which only the value shows.
        commands.run(Opcode::WriteMemory, address, kPending, kPending);
        commands.run(Opcode::WaitForWrites);
        commands.set(reg::kSampleCounting, {.stores = true});
        commands.set(reg::kSampleCountAddress, {address});
        commands.signal(EventKind::StoreSampleCount);
        commands.run(Opcode::WaitUntil, Poll{PollTest::NotEqual, true, false, address + 4, kPending, ~0u},
                     kPollCycles);
        return;
    }
    plan_.must_be_direct = true;
    commands.run(Opcode::WaitForIdle);
    if (query.type == hal::QueryType::PrimitivesGenerated) {
        commands.signal(EventKind::StartPrimitiveCounters);
        commands.run(Opcode::StoreRegisters,
                     StoreRegistersCommand{reg::kPipelineCounters[2 * kClipperInputCounter].address, 2, true,
                                           address});
    } else {
        commands.set(reg::kCaptureCountsAddress, {address});
        commands.signal(EventKind::StoreCaptureCounts);
        commands.signal(EventKind::FlushCache, scratch());
        commands.run(Opcode::WaitForIdle);
    }
}

void Encoder::count(bool is_wanted) {
    if (std::exchange(is_counting_, is_wanted) == is_wanted)
        return;
    for (const OpenQuery& query : open_queries_) {
        const uint64_t begin = query.address + offsetof(QuerySlot, begin),
                       end = query.address + offsetof(QuerySlot, end);
        const uint64_t result = query.address + offsetof(QuerySlot, result);
        const uint64_t which = query.type == hal::QueryType::PrimitivesToCapture ? sizeof(uint64_t) : 0;
        sample_counter(query, is_wanted ? begin : end);
        if (!is_wanted)
            draws_.commands.add(true, 0b100, result, result, end + which, begin + which);
    }
}

void Encoder::begin_query(hal::QueryPool* pool, uint32_t query, uint32_t) {
    count(false);
    open_queries_.push_back({static_cast<vulkan_tier::QueryPool*>(pool)->type, slot_of(pool, query)});
}

void Encoder::end_query(hal::QueryPool* pool, uint32_t query) {
    count(false);
    std::erase_if(open_queries_, [&](const OpenQuery& open) { return open.address == slot_of(pool, query); });
    after_pass().run(Opcode::WaitForWrites);
    after_pass().signal(EventKind::RenderingDone, slot_of(pool, query), 1);
}

void Encoder::write_timestamp(hal::QueryPool* pool, uint32_t query) {
    after_pass().run(Opcode::Event, EventCommand{EventKind::RenderingDone, true},
                     EventWrite{slot_of(pool, query) + offsetof(QuerySlot, result)});
    after_pass().signal(EventKind::RenderingDone, slot_of(pool, query), 1);
}

} // namespace tepui::freedreno
