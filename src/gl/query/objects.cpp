// The commands of query objects.

#include "gl/context/objects.h"

#include "gl/buffer/buffer.h"
#include "gl/query/query.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

using Type = hal::QueryType;
using Result = QueryKind::Result;

constexpr QueryKind kKinds[] = {
    {GL_SAMPLES_PASSED, Type::SamplesPassed},
    {GL_ANY_SAMPLES_PASSED, Type::SamplesPassed, Result::Any},
    {GL_ANY_SAMPLES_PASSED_CONSERVATIVE, Type::SamplesPassed, Result::Any},
    {GL_PRIMITIVES_GENERATED, Type::PrimitivesGenerated, Result::Sum, true},
    {GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, Type::PrimitivesCaptured, Result::Sum, true},
    {GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW, Type::PrimitivesToCapture, Result::Overflow, true},
    {GL_TRANSFORM_FEEDBACK_OVERFLOW, Type::PrimitivesToCapture, Result::OverflowOfAnyStream},
    {GL_TIME_ELAPSED, Type::Timestamp, Result::Elapsed},
    {GL_TIMESTAMP, Type::Timestamp, Result::Timestamp},
    {GL_VERTICES_SUBMITTED, Type::InputVertices},
    {GL_PRIMITIVES_SUBMITTED, Type::InputPrimitives},
    {GL_VERTEX_SHADER_INVOCATIONS, Type::VertexInvocations},
    {GL_TESS_CONTROL_SHADER_PATCHES, Type::ControlPatches},
    {GL_TESS_EVALUATION_SHADER_INVOCATIONS, Type::EvaluationInvocations},
    {GL_GEOMETRY_SHADER_INVOCATIONS, Type::GeometryInvocations},
    {GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED, Type::GeometryPrimitives},
    {GL_CLIPPING_INPUT_PRIMITIVES, Type::ClipperInvocations},
    {GL_CLIPPING_OUTPUT_PRIMITIVES, Type::ClipperPrimitives},
    {GL_FRAGMENT_SHADER_INVOCATIONS, Type::FragmentInvocations},
    {GL_COMPUTE_SHADER_INVOCATIONS, Type::ComputeInvocations},
};

const QueryKind& kind_of(const Context& context, GLenum target) {
    // That target is also a parameter of programs.
    const GLenum token = target == GL_GEOMETRY_SHADER_INVOCATIONS ? GL_VERTICES_SUBMITTED : target;
    for (const QueryKind& kind : kKinds) {
        if (kind.target == target && context.profile.knows(token))
            return kind;
    }
    invalid_enum("query target", target);
}

// Of a query that begins and ends.
const QueryKind& spanning_kind(const Context& context, GLenum target, GLuint index) {
    const QueryKind& kind = kind_of(context, target);
    if (kind.result == Result::Timestamp)
        invalid_enum("query target", target);
    check_index("the index", index, kind.has_streams ? hal::kMaxStreams : 1);
    return kind;
}

// The three kinds of occlusion query take one another's place.
Query* find_active(const Context& context, const QueryKind& kind, GLuint index) {
    for (const Ref<Query>& query : context.active_queries) {
        if (kind.is_occlusion() ? query->kind.is_occlusion() : &query->kind == &kind && query->index == index)
            return query.get();
    }
    return nullptr;
}

Query& query_to_begin(Context& context, GLuint name, const QueryKind& kind, bool must_be_generated) {
    if (name == 0)
        invalid_operation("the name is zero");
    Query& query = *find_or_create(context.queries, name, must_be_generated, kind);
    query.check_inactive();
    if (&query.kind != &kind)
        invalid_operation("query %u is of %s", name, token_name(query.kind.target).c_str());
    return query;
}

void end_query(Context& context, Query& query) {
    context.stream.claim(context.dirty);
    query.end(context.stream);
    std::erase_if(context.active_queries, [&](const Ref<Query>& active) { return active.get() == &query; });
    context.dirty.set(Dirty::Query);
}

Query& finished_query(Context& context, GLuint name, GLenum parameter) {
    const bool is_known = context.profile.knows(parameter);
    if (!is_known || (parameter != GL_QUERY_RESULT_NO_WAIT && parameter != GL_QUERY_TARGET))
        one_of("query parameter", parameter, {GL_QUERY_RESULT, GL_QUERY_RESULT_AVAILABLE});
    Query& query = existing_object(context.queries, name, "query");
    query.check_inactive();
    return query;
}

// Nothing, for a result that the caller does not wait for and that is not there.
template <typename T>
std::optional<T> object_parameter(Context& context, Query& query, GLenum parameter) {
    if (parameter == GL_QUERY_TARGET)
        return query.kind.target;
    if (parameter == GL_QUERY_RESULT_AVAILABLE)
        return query.is_available(context.stream);
    if (parameter == GL_QUERY_RESULT_NO_WAIT && !query.is_available(context.stream))
        return {};
    return std::min<uint64_t>(query.result(context.stream), std::numeric_limits<T>::max());
}

