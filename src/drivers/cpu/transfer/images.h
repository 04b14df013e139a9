#pragma once

#include "tepui/encoder.h"

// The encoder's commands on images, done at once on the calling thread.
namespace tepui::cpu {

void copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from);
void copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from);
void copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from);
void clear_image(const hal::ImageRegion& region, const hal::ClearValue& value);

} // namespace tepui::cpu
