#pragma once

#include "gl/context/name_table.h"

#include <optional>
#include <vector>

namespace tepui::gl {

class Query;

// A context's part of the queries.
struct ContextQueries {
    NameTable<Query> queries;
    std::vector<Ref<Query>> active_queries;
    std::optional<bool> render_condition; // between glBeginConditionalRender and its end
};

} // namespace tepui::gl