template <typename T>
void write_parameter(Context& context, GLuint name, GLenum parameter, Buffer& buffer, GLintptr offset) {
    Query& query = finished_query(context, name, parameter);
    check_not_negative("the offset", offset);
    if (buffer.range(offset).size < sizeof(T))
        invalid_operation("the result at %jd does not fit buffer %u", offset, buffer.name);
    buffer.check_unmapped();
    // The write comes after the query's end in the order of commands, so it has the result.
    query.result(context.stream);
    const T value = *object_parameter<T>(context, query, parameter);
    buffer.write(context.stream, offset, {reinterpret_cast<const uint8_t*>(&value), sizeof(value)});
}

template <typename T>
void get_parameter(Context& context, GLuint name, GLenum parameter, T* destination) {
    if (context.query_buffer)
        write_parameter<T>(context, name, parameter, *context.query_buffer,
                           reinterpret_cast<GLintptr>(destination));
    else if (const std::optional<T> value =
                 object_parameter<T>(context, finished_query(context, name, parameter), parameter))
        store_result(destination, *value);
}

} // namespace

void api::GenQueries(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.queries, n, names);
}

void api::CreateQueries(Context& context, GLenum target, GLsizei n, GLuint* names) {
    create_objects(context.queries, n, names, kind_of(context, target));
}

void api::DeleteQueries(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.queries, n, names, [&](Query& query) {
        if (query.is_active)
            end_query(context, query);
    });
}

GLboolean api::IsQuery(Context& context, GLuint name) {
    return context.queries.find(name) != nullptr;
}

void api::BeginQueryIndexed(Context& context, GLenum target, GLuint index, GLuint name) {
    const QueryKind& kind = spanning_kind(context, target, index);
    if (const Query* active = find_active(context, kind, index))
        active->check_inactive();
    Query& query = query_to_begin(context, name, kind, !context.profile.is_compatibility());
    context.stream.claim(context.dirty);
    context.active_queries.emplace_back(&query);
    query.begin(context.stream, index);
    context.dirty.set(Dirty::Query);
}

void api::BeginQuery(Context& context, GLenum target, GLuint name) {
    BeginQueryIndexed(context, target, 0, name);
}

void api::EndQueryIndexed(Context& context, GLenum target, GLuint index) {
    Query* query = find_active(context, spanning_kind(context, target, index), index);
    if (!query || query->kind.target != target)
        invalid_operation("no query of %s is active", token_name(target).c_str());
    end_query(context, *query);
}

void api::EndQuery(Context& context, GLenum target) {
    EndQueryIndexed(context, target, 0);
}

void api::QueryCounter(Context& context, GLuint name, GLenum target) {
    one_of("query target", target, {GL_TIMESTAMP});
    Query& query = query_to_begin(context, name, kind_of(context, target), true);
    query.begin(context.stream, 0);
    query.end(context.stream);
}

void api::GetQueryIndexediv(Context& context, GLenum target, GLuint index, GLenum parameter, GLint* value) {
    const QueryKind& kind = kind_of(context, target);
    check_index("the index", index, kind.has_streams ? hal::kMaxStreams : 1);
    if (parameter == GL_QUERY_COUNTER_BITS && context.profile.knows(parameter))
        return store_result(value, kind.result == Result::Any || kind.is_overflow() ? 1 : 64);
    one_of("query parameter", parameter, {GL_CURRENT_QUERY});
    const Query* query = find_active(context, kind, index);
    store_result<GLint>(value, query && &query->kind == &kind ? query->name : 0);
}

void api::GetQueryiv(Context& context, GLenum target, GLenum parameter, GLint* value) {
    GetQueryIndexediv(context, target, 0, parameter, value);
}

void api::GetQueryObjectiv(Context& context, GLuint name, GLenum parameter, GLint* value) {
    get_parameter(context, name, parameter, value);
}

void api::GetQueryBufferObjectiv(Context& context, GLuint name, GLuint buffer, GLenum parameter,
                                 GLintptr offset) {
    write_parameter<GLint>(context, name, parameter, named_buffer(context, buffer), offset);
}

void api::GetQueryObjectuiv(Context& context, GLuint name, GLenum parameter, GLuint* value) {
    get_parameter(context, name, parameter, value);
}

void api::GetQueryBufferObjectuiv(Context& context, GLuint name, GLuint buffer, GLenum parameter,
                                  GLintptr offset) {
    write_parameter<GLuint>(context, name, parameter, named_buffer(context, buffer), offset);
}

void api::GetQueryObjecti64v(Context& context, GLuint name, GLenum parameter, GLint64* value) {
    get_parameter(context, name, parameter, value);
}

void api::GetQueryBufferObjecti64v(Context& context, GLuint name, GLuint buffer, GLenum parameter,
                                   GLintptr offset) {
    write_parameter<GLint64>(context, name, parameter, named_buffer(context, buffer), offset);
}

void api::GetQueryObjectui64v(Context& context, GLuint name, GLenum parameter, GLuint64* value) {
    get_parameter(context, name, parameter, value);
}

void api::GetQueryBufferObjectui64v(Context& context, GLuint name, GLuint buffer, GLenum parameter,
                                    GLintptr offset) {
    write_parameter<GLuint64>(context, name, parameter, named_buffer(context, buffer), offset);
}

} // namespace tepui::gl
