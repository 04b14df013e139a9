// What a host may do to itself around a driver: fork, exit, trap, forbid, limit. docs/guest.md has the list.

#include "guest/host.h"

#include <arpa/inet.h>
#include <atomic>
#include <cfenv>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <thread>

namespace tepui::test {
namespace {

constexpr uint64_t kGiB = uint64_t{1} << 30;
// Long enough to be in flight when the call has returned.
constexpr float kLongCount = 300;

void limit(int resource, rlim_t value) {
    const rlimit both = {value, value};
    REQUIRE(setrlimit(resource, &both) == 0);
}

// Makes a system call fail if one of its arguments has all of the bits, and another too.
struct Condition {
    unsigned argument = 0;
    uint32_t bits = 0;
};
void forbid(uint32_t call, Condition first = {}, Condition second = {}) {
    std::vector<sock_filter> filter;
    const auto allow_unless = [&](uint32_t offset, uint32_t mask, uint32_t value) {
        filter.insert(filter.end(),
                      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset), BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask),
                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0),
                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
    };
    allow_unless(offsetof(seccomp_data, nr), ~0u, call);
    for (const Condition& each : {first, second})
        allow_unless(offsetof(seccomp_data, args) + each.argument * sizeof(uint64_t), each.bits, each.bits);
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM));
    const sock_fprog program = {static_cast<uint16_t>(filter.size()), filter.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        skip("this kernel has no seccomp filters");
}

// Gives this process a hierarchy of its own, with the same limits in the files of both versions.
void pretend_control_group(const char* quota, const char* memory) {
    const std::string user = "0 " + std::to_string(getuid()) + " 1",
                      group = "0 " + std::to_string(getgid()) + " 1";
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 ||
        mount("none", "/sys/fs/cgroup", "tmpfs", 0, nullptr) != 0)
        skip("this user may not make a mount namespace");
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << user;
    std::ofstream("/proc/self/gid_map") << group;
    std::filesystem::current_path("/sys/fs/cgroup");
    std::filesystem::create_directory("cpu");
    std::filesystem::create_directory("memory");
    std::ofstream("cpu.max") << quota << " 100000\n";
    std::ofstream("cpu/cpu.cfs_quota_us") << quota << "\n";
    std::ofstream("cpu/cpu.cfs_period_us") << "100000\n";
    std::ofstream("memory.max") << memory << "\n";
    std::ofstream("memory/memory.limit_in_bytes") << memory << "\n";
}

size_t count_mappings(const char* containing = "") {
    std::ifstream maps("/proc/self/maps");
    size_t count = 0;
    for (std::string line; std::getline(maps, line);)
        count += line.find(containing) != line.npos;
    return count;
}

void draw_once(Api& api) {
    EXPECT_TRUE(counts_to(*open_counting(api, kLarge), 7));
}

TEST_P(Guest, AForkedChildDrawsWithANewContextOrTheInheritedOne) {
    in_child([] {
        const auto api = load();
        auto context = open_counting(*api, kLarge);
        EXPECT_TRUE(counts_to(*context, 7));
        const std::function<void()> children[] = {
            [] {},
            [&] { draw_once(*api); },
            [&] { EXPECT_TRUE(counts_to(*context, 8)); },
            [&] { EXPECT_EQ(context->read().back()[0], kLongCount); },
            [&] { context.reset(); },
        };
        for (const auto& child : children) {
            start_counting(*context, kLongCount);
            in_child(child);
            EXPECT_EQ(context->read().back()[0], kLongCount);
        }
    });
}

// The other thread makes and frees code all the while, and never lets the workers rest.
TEST_P(Guest, AForkPassesWhileAnotherThreadDraws) {
    in_child([] {
        const auto api = load();
        const auto context = open_counting(*api);
        EXPECT_TRUE(counts_to(*context, 7));
        std::atomic<bool> is_ready = false, is_over = false;
        std::thread other([&] {
            const auto busy = open_counting(*api, kLarge);
            for (std::string log; !is_over; is_ready = true) {
                busy->use(counting_shaders(), log);
                start_counting(*busy, 20);
            }
        });
        while (!is_ready)
            usleep(1000);
        for (unsigned run = 0; run < runs(); ++run) {
            in_child([&] {
                std::string log;
                _exit(!context->use(counting_shaders(), log) || !counts_to(*context, 8));
            });
        }
        is_over = true;
        other.join();
    });
}

void compute_with_hostile_numbers(Api& api) {
    using Limits = std::numeric_limits<float>;
    const auto context = open_counting(api);
    start_counting(*context, 7);
    context->read();
    start_counting(*context, 7, 0);
    context->read();
    for (const float number :
         {0.0f, 0.1f, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()})
        context->set_state_from(number);
}

