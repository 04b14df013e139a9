#include "virtual_gpu/amd/engine.h"

namespace tepui::amd {

namespace {

constexpr uint32_t kMostThreads = 1024;
using Triple = std::array<uint32_t, 3>;

class ComputeStage final : public Stage {
public:
    ComputeStage(Engine& engine, const DispatchInitiator& initiator)
        : engine_(engine), resources_(engine[reg::kComputePgmRsrc2]), shared_(resources_.lds_bytes) {
        uint32_t threads = 1;
        for (unsigned axis = 0; axis < 3; ++axis)
            threads *= engine[reg::kComputeNumThread[axis]].full;
        if (threads == 0 || threads > kMostThreads)
            fault("a workgroup has %u threads", threads);
        const unsigned lanes = initiator.wave32 ? 32 : 64;
        for (unsigned index = 0; index < divide_up(threads, lanes); ++index)
            waves_.emplace_back(engine.memory, engine.usage, *this, lanes, engine[reg::kComputePgmRsrc1])
                .shared = shared_;
    }

    uint64_t border_colors() const override {
        return engine_.shifted_address(reg::kTaCsBcBaseAddr[0], reg::kTaCsBcBaseAddr[1]);
    }

    void run_group(const Triple& group, const Triple& size) {
        const uint32_t threads = size[0] * size[1] * size[2], lanes = waves_[0].lane_count;
        const std::span<Wave> waves = std::span(waves_).first(divide_up(threads, lanes));
        std::fill_n(reinterpret_cast<uint32_t*>(shared_.data()), shared_.size() / sizeof(uint32_t),
                    virtual_gpu::kPoison);
        for (unsigned index = 0; index < waves.size(); ++index) {
            Wave& wave = waves[index];
            wave.start(engine_.shifted_address(reg::kComputePgm[0], reg::kComputePgm[1]),
                       low_bits(std::min(lanes, threads - index * lanes)));
            load_scalars(wave, group, index, waves.size());
            for (unsigned lane = 0; lane < lanes; ++lane) {
                const uint32_t thread = index * lanes + lane;
                const Triple id{thread % size[0], thread / size[0] % size[1], thread / size[0] / size[1]};
                for (unsigned axis = 0; axis < std::min(resources_.thread_id_count, 3u); ++axis)
                    wave.target(axis)[lane] = id[axis];
            }
        }
        engine_.count(&Statistics::compute_invocations, threads);
        engine_.hardware.programs.run_together(waves);
    }

private:
    void load_scalars(Wave& wave, const Triple& group, unsigned index, unsigned wave_count) const {
        unsigned next = engine_.load_user_data(wave, reg::kComputeUserData, resources_.user_sgprs);
        for (unsigned axis : SetBits(resources_.group_id_mask))
            wave.set_scalar(next++, group[axis]);
        if (resources_.group_size)
            wave.set_scalar(next++, to_word(GroupSize{wave_count, index, index, index == 0}));
        if (resources_.scratch)
            wave.set_scalar(next, engine_.scratch_offset(reg::kComputeTmpringSize, index));
    }

    Engine& engine_;
    const ComputeResources2 resources_;
    std::vector<uint8_t> shared_;
    std::vector<Wave> waves_;
};

} // namespace

void dispatch(Engine& engine, Triple size, uint32_t initiator_word) {
    const auto initiator = engine.usage.decode<DispatchInitiator>(&initiator_word);
    ComputeStage stage(engine, initiator);
    Triple first{}, full{}, last{};
    for (unsigned axis = 0; axis < 3; ++axis) {
        const ThreadCount threads = engine[reg::kComputeNumThread[axis]];
        first[axis] = initiator.start_at_zero ? 0 : engine[reg::kComputeStart[axis]];
        last[axis] = full[axis] = threads.full;
        if (initiator.counts_threads) {
            last[axis] = (size[axis] - 1) % threads.full + 1;
            size[axis] = divide_up(size[axis], threads.full);
        } else if (initiator.partial_groups && threads.partial) {
            last[axis] = std::min(threads.partial, threads.full);
        }
    }
    Triple group{};
    const auto length = [&](unsigned axis) {
        return group[axis] + 1 == size[axis] ? last[axis] : full[axis];
    };
    for (group[2] = first[2]; group[2] < size[2]; ++group[2]) {
        for (group[1] = first[1]; group[1] < size[1]; ++group[1]) {
            for (group[0] = first[0]; group[0] < size[0]; ++group[0])
                stage.run_group(group, {length(0), length(1), length(2)});
        }
    }
}

} // namespace tepui::amd
