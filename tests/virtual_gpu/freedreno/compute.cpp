#include "util/bits.h"
#include "virtual_gpu/freedreno/shader/wave.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr uint32_t kMostWaves = 16;
constexpr uint32_t kConstantsBySplit[] = {128, 192, 256, 512};
// A core's registers for each of a wave's lanes, in fours, and the waves that take them together.
constexpr uint32_t kCoreRegisters = 96, kWavesTogether = 2;

// All waves of a workgroup must be on a core at once, or the first barrier would never be passed.
void check_fit(const Stage& stage, uint32_t invocations) {
    const uint32_t width = stage.control.is_double ? 2 : 1;
    const uint32_t room = kCoreRegisters / (std::max(stage.control.registers, 1u) * width) * kWavesTogether;
    const bool has_barrier =
        std::ranges::count(stage.program.instructions, Operation::Barrier, &Instruction::operation);
    if (divide_up(invocations, kWaveLanes * width) > (has_barrier ? std::min(room, kMostWaves) : kMostWaves))
        fault("a workgroup of %u does not fit a core with %u registers", invocations,
              stage.control.registers);
}

} // namespace

void dispatch(Engine& engine, const hal::Extent3D& workgroups) {
    Stage stage(engine, ShaderStage::Compute);
    const WorkgroupSize size = engine.get(reg::kWorkgroupSize);
    const ComputeRegisters inputs = engine.get(reg::kComputeRegisters);
    const ComputeWaves shape = engine.get(reg::kComputeWaves);
    if (shape.is_double != stage.control.is_double)
        fault("the sequencer and the shader disagree on the size of a wave");
    if (inputs.workgroup < kFirstUniformRegister)
        fault("the workgroup's index goes only to a uniform register");
    const uint32_t invocations = size.x * size.y * size.z;
    check_fit(stage, invocations);
    if (engine.get(reg::kComputeConstants).vectors >
        kConstantsBySplit[engine.get(reg::kSharedMemorySize).constant_split])
        fault("the constants reach into shared memory");
    std::vector<uint32_t> shared;
    std::vector<Wave> waves(divide_up(invocations, kWaveLanes), Wave(stage));

    const auto run_workgroup = [&](const std::array<uint32_t, 3>& workgroup) {
        shared.assign(size_t{engine.get(reg::kSharedMemorySize).kilobytes} * 256, kPoison);
        std::vector<Wave*> running;
        for (uint32_t index = 0; index < invocations; ++index) {
            Wave& wave = waves[index / kWaveLanes];
            const unsigned lane = index % kWaveLanes;
            if (lane == 0) {
                wave.start(std::min(kWaveLanes, invocations - index));
                wave.shared_memory = {reinterpret_cast<uint8_t*>(shared.data()),
                                      shared.size() * sizeof(uint32_t)};
                running.push_back(&wave);
            }
            const uint32_t local[] = {index % size.x, index / size.x % size.y, index / size.x / size.y};
            for (uint32_t axis = 0; axis < 3; ++axis) {
                wave.set(inputs.local + axis, lane, local[axis]);
                wave.set(inputs.workgroup + axis, lane, workgroup[axis]);
            }
            wave.set(shape.local_index, lane, index);
        }
        while (!running.empty())
            std::erase_if(running, [](Wave* wave) { return wave->run(); });
    };
    for (uint32_t z = 0; z < workgroups.depth; ++z) {
        for (uint32_t y = 0; y < workgroups.height; ++y) {
            for (uint32_t x = 0; x < workgroups.width; ++x)
                run_workgroup({x, y, z});
        }
    }
}

} // namespace tepui::virtual_gpu::adreno
