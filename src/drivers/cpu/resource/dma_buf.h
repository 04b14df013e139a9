#pragma once

#include "tepui/hal.h"

// As hal::Device has them. Only the kernel's udmabuf can make a dma-buf of ordinary pages.
namespace tepui::cpu {

bool can_allocate_dma_bufs();
Ref<hal::Memory> allocate_dma_buf(uint64_t size);
// It also takes a memfd that cannot shrink.
Ref<hal::Memory> import_dma_buf(int fd, uint64_t size);

} // namespace tepui::cpu
