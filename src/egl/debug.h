#pragma once

#include "egl/api.h"

namespace tepui::egl {

// What EGL_KHR_debug can give a label.
struct Labelled {
    EGLLabelKHR label = nullptr;
};

// The object that the thread's call is about, for the message of its error.
void note_subject(const Labelled* object);

// Tells the application's callback, and TEPUI_DEBUG=errors. No lock may be held.
void report(const char* function, const Error& error);

} // namespace tepui::egl
