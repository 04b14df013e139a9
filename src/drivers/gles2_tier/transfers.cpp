#include "drivers/gles2_tier/transfers.h"

#include "format/convert.h"
#include "util/bit_layout.h"
#include "util/bits.h"

#include <algorithm>
#include <cstring>

namespace tepui::gles2_tier {

namespace {

constexpr int kStencilBits = 8;

uint8_t* host_view(Jobs& jobs, hal::Memory* memory, uint64_t offset, Access access) {
    const Slice slice = slice_of(memory, offset);
    jobs.wait_for(*slice.buffer, access);
    return slice.data();
}

// The rows of a region, one at a time, as their Format lays them out.
class RowWindow {
public:
    RowWindow(Jobs& jobs, const hal::ImageRegion& region, uint32_t width, Access access)
        : image_(*static_cast<Image*>(region.image)), region_(region), info(describe(image_.desc().format)),
          bytes(size_t{width} * info.block_bytes) {
        jobs.wait_for(*image_.storage.buffer, access);
        if (access == Access::Write) {
            ++image_.version;
            image_.has_stencil_data |= region.aspects.has(hal::Aspect::Stencil);
        }
    }

    void load(uint32_t y, uint32_t z) {
        move(y, z, Access::Read);
        rotate(-kStencilBits);
    }
    void store(uint32_t y, uint32_t z) {
        rotate(kStencilBits);
        move(y, z, Access::Write);
    }

    // The fields of a texel that are among the region's aspects, if that is not the whole texel.
    std::optional<Channel> only_aspect() const {
        const bool has_depth = region_.aspects.has(hal::Aspect::Depth);
        if (!info.depth.bits || !info.stencil.bits || has_depth == region_.aspects.has(hal::Aspect::Stencil))
            return std::nullopt;
        return has_depth ? info.depth : info.stencil;
    }

private:
    void move(uint32_t y, uint32_t z, Access access) {
        for (size_t done = 0; done < bytes.size();) {
            const Image::Run run =
                image_.locate(region_.level, region_.offset.z + z, region_.offset.x + done / info.block_bytes,
                              region_.offset.y + y);
            const size_t size = std::min(size_t{run.length} * info.block_bytes, bytes.size() - done);
            uint8_t* texels = image_.storage.data() + run.offset;
            access == Access::Write ? std::memcpy(texels, &bytes[done], size)
                                    : std::memcpy(&bytes[done], texels, size);
            done += size;
        }
    }

    void rotate(int distance) {
        for (size_t at = 0; image_.depth_is_high && at < bytes.size(); at += sizeof(uint32_t)) {
            uint32_t word = 0;
            std::memcpy(&word, &bytes[at], sizeof(word));
            word = std::rotl(word, distance);
            std::memcpy(&bytes[at], &word, sizeof(word));
        }
    }

    Image& image_;
    const hal::ImageRegion& region_;

public:
    const FormatInfo& info;
    std::vector<uint8_t> bytes;
};

template <typename Visit>
void for_each_row(const hal::Extent3D& extent, Visit visit) {
    for (uint32_t z = 0; z < extent.depth; ++z) {
        for (uint32_t y = 0; y < extent.height; ++y)
            visit(y, z);
    }
}

// One field in each of a row's texels.
struct Fields {
    uint8_t* row;
    size_t texel_bytes;
    unsigned offset;
};

void copy_fields(const Fields& to, const Fields& from, unsigned bits, uint32_t count) {
    for (uint32_t x = 0; x < count; ++x)
        write_bits(to.row + x * to.texel_bytes, to.offset, bits,
                   read_bits(from.row + x * from.texel_bytes, from.offset, bits));
}

// Replaces the region's aspects of a row with those of texels of the same format.
void store_row(RowWindow& to, uint8_t* texels, uint32_t y, uint32_t z) {
    if (const std::optional<Channel> aspect = to.only_aspect()) {
        const size_t size = to.info.block_bytes;
        to.load(y, z);
        copy_fields({to.bytes.data(), size, aspect->offset}, {texels, size, aspect->offset}, aspect->bits,
                    to.bytes.size() / size);
    } else {
        std::copy_n(texels, to.bytes.size(), to.bytes.begin());
    }
    to.store(y, z);
}

} // namespace

void transfer(Jobs& jobs, const command::CopyBuffer& copy) {
    if (copy.to.memory && copy.from.memory)
        std::memmove(host_view(jobs, copy.to.memory, copy.to.offset, Access::Write),
                     host_view(jobs, copy.from.memory, copy.from.offset, Access::Read),
                     std::min(copy.to.size, copy.from.size));
}

void fill(Jobs& jobs, const hal::BufferRange& to, std::span<const uint8_t> pattern) {
    if (!to.memory || pattern.empty())
        return;
    uint8_t* bytes = host_view(jobs, to.memory, to.offset, Access::Write);
    for (uint64_t at = 0; at < to.size; at += pattern.size())
        std::memcpy(bytes + at, pattern.data(), std::min<uint64_t>(pattern.size(), to.size - at));
}

void transfer(Jobs& jobs, const command::CopyImage& copy) {
    const hal::Extent3D& extent = copy.from.extent;
    RowWindow from(jobs, copy.from, extent.width, Access::Read),
        to(jobs, copy.to, extent.width, Access::Write);
    for_each_row(extent, [&](uint32_t y, uint32_t z) {
        from.load(y, z);
        store_row(to, from.bytes.data(), y, z);
    });
}

void transfer(Jobs& jobs, const command::CopyTexels& copy) {
    const hal::Extent3D& extent = copy.image.extent;
    const bool is_upload = copy.image_access == Access::Write;
    RowWindow image(jobs, copy.image, extent.width, copy.image_access);
    uint8_t* first =
        host_view(jobs, copy.buffer.memory, copy.buffer.offset, is_upload ? Access::Read : Access::Write);
    const std::optional<Channel> aspect = image.only_aspect();
    for_each_row(extent, [&](uint32_t y, uint32_t z) {
        uint8_t* row = first + y * copy.buffer.row_pitch + z * copy.buffer.layer_pitch;
        if (!is_upload || aspect)
            image.load(y, z);
        if (aspect) {
            const Fields in_image = {image.bytes.data(), image.info.block_bytes, aspect->offset};
            const Fields in_buffer = {row, std::bit_ceil(aspect->bits / 8u), 0};
            if (!is_upload)
                std::memset(row, 0, in_buffer.texel_bytes * extent.width);
            copy_fields(is_upload ? in_image : in_buffer, is_upload ? in_buffer : in_image, aspect->bits,
                        extent.width);
        } else {
            std::memcpy(is_upload ? image.bytes.data() : row, is_upload ? row : image.bytes.data(),
                        image.bytes.size());
        }
        if (is_upload)
            image.store(y, z);
    });
}

void transfer(Jobs& jobs, const command::ClearImage& clear) {
    RowWindow to(jobs, clear.region, clear.region.extent.width, Access::Write);
    const Format format = clear.region.image->desc().format;
    std::vector<uint8_t> texels(to.bytes.size());
    for (size_t at = 0; at < texels.size(); at += to.info.block_bytes) {
        if (to.info.depth.bits)
            pack_depth(format, clear.value.depth, &texels[at]);
        if (to.info.stencil.bits)
            pack_stencil(format, clear.value.stencil, &texels[at]);
        if (!to.info.is_depth_stencil())
            pack_color(format, clear.value.color, &texels[at]);
    }
    for_each_row(clear.region.extent, [&](uint32_t y, uint32_t z) { store_row(to, texels.data(), y, z); });
}

} // namespace tepui::gles2_tier
