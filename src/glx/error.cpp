#include "glx/error.h"

#include "util/log.h"
#include "util/options.h"

#include <X11/Xlibint.h>

namespace tepui::glx {

void raise_error(Display* display, const Error& error, uint8_t opcode) {
    if (debug(Debug::Errors))
        log_message("GLX error: %s", error.cause);
    int major_opcode = 0;
    int first_event = 0;
    int first_error = 0;
    // The round trip also puts the errors of earlier requests before this one.
    if (!display || !XQueryExtension(display, "GLX", &major_opcode, &first_event, &first_error))
        return;
    LockDisplay(display);
    xError event = {.type = X_Error,
                    .errorCode = static_cast<BYTE>(error.code + (error.is_glx ? first_error : 0)),
                    .sequenceNumber = static_cast<CARD16>(display->request),
                    .minorCode = opcode,
                    .majorCode = static_cast<CARD8>(major_opcode)};
    _XError(display, &event);
    UnlockDisplay(display);
}

} // namespace tepui::glx
