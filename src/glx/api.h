#pragma once

#include "gl_winsys/config_table.h"
#include "gl_winsys/context.h"

// Last, since Xlib defines None, Bool and Always as macros.
#define GLX_GLXEXT_LEGACY
#include <GL/glx.h>
#include <GL/glxext.h>

// The entry points. Each validates, and throws at the first fault; vendor.cpp raises that as an X error.
namespace tepui::glx::api {

// config.cpp
XVisualInfo* ChooseVisual(Display* display, int screen, int* attributes);
int GetConfig(Display* display, XVisualInfo* visual, int name, int* value);
GLXFBConfig* GetFBConfigs(Display* display, int screen, int* count);
GLXFBConfig* ChooseFBConfig(Display* display, int screen, const int* attributes, int* count);
int GetFBConfigAttrib(Display* display, GLXFBConfig config, int name, int* value);
XVisualInfo* GetVisualFromFBConfig(Display* display, GLXFBConfig config);

// context.cpp
GLXContext CreateContext(Display* display, XVisualInfo* visual, GLXContext share, Bool direct);
GLXContext CreateNewContext(Display* display, GLXFBConfig config, int render_type, GLXContext share,
                            Bool direct);
GLXContext CreateContextAttribsARB(Display* display, GLXFBConfig config, GLXContext share, Bool direct,
                                   const int* attributes);
void DestroyContext(Display* display, GLXContext context);
void CopyContext(Display* display, GLXContext from, GLXContext to, unsigned long mask);
Bool IsDirect(Display* display, GLXContext context);
int QueryContext(Display* display, GLXContext context, int name, int* value);
Bool MakeCurrent(Display* display, GLXDrawable drawable, GLXContext context);
Bool MakeContextCurrent(Display* display, GLXDrawable draw, GLXDrawable read, GLXContext context);
// libglvnd answers these three itself, but not for a program that gets them from eglGetProcAddress.
Display* GetCurrentDisplay();
GLXDrawable GetCurrentDrawable();
Bool QueryVersion(Display* display, int* major, int* minor);
void WaitGL();
void WaitX();

// font.cpp
void UseXFont(Font font, int first, int count, int first_list);

// drawable.cpp
GLXWindow CreateWindow(Display* display, GLXFBConfig config, Window window, const int* attributes);
void DestroyWindow(Display* display, GLXWindow window);
GLXPbuffer CreatePbuffer(Display* display, GLXFBConfig config, const int* attributes);
void DestroyPbuffer(Display* display, GLXPbuffer pbuffer);
GLXPixmap CreatePixmap(Display* display, GLXFBConfig config, Pixmap pixmap, const int* attributes);
GLXPixmap CreateGLXPixmap(Display* display, XVisualInfo* visual, Pixmap pixmap);
void DestroyPixmap(Display* display, GLXPixmap pixmap);
void QueryDrawable(Display* display, GLXDrawable drawable, int name, unsigned* value);
void SelectEvent(Display* display, GLXDrawable drawable, unsigned long mask);
void GetSelectedEvent(Display* display, GLXDrawable drawable, unsigned long* mask);
void BindTexImageEXT(Display* display, GLXDrawable drawable, int buffer, const int* attributes);
void ReleaseTexImageEXT(Display* display, GLXDrawable drawable, int buffer);

// posting.cpp
void SwapBuffers(Display* display, GLXDrawable drawable);
void CopySubBufferMESA(Display* display, GLXDrawable drawable, int x, int y, int width, int height);
void SwapIntervalEXT(Display* display, GLXDrawable drawable, int interval);
int SwapIntervalSGI(int interval);
int SwapIntervalMESA(unsigned interval);
int GetSwapIntervalMESA();

// renderer.cpp
Bool QueryRendererIntegerMESA(Display* display, int screen, int renderer, int name, unsigned* values);
Bool QueryCurrentRendererIntegerMESA(int name, unsigned* values);
const char* QueryRendererStringMESA(Display* display, int screen, int renderer, int name);
const char* QueryCurrentRendererStringMESA(int name);

// server.cpp
const char* GetClientString(Display* display, int name);
const char* QueryServerString(Display* display, int screen, int name);
const char* QueryExtensionsString(Display* display, int screen);

} // namespace tepui::glx::api
