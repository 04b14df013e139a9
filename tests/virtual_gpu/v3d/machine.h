#pragma once

#include "drivers/v3d/hardware/instruction.h"
#include "drivers/v3d/hardware/state_table.h"
#include "drivers/v3d/hardware/tiling.h"
#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/host/memory.h"
#include "virtual_gpu/host/usage.h"

#include <map>
#include <memory>
#include <unordered_map>

namespace tepui::virtual_gpu::videocore6 {

using namespace tepui::v3d;

using Lanes = std::array<uint32_t, kLanes>;
using LaneMask = uint16_t;
constexpr LaneMask kAllLanes = 0xffff;

constexpr Lanes in_all_lanes(uint32_t value) {
    Lanes lanes{};
    lanes.fill(value);
    return lanes;
}

// A shader that has been decoded, and has passed the rules that can be checked without running it.
struct Code {
    std::vector<Instruction> instructions; // with one Switch for each switch, and none for the end
    size_t last_switch = SIZE_MAX;
    unsigned registers = 0;
};
using KnownCode = std::unordered_map<std::string, Code>;

class BoundTexture;

// What all the parts of the GPU reach during one job.
struct Machine {
    const Memory& memory;
    Usage& usage;
    KnownCode& known_code;
    std::map<std::tuple<uint32_t, uint32_t, unsigned>, std::shared_ptr<BoundTexture>> textures;
    uint32_t threads_started = 0;
    bool has_stored = false; // a shader has written memory

    template <typename Record>
    Record read(uint32_t address, const char* what) const {
        return usage.decode<Record>(memory.readable(address, Record::kBytes, what).data());
    }
};

struct Shader {
    ShaderStart start;
    const Code* code = nullptr;
};
Shader load_shader(Machine& machine, const ShaderStart& start);

void run_dispatch(Machine& machine, const Dispatch& dispatch);
void run_formatting(Machine& machine, const Formatting& job);

} // namespace tepui::virtual_gpu::videocore6
