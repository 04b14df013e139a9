#include "drivers/vulkan_tier/stream_encoder.h"

namespace tepui::vulkan_tier {

namespace {

constexpr uint32_t kCommandBytes = 32 << 10, kAlignment = 256;

} // namespace

void StreamEncoder::reset() {
    Encoder::reset();
    buffer_ = cursor_ = limit_ = nullptr;
    commands_ = {};
    forget_state();
}

void StreamEncoder::close_buffer(uint32_t words) {
    if (!commands_.bytes)
        commands_.bytes = words * sizeof(uint32_t);
}

void StreamEncoder::grow(uint32_t words) {
    const uint32_t bytes = kCommandBytes + (words + kSpareWords) * sizeof(uint32_t);
    const Upload next = upload(bytes, kAlignment);
    const bool is_first = !commands_.address;
    if (is_first)
        commands_.address = next.address;
    else
        close_buffer(link({buffer_, cursor_}, next.address));
    buffer_ = cursor_ = reinterpret_cast<uint32_t*>(next.data);
    limit_ = buffer_ + bytes / sizeof(uint32_t) - kSpareWords;
    if (is_first)
        start();
}

bool StreamEncoder::close() {
    if (buffer_)
        close_buffer(finish({buffer_, cursor_}));
    buffer_ = cursor_ = limit_ = nullptr;
    return commands_.bytes;
}

} // namespace tepui::vulkan_tier
