#pragma once

#include <string_view>

namespace tepui::gl {

// The function that one of forwards.py calls, or else the function itself. Names have no "gl".
struct PlainForm {
    std::string_view name;
    unsigned dropped; // the leading arguments that it does not get
};
PlainForm plain_form(std::string_view function);

} // namespace tepui::gl
