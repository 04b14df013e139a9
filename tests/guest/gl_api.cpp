#include "guest/api.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>

// The prototypes only give the types: nothing is linked, so that the loader can be closed.
#define CALL(name) reinterpret_cast<decltype(&(name))>(get_address_(#name))

namespace tepui::test {
namespace {

using GetAddress = decltype(&eglGetProcAddress);

constexpr char kPrelude[] = "#version 450\nuniform vec4 parameters; uniform sampler2D image;\n";

class GlContext final : public Context {
public:
    GlContext(GetAddress get_address, EGLDisplay display, GLsizei size)
        : get_address_(get_address), display_(display), size_(size) {
        REQUIRE(CALL(eglInitialize)(display_, nullptr, nullptr));
        CALL(eglBindAPI)(EGL_OPENGL_API);
        context_ = CALL(eglCreateContext)(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
        make_current();
        REQUIRE(std::string(reinterpret_cast<const char*>(CALL(glGetString)(GL_VENDOR))) == "Tepui");
        make_target();
        CALL(glTexImage2D)
        (GL_TEXTURE_2D, 0, GL_RGBA8, kTextureSize, kTextureSize, 0, GL_RGBA, GL_UNSIGNED_BYTE,
         texture_contents().data());
        CALL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        CALL(glEnable)(GL_BLEND);
        CALL(glBlendFunc)(GL_ONE, GL_ONE);
    }

    ~GlContext() override {
        CALL(eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        CALL(eglDestroyContext)(display_, context_);
        CALL(eglTerminate)(display_);
        CALL(eglReleaseThread)();
    }

    bool use(const Shaders& shaders, std::string& log) override {
        make_current();
        const GLuint program = CALL(glCreateProgram)();
        std::array<char, 1024> text{};
        for (const GLenum stage : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
            const GLuint shader = CALL(glCreateShader)(stage);
            const char* strings[] = {kPrelude,
                                     (stage == GL_VERTEX_SHADER ? shaders.vertex : shaders.fragment).c_str()};
            CALL(glShaderSource)(shader, std::size(strings), strings, nullptr);
            CALL(glCompileShader)(shader);
            CALL(glGetShaderInfoLog)(shader, text.size(), nullptr, text.data());
            log += text.data();
            CALL(glAttachShader)(program, shader);
            CALL(glDeleteShader)(shader);
        }
        CALL(glLinkProgram)(program);
        CALL(glGetProgramInfoLog)(program, text.size(), nullptr, text.data());
        log += text.data();
        GLint is_linked = GL_FALSE;
        CALL(glGetProgramiv)(program, GL_LINK_STATUS, &is_linked);
        if (is_linked) {
            CALL(glUseProgram)(program);
            location_ = CALL(glGetUniformLocation)(program, "parameters");
        }
        CALL(glDeleteProgram)(program);
        return is_linked;
    }

    void draw(const Drawing& drawing) override {
        make_current();
        const auto set_uniform = CALL(glUniform4f);
        const auto draw_arrays = CALL(glDrawArrays);
        const auto [x, y, z, w] = drawing.parameters;
        CALL(glViewport)(0, 0, size_, size_);
        CALL(glClear)(GL_COLOR_BUFFER_BIT);
        for (uint32_t number = 0; number < drawing.draws; ++number) {
            set_uniform(location_, x, y, z, w + static_cast<float>(number));
            draw_arrays(GL_TRIANGLES, 0, drawing.vertices);
        }
        CALL(glFlush)();
    }

    std::vector<Vec4> read() override {
        make_current();
        std::vector<Vec4> pixels(static_cast<size_t>(size_) * size_);
        CALL(glReadPixels)(0, 0, size_, size_, GL_RGBA, GL_FLOAT, pixels.data());
        REQUIRE(CALL(glGetError)() == GL_NO_ERROR);
        return pixels;
    }

    bool runs_out_at(uint64_t bytes) override {
        constexpr GLsizei kSide = 4096;
        GLuint buffer = 0, texture = 0;
        CALL(glCreateBuffers)(1, &buffer);
        CALL(glNamedBufferData)(buffer, static_cast<GLsizeiptr>(bytes), nullptr, GL_STATIC_DRAW);
        const GLenum buffer_error = CALL(glGetError)();
        CALL(glCreateTextures)(GL_TEXTURE_2D_ARRAY, 1, &texture);
        CALL(glTextureStorage3D)
        (texture, 1, GL_R8, kSide, kSide, static_cast<GLsizei>(bytes / kSide / kSide));
        REQUIRE(CALL(glGetError)() == buffer_error);
        CALL(glDeleteBuffers)(1, &buffer);
        CALL(glDeleteTextures)(1, &texture);
        return buffer_error == GL_OUT_OF_MEMORY;
    }

    void set_state_from(float number) override {
        const Vec4 numbers = {number, number, number, number};
        CALL(glUseProgram)(0);
        CALL(glViewportIndexedfv)(0, numbers.data());
        CALL(glDepthRangef)(number, number);
        CALL(glPointSize)(number);
        CALL(glLineWidth)(number);
        CALL(glRotatef)(number, number, number, number);
        CALL(glScalef)(number, number, number);
        CALL(glEnable)(GL_LIGHTING);
        CALL(glLightfv)(GL_LIGHT0, GL_POSITION, numbers.data());
        CALL(glTexParameterfv)(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, numbers.data());
        CALL(glTexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_FLOAT, numbers.data());
        CALL(glRasterPos4fv)(numbers.data());
        CALL(glBegin)(GL_POINTS);
        CALL(glColor4fv)(numbers.data());
        CALL(glVertex4fv)(numbers.data());
        CALL(glEnd)();
        std::array<GLint, 4> rounded{};
        CALL(glGetIntegerv)(GL_CURRENT_COLOR, rounded.data());
        CALL(glFinish)();
        // Not every call takes every number.
        CALL(glGetError)();
    }

private:
    // libglvnd forgets the current context at a forked child's first EGL call.
    void make_current() { REQUIRE(CALL(eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_)); }

    void make_target() {
        GLuint framebuffer = 0, target = 0;
        CALL(glCreateRenderbuffers)(1, &target);
        CALL(glNamedRenderbufferStorage)(target, GL_RGBA32F, size_, size_);
        CALL(glCreateFramebuffers)(1, &framebuffer);
        CALL(glNamedFramebufferRenderbuffer)(framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
        CALL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    }

    GetAddress get_address_;
    EGLDisplay display_;
    GLsizei size_;
    EGLContext context_ = EGL_NO_CONTEXT;
    GLint location_ = -1;
};

class Gl final : public Api {
public:
    explicit Gl(EglPlatform platform) : platform_(platform), loader_(dlopen("libEGL.so.1", RTLD_NOW)) {
        REQUIRE(loader_);
        get_address_ = reinterpret_cast<GetAddress>(dlsym(loader_, "eglGetProcAddress"));
    }
    ~Gl() override { dlclose(loader_); }

    uint32_t count_devices() override {
        EGLint count = 0;
        reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(get_address_("eglQueryDevicesEXT"))(1, &device_, &count);
        return count;
    }

    std::unique_ptr<Context> open(uint32_t size) override {
        return std::make_unique<GlContext>(get_address_, display(), size);
    }

private:
    EGLDisplay display() {
        if (platform_ == EglPlatform::Default)
            return CALL(eglGetDisplay)(EGL_DEFAULT_DISPLAY);
        if (platform_ == EglPlatform::Surfaceless)
            return CALL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        REQUIRE(count_devices() == 1);
        return CALL(eglGetPlatformDisplay)(EGL_PLATFORM_DEVICE_EXT, device_, nullptr);
    }

    EglPlatform platform_;
    void* loader_;
    GetAddress get_address_ = nullptr;
    EGLDeviceEXT device_ = EGL_NO_DEVICE_EXT;
};

} // namespace

std::unique_ptr<Api> load_gl(EglPlatform platform) {
    return std::make_unique<Gl>(platform);
}

} // namespace tepui::test
