#pragma once

#include "tepui/encoder.h"

// The encoder's commands on images, done at once on the calling thread.
namespace tepui::cpu {

// One of several equal shares of a region's rows, so that threads can divide a transfer.
struct Band {
    uint32_t index = 0;
    uint32_t count = 1;
};

uint32_t count_bands(const hal::ImageRegion& region);

void copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from, Band band = {});
void copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from, Band band = {});
void copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from, Band band = {});
void clear_image(const hal::ImageRegion& region, const hal::ClearValue& value, Band band = {});

} // namespace tepui::cpu
