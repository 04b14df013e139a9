// What no piglit case that passes on silicon uses.

#include "../probes.h"

namespace {

constexpr uint32_t kBlack = 0, kWhite = 0xffffffff;
constexpr float kSquare[][4] = {{-1, -1, 0, 1}, {1, -1, 0, 1}, {-1, 1, 0, 1}, {1, 1, 0, 1}};

constexpr char kVertex[] = R"(
    attribute vec4 position;
    uniform vec2 depth; // at the middle, and its rise to the right edge
    varying vec2 place;
    void main() {
        place = position.xy;
        gl_Position = vec4(place, depth.x + depth.y * place.x, 1);
    })";
constexpr char kPlainFragment[] = "void main() { gl_FragColor = vec4(1); }";

GLuint program;

void use_shaders(const char* vertex, const char* fragment) {
    program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, {"precision mediump float;", vertex});
    attach_shader(program, GL_FRAGMENT_SHADER, {"precision mediump float;", fragment});
    glBindAttribLocation(program, 0, "position");
    glLinkProgram(program);
    glUseProgram(program);
}

void draw(float depth = 0, float rise = 0) {
    glClear(GL_COLOR_BUFFER_BIT);
    glUniform2f(glGetUniformLocation(program, "depth"), depth, rise);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void sample_nearest(GLenum target) {
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

bool inverted_stencil() {
    glClearStencil(0x35);
    glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INVERT);
    draw();
    glStencilFunc(GL_EQUAL, 0xca, 0xff);
    draw();
    return has_pixel(3, 3, kWhite);
}

// From left to right the square is clipped, passes, and lies behind the cleared depth.
bool near_plane() {
    glClearDepthf(0.75f);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glDepthRangef(0.5f, 1);
    draw(-0.5f, 1);
    return has_pixel(3, 3, kBlack) && has_pixel(4, 3, kWhite) && has_pixel(11, 3, kWhite) &&
           has_pixel(12, 3, kBlack);
}

// The second square is behind the first by as much as depth rises in 1.6 pixels.
bool sloped_bias() {
    constexpr float kRise = 0.5f, kBehind = 1.6f * kRise / (kSize / 2.0f);
    glEnable(GL_DEPTH_TEST);
    draw(0, kRise);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-1.5f, 0);
    draw(kBehind, kRise);
    const bool stays_behind = has_pixel(8, 8, kBlack);
    glPolygonOffset(-1.75f, 0);
    draw(kBehind, kRise);
    return stays_behind && has_pixel(8, 8, kWhite);
}

bool indexed_point_sizes() {
    static constexpr float kPoints[][4] = {{0, 0, 16, 1}, {-0.5f, -0.5f, 2, 1}, {0.5f, 0.5f, 6, 1}};
    constexpr uint8_t kIndices[] = {2, 1};
    use_shaders("attribute vec4 position;"
                "void main() { gl_Position = vec4(position.xy, 0, 1); gl_PointSize = position.z; }",
                kPlainFragment);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, kPoints);
    glDrawElements(GL_POINTS, 2, GL_UNSIGNED_BYTE, kIndices);
    return has_pixel(3, 3, kWhite) && has_pixel(2, 3, kBlack) && has_pixel(9, 12, kWhite) &&
           has_pixel(8, 12, kBlack);
}

bool computed_cube_coordinates() {
    constexpr uint32_t kFaces[] = {0xff0000ff, 0xff00ff00, 0xffff0000, 0xff00ffff, 0xffff00ff, 0xffffff00};
    for (unsigned face = 0; face < 6; ++face)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     &kFaces[face]);
    sample_nearest(GL_TEXTURE_CUBE_MAP);
    use_shaders(kVertex, "uniform samplerCube cube; varying vec2 place;"
                         "void main() { gl_FragColor = textureCube(cube, vec3(place * 3.0, -1)); }");
    draw();
    return has_pixel(15, 8, kFaces[0]) && has_pixel(0, 8, kFaces[1]) && has_pixel(8, 15, kFaces[2]) &&
           has_pixel(8, 0, kFaces[3]) && has_pixel(8, 8, kFaces[5]);
}

bool linear_texture() {
    constexpr uint32_t kTexels[] = {0xff0000ff, 0xff00ff00, 0xffff0000, 0xff00ffff};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, kTexels);
    sample_nearest(GL_TEXTURE_2D);
    use_shaders(kVertex, "uniform sampler2D image; varying vec2 place;"
                         "void main() { gl_FragColor = texture2D(image, place * 0.5 + 0.5); }");
    draw();
    return has_pixel(0, 0, kTexels[0]) && has_pixel(15, 0, kTexels[1]) && has_pixel(0, 15, kTexels[2]) &&
           has_pixel(15, 15, kTexels[3]);
}

// Three indices live at once, so that they are not all in the first register.
bool indexed_uniforms() {
    constexpr float kLevels[][4] = {{0, 0, 0, 0}, {0.2f, 0.2f, 0.2f, 0}, {0.6f, 0.6f, 0.6f, 0}, {1, 1, 1, 0}};
    use_shaders(kVertex, R"(
        uniform vec4 levels[4];
        void main() {
            ivec3 index = ivec3(gl_FragCoord.xyx / vec3(4, 4, 8));
            gl_FragColor = vec4(levels[index.x].x, levels[index.y].y, levels[index.z].z, 1);
        })");
    glUniform4fv(glGetUniformLocation(program, "levels"), 4, kLevels[0]);
    draw();
    return has_pixel(13, 9, 0xff3399ff) && has_pixel(5, 13, 0xff00ff33);
}

// More vectors live through the loop than there are registers.
bool spills() {
    use_shaders(kVertex, R"(
        uniform float rounds;
        void main() {
            vec4 a = floor(gl_FragCoord.xyxy), b = a + 1.0, c = a + 2.0, d = a + 3.0;
            vec4 e = a + 4.0, f = a + 5.0, g = a + 6.0;
            float sum = a.x;
            for (float done = 0.0; done < rounds; ++done) {
                a += b.yzwx; b += c; c += d; d += e; e += f; f += g; g += a;
                sum += 1.0;
            }
            gl_FragColor = (a + g + sum) / 255.0;
        })");
    glUniform1f(glGetUniformLocation(program, "rounds"), 2);
    draw();
    return has_pixel(1, 1, 0x1d1d1d1d);
}

constexpr Probe kProbes[] = {
    {"inverted-stencil", inverted_stencil},
    {"near-plane", near_plane},
    {"sloped-bias", sloped_bias},
    {"indexed-point-sizes", indexed_point_sizes},
    {"computed-cube-coordinates", computed_cube_coordinates},
    {"linear-texture", linear_texture},
    {"indexed-uniforms", indexed_uniforms},
    {"spills", spills},
};

void set_up() {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, kSquare);
    glEnableVertexAttribArray(0);
    use_shaders(kVertex, kPlainFragment);
}

} // namespace

int main(int count, char** arguments) {
    // Mesa otherwise lays out in rows only what it shares with a display.
    if (count > 1 && strcmp(arguments[1], "linear-texture") == 0)
        setenv("LIMA_DEBUG", "notiling", 1);
    return run_probes(kProbes, arguments[1], kEs2, set_up);
}