TEST_P(Guest, TheCallersFloatingPointStateIsKeptAndNothingTraps) {
    for (const int flags : {0, FE_UNDERFLOW}) {
        in_child([&] {
            const auto api = load();
            // The loaders compute too, when they start.
            const auto loaded = api->open(kSmall);
            std::fesetround(FE_UPWARD);
            std::feclearexcept(FE_ALL_EXCEPT);
            std::feraiseexcept(flags);
            feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
            const int traps = fegetexcept();
            compute_with_hostile_numbers(*api);
            EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), flags);
            EXPECT_EQ(fegetexcept(), traps);
            volatile float tiny = 1e-30f;
            EXPECT_GT(1 + tiny, 1.0f) << "the rounding mode has changed";
            EXPECT_GT(tiny * 1e-10f, 0.0f) << "denormals are flushed";
        });
    }
}

TEST_P(Guest, ItDrawsWhereNoPageMayGainExecutePermission) {
    in_child([] {
        enum { kSetMdwe = 65, kRefuseExecGain = 1 };
        if (prctl(kSetMdwe, kRefuseExecGain, 0, 0, 0) != 0)
            skip("this kernel has no PR_SET_MDWE");
        draw_once(*load());
    });
}

// As SELinux does without execmem.
TEST_P(Guest, ItDrawsWhereOnlyFilesMayBeExecuted) {
    in_child([] {
        enum { kProtection = 2, kFlags = 3 };
        forbid(SYS_mprotect, {kProtection, PROT_EXEC});
        forbid(SYS_mmap, {kProtection, PROT_EXEC | PROT_WRITE});
        forbid(SYS_mmap, {kProtection, PROT_EXEC}, {kFlags, MAP_ANONYMOUS});
        draw_once(*load());
        EXPECT_EQ(count_mappings(" rwx"), 0u);
    });
}

TEST_P(Guest, ItDrawsWhereNoFileOrThreadMayBeMade) {
    SKIP_UNDER_SANITIZERS();
    in_child([] {
        limit(RLIMIT_FSIZE, 0);
        forbid(SYS_clone);
        forbid(SYS_clone3);
        draw_once(*load());
    });
}

TEST_P(Guest, ContextsThatComeAndGoLeakNothing) {
    in_child([] {
        setenv("TEPUI_THREADS", "1", true);
        const auto api = load();
        const auto cycle = [&](unsigned count) {
            for (unsigned run = 0; run < count; ++run)
                ASSERT_TRUE(counts_to(*open_counting(*api), 7));
        };
        cycle(10);
        const size_t threads = count_threads(), files = count_entries("/proc/self/fd");
        [[maybe_unused]] const size_t heap = mallinfo2().uordblks, mappings = count_mappings(),
                                      resident = status_kib("RssAnon");
        cycle(runs());
        EXPECT_EQ(count_threads(), threads);
        EXPECT_EQ(count_entries("/proc/self/fd"), files);
#ifndef TEPUI_SANITIZED
        // Blocks in a thread's cache count as used, and the allocator may give a thread an arena late.
        EXPECT_LE(mallinfo2().uordblks, heap + 128 * 1024);
        EXPECT_LE(count_mappings(), mappings + 4);
        // The kernel may make a huge page of what was there.
        EXPECT_LE(status_kib("RssAnon"), resident + 3 * 1024);
#endif
    });
}

// The library calls itself libstdc++.so.6, has no symbol versions, and aborts in all that it exports.
TEST_P(Guest, ItUsesNeitherTheHostsLibstdcxxNorItsLlvm) {
    SKIP_UNDER_SANITIZERS();
    in_child([] {
        setenv("TEPUI_THREADS", "2", true);
        ASSERT_EQ(count_mappings("libstdc++"), 0u);
        ASSERT_TRUE(dlopen(FOREIGN_RUNTIME, RTLD_NOW | RTLD_GLOBAL)) << dlerror();
        const auto api = load();
        draw_once(*api);
        limit(RLIMIT_DATA, kGiB);
        EXPECT_TRUE(api->open(kSmall)->runs_out_at(2 * kGiB)) << "an exception is thrown and caught";
        EXPECT_EQ(count_mappings("libLLVM"), 0u);
    });
}

TEST_P(Guest, ItDrawsBesideARealLlvm) {
    SKIP_UNDER_SANITIZERS();
    in_child([] {
        void* llvm = dlopen("libLLVM-14.so.1", RTLD_NOW | RTLD_GLOBAL);
        if (!llvm)
            skip(dlerror());
        void* context = reinterpret_cast<void* (*)()>(dlsym(llvm, "LLVMContextCreate"))();
        draw_once(*load());
        reinterpret_cast<void (*)(void*)>(dlsym(llvm, "LLVMContextDispose"))(context);
    });
}

