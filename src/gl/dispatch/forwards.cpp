#include "gl/dispatch/forwards.h"

#include "gl/direct/selection.h"
#include "gl/es1/fixed_point.h"

namespace tepui::gl {

#define FORWARD(result, name, parameters, dropped, selector, target, arguments)                              \
    result api::name parameters {                                                                            \
        selector;                                                                                            \
        return target arguments;                                                                             \
    }
#include "gl/dispatch/forwards.def"

PlainForm plain_form(std::string_view function) {
    static constexpr std::pair<std::string_view, PlainForm> kForms[] = {
#define FORWARD(result, name, parameters, dropped, selector, target, arguments) {#name, {#target, dropped}},
#include "gl/dispatch/forwards.def"
    };
    for (const auto& [name, form] : kForms) {
        if (name == function)
            return form;
    }
    return {function, 0};
}

} // namespace tepui::gl
