#include "util/config_file.h"
#include "util/control_group.h"
#include "util/settings.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace tepui {
namespace {

class Files : public testing::Test {
protected:
    void SetUp() override { ASSERT_TRUE(mkdtemp(folder.data())); }
    void TearDown() override { std::filesystem::remove_all(folder); }

    std::string write(const std::string& name, const std::string& text) const {
        const std::filesystem::path path = folder + "/" + name;
        std::filesystem::create_directories(path.parent_path());
        std::ofstream(path) << text;
        return path;
    }

    // What a file sets, and then what is reported of it.
    std::string read(const std::string& text) const {
        testing::internal::CaptureStderr();
        std::string result;
        for (const config::Option& option : config::read_options(write("a.conf", text)))
            result += option.name + "=" + option.value + " ";
        return result + testing::internal::GetCapturedStderr();
    }

    std::string folder = std::filesystem::temp_directory_path() / "tepui-XXXXXX";
};

std::string for_application(const std::string& attributes, const std::string& device = "") {
    return "<driconf>\n<device " + device + ">\n<application " + attributes +
           ">\n<option name='threads' value='3'/>\n</application>\n</device>\n</driconf>\n";
}

TEST_F(Files, AnOptionAppliesIfEveryAttributeAroundItHolds) {
    for (const char* holds : {"", "name='any'", "executable='util_test'", "EXECUTABLE=' Util_Test '",
                              "executable_regexp='^u.*t$'"})
        EXPECT_EQ(read(for_application(holds, "driver='Tepui'")), "threads=3 ") << holds;
    for (const char* fails :
         {"executable='util'", "executable_regexp='^test'", "executable='util_test' sha1='00'"})
        EXPECT_EQ(read(for_application(fails)), "") << fails;
    EXPECT_EQ(read(for_application("", "driver='other'")), "");
    EXPECT_EQ(read("<driconf><application executable='x'><option name='a' value='1'/></application>"
                   "<application><option name='b' value='2'/></application></driconf>"),
              "b=2 ");
}

TEST_F(Files, EncodingsAndLineEndsMakeNoDifference) {
    std::string crlf, little = "\xff\xfe", big = "\xfe\xff";
    for (const char letter : for_application("")) {
        crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
        little += {letter, '\0'};
        big += {'\0', letter};
    }
    for (const std::string& text : {crlf, "\xef\xbb\xbf" + crlf, little, big})
        EXPECT_EQ(read(text), "threads=3 ");
}

TEST_F(Files, ABrokenOneIsReportedWithItsLineAndSkipped) {
    const std::pair<std::string, const char*> cases[] = {
        {for_application("") + "<more/>", "a.conf:8: skipping the file: junk after document element"},
        {"<driconf><option name='a' value='1'/>\r\n</device>", "a.conf:2: skipping the file: mismatched tag"},
        {for_application("exectuable='a'"),
         "a.conf:3: skipping the file: there is no attribute 'exectuable'"},
        {for_application("executable_regexp='('"),
         "a.conf:3: skipping the file: '(' is not a regular expression"},
        {"<driconf>\n<option name='a'/></driconf>",
         "a.conf:2: skipping the file: <option> needs a name and a value"},
        {"<driconf><program/></driconf>", "a.conf:1: skipping the file: there is no element <program>"},
        {"<html/>", "must be <driconf>"},
        {"", "no element found"},
        {std::string(2 << 20, ' '), "larger than the limit of 1 MiB"},
    };
    for (const auto& [text, message] : cases) {
        const std::string result = read(text);
        EXPECT_TRUE(result.starts_with("tepui: ") && result.find(message) != result.npos) << result;
    }
}

// The files are read once, so this needs a process in which no setting has been read.
TEST_F(Files, LaterOnesAndThenVariablesOverride) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto report = [&] {
        write("tepui/1.conf",
              "<driconf><option name='vblank_mode' value='0'/><option name='device' value='a'/>"
              "<option name='Glsl_Zero_Init' value='True'/><option name='threads' value='9'/></driconf>");
        write("tepui/2.CONF",
              "<driconf><option name='device' value='b'/>\n<option name='vblank_mode' value='4'/>\n"
              "<option name='turbo' value='1'/></driconf>");
        write("tepui/3.conf~", "<driconf><option name='device' value='c'/></driconf>");
        unsetenv("TEPUI_CONFIG");
        setenv("XDG_CONFIG_HOME", folder.c_str(), true);
        setenv("TEPUI_THREADS", "many", true);
        setenv("LP_NUM_THREADS", "5\r", true);
        const std::optional<unsigned> threads = setting(Number::Threads);
        std::fprintf(stderr, "%s %u %d %u", setting(Text::Device).data(), setting(Number::VblankMode).value(),
                     setting(Flag::ZeroVariables), threads.value());
        TearDown();
        _exit(0);
    };
    EXPECT_EXIT(report(), testing::ExitedWithCode(0),
                "2.CONF:2: ignoring vblank_mode=\"4\": it is not a number from 0 to 3\n"
                ".*2.CONF:3: ignoring 'turbo': there is no such option\n"
                "tepui: ignoring TEPUI_THREADS=many: it is not a number from 0 to 256\nb 0 1 5$");
}

TEST_F(Files, AControlGroupHasTheLeastLimitOfItsAncestors) {
    write("a/cpu.max", "250000 100000\n");
    write("a/b/cpu.max", "max 100000\n");
    write("a/memory.max", "max\n");
    write("a/b/memory.max", "4096\n");
    const ControlGroups unified = {"0::/a/b\n", folder};
    EXPECT_EQ(unified.cpus(), 3u);
    EXPECT_EQ(unified.memory_bytes(), 4096u);

    write("cpu/cpu.cfs_quota_us", "200000\n");
    write("cpu/cpu.cfs_period_us", "100000\n");
    write("cpu/a/cpu.cfs_quota_us", "-1\n");
    const ControlGroups first = {"3:cpuset:/\n2:cpu,cpuacct:/a/of/the/host\n0::/\n", folder};
    EXPECT_EQ(first.cpus(), 2u);
    EXPECT_EQ(first.memory_bytes(), ControlGroups::kUnlimited);
}

} // namespace
} // namespace tepui
