#pragma once

#include "drivers/cpu/geometry/chunk.h"

namespace tepui::cpu {

// A queue's transform feedback. It takes the chunks of each round in order, on one thread.
class CaptureWriter {
public:
    void write(const Chunk& chunk);

private:
    struct Cursor {
        uint8_t* data = nullptr;
        uint32_t size = 0;
        uint32_t offset = 0;
    };

    void change_buffers(const CaptureChange& change);
    void append(const CapturedRun& run);

    std::array<Cursor, hal::kMaxCaptureBuffers> cursors_;
};

} // namespace tepui::cpu
