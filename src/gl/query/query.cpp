#include "gl/query/query.h"

#include "gl/context/context.h"

namespace tepui::gl {

using Result = QueryKind::Result;

void Query::check_inactive() const {
    if (is_active)
        invalid_operation("query %u is active", name);
}

void Query::add(Stream::Counter counter, bool is_subtracted) {
    terms_.push_back({std::move(counter), is_subtracted});
}

void Query::begin(Stream& stream, uint32_t vertex_stream) {
    terms_.clear();
    sum_ = 0;
    index = vertex_stream;
    if (kind.result == Result::Elapsed)
        add(stream.write_timestamp(), true);
    last_step_ = stream.last_step();
    is_active = true;
}

void Query::resume(Stream& stream) {
    if (kind.type == hal::QueryType::Timestamp)
        return;
    if (stream.is_done(last_step_))
        collect();
    const uint32_t last_stream = kind.result == Result::OverflowOfAnyStream ? hal::kMaxStreams - 1 : index;
    for (uint32_t vertex_stream = index; vertex_stream <= last_stream; ++vertex_stream) {
        add(stream.count(kind.type, vertex_stream));
        if (kind.is_overflow())
            add(stream.count(hal::QueryType::PrimitivesCaptured, vertex_stream), true);
    }
    last_step_ = stream.step();
}

// Queries become available in order, even those with no draws.
void Query::end(Stream& stream) {
    is_active = false;
    if (kind.type == hal::QueryType::Timestamp)
        add(stream.write_timestamp());
    else
        stream.end_counting();
    last_step_ = stream.last_step();
}

void Query::collect() {
    for (const auto& [counter, is_subtracted] : terms_) {
        const uint64_t value = counter.pool->result(counter.index).value_or(0);
        sum_ += is_subtracted ? -value : value;
    }
    terms_.clear();
}

bool Query::is_available(Stream& stream) {
    return stream.wait(last_step_, 0);
}

uint64_t Query::result(Stream& stream) {
    stream.wait(last_step_);
    collect();
    return kind.result == Result::Any || kind.is_overflow() ? sum_ != 0 : sum_;
}

const Stream::Counter* Query::only_counter(Stream& stream) const {
    return terms_.size() == 1 && sum_ == 0 && !stream.is_done(last_step_) ? &terms_[0].counter : nullptr;
}

void resume_queries(Context& context) {
    context.stream.end_counting();
    for (const Ref<Query>& query : context.active_queries) {
        if (!context.draw.is_internal || query->kind.is_occlusion())
            query->resume(context.stream);
    }
}

} // namespace tepui::gl
