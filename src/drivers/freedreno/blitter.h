#pragma once

#include "drivers/freedreno/commands.h"
#include "drivers/freedreno/image.h"

// The 2D blitter, as a mover of blocks. It writes through the cache of colours, which must be placed for
// direct rendering.
namespace tepui::freedreno {

constexpr uint32_t kBlitterColumns = 16384;
// The back end has one more bit of this set during a blit.
constexpr uint32_t kBackEndTuning = 0x04100000;

// In blocks.
struct BlitPlace {
    Surface surface;
    uint32_t x = 0, y = 0;
};

// Rows of blocks in a buffer. Nothing if the blitter cannot address them.
std::optional<BlitPlace> rows_in_buffer(uint64_t address, int64_t pitch, uint32_t block_bytes, uint32_t width,
                                        uint32_t height);
// Of one sample each.
void blit(Commands& commands, const BlitPlace& to, const BlitPlace& from, uint32_t width, uint32_t height);
// The value is a block's bytes. The samples count as columns.
void fill(Commands& commands, const BlitPlace& to, uint32_t width, uint32_t height, const Color& value);

} // namespace tepui::freedreno
