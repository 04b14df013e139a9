#pragma once

#include "drivers/vulkan_tier/encoder.h"

namespace tepui::vulkan_tier {

// Where a recording starts.
struct Commands {
    uint64_t address = 0;
    uint32_t bytes = 0; // up to the first link to another buffer
};

// For a GPU whose recording is one stream of words, in a chain of buffers.
class StreamEncoder : public Encoder {
public:
    void reset() final;
    bool close() final;
    int submit(uint32_t sync_object, const Gpu::Residents& residents) final {
        return submit_stream(commands_, sync_object, residents);
    }

    // Room for commands, in one piece.
    uint32_t* emit(uint32_t words) {
        if (words > static_cast<size_t>(limit_ - cursor_)) [[unlikely]]
            grow(words);
        return std::exchange(cursor_, cursor_ + words);
    }

protected:
    // Each buffer of commands has this many words beyond those that emit() gives, for link() and finish().
    static constexpr uint32_t kSpareWords = 64;

    using Encoder::Encoder;

    // The next draw or dispatch must write all state.
    virtual void forget_state() = 0;
    // Called before the first command, to emit() what every submit starts with.
    virtual void start() = 0;
    // These two end the buffer that holds `used`, and return its new size in words. The first goes on at an
    // address. The second ends the submit, after which the host sees all that it wrote.
    virtual uint32_t link(std::span<uint32_t> used, uint64_t next) = 0;
    virtual uint32_t finish(std::span<uint32_t> used) = 0;
    virtual int submit_stream(const Commands& commands, uint32_t sync_object,
                              const Gpu::Residents& residents) = 0;

private:
    void grow(uint32_t words);
    void close_buffer(uint32_t words);

    uint32_t *buffer_ = nullptr, *cursor_ = nullptr, *limit_ = nullptr;
    Commands commands_;
};

} // namespace tepui::vulkan_tier
