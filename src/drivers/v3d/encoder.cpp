#include "drivers/v3d/encoder.h"

#include "drivers/v3d/hardware/control_list.h"
#include "util/bits.h"
#include "util/log.h"
#include "util/options.h"

#include <cstring>

namespace tepui::v3d {
namespace {

constexpr size_t kJobsWorthSubmitting = 64;
// The kernel adds more when the binner runs out, but the GPU waits meanwhile.
constexpr uint32_t kListBytesPerDrawByte = 16, kMostExtraListBytes = 512 << 10;
constexpr uint32_t kLargestSupergroup = 16;

void set_counts(Dispatch& job, const hal::Extent3D& groups, uint32_t size, bool packs) {
    job.count_x = groups.width;
    job.count_y = groups.height;
    job.count_z = groups.depth;
    const uint64_t count = uint64_t{groups.width} * groups.height * groups.depth;
    const uint32_t packed = packs ? std::clamp<uint64_t>(count, 1, kLargestSupergroup) : 1;
    // The largest of each is written as 0.
    job.workgroup_size = size & UINT8_MAX;
    job.workgroups_in_supergroup = packed % kLargestSupergroup;
    job.batches_in_supergroup = divide_up(packed * size, kLanes);
    job.batches = count / packed * job.batches_in_supergroup + divide_up(count % packed * size, kLanes);
}

} // namespace

void Encoder::reset() {
    own_ = {};
    vulkan_tier::Encoder::reset();
}

bool Encoder::wants_submit() const {
    return own_.jobs.size() >= kJobsWorthSubmitting || vulkan_tier::Encoder::wants_submit();
}

int Encoder::submit(uint32_t sync_object, const vulkan_tier::Gpu::Residents& residents) {
    return submit_jobs(device_, own_.jobs, sync_object, residents);
}

// Jobs run one after another, but for the binner, and the kernel flushes the caches between them.
void Encoder::barrier(const hal::Barrier& barrier) {
    if (own_.open.has_draws() || own_.open.cleared)
        end_jobs();
    own_.copied_views.clear();
    own_.binner_must_wait |= barrier.after.has(hal::PipelineStage::Geometry);
}

uint32_t Encoder::upload_list(const ControlList& list) {
    constexpr uint32_t kAlignment = 32;
    const Upload place = upload(list.bytes.size(), kAlignment);
    std::ranges::copy(list.bytes, place.data);
    return place.address;
}

uint8_t* Encoder::add_job(const Frame& frame, ControlList binning, bool writes_memory) {
    const bool has_draws = !binning.bytes.empty();
    const auto extra = static_cast<uint32_t>(
        std::min<size_t>(binning.bytes.size() * kListBytesPerDrawByte, kMostExtraListBytes));
    if (!has_draws)
        binning = frame.binning_start();
    binning.add(EndBinning{});
    const uint32_t tiles = frame.tiles().width * frame.tiles().height;
    kernel::SubmitLists lists{.flags = writes_memory ? kernel::kCleansCaches : 0};
    lists.tile_lists_size = align_up(tiles * kTileListBytes + extra, kPageBytes) + kSpareListBytes;
    lists.tile_lists = upload(lists.tile_lists_size + tiles * kTileStateBytes, kPageBytes).address;
    lists.tile_states = lists.tile_lists + lists.tile_lists_size;

    const ControlList tile = frame.tile_program(has_draws);
    const uint32_t tile_start = upload_list(tile);
    const ControlList rendering = frame.rendering_list(
        lists.tile_lists, {tile_start, static_cast<uint32_t>(tile_start + tile.bytes.size())});
    lists.rendering_start = upload_list(rendering);
    lists.rendering_end = lists.rendering_start + rendering.bytes.size();
    const Upload place = upload(binning.bytes.size(), 1);
    std::ranges::copy(binning.bytes, place.data);
    lists.binning_start = place.address;
    lists.binning_end = lists.binning_start + binning.bytes.size();
    own_.jobs.emplace_back(ListsJob{lists, std::exchange(own_.binner_must_wait, false)});
    if (debug(Debug::Commands))
        log_message("a job's binning list:\n%s\nits rendering list:\n%s\nthe list of each tile:\n%s",
                    describe_packets(binning.bytes).c_str(), describe_packets(rendering.bytes).c_str(),
                    describe_packets(tile.bytes).c_str());
    return place.data;
}

void Encoder::dispatch(const hal::Extent3D& workgroups) {
    dispatch_counted({}, workgroups);
}

void Encoder::dispatch_indirect(const hal::BufferRange& command) {
    dispatch_counted(command, {});
}

// The queue takes its counts from the kernel, so the host reads those of an indirect command.
void Encoder::dispatch_counted(const hal::BufferRange& command, const hal::Extent3D& given) {
    constexpr hal::BindPoint kPoint = hal::BindPoint::Compute;
    read_descriptors(kPoint);
    const Ref<Binary> binary = program(kPoint).compute(resources(kPoint).images);
    if (!binary)
        return;
    keep(binary);
    const Upload uniforms = write_uniforms(kPoint, *binary, nullptr);
    HostJob* reader = command.memory ? &std::get<HostJob>(own_.jobs.emplace_back(HostJob())) : nullptr;
    Dispatch& job = std::get<Dispatch>(
        own_.jobs.emplace_back(Dispatch{.has_four_threads = binary->kernel.has_four_threads,
                                        .propagates_nans = true,
                                        .code = binary->code,
                                        .uniforms = static_cast<uint32_t>(uniforms.address)}));
    const auto fill_in = [&job, uniforms, &kernel = binary->kernel,
                          &compiler = program(kPoint).compiler](std::array<uint32_t, 3> counts) {
        for (uint32_t& count : counts)
            count = std::min<uint32_t>(count, UINT16_MAX);
        set_counts(job, {counts[0], counts[1], counts[2]},
                   compiler.shader(ir::Stage::Compute).info.workgroup_invocations(),
                   compiler.packs_workgroups());
        for (size_t index = 0; index < kernel.uniforms.size(); ++index) {
            if (kernel.uniforms[index].kind == UniformKind::WorkgroupCount)
                std::memcpy(uniforms.data + index * sizeof(uint32_t), &counts[kernel.uniforms[index].value],
                            sizeof(uint32_t));
        }
        log_record(job);
    };
    if (reader)
        *reader = [=] { fill_in(read_words<3>(command)); };
    else
        fill_in({given.width, given.height, given.depth});
}

} // namespace tepui::v3d
