#pragma once

#include <string>
#include <type_traits>

namespace tepui::gpu_base {

// A back end throws it for a program that exceeds the hardware.
struct CompileError {
    std::string message;
};

// The result of `compile`; or an empty one, with the cause in `error`.
template <typename Compile>
std::invoke_result_t<Compile> try_compile(std::string& error, const Compile& compile) {
    try {
        return compile();
    } catch (const CompileError& refused) {
        error = refused.message;
        return {};
    }
}

} // namespace tepui::gpu_base
