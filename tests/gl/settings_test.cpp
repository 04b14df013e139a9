// Each setting of OpenGL's does what docs/configuration.md says.
#include "gl/fixture.h"

#include <cstdlib>

namespace {

class Settings : public GlTest {
protected:
    void TearDown() override {
        for (const char* name : variables_)
            unsetenv(name);
        GlTest::TearDown();
    }

    void set(const char* variable, const char* value) {
        setenv(variables_.emplace_back(variable), value, true);
    }

    static std::string string(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

    // The colour that they draw, or 0 if they do not link. `zero` is a uniform.
    static uint32_t draw(const char* vertex, const char* fragment) {
        const GLuint program = glCreateProgram();
        for (const GLenum stage : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
            const GLuint shader = glCreateShader(stage);
            glShaderSource(shader, 1, stage == GL_VERTEX_SHADER ? &vertex : &fragment, nullptr);
            glCompileShader(shader);
            glAttachShader(program, shader);
        }
        glLinkProgram(program);
        GLint is_linked = GL_FALSE;
        glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
        if (!is_linked)
            return 0;
        glUseProgram(program);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, kQuad);
        glEnableVertexAttribArray(0);
        draw_column(0);
        return pixel(0);
    }

private:
    std::vector<const char*> variables_;
};

TEST_F(Settings, EachWorkaroundMakesItsShadersDraw) {
    constexpr const char* kVertex = "void main() { gl_Position = gl_Vertex; }";
    const struct {
        const char *variable, *value, *vertex, *fragment;
    } cases[] = {
        {"force_glsl_version", "130", kVertex, "void main() { gl_FragColor = vec4(0, 3 & 1, 0, 1); }"},
        {"force_compat_shaders", "true", "#version 330\nvoid main() { gl_Position = ftransform(); }",
         "void main() { gl_FragColor = vec4(0, 1, 0, 1); }"},
        {"force_glsl_extensions_warn", "TRUE", kVertex,
         "uniform sampler2D s; void main() { gl_FragColor = texture2DGradARB(s, vec2(0), vec2(0), "
         "vec2(0)).xwxw; }"},
        {"allow_glsl_extension_directive_midshader", "1",
         "#version 100\nattribute vec4 p;\n#extension all : disable\nvoid main() { gl_Position = p; }",
         "#version 100\nvoid main() { gl_FragColor = vec4(0, 1, 0, 1); }"},
        {"allow_glsl_builtin_variable_redeclaration", "yes", kVertex,
         "#version 130\nin bool gl_FrontFacing; void main() { gl_FragColor = vec4(0, gl_FrontFacing, 0, 1); "
         "}"},
        {"allow_glsl_cross_stage_interpolation_mismatch", "on",
         "#version 130\nflat out float g; void main() { gl_Position = gl_Vertex; g = gl_Vertex.w; }",
         "#version 130\nin float g; void main() { gl_FragColor = vec4(0, g, 0, 1); }"},
        {"glsl_zero_init", "true", kVertex,
         "uniform float zero; float g; void main() { float r; if (zero > 0.0) { r = 1.0; g = 1.0; }"
         "gl_FragColor = vec4(r, 1.0 - g, 0, 1); }"},
        {"force_glsl_abs_sqrt", "true", kVertex,
         "uniform float zero; void main() { gl_FragColor = vec4(0, sqrt(zero - 1.0) * inversesqrt(zero - "
         "1.0), 0, 1); }"},
        // Fused with the subtraction, the product would keep a bit that is lost in rounding it.
        {"vs_position_always_invariant", "true",
         "uniform float zero; void main() { float x = zero + 4097.0;"
         "gl_Position = gl_Vertex + vec4(9.0 * (x * x - 16785408.0), 0, 0, 0); }",
         "void main() { gl_FragColor = vec4(0, 1, 0, 1); }"},
    };
    for (const auto& [variable, value, vertex, fragment] : cases) {
        glClear(GL_COLOR_BUFFER_BIT);
        EXPECT_NE(draw(vertex, fragment), kGreen) << variable;
        set(variable, value);
        EXPECT_EQ(draw(vertex, fragment), kGreen) << variable;
        unsetenv(variable);
    }
}

TEST_F(Settings, TheStringsAndExtensionsCanBeChanged) {
    set("force_gl_vendor", "Some Corporation");
    set("force_gl_renderer", "Some GPU");
    set("MESA_GL_VERSION_OVERRIDE", "2.1");
    set("MESA_GLSL_VERSION_OVERRIDE", "330");
    set("MESA_EXTENSION_OVERRIDE", "-gl_arb_texture_storage +GL_ARB_compute_shader GL_NO_such_thing");
    make_current(create_context(EGL_NO_CONTEXT));
    EXPECT_EQ(string(GL_VENDOR), "Some Corporation");
    EXPECT_EQ(string(GL_RENDERER), "Some GPU");
    EXPECT_EQ(string(GL_SHADING_LANGUAGE_VERSION), "3.30");
    const std::string extensions = string(GL_EXTENSIONS);
    EXPECT_EQ(extensions.find("GL_ARB_texture_storage "), extensions.npos);
    EXPECT_NE(extensions.find("GL_ARB_compute_shader "), extensions.npos);
    EXPECT_EQ(extensions.find("such_thing"), extensions.npos);
}

TEST_F(Settings, ACoreContextCanBeMadeCompatible) {
    set("force_compat_profile", "true");
    const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_NONE};
    make_current(eglCreateContext(display_, config(), EGL_NO_CONTEXT, core));
    EXPECT_EQ(integer(GL_CONTEXT_PROFILE_MASK), GL_CONTEXT_COMPATIBILITY_PROFILE_BIT);
}

TEST_F(Settings, AlwaysSoftwareOverridesTheDevice) {
    eglTerminate(display_);
    set("TEPUI_DEVICE", "abacus");
    EXPECT_FALSE(eglInitialize(display_, nullptr, nullptr));
    set("LIBGL_ALWAYS_SOFTWARE", "1");
    EXPECT_TRUE(eglInitialize(display_, nullptr, nullptr));
}

} // namespace
