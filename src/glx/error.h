#pragma once

#include <cstdint>

using Display = struct _XDisplay;

namespace tepui::glx {

// The errors that GLX defines, by their distance from its first error code.
enum class GlxError : uint8_t {
    Context = 0,
    Drawable = 2,
    Pixmap = 3,
    FbConfig = 9,
    Pbuffer = 10,
    Window = 12,
    Profile = 13,
};

struct Error {
    uint8_t code;
    bool is_glx;
    const char* cause;
};

// With one of the core protocol's errors, such as BadMatch.
[[noreturn]] inline void fail(uint8_t code, const char* cause) {
    throw Error{code, false, cause};
}

[[noreturn]] inline void fail(GlxError code, const char* cause) {
    throw Error{static_cast<uint8_t>(code), true, cause};
}

// Calls the application's error handler, as if the server had refused the GLX request with this opcode.
void raise_error(Display* display, const Error& error, uint8_t opcode);

} // namespace tepui::glx
