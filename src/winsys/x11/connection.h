#pragma once

#include "util/ref.h"

#include <string>
#include <unistd.h>

struct xcb_connection_t;

namespace tepui::winsys::x11 {

// The application's connection, or one of our own, which cannot be closed or locked under the present thread.
class Connection : public RefCounted {
public:
    // Null if the server does not answer. `screen` gets the one that the name has.
    static Ref<Connection> open(const std::string& display_name, int* screen = nullptr);
    explicit Connection(xcb_connection_t* applications) : connection_(applications) {}
    ~Connection() override;

    xcb_connection_t* get() const { return connection_; }
    // This one; or in a forked child, where it is the parent's, a new one. Null if there can be none.
    Ref<Connection> for_this_process();

private:
    xcb_connection_t* connection_;
    std::string name_; // empty unless it is our own
    const pid_t process_ = getpid();
};

} // namespace tepui::winsys::x11
