#pragma once

#include "tepui/capabilities.h"
#include "tepui/resources.h"

#include <vector>

namespace tepui::cpu {

class QueryPool final : public hal::QueryPool {
public:
    struct Query {
        std::atomic<uint64_t> counter = 0; // jobs add to it while the query is open
        std::atomic<uint64_t> value = 0;
        std::atomic<bool> available = false;

        void complete(uint64_t result) {
            value.store(result, std::memory_order_relaxed);
            available.store(true, std::memory_order_release);
        }
    };

    QueryPool(hal::QueryType query_type, uint32_t count) : type(query_type), queries_(count) {}

    const hal::QueryType type;

    Query& operator[](uint32_t query) { return queries_[query]; }

    std::optional<uint64_t> result(uint32_t query) override {
        if (!queries_[query].available.load(std::memory_order_acquire))
            return std::nullopt;
        return queries_[query].value.load(std::memory_order_relaxed);
    }

    void reset(uint32_t first, uint32_t count) override {
        for (uint32_t query = first; query < first + count; ++query)
            queries_[query].available = false;
    }

private:
    std::vector<Query> queries_;
};

// The queries that are open, by type and stream.
struct Counters {
    std::array<std::array<QueryPool::Query*, hal::kMaxStreams>,
               static_cast<size_t>(hal::QueryType::Timestamp)>
        open{};

    bool counts(hal::QueryType type) const { return open[static_cast<size_t>(type)][0]; }
    void add(hal::QueryType type, uint64_t amount, unsigned stream = 0) const {
        if (QueryPool::Query* query = open[static_cast<size_t>(type)][stream])
            query->counter.fetch_add(amount, std::memory_order_relaxed);
    }
};

// The time now, in nanoseconds.
uint64_t timestamp();

} // namespace tepui::cpu
