#include "drivers/v3d/program.h"

#include "drivers/vulkan_tier/resources.h"
#include "util/bits.h"
#include "util/log.h"

#include <algorithm>
#include <cstring>

namespace tepui::v3d {

Program::Program(Ref<drm::Node> node, Ref<vulkan_tier::SmallMemory> small_memory, hal::ProgramDesc desc)
    : vulkan_tier::Program(std::move(desc), kBackendOptions), compiler(linked), node_(std::move(node)),
      small_memory_(std::move(small_memory)) {}

Ref<Binary> Program::upload(FunctionRef<Kernel()> compile) const {
    constexpr size_t kTableAlignment = 16;
    std::string error;
    const auto binary = make_ref<Binary>();
    const Kernel& kernel = binary->kernel = gpu_base::try_compile(error, compile);
    if (kernel.code.empty()) {
        log_message("a program is not run: %s", error.c_str());
        return {};
    }
    const size_t code_bytes = std::span(kernel.code).size_bytes(),
                 table_offset = align_up(code_bytes, kTableAlignment);
    const size_t size = table_offset + kernel.table.size();
    if (size <= vulkan_tier::SmallMemory::kLargest)
        binary->memory = small_memory_->allocate(size);
    else if (Ref<drm::Buffer> buffer = node_->allocate(size))
        binary->memory = new gpu_base::Memory(std::move(buffer), size);
    if (!binary->memory)
        throw std::bad_alloc();
    std::memcpy(binary->memory->map(), kernel.code.data(), code_bytes);
    std::ranges::copy(kernel.table, binary->memory->map() + table_offset);
    binary->code = vulkan_tier::address_of({binary->memory.get()});
    binary->table = binary->code + table_offset;
    return binary;
}

VertexBinaries Program::vertex(const VertexKey& key) {
    const std::lock_guard lock(mutex_);
    return vertex_.get(key, [&] {
        return VertexBinaries{upload([&] { return compiler.compile_vertex(key, true); }),
                              upload([&] { return compiler.compile_vertex(key, false); })};
    });
}

Ref<Binary> Program::fragment(const FragmentKey& key) {
    const std::lock_guard lock(mutex_);
    return fragment_.get(key, [&] { return upload([&] { return compiler.compile_fragment(key); }); });
}

Ref<Binary> Program::compute(const ImageKeys& images) {
    const std::lock_guard lock(mutex_);
    return compute_.get(images, [&] { return upload([&] { return compiler.compile_compute(images); }); });
}

} // namespace tepui::v3d
