// Transform feedback and queries. The binner stores how many primitives a job had, and the host adds them up.

#include "drivers/v3d/encoder.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

constexpr uint32_t kLongestRun = 16;

// How one job fills one buffer. The binner leaves no gaps, so a buffer that has some is filled from a packed
// copy.
struct Outlet {
    uint32_t stride = 0, packed_stride = 0;
    std::vector<uint32_t> offsets;
    hal::BufferRange packed;
};
using Outlets = std::array<Outlet, hal::kMaxCaptureBuffers>;

Outlets outlets_of(const Compiler& compiler) {
    Outlets outlets;
    for (const CapturedWord& word : compiler.captured) {
        Outlet& outlet = outlets[word.buffer];
        outlet.stride = compiler.capture_strides[word.buffer];
        outlet.packed_stride += kWordBytes;
        outlet.offsets.push_back(word.offset);
    }
    return outlets;
}

void point_at_free_space(const CaptureState& capture, const Outlets& outlets, uint32_t nowhere,
                         uint8_t* packets) {
    for (uint32_t index = 0; index < outlets.size(); ++index) {
        const Outlet& outlet = outlets[index];
        const hal::BufferRange& range = capture.buffers[index].range;
        const uint64_t left = range.size - std::min<uint64_t>(capture.taken[index], range.size);
        // The last vertex needs no room for the gap after it.
        const uint32_t end = outlet.stride ? outlet.offsets.back() + kWordBytes : 0;
        const uint32_t vertices = range.memory && end && left >= end ? (left - end) / outlet.stride + 1 : 0;
        const uint64_t address = outlet.packed.memory ? vulkan_tier::address_of(outlet.packed)
                                                      : vulkan_tier::address_of(range) + capture.taken[index];
        pack(CaptureBuffer{index, vertices * outlet.packed_stride,
                           vertices ? static_cast<uint32_t>(address) : nowhere},
             packets + index * CaptureBuffer::kBytes);
    }
}

void take_vertices(CaptureState& capture, const Outlets& outlets, uint32_t vertices) {
    for (uint32_t index = 0; index < outlets.size(); ++index) {
        const auto& [stride, packed_stride, offsets, packed] = outlets[index];
        const hal::BufferRange& range = capture.buffers[index].range;
        for (size_t word = 0; packed.memory && word < size_t{vertices} * offsets.size(); ++word)
            std::memcpy(range.memory->map() + range.offset + capture.taken[index] +
                            word / offsets.size() * stride + offsets[word % offsets.size()],
                        packed.memory->map() + packed.offset + word * kWordBytes, kWordBytes);
        capture.taken[index] += vertices * stride;
    }
}

void add_to_queries(const Counting& counting, const PrimitiveCounts& counts) {
    for (const OpenQuery& query : counting.queries) {
        const hal::QueryType type = query.pool->type;
        if (type == hal::QueryType::PrimitivesGenerated || counting.capture)
            *reinterpret_cast<uint64_t*>(query.bytes() + kQueryLayout.end) +=
                type == hal::QueryType::PrimitivesCaptured ? counts.captured : counts.generated;
    }
}

} // namespace

Counting Encoder::counting_for(const DrawCall& call) {
    Counting counting;
    if (state.is_internal)
        return counting;
    const Program& bound = program(hal::BindPoint::Graphics);
    if (own_.capture && !bound.compiler.captured.empty())
        counting = {{}, own_.capture, &bound, call.corners(), has_point_size(call)};
    if (!state.pauses_queries)
        counting.queries = own_.primitive_queries;
    return counting;
}

void Encoder::start_counting(Part& part) {
    const Counting& counting = own_.open.counting;
    ControlList& list = part.binning;
    if (!counting.capture || part.first_output != 0) {
        list.add(CaptureMode{});
        return;
    }
    std::vector<CaptureRun> runs;
    uint32_t row = first_captured_row(counting.has_point_size);
    for (const CapturedWord& word : counting.program->compiler.captured) {
        if (runs.empty() || runs.back().buffer != word.buffer || runs.back().rows == kLongestRun)
            runs.push_back({row, 0, word.buffer});
        ++runs.back().rows;
        ++row;
    }
    list.add(CaptureMode{static_cast<uint32_t>(runs.size()), true});
    for (const CaptureRun& run : runs)
        list.add(run);
    part.capture_packets = list.bytes.size();
    for (uint32_t buffer = 0; buffer < hal::kMaxCaptureBuffers; ++buffer)
        list.add(CaptureBuffer{buffer});
}

