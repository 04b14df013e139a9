#pragma once

#include "drivers/lima/kernel_interface.h"
#include "drm/node.h"

namespace tepui::lima {

class Node final : public drm::Node {
public:
    using drm::Node::Node;

    // Returns errno or 0.
    template <typename Argument>
    int call(kernel::Command command, Argument& argument) const {
        return call(command, &argument, sizeof(argument));
    }
    std::optional<uint64_t> parameter(kernel::Parameter which) const;

    // Where polygon lists grow when their blocks are full. The host cannot map it.
    struct Heap {
        Ref<drm::Buffer> buffer;
        uint32_t address = 0;
    };
    std::optional<Heap> create_heap();

private:
    int call(kernel::Command command, void* argument, size_t size) const;
    uint32_t create_object(uint64_t size) override;
    std::optional<drm::Placement> locate(uint32_t handle) override;
};

} // namespace tepui::lima
