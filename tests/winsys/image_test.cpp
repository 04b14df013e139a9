#include "gl/fixture.h"

#include <drm_fourcc.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

#define EXTENSION(name, type) reinterpret_cast<type>(eglGetProcAddress(#name))

namespace {

constexpr GLenum kExternalTexture = 0x8d65;

class EglImage : public GlTest {
protected:
    EglImage() : GlTest(EGL_OPENGL_ES_API) {}

    static GLuint bind_new_texture(GLenum target = GL_TEXTURE_2D) {
        GLuint texture = 0;
        glGenTextures(1, &texture);
        glBindTexture(target, texture);
        glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        return texture;
    }

    static void define(uint32_t color) {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &color);
    }

    static GLuint texture_of(EGLImage image, GLenum target = GL_TEXTURE_2D) {
        const GLuint texture = bind_new_texture(target);
        EXTENSION(glEGLImageTargetTexture2DOES, PFNGLEGLIMAGETARGETTEXTURE2DOESPROC)(target, image);
        return texture;
    }

    static void attach(GLuint texture) {
        glBindFramebuffer(GL_FRAMEBUFFER, 1);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    }

    static uint32_t read(int x = 0, int y = 0) {
        uint32_t color = 0;
        glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color);
        return color;
    }

    EGLImage share(GLuint texture, EGLAttrib level = 0) const {
        const EGLAttrib attributes[] = {EGL_GL_TEXTURE_LEVEL, level, EGL_NONE};
        return eglCreateImage(display_, context_, EGL_GL_TEXTURE_2D,
                              reinterpret_cast<EGLClientBuffer>(uintptr_t{texture}), attributes);
    }

    // Of 3 x 2 pixels.
    EGLImage import(int fd, EGLAttrib offset, EGLAttrib pitch, EGLAttrib fourcc = DRM_FORMAT_ARGB8888) const {
        const EGLAttrib attributes[] = {EGL_WIDTH,
                                        3,
                                        EGL_HEIGHT,
                                        2,
                                        EGL_LINUX_DRM_FOURCC_EXT,
                                        fourcc,
                                        EGL_DMA_BUF_PLANE0_FD_EXT,
                                        fd,
                                        EGL_DMA_BUF_PLANE0_OFFSET_EXT,
                                        offset,
                                        EGL_DMA_BUF_PLANE0_PITCH_EXT,
                                        pitch,
                                        EGL_NONE};
        return eglCreateImage(display_, nullptr, EGL_LINUX_DMA_BUF_EXT, nullptr, attributes);
    }

    // The CPU driver takes such a file in place of a dma-buf.
    static int sealed_file(size_t size) {
        const int fd = memfd_create("pixels", MFD_ALLOW_SEALING);
        EXPECT_EQ(ftruncate(fd, size) | fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK), 0);
        return fd;
    }
};

TEST_F(EglImage, SiblingsShareTexelsUntilOneIsRespecified) {
    const GLuint source = bind_new_texture();
    define(kRed);
    const EGLImage image = share(source);
    const EGLContext stranger = create_context(EGL_NO_CONTEXT);
    make_current(stranger);
    attach(texture_of(image));
    EXPECT_TRUE(eglDestroyImage(display_, image));
    EXPECT_EQ(read(), kRed);
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    make_current(context_);
    attach(source);
    EXPECT_EQ(read(), kGreen);
    define(kBlue);
    EXPECT_EQ(read(), kBlue);
    make_current(stranger);
    EXPECT_EQ(read(), kGreen);
}

TEST_F(EglImage, AShaderSamplesAnExternalTexture) {
    const GLuint source = bind_new_texture();
    define(kGreen);
    texture_of(share(source), kExternalTexture);
    glBindTexture(GL_TEXTURE_2D, 0);
    const char* sources[] = {"void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 64.0; }",
                             "#extension GL_OES_EGL_image_external : require\n"
                             "uniform samplerExternalOES image;"
                             "void main() { gl_FragColor = texture2D(image, vec2(0.5)); }"};
    const GLuint program = glCreateProgram();
    for (const int stage : {0, 1}) {
        const GLuint shader = glCreateShader(stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, &sources[stage], nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_EQ(read(), kGreen);
}

TEST_F(EglImage, BadSourcesAndHandlesAreRefused) {
    const GLuint source = bind_new_texture();
    EXPECT_FALSE(share(source));
    EXPECT_EQ(eglGetError(), EGL_BAD_PARAMETER);
    define(kRed);
    EXPECT_FALSE(share(source, 1));
    EXPECT_EQ(eglGetError(), EGL_BAD_MATCH);
    const EGLImage image = share(source);
    eglDestroyImage(display_, image);
    texture_of(image);
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_VALUE});
}