TEST_P(Guest, ALongLoopRunsToItsEnd) {
    in_child([] { EXPECT_TRUE(counts_to(*open_counting(*load()), 100'000)); });
}

TEST_P(Guest, ExitWithWorkInFlightNeitherHangsNorCrashes) {
    for (unsigned run = 0; run < runs() && !HasFailure(); ++run) {
        in_child([&] {
            const auto api = load();
            const auto context = open_counting(*api, kLarge);
            start_counting(*context, 100'000);
            // From before the workers start until they are well into the drawing.
            usleep(run % kSmall * 300);
            std::exit(0);
        });
    }
}

TEST_P(Guest, TheLoaderCanBeClosedAndOpenedAgain) {
    in_child([] {
        for (unsigned run = 0; run < runs(); ++run) {
            const auto api = load();
            const auto context = open_counting(*api, 4 * kSmall);
            ASSERT_TRUE(counts_to(*context, 7));
            start_counting(*context, kLongCount);
        }
    });
}

TEST_P(Guest, AMillionDrawsWithoutAFlushStayUnderHalfAGibibyte) {
    SKIP_UNDER_SANITIZERS();
    in_child([] {
        constexpr uint32_t kDraws = 1'000'000;
        const auto api = load();
        const auto context = open_counting(*api, 1);
        context->draw({.parameters = {1, 1}, .draws = kDraws});
        EXPECT_EQ(context->read()[0][0], kDraws);
        EXPECT_LT(status_kib("VmHWM") * 1024, kGiB / 2);
        std::printf("peak: %lu MiB\n", status_kib("VmHWM") / 1024);
    });
}

TEST_P(Guest, UnderAMemoryCapAHugeAllocationFailsAndTheContextWorks) {
    SKIP_UNDER_SANITIZERS();
    const std::function<void()> caps[] = {
        [] { limit(RLIMIT_AS, 2 * kGiB); },
        [] { limit(RLIMIT_DATA, kGiB); },
        [] { pretend_control_group("max", "1073741824"); },
    };
    for (const auto& cap : caps) {
        in_child([&] {
            setenv("TEPUI_THREADS", "2", true);
            cap();
            const auto api = load();
            const auto context = open_counting(*api);
            EXPECT_TRUE(context->runs_out_at(2 * kGiB));
            EXPECT_FALSE(context->runs_out_at(kGiB / 16));
            EXPECT_TRUE(counts_to(*context, 7));
        });
    }
}

TEST_P(Guest, ListingDevicesStartsNoThread) {
    in_child([] {
        const size_t threads = count_threads();
        const auto api = load();
        EXPECT_EQ(api->count_devices(), 1u);
        EXPECT_EQ(count_threads(), threads);
    });
}

void keep_to_this_cpu() {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof(one), &one) == 0);
}

TEST_P(Guest, ThePoolKeepsToAffinityQuotaAndSetting) {
    SKIP_UNDER_SANITIZERS();
    const std::pair<std::function<void()>, size_t> cases[] = {
        {[] { setenv("LP_NUM_THREADS", "0", true); }, 0},
        {[] { setenv("LP_NUM_THREADS", "3", true); }, 3},
        {keep_to_this_cpu, 1},
        {[] { pretend_control_group("50000", "max"); }, 1},
    };
    for (const auto& each : cases) {
        in_child([&] {
            each.first();
            const auto api = load();
            const auto context = open_counting(*api, kLarge);
            // Nobody waits, so the workers take every seat.
            start_counting(*context, 10 * kLongCount);
            for (int tries = 0; tries < 1000 && (tries < 50 || count_threads() <= each.second); ++tries)
                usleep(1000);
            EXPECT_EQ(count_threads(), 1 + each.second);
        });
    }
}

// Points DISPLAY at a port of this process's, which refuses connections or else never answers them.
void use_dead_server(bool listens) {
    constexpr int kFirstX11Port = 6000;
    const int server = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    REQUIRE(bind(server, reinterpret_cast<sockaddr*>(&address), size) == 0 &&
            (!listens || listen(server, 1) == 0));
    getsockname(server, reinterpret_cast<sockaddr*>(&address), &size);
    setenv("DISPLAY", ("127.0.0.1:" + std::to_string(ntohs(address.sin_port) - kFirstX11Port)).c_str(), true);
}

TEST_P(Guest, ItDrawsWithoutADisplayOrWithADeadOne) {
    enum { kUnset, kRefusing, kMute };
    for (const int server : {kUnset, kRefusing, kMute}) {
        in_child([&] {
            for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "EGL_PLATFORM"})
                unsetenv(variable);
            if (server != kUnset)
                use_dead_server(server == kMute);
            draw_once(*load());
            if (GetParam() == Kind::Gl)
                draw_once(*load_gl(EglPlatform::Device));
            if (GetParam() == Kind::Gl && server == kMute)
                setenv("EGL_PLATFORM", "surfaceless", true);
            if (GetParam() == Kind::Gl)
                draw_once(*load_gl(EglPlatform::Default));
        });
    }
}

} // namespace
} // namespace tepui::test
