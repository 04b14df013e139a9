#pragma once

#include "gl/command/stream.h"
#include "gl/context/name_table.h"

namespace tepui::gl {

// An occlusion query. It takes one of the device's counters for each pass that it spans.
class Query : public Object {
public:
    Query(GLuint query_name, GLenum query_target) : Object(query_name), target(query_target) {}

    void restart();
    // Counts in the open pass.
    void resume(Stream& stream);
    void finish(Stream& stream);
    bool is_available(Stream& stream);
    uint64_t result(Stream& stream);

    const GLenum target;

private:
    void collect();

    std::vector<Stream::Counter> counters_;
    Step last_step_ = 0;
    uint64_t samples_ = 0;
};

} // namespace tepui::gl