TEST_F(EglImage, ADmaBufIsReadAndWrittenInPlace) {
    // The last pixel ends the page, and the rows have a gap that must stay as it is.
    constexpr size_t kPage = 4096, kPitch = 16, kOffset = kPage - 2 * kPitch;
    const int fd = sealed_file(kPage);
    auto* page = static_cast<uint32_t*>(mmap(nullptr, kPage, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
    uint32_t* words = page + kOffset / 4;
    words[6] = 0xffff0000;
    attach(texture_of(import(fd, kOffset, kPitch)));
    close(fd);
    EXPECT_EQ(read(2, 1), kRed);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glFlush();
    constexpr uint32_t kDrawn = 0xff0000ff;
    EXPECT_EQ(std::vector(words, words + 8),
              (std::vector<uint32_t>{kDrawn, kDrawn, kDrawn, 0, kDrawn, kDrawn, kDrawn, 0}));
    munmap(page, kPage);
}

TEST_F(EglImage, BadDmaBufsAreRefused) {
    const int sealed = sealed_file(64);
    const int shrinkable = memfd_create("pixels", 0);
    ASSERT_EQ(ftruncate(shrinkable, 64), 0);
    const std::array<int, 3> layouts[] = {{sealed, 0, 8},   {sealed, 0, 13},  {sealed, 0, 64},
                                          {sealed, 48, 12}, {sealed, -4, 12}, {shrinkable, 0, 12},
                                          {-1, 0, 12}};
    for (const auto& [fd, offset, pitch] : layouts) {
        EXPECT_FALSE(import(fd, offset, pitch));
        EXPECT_EQ(eglGetError(), EGL_BAD_ACCESS) << offset << " " << pitch;
    }
    EXPECT_FALSE(import(sealed, 0, 12, DRM_FORMAT_NV12));
    EXPECT_EQ(eglGetError(), EGL_BAD_MATCH);
    close(sealed);
    close(shrinkable);
}

TEST_F(EglImage, APbufferBindsToATexture) {
    const EGLint attributes[] = {
        EGL_WIDTH,      2,       EGL_HEIGHT, 2, EGL_TEXTURE_FORMAT, EGL_TEXTURE_RGBA, EGL_TEXTURE_TARGET,
        EGL_TEXTURE_2D, EGL_NONE};
    const EGLSurface pbuffer = eglCreatePbufferSurface(display_, config_, attributes);
    ASSERT_TRUE(eglMakeCurrent(display_, pbuffer, pbuffer, context_));
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    make_current(context_);
    attach(bind_new_texture());
    ASSERT_TRUE(eglBindTexImage(display_, pbuffer, EGL_BACK_BUFFER));
    EXPECT_EQ(read(1, 1), kBlue);
    EXPECT_FALSE(eglBindTexImage(display_, pbuffer, EGL_BACK_BUFFER));
    EXPECT_TRUE(eglReleaseTexImage(display_, pbuffer, EGL_BACK_BUFFER));
    EXPECT_NE(glCheckFramebufferStatus(GL_FRAMEBUFFER), GLenum{GL_FRAMEBUFFER_COMPLETE});
}

TEST_F(EglImage, AReusableSyncWakesItsWaiter) {
    const EGLSync sync = eglCreateSync(display_, EGL_SYNC_REUSABLE_KHR, nullptr);
    EXPECT_EQ(eglClientWaitSync(display_, sync, 0, 1000), EGL_TIMEOUT_EXPIRED);
    std::thread waiter(
        [&] { EXPECT_EQ(eglClientWaitSync(display_, sync, 0, EGL_FOREVER), EGL_CONDITION_SATISFIED); });
    EXPECT_TRUE(EXTENSION(eglSignalSyncKHR, PFNEGLSIGNALSYNCKHRPROC)(display_, sync, EGL_SIGNALED));
    waiter.join();
}

TEST_F(EglImage, TheDebugCallbackHearsOfAnError) {
    static std::string heard;
    const auto control = EXTENSION(eglDebugMessageControlKHR, PFNEGLDEBUGMESSAGECONTROLKHRPROC);
    control([](EGLenum, const char* function, EGLint, EGLLabelKHR, EGLLabelKHR,
               const char*) { heard = function; },
            nullptr);
    eglDestroyImage(display_, &heard);
    control(nullptr, nullptr);
    EXPECT_EQ(heard, "eglDestroyImage");
}

} // namespace
