// Runs a program with a virtual GPU. Each time the node is opened, a new process serves it.

#include "util/log.h"
#include "virtual_gpu/host/connection.h"
#include "virtual_gpu/shim/protocol.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <getopt.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

namespace tepui::virtual_gpu {

// The build lists the models, as X(vc4) X(lima).
#define X(name) extern const Gpu name##_gpu;
TEPUI_MODELS
#undef X

namespace {

namespace fs = std::filesystem;

constexpr char kUsage[] = R"(Usage: virtual-gpu [OPTION...] NAME PROGRAM [ARGUMENT...]
Runs a program with a model of the GPU. It fails if the program does, or if a rule of the GPU is broken.
  --record FILE   append the features that were used to FILE, and allow those that are not calibrated
  --no-preload    the program preloads a shim by itself, as an emulator does
)";
constexpr int kNotFound = 127;
constexpr int kKilledBase = 128;
constexpr int kLastJobsMilliseconds = 60000;

const Gpu* find_gpu(std::string_view wanted) {
#define X(name)                                                                                              \
    if (wanted == #name)                                                                                     \
        return &name##_gpu;
    TEPUI_MODELS
#undef X
    log_message("there is no model of a GPU named %s", wanted.data());
    return nullptr;
}

FeatureSet calibrated_features(const Gpu& gpu) {
    const fs::path folder = fs::path(TEPUI_MODELS_FOLDER) / gpu.name;
    FeatureSet features = read_features(folder / "calibrated.txt");
    features.merge(read_features(folder / "documented.txt"));
    return features;
}

void describe_pci_device(const fs::path& folder, const PciDevice& pci) {
    const std::pair<const char*, unsigned> numbers[] = {{"vendor", pci.vendor},
                                                        {"device", pci.device},
                                                        {"subsystem_vendor", pci.vendor},
                                                        {"subsystem_device", pci.device},
                                                        {"revision", pci.revision}};
    for (const auto& [name, number] : numbers)
        std::ofstream(folder / name) << strprintf("0x%04x\n", number);
    std::ofstream(folder / "uevent", std::ios::app) << "PCI_SLOT_NAME=0000:00:02.0\n";
}

// What libdrm reads of a device.
void create_tree(const std::string& root, const Gpu& gpu) {
    const fs::path node = root + kNodePath, sysfs = root + kSysfsPath;
    fs::create_directories(node.parent_path());
    fs::create_directories(sysfs / "device/drm" / node.filename());
    fs::create_symlink(gpu.compatible ? "/sys/bus/platform" : "/sys/bus/pci", sysfs / "device/subsystem");
    std::ofstream(node).flush();
    std::ofstream(sysfs / "uevent") << "DEVNAME=dri/" << node.filename().string() << "\n";
    std::ofstream(sysfs / "device/uevent") << "DRIVER=" << gpu.kernel_driver << "\n";
    if (!gpu.compatible)
        return describe_pci_device(sysfs / "device", gpu.pci);
    std::ofstream(sysfs / "device/uevent", std::ios::app)
        << "OF_FULLNAME=/soc/gpu\nOF_COMPATIBLE_0=" << gpu.compatible << "\nOF_COMPATIBLE_N=1\n";
}

int listen_in(const std::string& root) {
    sockaddr_un address = {.sun_family = AF_UNIX};
    (root + kSocketPath).copy(address.sun_path, sizeof(address.sun_path) - 1);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_bound = bind(fd, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
    return is_bound && listen(fd, SOMAXCONN) == 0 ? fd : -1;
}

void preload_shim() {
    std::string libraries = fs::read_symlink("/proc/self/exe").parent_path() / "libvirtual_gpu_shim.so";
    if (const char* inherited = std::getenv("LD_PRELOAD"))
        libraries.append(":").append(inherited);
    setenv("LD_PRELOAD", libraries.c_str(), true);
}

void start_server(const Session& session, int listener) {
    const int connection = accept(listener, nullptr, nullptr);
    if (connection >= 0 && fork() == 0) {
        // Each buffer object is a descriptor.
        rlimit files = {};
        getrlimit(RLIMIT_NOFILE, &files);
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
        close(listener);
        std::exit(serve(session, connection) ? EX_OK : EX_SOFTWARE);
    }
    close(connection);
}

// Returns the exit status, once the program and the servers have ended.
int supervise(const Session& session, int listener, char** command) {
    sigset_t watched, inherited;
    sigemptyset(&watched);
    for (int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP})
        sigaddset(&watched, signal);
    sigprocmask(SIG_BLOCK, &watched, &inherited);
    pid_t program = fork();
    if (program == 0) {
        sigprocmask(SIG_SETMASK, &inherited, nullptr);
        execvp(command[0], command);
        log_message("cannot run %s: %s", command[0], std::strerror(errno));
        _exit(kNotFound);
    }

    int result = EX_OK;
    pollfd events[] = {{signalfd(-1, &watched, SFD_CLOEXEC), POLLIN}, {listener, POLLIN}};
    // A process that the program left behind may keep its node open for ever.
    while (poll(events, std::size(events), program ? -1 : kLastJobsMilliseconds) > 0) {
        if (events[1].revents)
            start_server(session, listener);
        signalfd_siginfo signal = {};
        if (!events[0].revents || read(events[0].fd, &signal, sizeof(signal)) < 0)
            continue;
        if (signal.ssi_signo != SIGCHLD && program > 0)
            kill(program, static_cast<int>(signal.ssi_signo));
        int status = 0;
        pid_t ended = 0;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
            if (status != 0 && (ended == program || result == EX_OK))
                result = WIFEXITED(status) ? WEXITSTATUS(status) : kKilledBase + WTERMSIG(status);
            program = ended == program ? 0 : program;
        }
        if (ended < 0)
            break;
    }
    return result;
}

int run(int count, char** arguments) {
    const option options[] = {
        {"record", required_argument, nullptr, 'r'}, {"no-preload", no_argument, nullptr, 'n'}, {}};
    Session session;
    bool preloads = true;
    int letter = 0;
    while ((letter = getopt_long(count, arguments, "+", options, nullptr)) == 'r' || letter == 'n') {
        if (letter == 'r')
            session.record_path = optarg;
        else
            preloads = false;
    }
    if (letter != -1 || count - optind < 2) {
        std::fputs(kUsage, stderr);
        return EX_USAGE;
    }
    session.gpu = find_gpu(arguments[optind]);
    if (!session.gpu)
        return EX_USAGE;
    if (session.record_path.empty())
        session.allowed = calibrated_features(*session.gpu);

    std::string root = "/tmp/virtual-gpu-XXXXXX";
    const int listener = mkdtemp(root.data()) ? listen_in(root) : -1;
    if (listener < 0) {
        log_message("cannot make a socket in %s: %s", root.c_str(), std::strerror(errno));
        return EX_OSERR;
    }
    create_tree(root, *session.gpu);
    setenv(kRootVariable, root.c_str(), true);
    if (preloads)
        preload_shim();
    const int result = supervise(session, listener, arguments + optind + 1);
    fs::remove_all(root);
    return result;
}

} // namespace

} // namespace tepui::virtual_gpu

int main(int count, char** arguments) {
    return tepui::virtual_gpu::run(count, arguments);
}