void Encoder::add_counted_job(Part& part) {
    const Counting counting = own_.open.counting;
    const Upload counts = upload(PrimitiveCounts::kBytes, PrimitiveCounts::kBytes);
    part.binning.add(StorePrimitiveCounts{static_cast<uint32_t>(counts.address)});
    part.binning.add(CaptureMode{});
    Outlets outlets = counting.capture ? outlets_of(counting.program->compiler) : Outlets{};
    for (uint32_t index = 0; index < outlets.size(); ++index) {
        Outlet& outlet = outlets[index];
        if (outlet.stride != outlet.packed_stride)
            outlet.packed = allocate((counting.capture->buffers[index].range.size / outlet.stride + 1) *
                                         outlet.packed_stride,
                                     kWordBytes);
    }
    HostJob* before = counting.capture ? &std::get<HostJob>(own_.jobs.emplace_back(HostJob())) : nullptr;
    uint8_t* packets =
        add_job(part.frame, std::move(part.binning), part.writes_memory) + part.capture_packets;
    if (before)
        *before = [=, nowhere = device_.fallback(offsetof(Fallbacks, sink))] {
            point_at_free_space(*counting.capture, outlets, nowhere, packets);
        };
    own_.jobs.emplace_back(HostJob([=] {
        const auto primitives = unpack<PrimitiveCounts>(counts.data);
        add_to_queries(counting, primitives);
        if (counting.capture)
            take_vertices(*counting.capture, outlets, primitives.captured * counting.corners);
    }));
}

void Encoder::begin_capture(std::span<const hal::CaptureBuffer> buffers) {
    const auto capture = own_.capture = std::make_shared<CaptureState>();
    std::ranges::copy(buffers, capture->buffers.begin());
    own_.jobs.emplace_back(HostJob([capture] {
        for (size_t index = 0; index < capture->buffers.size(); ++index)
            capture->taken[index] = read_words<1>(capture->buffers[index].counter)[0];
    }));
}

void Encoder::end_capture(std::span<const hal::BufferRange> counters) {
    if (own_.open.counting.capture)
        end_jobs();
    own_.jobs.emplace_back(HostJob(
        [capture = std::exchange(own_.capture, {}), ranges = std::vector(counters.begin(), counters.end())] {
            for (size_t index = 0; index < ranges.size(); ++index) {
                if (ranges[index].memory)
                    std::memcpy(ranges[index].memory->map() + ranges[index].offset, &capture->taken[index],
                                kWordBytes);
            }
        }));
}

void Encoder::begin_query(hal::QueryPool* pool, uint32_t query, uint32_t) {
    auto* queries = static_cast<vulkan_tier::QueryPool*>(pool);
    if (queries->type == hal::QueryType::SamplesPassed)
        own_.occlusion_counter = vulkan_tier::address_of(queries->range(query)) + kQueryLayout.end;
    else
        own_.primitive_queries.push_back({queries, query});
}

void Encoder::end_query(hal::QueryPool* pool, uint32_t query) {
    const OpenQuery ended{static_cast<vulkan_tier::QueryPool*>(pool), query};
    if (ended.pool->type == hal::QueryType::SamplesPassed) {
        own_.occlusion_counter = 0;
        own_.finished_queries.push_back(ended);
        if (own_.open.parts.empty())
            mark_queries_available();
        return;
    }
    std::erase(own_.primitive_queries, ended);
    if (std::ranges::count(own_.open.counting.queries, ended))
        end_jobs();
    own_.jobs.emplace_back(HostJob([ended] { *reinterpret_cast<uint32_t*>(ended.bytes()) = 1; }));
}

// The first words of a run of queries are a column of texels, which a job clears.
void Encoder::mark_queries_available() {
    const std::vector<OpenQuery> queries = std::exchange(own_.finished_queries, {});
    for (uint32_t first = 0, count = 1; first < queries.size(); first += std::exchange(count, 1)) {
        const auto [pool, index] = queries[first];
        while (first + count < queries.size() && count < kLargestFrame &&
               queries[first + count] == OpenQuery{pool, index + count})
            ++count;
        const ImageInfo* words = image_info(Format::R32_UINT);
        Frame frame{.area = {0, 0, 1, count}, .clear_colors = {Color{{1}}}};
        frame.set_targets({&words, 1});
        frame.stores.push_back({TileBuffer::Target0,
                                words->image_format,
                                {{Tiling::Raster, kWordBytes, kQueryLayout.size},
                                 static_cast<uint32_t>(vulkan_tier::address_of(pool->range(index)))}});
        add_job(frame, {});
    }
}

} // namespace tepui::v3d
