#include "drivers/cpu/geometry/capture.h"

#include <algorithm>

namespace tepui::cpu {

void CaptureWriter::write(const Chunk& chunk) {
    for (const CapturedRun& run : chunk.captured) {
        if (run.item->capture_change)
            change_buffers(*run.item->capture_change);
        else
            append(run);
    }
}

void CaptureWriter::change_buffers(const CaptureChange& change) {
    for (unsigned index = 0; index < cursors_.size(); ++index) {
        const CaptureChange::Buffer& buffer = change.buffers[index];
        if (change.begins)
            cursors_[index] = {buffer.data, buffer.size, buffer.counter ? read_word(buffer.counter) : 0};
        else if (buffer.counter)
            std::memcpy(buffer.counter, &cursors_[index].offset, sizeof(uint32_t));
    }
}

void CaptureWriter::append(const CapturedRun& run) {
    const Program& program = run.item->shading.state->vertex->program;
    const auto is_fed = [&](const CapturePlan::Buffer& buffer) {
        return buffer.stride != 0 && buffer.stream == run.stream;
    };
    const auto& buffers = program.captures.buffers;
    if (std::ranges::none_of(buffers, is_fed))
        return;

    uint32_t fitting = run.primitive_count;
    for (unsigned index = 0; index < buffers.size(); ++index) {
        const Cursor& cursor = cursors_[index];
        if (is_fed(buffers[index]))
            fitting = std::min(fitting, (cursor.size - std::min(cursor.offset, cursor.size)) /
                                            buffers[index].stride / run.corners);
    }
    const uint32_t kept_bytes = program.vertex_format().captured_bytes();
    for (unsigned index = 0; index < buffers.size(); ++index) {
        Cursor& cursor = cursors_[index];
        for (uint32_t vertex = 0; is_fed(buffers[index]) && vertex < fitting * run.corners; ++vertex) {
            for (const CapturePlan::Copy& copy : buffers[index].copies)
                std::memcpy(cursor.data + cursor.offset + copy.to,
                            run.vertices + vertex * kept_bytes + copy.from, copy.bytes);
            cursor.offset += buffers[index].stride;
        }
    }
    if (const Counters* counters = run.item->shading.counters) {
        counters->add(hal::QueryType::PrimitivesCaptured, fitting, run.stream);
        counters->add(hal::QueryType::PrimitivesToCapture, run.primitive_count, run.stream);
    }
}

} // namespace tepui::cpu
