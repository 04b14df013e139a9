#pragma once

#include "drivers/cpu/geometry/chunk.h"

namespace tepui::cpu {

// Cuts a pass into chunks, by its draws alone and never by the number of threads. It reads indirect commands
// and looks for restarts, so it runs after the barriers that the geometry stages wait for.
class Planner {
public:
    explicit Planner(const PassCommand& pass);

    bool done() const { return rest_.primitive_count == 0; }
    // Fills an empty chunk, and returns the bytes that its primitives would take if none were culled.
    size_t fill(Chunk& chunk);

private:
    void advance();
    bool next_run();
    bool next_draw();

    uint32_t chunk_primitives_;
    const PassItem* item_;
    uint32_t next_draw_index_ = 0;
    hal::Draw draw_{.instance_count = 0};
    uint32_t position_ = 0; // in the draw's vertices, where the next run starts
    Segment rest_;          // what is left of the current run
};

} // namespace tepui::cpu
