// A GPU that runs out of memory, or whose node fails, under each driver.

#include "gl/fixture.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>

namespace {

class Failure : public GlTest {
protected:
    static void draw_green() {
        glColor3f(0, 1, 0);
        glRectf(-1, -1, 1, 1);
    }
};

TEST_F(Failure, ItDrawsAgainAfterMemoryHasRunOut) {
    constexpr GLsizeiptr kBytes = 200 << 20;
    std::vector<GLuint> buffers;
    GLenum error = GL_NO_ERROR;
    while (error == GL_NO_ERROR && buffers.size() < 100) {
        glGenBuffers(1, &buffers.emplace_back());
        glBindBuffer(GL_ARRAY_BUFFER, buffers.back());
        glBufferData(GL_ARRAY_BUFFER, kBytes, nullptr, GL_STATIC_DRAW);
        error = glGetError();
    }
    EXPECT_EQ(error, GL_OUT_OF_MEMORY);
    glDeleteBuffers(static_cast<GLsizei>(buffers.size()), buffers.data());
    draw_green();
    EXPECT_EQ(pixel(0), kGreen);
}

// The node is the only device that is open. This comes last, since every ioctl then fails.
TEST_F(Failure, NoCallWaitsForALostGpu) {
    draw_green();
    ASSERT_EQ(pixel(0), kGreen);
    const int nothing = open("/dev/null", O_RDWR);
    int replaced = 0;
    for (const auto& file : std::filesystem::directory_iterator("/proc/self/fd")) {
        const int fd = std::stoi(file.path().filename());
        if (struct stat status = {}; fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISCHR(status.st_mode))
            replaced += dup2(nothing, fd) == fd;
    }
    ASSERT_GT(replaced, 0);
    draw_green();
    const GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFinish();
    EXPECT_NE(glClientWaitSync(fence, 0, 1'000'000'000), GL_TIMEOUT_EXPIRED);
    while (glGetError() != GL_NO_ERROR) {
    }
}

} // namespace
