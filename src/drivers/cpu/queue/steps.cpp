#include "drivers/cpu/queue/steps.h"

#include "drivers/cpu/raster/rasterizer.h"
#include "drivers/cpu/shader/compute.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

constexpr size_t kRoundBytes = size_t{32} << 20;
constexpr uint64_t kMostDispatchJobs = 256;

class RoundStep final : public Step {
public:
    RoundStep(const PassCommand& pass, Planner& planner, bool is_first, ChunkPool& pool,
              CaptureWriter& capture)
        : round_{&pass, tile_height_log2(pass), is_first, false}, pool_(pool), capture_(capture) {
        for (size_t bytes = 0; bytes < kRoundBytes && !planner.done();) {
            if (pool.empty())
                pool.push_back(std::make_unique<Chunk>());
            Chunk& chunk = *chunks_.emplace_back(std::move(pool.back()));
            pool.pop_back();
            chunk.reset(round_.tile_height_log2);
            bytes += planner.fill(chunk);
        }
        round_.is_last = planner.done();
        tiles_ = {pass.area.x0 >> kTileWidthLog2, pass.area.y0 >> round_.tile_height_log2,
                  divide_up(pass.area.x1, kTileWidth), divide_up(pass.area.y1, 1 << round_.tile_height_log2)};
    }

    // In reverse, so that next time each chunk does the same part of the frame, and has the memory for it.
    ~RoundStep() override { std::move(chunks_.rbegin(), chunks_.rend(), std::back_inserter(pool_)); }

    uint32_t preparation_jobs() const override { return chunks_.size(); }
    void prepare(uint32_t job, void* scratch) override { process_geometry(*chunks_[job], scratch); }

    uint32_t count_jobs() override {
        captures_ = std::ranges::any_of(chunks_, [](const auto& chunk) { return !chunk->captured.empty(); });
        return captures_ + (round_.pass->area.empty() ? 0 : columns() * rows() * round_.pass->layers);
    }

    void run(uint32_t job, void* scratch) override {
        if (captures_ && job-- == 0) {
            for (const std::unique_ptr<Chunk>& chunk : chunks_)
                capture_.write(*chunk);
            return;
        }
        const auto column = static_cast<int>(job % columns());
        const auto row = static_cast<int>(job / columns() % rows());
        render_tile(round_, chunks_, tiles_.x0 + column, tiles_.y0 + row, job / columns() / rows(), scratch);
    }

private:
    uint32_t columns() const { return tiles_.x1 - tiles_.x0; }
    uint32_t rows() const { return tiles_.y1 - tiles_.y0; }

    Round round_;
    ChunkPool& pool_;
    CaptureWriter& capture_;
    bool captures_ = false; // the first job does
    std::vector<std::unique_ptr<Chunk>> chunks_;
    Box tiles_;
};

class DispatchStep final : public Step {
public:
    explicit DispatchStep(const DispatchCommand& dispatch)
        : dispatch_(dispatch), size_(dispatch.workgroups) {}

    uint32_t count_jobs() override {
        if (dispatch_.indirect)
            std::memcpy(size_.data(), dispatch_.indirect, sizeof(size_));
        total_ = dispatch_.predicate.holds() ? uint64_t{size_[0]} * size_[1] * size_[2] : 0;
        if (dispatch_.counters) {
            const ir::ShaderInfo& info = dispatch_.variant->program.compute.shader->info;
            dispatch_.counters->add(hal::QueryType::ComputeInvocations,
                                    total_ * info.workgroup_invocations());
        }
        per_job_ = align_up(divide_up(total_, kMostDispatchJobs), uint64_t{dispatch_.variant->key.abreast});
        return total_ ? divide_up(total_, per_job_) : 0;
    }

    void run(uint32_t job, void*) override {
        const Routine& routine = dispatch_.variant->routine();
        const uint64_t end = std::min(total_, (job + 1) * per_job_);
        for (uint64_t next = job * per_job_; next < end;) {
            const auto x = static_cast<uint32_t>(next % size_[0]);
            const uint64_t row = next / size_[0];
            const ComputeJob work{
                dispatch_.bindings,
                size_,
                {x, static_cast<uint32_t>(row % size_[1]), static_cast<uint32_t>(row / size_[1])},
                static_cast<uint32_t>(std::min<uint64_t>(size_[0] - x, end - next))};
            routine.run(&work);
            next += work.count;
        }
    }

private:
    const DispatchCommand& dispatch_;
    std::array<uint32_t, 3> size_;
    uint64_t total_ = 0;
    uint64_t per_job_ = 0;
};

class HostStep final : public Step {
public:
    HostStep(const Command* first, const Command* end) : first_(first), end_(end) {}

    uint32_t count_jobs() override { return static_cast<const HostCommand*>(first_)->parts; }

    void run(uint32_t job, void*) override {
        for (const Command* command = first_; command != end_; command = command->next) {
            if (command->kind == Command::Kind::Host) {
                const auto& host = static_cast<const HostCommand&>(*command);
                host.run(host, job);
            }
        }
    }

private:
    const Command* first_;
    const Command* end_;
};

} // namespace

std::unique_ptr<Step> make_round_step(const PassCommand& pass, Planner& planner, bool is_first,
                                      ChunkPool& pool, CaptureWriter& capture) {
    return std::make_unique<RoundStep>(pass, planner, is_first, pool, capture);
}

std::unique_ptr<Step> make_dispatch_step(const DispatchCommand& dispatch) {
    return std::make_unique<DispatchStep>(dispatch);
}

std::unique_ptr<Step> make_host_step(const Command* first, const Command* end) {
    return std::make_unique<HostStep>(first, end);
}

} // namespace tepui::cpu
