// The formats of arrays.

#include "gl/context/context.h"
#include "gl/pixel/client_format.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {
namespace {

using enum Format;

bool is_packed(GLenum type) {
    return type == GL_INT_2_10_10_10_REV || type == GL_UNSIGNED_INT_2_10_10_10_REV;
}

bool is_attribute_type(const Profile& profile, GLenum type, Reading reading) {
    if (reading == Reading::Double)
        return type == GL_DOUBLE;
    if (reading == Reading::Integer)
        return type >= GL_BYTE && type <= GL_UNSIGNED_INT;
    switch (type) {
    case GL_BYTE:
    case GL_UNSIGNED_BYTE:
    case GL_SHORT:
    case GL_UNSIGNED_SHORT:
    case GL_FLOAT: return true;
    case GL_INT:
    case GL_UNSIGNED_INT: return profile.is_at_least(0, 30);
    case GL_DOUBLE: return !profile.is_es();
    case GL_FIXED:
    case GL_HALF_FLOAT:
    case GL_HALF_FLOAT_OES: return profile.knows(type);
    case GL_INT_2_10_10_10_REV:
    case GL_UNSIGNED_INT_2_10_10_10_REV: return profile.knows(GL_INT_2_10_10_10_REV);
    case GL_UNSIGNED_INT_10F_11F_11F_REV: return profile.has(Ext::ARB_vertex_type_10f_11f_11f_rev);
    default: return false;
    }
}

Format packed_format(const ArrayLayout& layout) {
    // By order, sign and whether it is normalized.
    constexpr Format kFormats[2][2][2] = {
        {{A2B10G10R10_USCALED_PACK32, A2B10G10R10_UNORM_PACK32},
         {A2B10G10R10_SSCALED_PACK32, A2B10G10R10_SNORM_PACK32}},
        {{A2R10G10B10_USCALED_PACK32, A2R10G10B10_UNORM_PACK32},
         {A2R10G10B10_SSCALED_PACK32, A2R10G10B10_SNORM_PACK32}},
    };
    return kFormats[layout.size == GL_BGRA][layout.type == GL_INT_2_10_10_10_REV]
                   [layout.reading == Reading::Normalized];
}

Format integer_format(const ArrayLayout& layout) {
    // By type, from GL_BYTE.
    constexpr Format kFormats[][4] = {
        {R8_SINT, R8G8_SINT, R8G8B8_SINT, R8G8B8A8_SINT},
        {R8_UINT, R8G8_UINT, R8G8B8_UINT, R8G8B8A8_UINT},
        {R16_SINT, R16G16_SINT, R16G16B16_SINT, R16G16B16A16_SINT},
        {R16_UINT, R16G16_UINT, R16G16B16_UINT, R16G16B16A16_UINT},
        {R32_SINT, R32G32_SINT, R32G32B32_SINT, R32G32B32A32_SINT},
        {R32_UINT, R32G32_UINT, R32G32B32_UINT, R32G32B32A32_UINT},
    };
    return kFormats[layout.type - GL_BYTE][layout.size - 1];
}

Format format_of(const ArrayLayout& layout) {
    if (layout.reading == Reading::Double)
        return layout.size == 1 ? R32G32_UINT : R32G32B32A32_UINT;
    if (layout.reading == Reading::Integer)
        return integer_format(layout);
    if (is_packed(layout.type))
        return packed_format(layout);
    if (layout.type == GL_UNSIGNED_INT_10F_11F_11F_REV)
        return B10G11R11_UFLOAT_PACK32;
    return layout.size == GL_BGRA
               ? B8G8R8A8_UNORM
               : array_format(layout.type, layout.size, layout.reading == Reading::Normalized);
}

} // namespace

void ArrayAttribute::set_layout(const ArrayLayout& layout) {
    if (layout == *this)
        return;
    static_cast<ArrayLayout&>(*this) = layout;
    format = format_of(layout);
    element_size = reading == Reading::Double ? size * sizeof(double) : describe(format).block_bytes;
}

void check_packing(const ArrayLayout& layout) {
    if (layout.size == GL_BGRA && layout.type != GL_UNSIGNED_BYTE && !is_packed(layout.type))
        invalid_operation("the size GL_BGRA does not suit the type %s", token_name(layout.type).c_str());
    if (layout.size == GL_BGRA && layout.reading != Reading::Normalized)
        invalid_operation("an array of the size GL_BGRA must be normalized");
    if (layout.type == GL_UNSIGNED_INT_10F_11F_11F_REV && layout.size != 3)
        invalid_operation("the size is %d, and this type has 3 components", layout.size);
}

void check_generic_layout(const Context& context, const ArrayLayout& layout) {
    const bool takes_bgra =
        layout.reading <= Reading::Normalized && context.profile.has(Ext::ARB_vertex_array_bgra);
    if ((layout.size < 1 || layout.size > 4) && !(layout.size == GL_BGRA && takes_bgra))
        invalid_value("the size is %d, and must be 1 to 4", layout.size);
    if (!is_attribute_type(context.profile, layout.type, layout.reading))
        invalid_enum("attribute type", layout.type);
    if (is_packed(layout.type) && layout.size < 4)
        invalid_operation("the size is %d, and this type has 4 components", layout.size);
    check_packing(layout);
}

void check_generic_attribute(const Context& context, GLuint index) {
    check_index("the attribute", index,
                std::min(kMaxGenericAttributes, context.capabilities.max_vertex_attributes));
}

void check_stride(const Context& context, GLsizei stride) {
    check_not_negative("the stride", stride);
    if (static_cast<unsigned>(stride) > kMaxVertexStride &&
        context.profile.knows(GL_MAX_VERTEX_ATTRIB_STRIDE))
        invalid_value("the stride is %d, past the limit of %u", stride, kMaxVertexStride);
}

} // namespace tepui::gl
