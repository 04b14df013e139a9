#include "gl/query/condition.h"

#include "gl/context/context.h"
#include "gl/query/query.h"
#include "gl/state/value.h"

#include <cstring>

namespace tepui::gl {

namespace {

// A query is the sum of a counter for each pass, and only the host can add several up.
RenderCondition make_condition(Context& context, Query& query, bool is_inverted) {
    Stream& stream = context.stream;
    const Stream::Counter* counter = query.only_counter(stream);
    if (!counter || !context.capabilities.features.has(hal::Feature::Predication))
        return {(query.result(stream) != 0) != is_inverted};
    RenderCondition condition{{}, stream.buffers.allocate(sizeof(uint32_t)), is_inverted};
    stream.end_pass();
    stream.keep(counter->pool);
    stream.transfer(*condition.word, nullptr)
        .copy_query_results(counter->pool.get(), counter->index, 1, condition.predicate().word, 0,
                            sizeof(uint32_t), false);
    return condition;
}

} // namespace

bool passes_render_condition(Context& context) {
    if (!context.render_condition)
        return true;
    RenderCondition& condition = *context.render_condition;
    if (!condition.passes) {
        context.stream.wait(condition.word->usage.last_write);
        uint32_t samples = 0;
        std::memcpy(&samples, condition.word->data, sizeof(samples));
        condition.passes = (samples != 0) != condition.is_inverted;
    }
    return *condition.passes;
}

// Every mode obeys the result.
void api::BeginConditionalRender(Context& context, GLuint name, GLenum mode) {
    const bool is_inverted = mode >= GL_QUERY_WAIT_INVERTED && mode <= GL_QUERY_BY_REGION_NO_WAIT_INVERTED;
    if (!is_inverted || !context.profile.knows(mode))
        in_range("mode", mode, GL_QUERY_WAIT, GL_QUERY_BY_REGION_NO_WAIT);
    if (context.render_condition)
        invalid_operation("conditional rendering has already begun");
    Query* query = context.queries.find(name);
    if (!query)
        invalid_value("%u is not the name of a query", name);
    if (!query->kind.is_condition())
        invalid_operation("a query of %s cannot be a condition", token_name(query->kind.target).c_str());
    query->check_inactive();
    context.render_condition = make_condition(context, *query, is_inverted);
    context.draw.plain_mode.reset();
}

void api::EndConditionalRender(Context& context) {
    if (!context.render_condition)
        invalid_operation("conditional rendering has not begun");
    context.stream.buffers.recycle(std::exchange(context.render_condition, {})->word);
}

} // namespace tepui::gl
