// Each run is a child with a driver of its own. This process never loads one.

#include "gl/modern_fixture.h"

#include <filesystem>
#include <fstream>
#include <map>
#include <sys/wait.h>

namespace {

namespace fs = std::filesystem;
using Variables = std::map<std::string, std::string>;

std::string writes_of_this_thread() {
    std::ifstream counts("/proc/thread-self/io");
    std::string line;
    while (std::getline(counts, line) && !line.starts_with("syscw")) {
    }
    return line;
}

bool is_writing() {
    return std::any_of(fs::directory_iterator("/proc/self/task"), {}, [](const fs::path& thread) {
        std::string name;
        std::ifstream(thread / "comm") >> name;
        return name == "tepui-cache";
    });
}

// Draws with a program that is large enough for the cache.
class Drawing : public ModernGlTest {
public:
    void TestBody() override {
        SetUp();
        const std::string writes = writes_of_this_thread();
        std::string sum = "vec4(0, 0, 0, 1)";
        for (int term = 1; term < 100; ++term)
            sum += " + sin(given * " + std::to_string(term) + ".5).wwww";
        const GLuint program = use_shade("in vec4 given; uniform vec4 added;", sum + " + added + given");
        for (const GLuint location : {3, 5}) {
            glBindAttribLocation(program, location, "given");
            glLinkProgram(program);
            EXPECT_EQ(glGetAttribLocation(program, "given"), GLint(location));
        }
        if (relinks) {
            glBindAttribLocation(program, 4, "given");
            glLinkProgram(program);
        }
        glVertexAttrib4f(relinks ? 4 : 5, 1, 0, 0, 0);
        glUniform4f(glGetUniformLocation(program, "added"), 0, 0, 1, 0);
        draw_column(0);
        EXPECT_EQ(pixel(0), kRed | kBlue);
        EXPECT_EQ(writes_of_this_thread(), writes);
        TearDown();
    }

    bool relinks = false;
};

class ShaderCache : public testing::Test {
protected:
    void SetUp() override { ASSERT_TRUE(mkdtemp(home_.data())); }
    void TearDown() override { fs::remove_all(home_); }

    void run(Variables variables = {}, bool relinks = false) const {
        variables["HOME"] = home_;
        if (fork() == 0) {
            for (const char* name : {"TEPUI_SHADER_CACHE_DIR", "XDG_CACHE_HOME", "TEPUI_DEBUG"})
                unsetenv(name);
            for (const auto& [name, value] : variables)
                setenv(name.c_str(), value.c_str(), true);
            Drawing drawing;
            drawing.relinks = relinks;
            drawing.TestBody();
            do
                usleep(100'000);
            while (is_writing());
            _exit(HasFailure());
        }
        int status = -1;
        wait(&status);
        EXPECT_EQ(status, 0);
    }

    // When each file was written.
    std::map<fs::path, fs::file_time_type> entries() const {
        std::map<fs::path, fs::file_time_type> found;
        for (const auto& each : fs::recursive_directory_iterator(home_)) {
            if (each.is_regular_file())
                found[fs::relative(each, home_)] = each.last_write_time();
        }
        return found;
    }

    std::string home_ = testing::TempDir() + "tepui-home-XXXXXX";
};

TEST_F(ShaderCache, ASecondRunFindsAllThatItNeeds) {
    run();
    const auto first = entries();
    ASSERT_EQ(first.size(), 7u) << "the large shader, and three programs as linked and as lowered";
    EXPECT_TRUE(first.begin()->first.string().starts_with(".cache/tepui/"));
    run();
    EXPECT_EQ(entries(), first);
}

TEST_F(ShaderCache, AKnownShaderIsCompiledForANewProgram) {
    run();
    const size_t count = entries().size();
    run({}, true);
    EXPECT_EQ(entries().size(), count + 2);
}

TEST_F(ShaderCache, DamagedEntriesAreMadeAgain) {
    run();
    for (const auto& [path, time] : entries())
        fs::resize_file(home_ / path, 20);
    run();
    for (const auto& [path, time] : entries())
        EXPECT_NE(fs::file_size(home_ / path), 20u);
}

TEST_F(ShaderCache, AnotherSettingOfTheCompilerHasEntriesOfItsOwn) {
    run();
    const size_t count = entries().size();
    run({{"force_glsl_abs_sqrt", "true"}});
    EXPECT_GT(entries().size(), count);
}

TEST_F(ShaderCache, ObeysItsSwitches) {
    run({{"TEPUI_SHADER_CACHE_DISABLE", "true"}});
    run({{"MESA_SHADER_CACHE_DISABLE", "1"}});
    run({{"TEPUI_SHADER_CACHE_MAX_SIZE", "1K"}});
    run({{"TEPUI_SHADER_CACHE_DIR", "/proc/self/read-only"}});
    EXPECT_TRUE(entries().empty());
    run({{"XDG_CACHE_HOME", home_ + "/second"}});
    EXPECT_TRUE(entries().begin()->first.string().starts_with("second/tepui/"));
    run({{"TEPUI_SHADER_CACHE_DIR", home_ + "/first"}});
    EXPECT_TRUE(entries().begin()->first.string().starts_with("first/"));
}

} // namespace
