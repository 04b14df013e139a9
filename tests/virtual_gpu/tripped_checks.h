#pragma once

#include "virtual_gpu/host/fault.h"

#include <gtest/gtest.h>

namespace tepui::virtual_gpu {

// Each case spoils a scene that is otherwise good, and names part of the fault that the model must then give.
template <typename Scene, typename Cases>
void expect_each_check_to_trip(const Cases& cases) {
    for (const auto& broken : cases) {
        std::string reason = "no fault";
        try {
            Scene scene;
            broken.spoil(scene);
            scene.run();
        } catch (const Fault& fault) {
            reason = fault.reason;
        }
        EXPECT_NE(reason.find(broken.reason), std::string::npos)
            << "'" << broken.reason << "' is not in: " << reason;
    }
}

} // namespace tepui::virtual_gpu
