#include "drivers/cpu/command/encoder.h"

#include <algorithm>
#include <chrono>

namespace tepui::cpu {

namespace {

QueryPool::Query* find_query(hal::QueryPool* pool, uint32_t query) {
    return &(*static_cast<QueryPool*>(pool))[query];
}

} // namespace

uint64_t timestamp() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Encoder::begin_query(hal::QueryPool* pool, uint32_t query, uint32_t stream) {
    Counters counters = recording_.counters ? *recording_.counters : Counters{};
    counters.open[static_cast<size_t>(static_cast<QueryPool*>(pool)->type)][stream] = find_query(pool, query);
    set_counters(counters);
}

void Encoder::end_query(hal::QueryPool* pool, uint32_t query) {
    QueryPool::Query* target = find_query(pool, query);
    const hal::QueryType type = static_cast<QueryPool*>(pool)->type;
    append_query_work([target] { target->complete(target->counter.exchange(0)); });
    // The query may begin again, and must not count that work before it has ended here.
    if (type != hal::QueryType::SamplesPassed)
        append<BarrierCommand>(hal::Barrier{.before = hal::PipelineStage::Transfer});
    Counters counters = recording_.counters ? *recording_.counters : Counters{};
    std::ranges::replace(counters.open[static_cast<size_t>(type)], target, nullptr);
    set_counters(counters);
}

void Encoder::set_counters(const Counters& counters) {
    recording_.counters = counters.open == Counters{}.open ? nullptr : arena_.make<Counters>(counters);
    recording_.stale.set(Stale::FragmentVariant);
}

void Encoder::pause_queries(bool paused) {
    if (paused ? recording_.counters : recording_.paused_counters) {
        std::swap(recording_.counters, recording_.paused_counters);
        recording_.stale.set(Stale::FragmentVariant);
    }
}

void Encoder::write_timestamp(hal::QueryPool* pool, uint32_t query) {
    append_query_work([target = find_query(pool, query)] { target->complete(timestamp()); });
}

void Encoder::reset_queries(hal::QueryPool* pool, uint32_t first, uint32_t count) {
    append_query_work([pool, first, count] { pool->reset(first, count); });
}

void Encoder::copy_query_results(hal::QueryPool* pool, uint32_t first, uint32_t count,
                                 const hal::BufferRange& to, uint64_t stride, uint32_t word_size,
                                 bool with_availability) {
    append_query_work([=] {
        for (uint32_t index = 0; index < count; ++index) {
            const std::optional<uint64_t> result = pool->result(first + index);
            const uint64_t words[] = {result.value_or(0), result.has_value()};
            uint8_t* record = address_of(to) + index * stride;
            if (result)
                std::memcpy(record, &words[0], word_size);
            if (with_availability)
                std::memcpy(record + word_size, &words[1], word_size);
        }
    });
}

} // namespace tepui::cpu
