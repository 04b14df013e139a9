#pragma once

#include "gl/dispatch/types.h"
#include "gl/state/math.h"
#include "gl/vertex/attribute.h"
#include "util/bits.h"
#include "util/function_ref.h"

#include <cstring>
#include <span>
#include <vector>

// The primitives of glBegin and glEnd, gathered to be drawn together.
namespace tepui::gl {

class Buffer;
class Context;

// Vertices in a row; or indices in a row, with restarts between primitives.
struct Run {
    GLenum mode = GL_POINTS;
    uint32_t first = 0;
    uint32_t count = 0;
    bool is_indexed = false;
};

// Only the attributes that differ between vertices are kept for each.
class VertexBatch {
public:
    void change(unsigned attribute, const Vec4& before, const Vec4& after) {
        if (!(varying_ >> attribute & 1) && size() > 0 && std::memcmp(&before, &after, sizeof(Vec4)) != 0)
            start_varying(attribute, before);
        latest_[attribute] = after;
    }
    void add_vertex(const Vec4& position) {
        // The position goes last, so that no array is shorter than it if memory runs out.
        for (const unsigned attribute : SetBits(varying_))
            values_[attribute].push_back(latest_[attribute]);
        values_[kPositionAttribute].push_back(position);
    }
    void begin(GLenum mode) { primitives_.push_back({mode, size()}); }
    void end() { primitives_.back().count = size() - primitives_.back().first; }
    void restart();
    void clear();

    uint32_t size() const { return values_[kPositionAttribute].size(); }
    uint64_t attributes() const { return varying_ | uint64_t{1} << kPositionAttribute; }
    std::span<const Vec4> values(unsigned attribute) const { return values_[attribute]; }
    const std::vector<Run>& primitives() const { return primitives_; }

private:
    void start_varying(unsigned attribute, const Vec4& so_far);

    uint64_t varying_ = 0; // other than the position
    std::array<Vec4, kBatchAttributeCount> latest_{};
    std::array<std::vector<Vec4>, kBatchAttributeCount> values_;
    std::vector<Run> primitives_;
};

// The fewest draws that give the same primitives.
struct JoinedRuns {
    void assign(const Context& context, std::span<const Run> primitives);

    std::vector<Run> runs;
    std::vector<uint32_t> indices;
};

// Whether nothing can tell where one glBegin ends and the next starts, as gl_PrimitiveID could.
bool can_join_primitives(const Context& context);

// Where a batch lies. The addresses are offsets if there is a buffer.
struct BatchSource {
    Buffer* buffer;
    uint64_t attributes;
    FunctionRef<const void*(unsigned attribute)> address;
    const void* indices;
};

void draw_batch(Context& context, const BatchSource& source, std::span<const Run> runs);

} // namespace tepui::gl
