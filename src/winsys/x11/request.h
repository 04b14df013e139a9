#pragma once

#include <cstdlib>
#include <memory>
#include <xcb/xcb.h>

// Every request is checked or has its reply read here, so that its error never reaches the application.
namespace tepui::winsys::x11 {

struct FreeReply {
    void operator()(void* reply) const { std::free(reply); }
};

template <typename T>
using Reply = std::unique_ptr<T, FreeReply>;

// Null after an error.
template <typename T, typename Cookie>
Reply<T> await(T* (*read_reply)(xcb_connection_t*, Cookie, xcb_generic_error_t**),
               xcb_connection_t* connection, Cookie cookie) {
    xcb_generic_error_t* error = nullptr;
    Reply<T> reply(read_reply(connection, cookie, &error));
    std::free(error);
    return reply;
}

inline bool succeeded(xcb_connection_t* connection, xcb_void_cookie_t checked) {
    return !Reply<xcb_generic_error_t>(xcb_request_check(connection, checked)) &&
           !xcb_connection_has_error(connection);
}

inline void ignore_error(xcb_connection_t* connection, xcb_void_cookie_t checked) {
    xcb_discard_reply(connection, checked.sequence);
}

inline bool has_extension(xcb_connection_t* connection, xcb_extension_t& extension) {
    const xcb_query_extension_reply_t* found = xcb_get_extension_data(connection, &extension);
    return found && found->present;
}

// Null if the drawable is gone.
inline Reply<xcb_get_geometry_reply_t> get_geometry(xcb_connection_t* connection, xcb_drawable_t drawable) {
    return await(xcb_get_geometry_reply, connection, xcb_get_geometry(connection, drawable));
}

} // namespace tepui::winsys::x11
