// Which contexts there are, and the manual's table of them.

#include "gl/fixture.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

namespace {

struct Kind {
    const char* title;
    EGLenum api;
    EGLint major;
    EGLint minor = 0;
};

constexpr Kind kCore{"Core", EGL_OPENGL_API, 3, 2};
constexpr Kind kCompatibility{"Compatibility", EGL_OPENGL_API, 1};
constexpr Kind kEs{"ES", EGL_OPENGL_ES_API, 2};
constexpr Kind kKinds[] = {kCore, kCompatibility, kEs, {"ES 1", EGL_OPENGL_ES_API, 1}};

class Contexts : public GlTest {
protected:
    // Returns whether there is such a context.
    bool switch_to(const Kind& kind, EGLint option = EGL_NONE, EGLint value = EGL_TRUE) {
        const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                     kind.major,
                                     EGL_CONTEXT_MINOR_VERSION,
                                     kind.minor,
                                     option,
                                     value,
                                     EGL_NONE};
        eglBindAPI(kind.api);
        const EGLContext context = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
        if (context)
            make_current(context);
        return context;
    }

    static std::string text(const GLubyte* string) { return reinterpret_cast<const char*>(string); }
    static std::string version() {
        const std::string whole = text(glGetString(GL_VERSION));
        return whole.substr(0, whole.find(" Tepui"));
    }

    static std::vector<std::string> extensions(const Kind& kind) {
        std::vector<std::string> names;
        if (kind.major < kCore.major) {
            std::istringstream words(text(glGetString(GL_EXTENSIONS)));
            for (std::string name; words >> name;)
                names.push_back(name);
        }
        for (int index = 0; kind.major == kCore.major && index < integer(GL_NUM_EXTENSIONS); ++index)
            names.push_back(text(glGetStringi(GL_EXTENSIONS, index)));
        return names;
    }
};

TEST_F(Contexts, NameAnExtensionBeforeThoseThatStartWithItsName) {
    ASSERT_TRUE(switch_to(kEs));
    EXPECT_TRUE(std::ranges::is_sorted(extensions(kEs)));
}

TEST_F(Contexts, TheManualListsTheirVersionsAndExtensions) {
    std::string page =
        "# OpenGL's versions and extensions\n\n"
        "What the CPU driver offers. `TEPUI_REGENERATE=1 meson test -C build gl_core` writes this page.\n\n"
        "| Context | Version | Extensions |\n|---|---|---|\n";
    std::map<std::string, std::array<bool, std::size(kKinds)>> offered;
    for (const Kind& kind : kKinds) {
        ASSERT_TRUE(switch_to(kind));
        const std::vector<std::string> names = extensions(kind);
        page += std::string("| ") + kind.title + " | " + version() + " | " + std::to_string(names.size()) +
                " |\n";
        for (const std::string& name : names)
            offered[name][&kind - kKinds] = true;
    }
    page += "\n| Extension | Core | Compatibility | ES | ES 1 |\n|---|---|---|---|---|\n";
    for (const auto& [name, where] : offered) {
        page += "| " + name + " |";
        for (const bool is_there : where)
            page += is_there ? " yes |" : " |";
        page += "\n";
    }
    if (std::getenv("TEPUI_REGENERATE"))
        std::ofstream(EXTENSIONS_PAGE) << page;
    std::ostringstream written;
    written << std::ifstream(EXTENSIONS_PAGE).rdbuf();
    EXPECT_TRUE(written.str() == page)
        << EXTENSIONS_PAGE " is out of date; its first lines say how to write it";
}

TEST_F(Contexts, TheEnvironmentOverridesTheVersions) {
    setenv("MESA_GL_VERSION_OVERRIDE", "3.1FC", 1);
    setenv("MESA_GLES_VERSION_OVERRIDE", "2.0", 1);
    EXPECT_FALSE(switch_to(kCore));
    EXPECT_TRUE(switch_to(kCompatibility));
    EXPECT_EQ(version(), "3.1 (Core Profile)");
    EXPECT_EQ(text(glGetString(GL_SHADING_LANGUAGE_VERSION)), "1.40");
    EXPECT_TRUE(switch_to(kEs));
    EXPECT_EQ(version(), "OpenGL ES 2.0");
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glBindBuffer(GL_UNIFORM_BUFFER, 0));
    unsetenv("MESA_GL_VERSION_OVERRIDE");
    unsetenv("MESA_GLES_VERSION_OVERRIDE");
}

TEST_F(Contexts, EachOptionShowsInTheFlags) {
    constexpr std::pair<EGLint, GLint> kOptions[] = {
        {EGL_CONTEXT_OPENGL_DEBUG, GL_CONTEXT_FLAG_DEBUG_BIT},
        {EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE, GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT},
        {EGL_CONTEXT_OPENGL_ROBUST_ACCESS, GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT},
        {EGL_CONTEXT_OPENGL_NO_ERROR_KHR, GL_CONTEXT_FLAG_NO_ERROR_BIT},
    };
    for (const auto& [option, flag] : kOptions) {
        ASSERT_TRUE(switch_to(kCore, option));
        EXPECT_EQ(integer(GL_CONTEXT_FLAGS), flag);
        EXPECT_GL_ERROR(flag == GL_CONTEXT_FLAG_NO_ERROR_BIT ? 0u : GL_INVALID_OPERATION,
                        glDrawArrays(GL_POINTS, 0, 1));
    }
}

TEST_F(Contexts, AnEglFenceOutlivesItsContext) {
    const auto create = reinterpret_cast<PFNEGLCREATESYNCKHRPROC>(eglGetProcAddress("eglCreateSyncKHR"));
    const auto wait =
        reinterpret_cast<PFNEGLCLIENTWAITSYNCKHRPROC>(eglGetProcAddress("eglClientWaitSyncKHR"));
    const EGLSyncKHR fence = create(display_, EGL_SYNC_FENCE_KHR, nullptr);
    ASSERT_TRUE(switch_to(kEs));
    eglDestroyContext(display_, context_);
    EXPECT_EQ(wait(display_, fence, 0, EGL_FOREVER_KHR), EGL_CONDITION_SATISFIED_KHR);
}

} // namespace
