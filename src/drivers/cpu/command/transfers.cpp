#include "drivers/cpu/command/encoder.h"
#include "drivers/cpu/transfer/images.h"

namespace tepui::cpu {

void Encoder::copy_buffer(const hal::BufferRange& to, const hal::BufferRange& from) {
    append_host([to, from] { std::memmove(address_of(to), address_of(from), std::min(to.size, from.size)); });
}

void Encoder::write_buffer(const hal::BufferRange& to, std::span<const uint8_t> bytes) {
    append_host([to, copy = arena_.copy(bytes)] { std::copy(copy.begin(), copy.end(), address_of(to)); });
}

void Encoder::fill_buffer(const hal::BufferRange& to, uint32_t word) {
    append_host([to, word] {
        std::fill_n(reinterpret_cast<uint32_t*>(address_of(to)), to.size / sizeof(word), word);
    });
}

template <typename Work>
void Encoder::append_bands(const hal::ImageRegion& region, const Work& work) {
    const uint32_t count = count_bands(region);
    append_parts(count, [work, count](uint32_t index) { work(Band{index, count}); });
}

void Encoder::copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) {
    append_bands(from, [to, from](Band band) { cpu::copy_image(to, from, band); });
}

void Encoder::copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) {
    append_bands(to, [to, from](Band band) { cpu::copy_buffer_to_image(to, from, band); });
}

void Encoder::copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) {
    append_bands(from, [to, from](Band band) { cpu::copy_image_to_buffer(to, from, band); });
}

void Encoder::clear_image(const hal::ImageRegion& region, const hal::ClearValue& value) {
    append_bands(region, [region, value](Band band) { cpu::clear_image(region, value, band); });
}

} // namespace tepui::cpu
