// The texture formatting unit: it copies an image to a tiled one, and can make that one's smaller levels.

#include "drivers/v3d/hardware/formats.h"
#include "format/convert.h"
#include "util/bits.h"
#include "virtual_gpu/v3d/machine.h"

namespace tepui::virtual_gpu::videocore6 {
namespace {

struct Image {
    const Memory& memory;
    uint32_t address;
    Surface surface;
    Size size;

    uint8_t* at(uint32_t x, uint32_t y) const {
        const uint32_t offset = surface.offset_of(std::min(x, size.width - 1), std::min(y, size.height - 1));
        return memory.writable(address + offset, surface.texel_bytes, "the formatting unit").data();
    }
};

template <typename Enum>
Tiling tiling_of(Enum tiling) {
    return static_cast<Tiling>(static_cast<uint32_t>(Tiling::MicrotileLine) + static_cast<uint32_t>(tiling) -
                               static_cast<uint32_t>(Enum::MicrotileLine));
}

void halve(const Image& to, const Image& from, Format format) {
    for (uint32_t y = 0; y < to.size.height; ++y) {
        for (uint32_t x = 0; x < to.size.width; ++x) {
            std::array<float, 4> mean{};
            for (uint32_t corner = 0; corner < 4; ++corner) {
                const auto texel =
                    unpack_color(format, from.at(2 * x + corner % 2, 2 * y + corner / 2)).floats();
                for (unsigned channel = 0; channel < mean.size(); ++channel)
                    mean[channel] += texel[channel] / 4;
            }
            pack_color(format, Color::from_floats(mean), to.at(x, y));
        }
    }
}

} // namespace

void run_formatting(Machine& machine, const Formatting& job) {
    const Format format = texel_info(job.type)->format;
    const FormatInfo& info = describe(format);
    if (info.layout != FormatLayout::Plain || info.is_depth_stencil() || info.is_integer())
        fault("the formatting unit does not take %s", std::string(info.name).c_str());
    const Size size{job.width, job.height};
    const uint32_t bytes = info.block_bytes;
    const Surface source = job.source_tiling == SourceTiling::Raster
                               ? Surface{Tiling::Raster, bytes, job.source_pitch * bytes}
                               : Surface{tiling_of(job.source_tiling), bytes, job.source_pitch};
    const uint32_t rows = divide_up(size.height, 2 * microtile_size(bytes).height) + job.result_padding;
    const Image top{machine.memory, job.result, {tiling_of(job.result_tiling), bytes, rows}, size};
    std::vector<Image> levels{{machine.memory, job.source, source, size}};
    for (uint32_t y = 0; !job.skips_top_level && y < size.height; ++y) {
        for (uint32_t x = 0; x < size.width; ++x)
            std::memcpy(top.at(x, y), levels[0].at(x, y), bytes);
    }
    const auto layout = lay_out({size, 1, std::min(job.smaller_levels + 1, kMostLevels), bytes});
    for (uint32_t level = 1; level <= job.smaller_levels; ++level) {
        levels.push_back({machine.memory,
                          job.result - layout.at(level).before,
                          layout[level].surface,
                          {std::max(size.width >> level, 1u), std::max(size.height >> level, 1u)}});
        halve(levels[level], levels[level - 1], format);
    }
}

} // namespace tepui::virtual_gpu::videocore6
