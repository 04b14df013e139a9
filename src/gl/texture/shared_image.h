#pragma once

#include "gl/texture/image.h"

namespace tepui::gl {

class Context;

// The image of an EGLImage, with a storage for the context's share group. Throws if there is no such one.
Image find_shared_image(Context& context, GLeglImageOES handle);

} // namespace tepui::gl
