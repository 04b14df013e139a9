#pragma once

#include "drivers/cpu/command/commands.h"

namespace tepui::cpu {

// Adds small draws to the item of the one before, so that they cost a few bytes each, and share their vectors
// of vertices and of triangles.
class DrawJoiner {
public:
    // The pass's last item is a direct draw. Does nothing if anything could tell it from a longer one.
    void open(PassItem& item);
    // Something has come after that item, or the state has changed.
    void close() { room_ = 0; }

    // Returns false if the draw needs an item of its own.
    bool join(const hal::Draw& draw, Arena& arena) {
        // Comparing the two bytes one after the other makes one load of them, which stalls on their two
        // stores.
        if (draw.topology != first_.topology || draw.count >= room_ || draw.count > kLargestDraw ||
            draw.instance_count != 1 || draw.first_instance != first_.first_instance ||
            draw.indexed != first_.indexed)
            return false;
        if (next_ == end_ && !make_room(arena)) [[unlikely]]
            return false;
        append(draw);
        return true;
    }

private:
    // Listing the vertices of a larger one costs more than its own item would.
    static constexpr uint32_t kLargestDraw = 48;

    bool make_room(Arena& arena);
    void append(const hal::Draw& draw) {
        *next_++ = {draw.first, draw.count, draw.base_vertex};
        joined_->end = next_;
        item_->draw.count += draw.count;
        room_ -= draw.count;
    }

    uint32_t room_ = 0; // in vertices
    hal::Draw first_;
    PassItem* item_ = nullptr;
    JoinedDraws* joined_ = nullptr; // null until a second draw has come
    // The free ranges. `end_` is `next_` while the item has none.
    DrawRange* next_ = nullptr;
    DrawRange* end_ = nullptr;
    DrawRange* block_end_ = nullptr;
};

} // namespace tepui::cpu
