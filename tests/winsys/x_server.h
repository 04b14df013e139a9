#pragma once

#include "winsys/egl_window.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// An Xvfb of the test's own, and a connection to it that collects X errors.
class XServer {
public:
    explicit XServer(bool with_shm = true) {
        int ends[2];
        EXPECT_EQ(pipe(ends), 0);
        const std::string ready = std::to_string(ends[1]);
        process_ = fork();
        if (process_ == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            // The server links libGL, which would load the driver under test.
            unsetenv("__GLX_VENDOR_LIBRARY_NAME");
            execlp("Xvfb", "Xvfb", "-displayfd", ready.c_str(), "-screen", "0", "640x480x24", "-nolisten",
                   "tcp", with_shm ? "+extension" : "-extension", "MIT-SHM", nullptr);
            _exit(EXIT_FAILURE);
        }
        close(ends[1]);
        for (char digit; read(ends[0], &digit, 1) == 1 && digit != '\n';)
            name += digit;
        close(ends[0]);
        display = XOpenDisplay(name.c_str());
        XSetErrorHandler([](Display*, XErrorEvent* event) {
            errors_.push_back(event->error_code);
            return 0;
        });
    }

    ~XServer() {
        if (display)
            XCloseDisplay(display);
        kill(process_, SIGTERM);
        waitpid(process_, nullptr, 0);
    }

    // The one that most tests share.
    static XServer& shared() {
        static XServer* const server = new XServer;
        return *server;
    }

    Window create_window(unsigned width, unsigned height) const {
        const Window window =
            XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, width, height, 0, 0, 0);
        XMapRaised(display, window);
        return window;
    }

    // As 0xRRGGBB.
    unsigned long pixel(Window window, int x, int y) const {
        XImage* image = XGetImage(display, window, x, y, 1, 1, AllPlanes, ZPixmap);
        const unsigned long value = XGetPixel(image, 0, 0) & 0xffffff;
        XDestroyImage(image);
        return value;
    }

    std::vector<int> take_errors() const {
        XSync(display, False);
        return std::exchange(errors_, {});
    }

    // Expects what draw_pattern draws.
    void expect_pattern(Window window, int width, int height, unsigned long background) const {
        EXPECT_EQ(pixel(window, 0, 0), background);
        EXPECT_EQ(pixel(window, width - 1, height - 1), background);
        EXPECT_EQ(pixel(window, 0, height - 1), 0xffffffu);
        EXPECT_EQ(pixel(window, 2, height - 1), background);
    }

    std::string name = ":";
    Display* display = nullptr;

private:
    static inline std::vector<int> errors_;
    pid_t process_;
};
