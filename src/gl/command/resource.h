#pragma once

#include "tepui/hal.h"

namespace tepui::gl {

// Counts a stream's passes and transfers from 1. A submit signals the timeline with its last step, so a step
// is also the value to wait for. Some steps have no commands.
using Step = uint64_t;

constexpr unsigned kDeviceStageCount = static_cast<unsigned>(hal::PipelineStage::Host);

// When a stream last used something.
struct Usage {
    Step last_use = 0;
    Step last_write = 0;
    hal::PipelineStages write_stages;
    std::array<Step, kDeviceStageCount> last_reads{};
};

// Device memory that commands use. A stream holds it until they have run.
class Resource : public RefCounted {
public:
    Usage usage;
    bool is_texture = false;
    bool is_external = false; // other streams, APIs or processes use its memory
};

class BufferStorage : public Resource {
public:
    explicit BufferStorage(Ref<hal::Memory> storage_memory)
        : memory(std::move(storage_memory)), data(memory->map()) {}

    const Ref<hal::Memory> memory;
    uint8_t* const data;
};

class ImageStorage : public Resource {
public:
    // For every use that GL has. Throws GL_OUT_OF_MEMORY.
    static Ref<ImageStorage> allocate(hal::Device& device, hal::ImageDesc desc);
    explicit ImageStorage(Ref<hal::Image> storage_image);

    // It lives as long as the storage.
    hal::View* view(hal::Device& device, const hal::ViewDesc& desc);

    const Ref<hal::Image> image;
    // See pixel/kept_blocks.h.
    std::vector<std::vector<uint8_t>> kept_blocks; // by level
    uint16_t outdated_blocks = 0;                  // a bit for each level

private:
    std::vector<Ref<hal::View>> views_;
};

} // namespace tepui::gl
