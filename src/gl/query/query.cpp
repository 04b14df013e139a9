#include "gl/query/query.h"

#include "gl/context/objects.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

void check_target(const Context& context, GLenum target) {
    one_of("query target", context.profile.knows(target) ? target : GL_NONE,
           {GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE});
}

Query* active_query(const Context& context, GLenum target) {
    check_target(context, target);
    Query* query = context.occlusion_query.get();
    return query && query->target == target ? query : nullptr;
}

void end_query(Context& context) {
    context.stream.claim(context.dirty);
    context.occlusion_query->finish(context.stream);
    context.occlusion_query = nullptr;
}

Value object_parameter(Context& context, GLuint name, GLenum parameter) {
    Query* query = context.queries.find(name);
    if (!query || query == context.occlusion_query.get())
        invalid_operation("%u is no query, or is active", name);
    switch (parameter) {
    case GL_QUERY_RESULT: return query->result(context.stream);
    case GL_QUERY_RESULT_AVAILABLE: return query->is_available(context.stream);
    default: invalid_enum("query parameter", parameter);
    }
}

} // namespace

void Query::restart() {
    counters_.clear();
    last_step_ = samples_ = 0;
}

void Query::resume(Stream& stream) {
    if (stream.is_done(last_step_))
        collect();
    counters_.push_back(stream.begin_counting());
    last_step_ = stream.last_step();
}

// Queries become available in order, even those with no draws.
void Query::finish(Stream& stream) {
    stream.end_counting();
    last_step_ = stream.last_step();
}

void Query::collect() {
    for (const Stream::Counter& counter : counters_)
        samples_ += counter.pool->result(counter.index).value_or(0);
    counters_.clear();
}

bool Query::is_available(Stream& stream) {
    return stream.wait(last_step_, 0);
}

uint64_t Query::result(Stream& stream) {
    stream.wait(last_step_);
    collect();
    return target == GL_SAMPLES_PASSED ? samples_ : samples_ != 0;
}

void api::GenQueries(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.queries, n, names);
}

void api::DeleteQueries(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.queries, n, names, [&](Query& query) {
        if (context.occlusion_query.get() == &query)
            end_query(context);
    });
}

GLboolean api::IsQuery(Context& context, GLuint name) {
    return context.queries.find(name) != nullptr;
}

void api::BeginQuery(Context& context, GLenum target, GLuint name) {
    check_target(context, target);
    if (context.occlusion_query)
        invalid_operation("query %u is active", context.occlusion_query->name);
    if (name == 0)
        invalid_operation("the name is zero");
    Query* query = find_or_create(context.queries, name, !context.profile.is_compatibility(), target);
    if (query->target != target)
        invalid_operation("query %u is of %s", name, token_name(query->target).c_str());
    query->restart();
    context.update(context.occlusion_query, query, Dirty::Query);
}

void api::EndQuery(Context& context, GLenum target) {
    if (!active_query(context, target))
        invalid_operation("no query of %s is active", token_name(target).c_str());
    end_query(context);
}

void api::GetQueryiv(Context& context, GLenum target, GLenum parameter, GLint* value) {
    const Query* query = active_query(context, target);
    if (parameter == GL_QUERY_COUNTER_BITS && context.profile.knows(parameter))
        return store_result(value, target == GL_SAMPLES_PASSED ? 64 : 1);
    one_of("query parameter", parameter, {GL_CURRENT_QUERY});
    store_result<GLint>(value, query ? query->name : 0);
}

void api::GetQueryObjectiv(Context& context, GLuint name, GLenum parameter, GLint* value) {
    object_parameter(context, name, parameter).store(value);
}

void api::GetQueryObjectuiv(Context& context, GLuint name, GLenum parameter, GLuint* value) {
    object_parameter(context, name, parameter).store(value);
}

} // namespace tepui::gl
