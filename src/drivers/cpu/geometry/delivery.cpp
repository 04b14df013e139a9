#include "drivers/cpu/geometry/setup.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

using hal::QueryType;

// Where they go in the buffers depends on the chunks before this one, so it keeps them for now.
void keep_for_capture(const Setup& setup, const PrimitiveBatch& batch, unsigned corners, unsigned stream) {
    const uint32_t bytes = setup.format.captured_bytes();
    uint8_t* kept = setup.chunk.allocate(size_t{batch.count} * corners * bytes);
    setup.chunk.captured.push_back({&setup.item, kept, batch.count, uint8_t(corners), uint8_t(stream)});
    for (uint32_t primitive = 0; primitive < batch.count; ++primitive) {
        for (unsigned index = 0; index < corners; ++index) {
            const unsigned corner = corner_in_order(index, corners, setup.state.raster.provoking_vertex_last);
            kept =
                std::copy_n(batch.vertex(corner, primitive)->at<uint8_t>(setup.format.captured), bytes, kept);
        }
    }
}

void draw_one(const Setup& setup, const PrimitiveBatch& batch, uint32_t index, unsigned corners) {
    const Vertex* first = batch.vertex(0, index);
    const Source source{{first, batch.vertex(1, index), corners == 3 ? batch.vertex(2, index) : first},
                        batch.first + index};
    if (corners == 3)
        clip_triangle(setup, source);
    else if (corners == 2)
        clip_line(setup, source);
    else
        clip_point(setup, source);
}

void draw_in_viewports(const Setup& setup, const PrimitiveBatch& batch, unsigned corners) {
    for (uint32_t index = 0; index < batch.count; ++index) {
        const uint32_t viewport = batch.vertex(0, index)->at<Routing>(setup.format.routing)->viewport;
        Setup own(setup.chunk, setup.item.by_viewport[viewport < hal::kMaxViewports ? viewport : 0],
                  setup.topology);
        own.run_count = setup.run_count;
        own.first_id = setup.first_id;
        own.id_shift = setup.id_shift;
        draw_one(own, batch, index, corners);
    }
}

} // namespace

void deliver(const Setup& setup, PrimitiveBatch& batch, unsigned stream, AfterCulling after_culling) {
    const unsigned corners = vertices_per_primitive(setup.topology);
    const bool is_drawn = stream == setup.state.raster.stream;
    if (const Counters* counters = setup.item.shading.counters) {
        counters->add(QueryType::PrimitivesGenerated, batch.count, stream);
        counters->add(QueryType::ClipperInvocations, is_drawn ? batch.count : 0);
        counters->add(QueryType::ClipperPrimitives, is_drawn ? batch.count : 0);
    }
    if (setup.item.is_captured)
        keep_for_capture(setup, batch, corners, stream);
    if (!is_drawn || setup.state.raster.discard)
        return;

    if (setup.format.has_viewport) {
        draw_in_viewports(setup, batch, corners);
    } else if (corners == 3) {
        for (auto& offsets : batch.offsets)
            std::fill_n(&offsets[batch.count], PrimitiveBatch::kPadding, 0);
        set_up_triangles(setup, batch, after_culling);
    } else {
        for (uint32_t index = 0; index < batch.count; ++index)
            draw_one(setup, batch, index, corners);
    }
}

} // namespace tepui::cpu
