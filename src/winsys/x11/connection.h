#pragma once

#include <cstdint>
#include <memory>
#include <vector>

struct xcb_connection_t;

namespace tepui::winsys::x11 {

struct Visual {
    uint32_t id = 0;
    uint8_t depth = 0;
};

// The visuals of a screen that a swapchain can show, the root window's first.
std::vector<Visual> presentable_visuals(xcb_connection_t* connection, int screen);
// Whether a swapchain can show images in a visual of any screen.
bool is_presentable(xcb_connection_t* connection, uint32_t visual);

// A connection of our own. Unlike the application's, it cannot be closed or locked under the present thread.
class Connection {
public:
    // A null name means $DISPLAY. Null if the server does not answer.
    static std::unique_ptr<Connection> open(const char* display_name);

    Connection(xcb_connection_t* connection, int screen) : connection_(connection), default_screen_(screen) {}
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    xcb_connection_t* get() const { return connection_; }
    int default_screen() const { return default_screen_; }
    int screen_count() const;

private:
    xcb_connection_t* connection_;
    int default_screen_;
};

} // namespace tepui::winsys::x11
