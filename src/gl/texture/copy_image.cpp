#include "gl/command/stream.h"
#include "gl/context/objects.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/specification.h"
#include "util/bits.h"

#include <algorithm>

// glCopyImageSubData, which moves bits.
namespace tepui::gl {
namespace {

template <typename T>
const T& object_to_copy(const NameTable<T>& table, GLuint name, const char* kind) {
    if (!table.is_reserved(name))
        invalid_value("%u is no %s", name, kind);
    return existing_object(table, name, kind);
}

Image renderbuffer_image(const Context& context, GLuint name, GLint level) {
    const Image& image = object_to_copy(context.shared->renderbuffers, name, "renderbuffer").image;
    check_index("the level", level, 1);
    if (!image.is_defined())
        invalid_operation("renderbuffer %u has no storage", name);
    return image;
}

Image find_image(const Context& context, GLuint name, GLenum token, GLint level) {
    if (token == GL_RENDERBUFFER)
        return renderbuffer_image(context, name, level);
    const std::optional<TextureTarget> target = find_texture_target(context, token);
    if (!target || describe(*target).dimensions == 0)
        invalid_enum("target of a copy", token);
    const Texture& texture = object_to_copy(context.shared->textures, name, "texture");
    if (texture.target != *target)
        invalid_enum("target for this texture", token);
    check_level(context, *target, level);
    // Only the levels count, and not whether the format can be filtered.
    const bool needs_mipmaps = texture.parameters.uses_mipmaps();
    if (!texture.is_complete({.min_filter = needs_mipmaps ? GLenum{GL_NEAREST_MIPMAP_NEAREST} : GL_NEAREST,
                              .mag_filter = GL_NEAREST}))
        invalid_operation("texture %u is not complete", name);
    const Image image = texture.whole_level(level);
    if (!image.is_defined())
        invalid_value("texture %u has no level %d", name, level);
    return image.with_layers_as_slices();
}

bool are_compatible(const Image& first, const Image& second) {
    if (first.is_compressed() != second.is_compressed())
        return first.kind->is(FormatTrait::View) && second.kind->is(FormatTrait::View) &&
               first.kind->texel_bytes() == second.kind->texel_bytes();
    return have_one_class(*first.kind, *second.kind) ||
           (first.format == second.format && first.base == second.base);
}

// A box of whole blocks may reach past the edge of a compressed image, to the end of its last block.
hal::Extent3D checked_box(const Image& image, const hal::Offset3D& offset, const Size& size) {
    const FormatInfo& format = describe(image.block_format());
    const Image padded{.extent = {align_up(image.extent.width, format.block_width),
                                  align_up(image.extent.height, format.block_height), image.extent.depth}};
    check_inside(padded, {}, offset, size);
    check_whole_blocks(image, offset, size, GL_INVALID_VALUE);
    return clip_to_image(image, offset, size.checked()).extent;
}

} // namespace

void api::CopyImageSubData(Context& context, GLuint from_name, GLenum from_target, GLint from_level,
                           GLint from_x, GLint from_y, GLint from_z, GLuint to_name, GLenum to_target,
                           GLint to_level, GLint to_x, GLint to_y, GLint to_z, GLsizei width, GLsizei height,
                           GLsizei depth) {
    const Size size{width, height, depth};
    size.checked();
    const Image from = find_image(context, from_name, from_target, from_level);
    const Image to = find_image(context, to_name, to_target, to_level);
    const hal::Extent3D read = checked_box(from, {from_x, from_y, from_z}, size);
    const FormatInfo& source = describe(from.block_format());
    const FormatInfo& destination = describe(to.block_format());
    const hal::Extent3D written =
        checked_box(to, {to_x, to_y, to_z},
                    {divide_up(width, source.block_width) * destination.block_width,
                     divide_up(height, source.block_height) * destination.block_height, depth});
    if (!are_compatible(from, to) || from.samples != to.samples)
        invalid_operation("%s cannot be copied to %s, or the numbers of samples differ",
                          token_name(from.internal_format).c_str(), token_name(to.internal_format).c_str());
    if (std::min({read.width, read.height, read.depth}) == 0)
        return;
    if (from.is_decoded() || to.is_decoded()) {
        const int64_t row_pitch = int64_t{divide_up(read.width, source.block_width)} * source.block_bytes;
        const int64_t image_pitch = row_pitch * divide_up(read.height, source.block_height);
        std::vector<uint8_t> bits(image_pitch * read.depth);
        download(context, from, {from_x, from_y, from_z},
                 ClientBlocks{from.block_format(), read, bits.data(), row_pitch, image_pitch});
        return upload(context, to, {to_x, to_y, to_z},
                      ClientBlocks{to.block_format(), written, bits.data(), row_pitch, image_pitch});
    }
    context.stream.transfer(*to.storage, from.storage.get())
        .copy_image(to.region({to_x, to_y, to_z}, written, to.base->aspects()),
                    from.region({from_x, from_y, from_z}, read, from.base->aspects()));
    context.stream.submit_if_full();
}

// The older form changes no format.
void api::CopyImageSubDataNV(Context& context, GLuint from_name, GLenum from_target, GLint from_level,
                             GLint from_x, GLint from_y, GLint from_z, GLuint to_name, GLenum to_target,
                             GLint to_level, GLint to_x, GLint to_y, GLint to_z, GLsizei width,
                             GLsizei height, GLsizei depth) {
    const Image from = find_image(context, from_name, from_target, from_level);
    if (from.internal_format != find_image(context, to_name, to_target, to_level).internal_format)
        invalid_operation("the internal formats differ");
    CopyImageSubData(context, from_name, from_target, from_level, from_x, from_y, from_z, to_name, to_target,
                     to_level, to_x, to_y, to_z, width, height, depth);
}

} // namespace tepui::gl
