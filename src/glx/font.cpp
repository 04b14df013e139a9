#include "util/bits.h"

#include "glx/server.h"

#include <X11/Xutil.h>

namespace tepui::glx {

namespace {

// We link to no libGL, so the state tracker gives us its functions as it does any application.
#define CALL_GL(function, ...)                                                                               \
    reinterpret_cast<decltype(&function)>(gl::get_proc_address(#function))(__VA_ARGS__)

constexpr std::pair<GLenum, GLint> kBitmapLayout[] = {
    {GL_UNPACK_LSB_FIRST, GL_TRUE}, {GL_UNPACK_ROW_LENGTH, 0}, {GL_UNPACK_SKIP_ROWS, 0},
    {GL_UNPACK_SKIP_PIXELS, 0},     {GL_UNPACK_ALIGNMENT, 1},
};

struct Glyph {
    XChar2b code;
    XCharStruct metrics;

    int width() const { return std::max(metrics.rbearing - metrics.lbearing, 0); }
    int height() const { return std::max(metrics.ascent + metrics.descent, 0); }
};

// Has the server draw the glyph, and returns its bits with the bottom row first.
std::vector<GLubyte> read_bitmap(Display* display, Font font, const Glyph& glyph) {
    const int row_bytes = divide_up(glyph.width(), 8);
    std::vector<GLubyte> bits(row_bytes * glyph.height());
    if (bits.empty())
        return bits;
    const Pixmap pixmap =
        XCreatePixmap(display, DefaultRootWindow(display), glyph.width(), glyph.height(), 1);
    XGCValues values = {.foreground = 0, .font = font};
    const GC gc = XCreateGC(display, pixmap, GCForeground | GCFont, &values);
    XFillRectangle(display, pixmap, gc, 0, 0, glyph.width(), glyph.height());
    XSetForeground(display, gc, 1);
    XDrawString16(display, pixmap, gc, -glyph.metrics.lbearing, glyph.metrics.ascent, &glyph.code, 1);
    if (XImage* image = XGetImage(display, pixmap, 0, 0, glyph.width(), glyph.height(), 1, XYPixmap)) {
        for (int y = 0; y < glyph.height(); ++y) {
            for (int x = 0; x < glyph.width(); ++x)
                bits[y * row_bytes + x / 8] |= XGetPixel(image, x, glyph.height() - 1 - y) << x % 8;
        }
        XDestroyImage(image);
    }
    XFreeGC(display, gc);
    XFreePixmap(display, pixmap);
    return bits;
}

void define_list(Display* display, XFontStruct& font, int character, GLuint list) {
    Glyph glyph = {.code = {static_cast<uint8_t>(character >> 8), static_cast<uint8_t>(character)}};
    int unused = 0;
    XTextExtents16(&font, &glyph.code, 1, &unused, &unused, &unused, &glyph.metrics);
    const std::vector<GLubyte> bits = read_bitmap(display, font.fid, glyph);
    CALL_GL(glNewList, list, GL_COMPILE);
    CALL_GL(glBitmap, glyph.width(), glyph.height(), -glyph.metrics.lbearing, glyph.metrics.descent,
            glyph.metrics.width, 0, bits.data());
    CALL_GL(glEndList);
}

} // namespace

void api::UseXFont(Font id, int first, int count, int first_list) {
    const auto* context = static_cast<const Context*>(gl_winsys::current_context());
    if (!context)
        return;
    const auto free_info = [](XFontStruct* info) { XFreeFontInfo(nullptr, info, 1); };
    const std::unique_ptr<XFontStruct, decltype(free_info)> font(XQueryFont(context->bound_through, id));
    if (!font)
        fail(BadFont, "there is no such font");
    CALL_GL(glPushClientAttrib, GL_CLIENT_PIXEL_STORE_BIT);
    for (const auto& [name, value] : kBitmapLayout)
        CALL_GL(glPixelStorei, name, value);
    for (int index = 0; index < count; ++index)
        define_list(context->bound_through, *font, first + index, first_list + index);
    CALL_GL(glPopClientAttrib);
}

} // namespace tepui::glx
