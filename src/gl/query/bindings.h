#pragma once

#include "gl/command/resource.h"
#include "gl/context/name_table.h"

#include <optional>
#include <vector>

namespace tepui::gl {

class Query;

struct RenderCondition {
    hal::Predicate predicate() const { return {{word->memory.get(), 0, sizeof(uint32_t)}, is_inverted}; }

    std::optional<bool> passes; // once the host knows
    Ref<BufferStorage> word;    // until then, where the device puts the query's result
    bool is_inverted = false;
};

// A context's part of the queries.
struct ContextQueries {
    NameTable<Query> queries;
    std::vector<Ref<Query>> active_queries;
    std::optional<RenderCondition> render_condition; // between glBeginConditionalRender and its end
};

} // namespace tepui::gl
