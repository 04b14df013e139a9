#pragma once

#include "gl/command/stream.h"
#include "gl/context/name_table.h"

namespace tepui::gl {

class Context;

struct QueryKind {
    // How the result comes from the device's counters.
    enum class Result : uint8_t { Sum, Any, Overflow, OverflowOfAnyStream, Elapsed, Timestamp };

    GLenum target;
    hal::QueryType type;
    Result result = Result::Sum;
    bool has_streams = false;

    bool is_occlusion() const { return type == hal::QueryType::SamplesPassed; }
    bool is_overflow() const { return result == Result::Overflow || result == Result::OverflowOfAnyStream; }
    bool is_condition() const { return is_occlusion() || is_overflow(); }
};

// It takes new counters of the device for each step that it spans.
class Query : public Object {
public:
    Query(GLuint query_name, const QueryKind& query_kind) : Object(query_name), kind(query_kind) {}

    void check_inactive() const;

    void begin(Stream& stream, uint32_t vertex_stream);
    // Counts the draws of the open pass, or the next dispatch.
    void resume(Stream& stream);
    void end(Stream& stream);
    bool is_available(Stream& stream);
    uint64_t result(Stream& stream);
    // The counter that is the whole of a result that is still to come; or null.
    const Stream::Counter* only_counter(Stream& stream) const;

    const QueryKind& kind;
    uint32_t index = 0; // the vertex stream
    bool is_active = false;

private:
    struct Term {
        Stream::Counter counter;
        bool is_subtracted = false;
    };

    void add(Stream::Counter counter, bool is_subtracted = false);
    void collect();

    std::vector<Term> terms_;
    Step last_step_ = 0;
    uint64_t sum_ = 0;
};

// Before a draw, once its pass is open, or before a dispatch.
void resume_queries(Context& context);

} // namespace tepui::gl
