#include "gl/es1/paletted_texture.h"

#include "gl/context/scoped.h"
#include "gl/pixel/client_format.h"
#include "gl/texture/specification.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {
namespace {

// In the order of the tokens, first with indices of 4 bits and then of 8.
constexpr std::pair<GLenum, GLenum> kEntries[] = {
    {GL_RGB, GL_UNSIGNED_BYTE},           {GL_RGBA, GL_UNSIGNED_BYTE},
    {GL_RGB, GL_UNSIGNED_SHORT_5_6_5},    {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4},
    {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1},
};

struct Palette {
    const uint8_t* entries;
    size_t entry_bytes;
    unsigned index_bits;

    // The first of two indices is in the high half of their byte.
    std::vector<uint8_t> expand(const uint8_t* indices, size_t count) const {
        std::vector<uint8_t> texels(count * entry_bytes);
        for (size_t texel = 0; texel < count; ++texel) {
            const unsigned index =
                index_bits == 8 ? indices[texel] : indices[texel / 2] >> (texel % 2 ? 0 : 4) & 0xf;
            std::copy_n(entries + index * entry_bytes, entry_bytes, &texels[texel * entry_bytes]);
        }
        return texels;
    }
};

} // namespace

bool is_paletted_format(const Context& context, GLenum format) {
    return format >= kFirstPalettedFormat && format <= kLastPalettedFormat && context.profile.knows(format);
}

void define_paletted_images(Context& context, GLenum target, GLint level, GLenum format, GLsizei width,
                            GLsizei height, GLint border, GLsizei size, const void* data) {
    const hal::Extent3D extent = Size{width, height}.checked();
    const uint32_t longest = std::max({extent.width, extent.height, 1u});
    if (level > 0 || level <= -static_cast<GLint>(std::bit_width(longest)) ||
        longest > context.capabilities.max_image_size)
        invalid_value("an image of %d x %d cannot have a level of %d", width, height, level);
    if (border != 0)
        invalid_value("a paletted image has no border");

    const unsigned row = format - kFirstPalettedFormat;
    const auto [components, type] = kEntries[row % std::size(kEntries)];
    const Palette palette{static_cast<const uint8_t*>(data), client_format(components, type).pixel_bytes,
                          row < std::size(kEntries) ? 4u : 8u};
    const auto shrunk = [](GLsizei length, GLint by) { return std::max(length >> by, std::min(length, 1)); };
    const auto texels = [&](GLint at) { return static_cast<size_t>(shrunk(width, at)) * shrunk(height, at); };
    std::vector<size_t> starts{palette.entry_bytes << palette.index_bits};
    for (GLint at = 0; at <= -level; ++at)
        starts.push_back(starts.back() + divide_up(texels(at) * palette.index_bits, 8));
    if (size < 0 || static_cast<size_t>(size) != starts.back())
        invalid_value("the size is %d, and the images take %zu bytes", size, starts.back());

    const ScopedValue store(context.unpack, {.alignment = 1});
    for (GLint at = 0; at <= -level; ++at) {
        const std::vector<uint8_t> bytes =
            data ? palette.expand(palette.entries + starts[at], texels(at)) : std::vector<uint8_t>();
        api::TexImage2D(context, target, at, static_cast<GLint>(components), shrunk(width, at),
                        shrunk(height, at), 0, components, type, data ? bytes.data() : nullptr);
    }
}

} // namespace tepui::gl
