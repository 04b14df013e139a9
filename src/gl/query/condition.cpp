#include "gl/context/context.h"
#include "gl/query/query.h"
#include "gl/state/value.h"

namespace tepui::gl {

// A query is the sum of a counter for each pass, which only the host can add up. So every mode waits.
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
    context.render_condition = (query->result(context.stream) != 0) != is_inverted;
}

void api::EndConditionalRender(Context& context) {
    if (!std::exchange(context.render_condition, {}))
        invalid_operation("conditional rendering has not begun");
}

} // namespace tepui::gl
