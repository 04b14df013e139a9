#pragma once

#include "tepui/resources.h"

#include <vector>

namespace tepui::cpu {

class QueryPool final : public hal::QueryPool {
public:
    struct Query {
        std::atomic<uint64_t> counter = 0; // tiles add to it while the query is open
        std::atomic<uint64_t> value = 0;
        std::atomic<bool> available = false;

        void complete(uint64_t result) {
            value.store(result, std::memory_order_relaxed);
            available.store(true, std::memory_order_release);
        }
    };

    explicit QueryPool(uint32_t count) : queries_(count) {}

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

} // namespace tepui::cpu
