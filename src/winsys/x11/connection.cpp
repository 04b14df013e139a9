#include "winsys/x11/connection.h"

#include <xcb/xcb.h>

namespace tepui::winsys::x11 {

Ref<Connection> Connection::open(const std::string& display_name, int* screen) {
    if (display_name.empty())
        return {};
    auto connection = make_ref<Connection>(nullptr);
    connection->name_ = display_name;
    connection->connection_ = xcb_connect(display_name.c_str(), screen);
    return xcb_connection_has_error(connection->get()) ? nullptr : connection;
}

// Disconnecting shuts the socket down for the parent too.
Connection::~Connection() {
    if (!name_.empty() && getpid() == process_)
        xcb_disconnect(connection_);
}

Ref<Connection> Connection::for_this_process() {
    return getpid() == process_ ? this : open(name_);
}

} // namespace tepui::winsys::x11
