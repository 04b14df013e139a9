#pragma once

#include "drivers/cpu/geometry/capture.h"
#include "drivers/cpu/geometry/planner.h"
#include "drivers/cpu/raster/tile.h"

namespace tepui::cpu {

// A piece of a submit, as jobs. Those of its preparation run as soon as it is issued; the rest wait for the
// earlier steps that it depends on.
class Step {
public:
    virtual ~Step() = default;

    virtual uint32_t preparation_jobs() const { return 0; }
    virtual void prepare(uint32_t /*job*/, void* /*scratch*/) {}
    // Asked once its dependencies have finished.
    virtual uint32_t count_jobs() = 0;
    virtual void run(uint32_t job, void* scratch) = 0;
};

// Chunks keep their memory from frame to frame.
using ChunkPool = std::vector<std::unique_ptr<Chunk>>;

// The next round of a pass: its chunks are the preparation, and its tiles and its capture the jobs.
std::unique_ptr<Step> make_round_step(const PassCommand& pass, Planner& planner, bool is_first,
                                      ChunkPool& pool, CaptureWriter& capture);
std::unique_ptr<Step> make_dispatch_step(const DispatchCommand& dispatch);
// Host commands from `first` up to `end`, in order; or the parts of one.
std::unique_ptr<Step> make_host_step(const Command* first, const Command* end);

} // namespace tepui::cpu
